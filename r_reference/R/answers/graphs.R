# The answers of pcalg's functions on graphs.

arcs_of <- function(graph) (bare(methods::as(graph, "matrix")) != 0) + 0L

cpdag_answer <- function(result, arguments) list(graph = arcs_of(result))

extension_answer <- function(result, arguments) {
  list(graph = arcs_of(result$graph), success = result$success)
}

all_dags_answer <- function(result, arguments) {
  list(dags = if (!is.null(result$dags)) (bare(result$dags) != 0) + 0L)
}

# A matrix comes back as amat.cpdag, and knowledge that does not fit as NULL.
knowledge_answer <- function(result, arguments) {
  list(graph = if (is.matrix(result)) t(arcs_of(result)) else if (!is.null(result)) arcs_of(result))
}

nodes_answer <- function(result, arguments) list(nodes = sort(as.integer(result)))

rates_answer <- function(result, arguments) as.list(result)
