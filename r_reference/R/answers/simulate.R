# Random graphs, linear Gaussian models and their data.

object_types$GaussParDAG <- list(
  take_apart = function(model) {
    list(nodes = bare(model$.nodes), from_to = bare(methods::as(model, "matrix")) + 0L,
         weights = bare(model$weight.mat()), err_var = bare(model$err.var()),
         intercept = bare(model$intercept()))
  },
  build = function(fields) {
    nodes <- seq_along(fields$nodes)
    parents <- lapply(nodes, function(node) which(fields$from_to[, node] != 0))
    params <- lapply(nodes, function(node) {
      c(fields$err_var[node], fields$intercept[node], fields$weights[parents[[node]], node])
    })
    class <- methods::getClass("GaussParDAG", where = asNamespace("pcalg"))
    methods::new(class, nodes = fields$nodes, in.edges = parents, params = params)
  }
)

# A graph that lists each node's children last to first. randomDAG lists them in random order.
object_types$reversedGraph <- list(
  take_apart = function(graph) object_types$graph$take_apart(graph),
  build = function(fields) {
    edges <- lapply(seq_along(fields$nodes), function(node) {
      children <- rev(which(fields$from_to[node, ] != 0))
      list(edges = children, weights = fields$from_to[node, children])
    })
    reversed <- methods::setClass("reversedGraph", contains = "graphNEL", where = globalenv())
    reversed(fields$nodes, stats::setNames(edges, fields$nodes), "directed")
  }
)

sample_functions$rising_weights <- function(m, least = 0.1) seq_len(m) / 4 + least

weighted_graph_answer <- function(result, arguments) {
  weights <- bare(methods::as(result, "matrix"))
  list(nodes = graph::nodes(result), graph = (weights != 0) + 0L, weights = weights)
}

# `fixed` is what the method leaves nothing to chance about, whatever generator draws the graph.
rand_dag_answer <- function(result, arguments) {
  fields <- weighted_graph_answer(result, arguments)
  joined <- fields$graph | t(fields$graph)
  arcs <- igraph::graph_from_adjacency_matrix(fields$graph)
  fixed <- switch(c(arguments$method, "er")[1], regular = rowSums(joined), watts = sum(joined) / 2,
                  power = igraph::is_connected(arcs))
  c(fields, list(acyclic = igraph::is_dag(arcs), fixed = fixed))
}

gauss_pardag_answer <- function(result, arguments) {
  fields <- object_types$GaussParDAG$take_apart(result)
  names(fields)[names(fields) == "from_to"] <- "graph"
  c(fields, list(covariance = bare(result$cov.mat())))
}

table_answer <- function(result, arguments) list(value = bare(result), names = colnames(result))

rmv_dag_answer <- function(result, arguments) {
  weights_of <- if (isTRUE(arguments$back.compatible)) pcalg:::wgtMatrix.0 else pcalg::wgtMatrix
  c(table_answer(result, arguments), list(weights = bare(t(weights_of(arguments$dag)))))
}

targets_answer <- function(result, arguments) {
  list(targets = unname(lapply(result$targets, bare)), target_index = result$target.index)
}
