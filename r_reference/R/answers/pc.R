# skeleton, pc and the steps between them.

orientation_fields <- function(fit, arguments) {
  list(graph = from_to_matrix(fit@graph), sepsets = sepset_rows(fit@sepset))
}

pc_fields <- function(fit, arguments) {
  c(orientation_fields(fit), list(p_max = bare(fit@pMax), n_edge_tests = bare(fit@n.edgetests),
                                  max_ord = fit@max.ord))
}

retried_orientation_fields <- function(result, arguments) {
  c(orientation_fields(result$pcObj),
    list(conflicts = bare(result$evisit), first_pattern = bare(result$amat0),
         last_pattern = bare(result$amat1), extendable = result$xtbl,
         first_extendable = result$xtbl.orig, status = result$status, retries = result$counter))
}

triple_vote_fields <- function(result, arguments) {
  c(orientation_fields(result$sk),
    list(ambiguous_triples = as.numeric(result$unfTripl), versions = as.numeric(result$vers)))
}
