# The FCI family and its steps.

object_types$fciAlgo <- list(
  take_apart = function(fit) {
    nodes <- colnames(fit@amat)
    if (is.null(nodes)) nodes <- as.character(seq_len(ncol(fit@amat)))
    list(nodes = nodes, amat = pag_marks(fit@amat), sepsets = sepset_rows(fit@sepset))
  },
  build = function(fields) {
    amat <- matrix(as.numeric(fields$amat), length(fields$nodes),
                   dimnames = list(fields$nodes, fields$nodes))
    class <- methods::getClass("fciAlgo", where = asNamespace("pcalg"))
    methods::new(class, amat = amat, sepset = nested_sepsets(fields$sepsets, ncol(amat)))
  }
)

pag_marks <- function(amat) matrix(as.integer(amat), nrow(amat))

# One vector c(x, set) for each variable that has a set.
possible_d_sep_rows <- function(sets) {
  lapply(which(lengths(sets) > 0), function(x) as.integer(c(x, sort(sets[[x]]))))
}

pag_matrix_fields <- function(amat, arguments) list(graph = if (!is.null(amat)) pag_marks(amat))

fci_plus_fields <- function(fit, arguments) pag_matrix_fields(fit@amat)

dag2pag_fields <- function(fit, arguments) {
  list(graph = pag_marks(fit@amat), sepsets = sepset_rows(fit@sepset), p_max = bare(fit@pMax))
}

rfci_fields <- function(fit, arguments) {
  c(dag2pag_fields(fit), list(n_edge_tests = bare(fit@n.edgetests), max_ord = fit@max.ord))
}

fci_fields <- function(fit, arguments) {
  c(rfci_fields(fit), list(n_edge_tests_pdsep = bare(fit@n.edgetestsPDSEP),
                           max_ord_pdsep = fit@max.ordPDSEP,
                           possible_d_sep = possible_d_sep_rows(fit@allPdsep)))
}

pdsep_fields <- function(result, arguments) {
  list(graph = pag_marks(result$G), sepsets = sepset_rows(result$sepset),
       p_max = bare(result$pMax), n_edge_tests_pdsep = bare(result$n.edgetests),
       max_ord_pdsep = result$max.ord, possible_d_sep = possible_d_sep_rows(result$allPdsep))
}

udag2apag_fields <- function(result, arguments) {
  list(graph = pag_marks(result$graph), sepsets = sepset_rows(result$sepset))
}

# The Gaussian test for the pairs in `suffStat$separable`; all other pairs are dependent.
sample_functions$test_of_edges <- function(x, y, S, suffStat) {
  if (suffStat$separable[x, y]) pcalg::gaussCItest(x, y, S, suffStat) else 0
}
