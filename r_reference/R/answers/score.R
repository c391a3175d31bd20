# Scores, essential graphs, and the searches that lead from one to the other.

in_edges_to_matrix <- function(in_edges) {
  p <- length(in_edges)
  from_to <- matrix(0L, p, p)
  for (node in seq_len(p)) from_to[in_edges[[node]], node] <- 1L
  from_to
}

matrix_to_in_edges <- function(from_to) {
  from_to <- as.matrix(from_to)
  lapply(seq_len(ncol(from_to)), function(node) which(from_to[, node] != 0))
}

plain_targets <- function(targets) unname(lapply(targets, as.integer))

object_types$EssGraph <- list(
  take_apart = function(graph) {
    has_score <- methods::is(graph$.score, "Score") && is_gaussian_score(graph$.score)
    list(nodes = graph$.nodes, from_to = in_edges_to_matrix(graph$.in.edges),
         targets = plain_targets(graph$.targets), score = if (has_score) graph$.score)
  },
  build = function(fields) {
    methods::new("EssGraph", nodes = fields$nodes, in.edges = matrix_to_in_edges(fields$from_to),
                 targets = plain_targets(fields$targets), score = fields$score)
  }
)

gaussian_classes <- c("GaussL0penObsScore", "GaussL0penIntScore")
captured_methods$pcalg <- list(classes = c("Score", gaussian_classes),
                               methods = c("local.score", "global.score", "local.fit", "global.fit"))

# A subclass that leaves its score to pcalg's C++ is Gaussian too, whatever it overrides.
is_gaussian_score <- function(score) {
  class(score)[1] %in% gaussian_classes || isTRUE(score$c.fcn != "none")
}

# Whether the BLAS adds products one by one, as R's own does. Its rounding decides gds's ties.
blas_adds_in_order <- function() {
  x <- matrix(sin(1:600), ncol = 3)
  identical(crossprod(x), Reduce(`+`, lapply(seq_len(nrow(x)), function(i) x[i, ] %o% x[i, ])))
}

gaussian_score_fields <- function(score) {
  kept <- score$pp.dat
  observational <- methods::is(score, "GaussL0penObsScore")
  fields <- list(
    class = gaussian_classes[2 - observational],
    data = matrix(as.numeric(kept$data), ncol = kept$vertex.count), nodes = score$.nodes,
    lambda = kept$lambda, intercept = kept$intercept, format = score$.format,
    use.cpp = score$c.fcn != "none"
  )
  if (!blas_adds_in_order()) fields$tuned.blas <- TRUE
  if (observational) return(fields)
  c(fields, list(targets = plain_targets(kept$targets), target.index = kept$target.index))
}

# Stand-ins for a user's own score. Generated cases name one, and give it its `data`.
sample_scores <- list(
  # The BIC with a penalty that grows faster than the number of parents. It is score equivalent.
  steep = function(data, vertex, parents) {
    residuals <- stats::lm.fit(cbind(1, data[, parents]), data[, vertex])$residuals
    -nrow(data) / 2 * log(mean(residuals^2)) - 1.5 * length(parents) - 0.3 * length(parents)^2
  },
  # Laplace noise, under which equivalent DAGs score differently.
  laplace = function(data, vertex, parents) {
    residuals <- stats::lm.fit(cbind(1, data[, parents]), data[, vertex])$residuals
    -nrow(data) * log(mean(abs(residuals))) - 2.5 * length(parents)
  }
)

own_score_class <- function() {
  home <- globalenv()
  if (!methods::isClass("HarnessScore", where = home)) {
    methods::setRefClass(
      "HarnessScore", contains = "Score", where = home, inheritPackage = TRUE,
      methods = list(
        local.score = function(vertex, parents, ...) pp.dat$local.score(vertex, parents),
        global.fit = function(dag, ...) list()
      )
    )
  }
  "HarnessScore"
}

# pcalg's C++ reaches a user's score only through the functions in `pp.dat`.
build_own_score <- function(fields) {
  local_score <- fields$local.score
  if (is.null(local_score)) {
    sample <- sample_scores[[fields$sample]]
    local_score <- recording(function(vertex, parents) sample(fields$data, vertex, parents))
  }
  score <- methods::new(own_score_class(), targets = plain_targets(fields$targets),
                        nodes = fields$nodes)
  unused <- function(...) stop("a recorded score has local scores only")
  score$pp.dat <- c(score$pp.dat, list(
    vertex.count = length(fields$nodes), data.count = .Machine$integer.max, total.data.count = 1L,
    local.score = local_score, global.score = unused, local.fit = unused, global.fit = unused
  ))
  score$c.fcn <- "none"
  score$decomp <- TRUE
  score$.pardag.class <- "GaussParDAG"
  score
}

object_types$Score <- list(
  take_apart = function(score) {
    if (is_gaussian_score(score)) return(gaussian_score_fields(score))
    list(class = "Score", nodes = score$.nodes, targets = plain_targets(score$pp.dat$targets),
         local.score = score$pp.dat$local.score)
  },
  build = function(fields) {
    if (fields$class == "Score") return(build_own_score(fields))
    if (!is.null(fields$targets)) fields$targets <- plain_targets(fields$targets)
    do.call(methods::new, c(list(fields$class), fields[!names(fields) %in% c("class", "tuned.blas")]))
  },
  # Makes a user's score record what it is asked. Returns a function that ends this.
  watch = function(score) {
    original <- score$pp.dat$local.score
    if (!is_gaussian_score(score)) score$pp.dat$local.score <- recording(original)
    function() score$pp.dat$local.score <- original
  }
)

call_local_score <- function(score, vertex, parents) score$local.score(vertex, parents)
call_local_fit <- function(score, vertex, parents) score$local.fit(vertex, parents)
call_global_score <- function(score, dag) score$global.score(dag)
call_global_fit <- function(score, dag) score$global.fit(dag)

parameter_fields <- function(parameters, in_edges) {
  weights <- 0 * in_edges_to_matrix(in_edges)
  for (node in seq_along(in_edges)) {
    weights[sort(in_edges[[node]]), node] <- parameters[[node]][-(1:2)]
  }
  list(error_variances = unname(vapply(parameters, `[`, 0, 1)),
       intercepts = unname(vapply(parameters, `[`, 0, 2)), weights = weights)
}

local_fit_answer <- function(result, arguments) {
  # The raw format in R returns slopes in the order of `parents`, and all others in ascending order.
  score <- arguments$score
  slopes <- unname(result[-(1:2)])
  if (score$c.fcn == "none" && score$.format == "raw") slopes <- slopes[order(arguments$parents)]
  list(error_variance = result[[1]], intercept = result[[2]], slopes = slopes)
}

global_fit_answer <- function(result, arguments) {
  score <- arguments$score
  in_edges <- arguments$dag$.in.edges
  if (score$c.fcn == "none" && score$.format == "raw") {
    result <- Map(function(fit, parents) c(fit[1:2], fit[-(1:2)][order(parents)]), result, in_edges)
  }
  parameter_fields(result, in_edges)
}

class_answer <- function(result, arguments) {
  score <- arguments$score
  in_edges <- result$repr$.in.edges
  list(graph = in_edges_to_matrix(result$essgraph$.in.edges),
       score = sum(mapply(score$pp.dat$local.score, seq_along(in_edges), in_edges)))
}

search_answer <- function(result, arguments) {
  dag <- result$repr
  fit <- list(error_variances = NULL, intercepts = NULL, weights = NULL)
  if (is_gaussian_score(arguments$score)) fit <- parameter_fields(dag$.params, dag$.in.edges)
  c(class_answer(result, arguments), list(dag = in_edges_to_matrix(dag$.in.edges)), fit)
}

ages_answer <- function(result, arguments) {
  list(graph = in_edges_to_matrix(result$essgraph$.in.edges), dag = from_to_matrix(result$repr),
       cpdags = lapply(result$CPDAGsList, function(cpdag) bare(1L * cpdag)),
       lambdas = result$lambda)
}

essential_graph_answer <- function(result, arguments) {
  list(graph = bare(1L * (methods::as(result, "matrix") != 0)))
}

opt_target_answer <- function(result, arguments) {
  graph <- arguments$essgraph
  nodes <- if (methods::is(graph, "graph")) graph::nodes(graph) else graph$.nodes
  list(target = as.list(if (is.character(result)) match(result, nodes) else as.integer(result)))
}
