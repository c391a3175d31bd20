# Variable selection and correlation.

# robustbase's Qn sometimes returns its order statistic rounded to single precision. This finds the
# same statistic unrounded, among the distances next to Qn's.
unrounded_qn <- function(x) {
  near <- robustbase::Qn(x, constant = 1, finite.corr = FALSE)
  if (is.na(near) || near == 0) return(near)
  y <- sort(unname(x))
  from <- findInterval(y + near * (1 - 1e-6), y)
  count <- findInterval(y + near * (1 + 1e-6), y) - from
  distances <- sort(y[sequence(count, from + 1)] - rep(y, count))
  rank <- choose(length(y) %/% 2 + 1, 2) - sum(as.numeric(from - seq_along(y)))
  distances[rank] * (robustbase::Qn(x) / near)
}

# The call's result once more, from pcalg's own code with `unrounded_qn` in the place of Qn.
with_unrounded_qn <- function(name, result, arguments) {
  if (!any(grepl("Q", c(arguments$method, arguments$corMethod)))) return(result)
  scope <- new.env(parent = asNamespace("pcalg"))
  scope$Qn <- unrounded_qn
  scope$s_Qn <- function(x, mu.too = FALSE) c(if (mu.too) stats::median(x), unrounded_qn(x))
  for (caller in c("mcor", "pcSelect", "pcSelect.presel")) {
    scope[[caller]] <- `environment<-`(getExportedValue("pcalg", caller), scope)
  }
  arguments$verbose <- NULL
  suppressWarnings(do.call(scope[[name]], arguments))
}

mcor_answer <- function(result, arguments) {
  list(value = bare(result), unrounded = bare(with_unrounded_qn("mcor", result, arguments)))
}

pc_select_answer <- function(result, arguments) {
  list(kept = bare(result$G), z_min = result$zMin,
       unrounded = with_unrounded_qn("pcSelect", result, arguments)$zMin)
}

presel_answer <- function(result, arguments) {
  list(kept = bare(result$pcs), z_min = result$zMin, x_new = bare(as.matrix(result$Xnew)),
       unrounded = with_unrounded_qn("pcSelect.presel", result, arguments)$zMin)
}

cor_graph_answer <- function(result, arguments) {
  list(nodes = graph::nodes(result), graph = from_to_matrix(result))
}
