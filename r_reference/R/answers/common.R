# What several families share: graphs, pcalg's fits, and the functions that travel by name.

package_of[c("gaussCItest", "binCItest", "disCItest", "dsepTest", "dsepAMTest")] <- "pcalg"
package_of["runif"] <- "stats"
usually_mended <- "pcalg"

# A graph's matrix, with the weight of a -> b at [a, b].
from_to_matrix <- function(graph) {
  weights <- bare(methods::as(graph, "matrix"))
  if (all(weights == round(weights) & abs(weights) < 1e9)) storage.mode(weights) <- "integer"
  weights
}

object_types$graph <- list(
  take_apart = function(graph) {
    list(nodes = graph::nodes(graph), from_to = from_to_matrix(graph),
         directed = graph::isDirected(graph))
  },
  build = function(fields) {
    edges <- lapply(seq_along(fields$nodes), function(node) {
      children <- which(fields$from_to[node, ] != 0)
      list(edges = children, weights = as.numeric(fields$from_to[node, children]))
    })
    mode <- if (fields$directed) "directed" else "undirected"
    if (all(fields$from_to == 0)) return(graph::graphNEL(fields$nodes, edgemode = mode))
    graph::graphNEL(fields$nodes, stats::setNames(edges, fields$nodes), mode)
  }
)

# pcalg's nested list of separating sets as one vector c(x, y, set) per entry, ordered by x, then y.
sepset_rows <- function(sepset) {
  rows <- lapply(seq_along(sepset), function(x) {
    stored <- which(!vapply(sepset[[x]], is.null, NA))
    lapply(stored, function(y) as.integer(c(x, y, sepset[[x]][[y]])))
  })
  unname(Reduce(c, rows, list()))
}

nested_sepsets <- function(rows, p) {
  sepset <- rep(list(vector("list", p)), p)
  for (row in rows) sepset[[row[1]]][[row[2]]] <- as.integer(row[-(1:2)])
  sepset
}

object_types$pcAlgo <- list(
  take_apart = function(fit) list(graph = fit@graph, sepsets = sepset_rows(fit@sepset)),
  build = function(fields) {
    sepset <- nested_sepsets(fields$sepsets, graph::numNodes(fields$graph))
    class <- methods::getClass("pcAlgo", where = asNamespace("pcalg"))
    methods::new(class, graph = fields$graph, sepset = sepset)
  }
)
