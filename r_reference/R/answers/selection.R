# Variable selection and correlation.

mcor_answer <- function(result, arguments) list(value = bare(result))

pc_select_answer <- function(result, arguments) list(kept = bare(result$G), z_min = result$zMin)

presel_answer <- function(result, arguments) {
  list(kept = bare(result$pcs), z_min = result$zMin, x_new = bare(as.matrix(result$Xnew)))
}

cor_graph_answer <- function(result, arguments) {
  list(nodes = graph::nodes(result), graph = from_to_matrix(result))
}
