# Calling a function that has no spec, and taking its result apart by its structure.

whole_result <- function(result, arguments) result

# A list's names or an object's slots are the fields. Anything else is the field `value`, beside
# its attributes.
fields_by_structure <- function(result) {
  value <- data_in(result)
  if (inherits(result, "formula")) value <- deparse1(result)
  fields <- if (is.list(value) && !is.data.frame(value) && has_keys(value)) value else list(value = value)
  extra <- attributes(result)
  extra[c(SHAPE_ATTRIBUTES, names(fields), "srcref")] <- NULL
  c(fields, if (length(extra) && !isS4(result)) data_in(extra))
}

SHAPE_ATTRIBUTES <- c("names", "dim", "dimnames", "class", "levels", "row.names")
DEEPEST_RESULT <- 12

is_data <- function(x) {
  !is.function(x) && !is.language(x) && !typeof(x) %in% c("environment", "externalptr", "weakref", "bytecode")
}

# What a port could compute too: no calls, functions or inner environments, and no classes but
# those that pandas has.
data_in <- function(x, depth = 0) {
  if (depth > DEEPEST_RESULT) return(NULL)
  if (is.environment(x)) {
    x <- if (depth == 0) as.list.environment(as.environment(x), sorted = TRUE)
  } else if (isS4(x) && !is.function(x)) {
    slots <- attributes(x)
    slots$class <- NULL
    if (typeof(x) != "S4") slots <- c(list(value = `attributes<-`(x, NULL)), slots)
    x <- slots
  }
  if (is.null(x) || !is_data(x)) return(NULL)
  if (inherits(x, "POSIXlt")) x <- as.POSIXct(x)
  if (is.list(x)) return(items_in(x, depth))
  if (is.raw(x)) storage.mode(x) <- "integer"
  kept <- attributes(x)[intersect(c("names", "dim", "dimnames"), names(attributes(x)))]
  if (length(kept$dim) == 1) kept <- list(names = names(x))
  if (!is.null(kept$dimnames)) kept$dimnames <- unname(lapply(kept$dimnames, unname))
  if (is.factor(x)) kept <- list(levels = levels(x), class = intersect(class(x), c("ordered", "factor")))
  if (inherits(x, c("Date", "POSIXct"))) kept <- list(class = intersect(class(x), c("Date", "POSIXct")))
  `attributes<-`(x, kept)
}

items_in <- function(x, depth) {
  items <- as.list(unclass(x))
  keys <- names(items)
  attributes(items) <- NULL
  if (!is.null(keys)) {
    unusable <- which(!grepl("^[^$]", keys))
    names(items) <- make.unique(replace(keys, unusable, unusable))
    items <- Filter(is_data, items)
  }
  items <- lapply(items, data_in, depth + 1)
  if (!is.data.frame(x)) return(items)
  structure(items, class = "data.frame", row.names = .row_names_info(x, 0L))
}

is_code <- function(tree) is.list(tree) && identical(tree[["$type"]], "code") && is.null(tree$home)

# Code stays unevaluated, as if it were written in the call.
written_arguments <- function(trees) {
  lapply(trees, function(tree) {
    if (!is_code(tree)) return(from_tree(tree))
    list2env(from_tree(tree$variables), globalenv())
    structure(list(str2lang(tree$text)), class = "written")
  })
}

column_names <- function(values) unlist(lapply(Filter(is.data.frame, values), names))

# An argument goes in under its own name, unless that would hide a variable or meet a column.
# Those named ..1, ..2 go in by position.
written_call <- function(head, arguments) {
  taken <- c(ls(globalenv()), column_names(arguments))
  scope <- new.env(parent = globalenv())
  parts <- Map(function(value, name) {
    if (inherits(value, "written")) return(value[[1]])
    name <- sub("^[.][.]([0-9]+)$", "x\\1", name)
    while (name %in% c(taken, names(scope))) name <- paste0(name, ".")
    assign(name, value, scope)
    as.name(name)
  }, arguments, as.character(names(arguments)))
  names(parts) <- sub("^[.][.][0-9]+$", "", names(arguments))
  function() eval(as.call(c(head, parts)), scope)
}
