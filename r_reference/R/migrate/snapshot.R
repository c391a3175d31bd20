# A value as JSON, for Python to compare or to use; and its signature, which guides the translation.
# migrate/snapshot.py reads the first, and migrate/translate/seen.py the second.

# By class, the fields of an object that are compared.
compared_fields <- list()
numbers_file <- NULL

is_graph <- function(x) {
  isS4(x) && any(vapply(c("graph", "EssGraph", "ParDAG"), methods::is, NA, object = x))
}

kind_of <- function(x) {
  if (is.null(x)) return("null")
  if (is.function(x)) return("function")
  if (inherits(x, "skipped_plot")) return("plot")
  if (inherits(x, "connection") && !inherits(x, "terminal")) return("object")
  if (is.data.frame(x)) return("frame")
  if (inherits(x, c("igraph.vs", "igraph.es"))) return("object")
  if (typeof(x) %in% c("logical", "integer", "double", "character")) return("atomic")
  if (is.list(x) && is.null(dim(x)) && (!is.object(x) || inherits(x, c("AsIs", "mild")))) return("list")
  if (is_graph(x)) "graph" else "object"
}

atomic_type <- function(x) {
  if (is.factor(x)) "factor" else if (inherits(x, c("Date", "POSIXct"))) "date" else typeof(x)
}

names_by_axis <- function(x) if (is.null(dim(x))) list(names(x)) else unname(dimnames(x))

row_names <- function(frame) {
  names <- attr(frame, "row.names")
  # Rows that were drawn twice are called "7.1", which is still no name.
  if (is.character(names) && !all(grepl("^(NA|[0-9]+)([.][0-9]+)*$", names))) names
}

# Long vectors go into a file of doubles, and the JSON says where.
json_numbers <- function(x) {
  if (is.character(x) || length(x) < 200) return(json_vector(x))
  start <- if (file.exists(numbers_file)) file.size(numbers_file) else 0
  append_bytes(numbers_file, as.double(x))
  json_object(start = json_atoms(start), count = length(x))
}

atomic_snapshot <- function(x) {
  type <- atomic_type(x)
  values <- if (type == "date") format(x) else as.vector(unclass(x))
  json_object(kind = '"atomic"', type = json_strings(type), values = json_numbers(values),
              shape = json_vector(dim(x)), names = json_array(lapply(names_by_axis(x), json_vector)),
              levels = if (is.factor(x)) json_vector(levels(x)), ordered = flag(is.ordered(x)))
}

graph_snapshot <- function(x) {
  if (methods::is(x, "graph")) {
    nodes <- graph::nodes(x)
    arcs <- methods::as(x, "matrix")
  } else {
    nodes <- x$.nodes
    arcs <- vapply(x$.in.edges, function(from) 1 * (seq_along(nodes) %in% from), 0 * seq_along(nodes))
  }
  json_object(kind = '"graph"', nodes = json_vector(nodes), arcs = json_numbers(as.vector(arcs)))
}

object_snapshot <- function(x) {
  class <- Find(function(name) name %in% names(compared_fields), class(x), nomatch = class(x)[1])
  field <- function(name) if (isS4(x) && !is.environment(x)) attr(x, name) else x[[name]]
  fields <- sapply(compared_fields[[class]], function(name) snapshot(field(name)))
  json_object(kind = '"object"', class = json_strings(class), fields = json_map(fields))
}

snapshot <- function(x) {
  kind <- kind_of(x)
  switch(kind,
    atomic = atomic_snapshot(x),
    frame = ,
    list = json_object(
      kind = json_strings(kind), names = json_vector(names(x)),
      rows = if (kind == "frame") json_vector(row_names(x)),
      items = json_array(lapply(seq_along(x), function(i) snapshot(.subset2(x, i))))
    ),
    graph = graph_snapshot(x),
    object = object_snapshot(x),
    json_object(kind = json_strings(kind))
  )
}

# Since version 1.1, dplyr sorts text by its bytes.
dplyr_collates <- function() {
  isNamespaceLoaded("dplyr") && any(startsWith(getNamespaceVersion("dplyr"), c("0.", "1.0.")))
}

# What a translation may depend on, as one cheap string. Values with the same facts count as alike.
facts <- function(x) {
  if (isS4(x) && inherits(x, "graph") && !graph::isDirected(x)) return("undirected")
  if (!is.numeric(x) || is.object(x) || !length(x)) {
    has_gaps <- (is.atomic(x) || is.data.frame(x)) && anyNA(x)
    is_sorted_as_words <- is.character(x) || is.factor(x) || (is.data.frame(x) && dplyr_collates())
    return(c("gaps", "collated")[c(has_gaps, is_sorted_as_words && "a" < "B")])
  }
  known <- x[!is.na(x)]
  c("gaps", "infinite", "negative", "zero", "falling", "fraction")[c(
    length(known) < length(x), any(is.infinite(known)), any(known < 0), any(known == 0),
    length(known) > 1 && known[1] > known[2], any(known != round(known))
  )]
}

signature <- function(x, depth = 3) {
  kind <- kind_of(x)
  inner <- function(positions) vapply(positions, function(i) signature(.subset2(x, i), depth - 1), "")
  is_named <- kind %in% c("list", "frame") && !is.null(names(x))
  axes <- if (kind == "frame") list(row_names(x), names(x)) else if (kind == "atomic") names_by_axis(x)
  json_object(
    kind = json_strings(kind), classes = json_vector(class(x)),
    type = if (kind == "atomic") json_strings(atomic_type(x)),
    shape = if (kind %in% c("atomic", "frame", "list")) {
      json_vector(if (is.null(dim(x))) length(x) else dim(x))
    },
    named = json_vector(if (kind == "list") is_named else !vapply(axes, is.null, NA)),
    facts = json_vector(facts(x)),
    names = if (is_named) json_vector(utils::head(names(x), 100)),
    items = if (kind %in% c("list", "frame") && depth) {
      json_array(inner(seq_len(min(length(x), if (is_named) 100 else 8))))
    }
  )
}

# The variables of the global environment that are not what they were at the last call.
last_variables <- list()
changed_variables <- function() {
  now <- as.list(globalenv(), all.names = TRUE)
  now <- now[!names(now) %in% c(".Random.seed", "*tmp*")]
  same <- vapply(names(now), function(name) {
    name %in% names(last_variables) && identical(now[[name]], last_variables[[name]])
  }, NA)
  last_variables <<- now
  now[!same]
}

random_state <- function() get0(".Random.seed", globalenv(), inherits = FALSE)
