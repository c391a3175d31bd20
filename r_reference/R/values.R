# R's values to and from plain trees: NULL, bare vectors and arrays, and lists of those.
# values.py is the other side of this file.

tagged <- function(type, ...) list(`$type` = type, ...)

bare <- function(x) {
  shape <- dim(x)
  attributes(x) <- NULL
  if (is.character(x)) x <- enc2utf8(x)
  if (length(shape) > 1) dim(x) <- shape
  x
}

to_tree <- function(x) {
  if (is.null(x)) return(NULL)
  if (is.function(x)) return(function_to_tree(x))
  if (is.factor(x)) return(tagged("factor", codes = bare(unclass(x)), levels = bare(levels(x))))
  if (is.data.frame(x)) {
    columns <- lapply(unname(as.list(x)), function(column) to_tree(unname(drop(column))))
    return(tagged("data.frame", names = bare(names(x)), columns = columns))
  }
  if (is.object(x) && !is.atomic(x) && !is.null(kind <- object_kind(x))) {
    return(tagged("object", kind = kind, fields = to_tree(object_types[[kind]]$take_apart(x))))
  }
  if (typeof(x) %in% c("logical", "integer", "double", "character")) {
    names <- if (is.null(dim(x))) list(names(x)) else unname(dimnames(x))
    if (all(vapply(names, is.null, NA))) return(bare(x))
    return(tagged("labelled", values = bare(x), names = lapply(names, bare)))
  }
  if (is.list(x)) {
    items <- lapply(unclass(x), to_tree)
    keys <- names(items)
    usable <- !is.null(keys) && !anyDuplicated(keys) && all(grepl("^[^$]", keys))
    attributes(items) <- if (usable && length(items)) list(names = enc2utf8(keys))
    return(items)
  }
  tagged("object", kind = "opaque", fields = list(class = class(x)[1]))
}

from_tree <- function(x) {
  if (!is.list(x)) return(x)
  if (is.null(x[["$type"]])) return(lapply(x, from_tree))
  switch(x[["$type"]],
    labelled = if (is.null(dim(x$values))) {
      stats::setNames(x$values, x$names[[1]])
    } else {
      structure(x$values, dimnames = x$names)
    },
    factor = structure(x$codes, levels = x$levels, class = "factor"),
    data.frame = list2DF(stats::setNames(lapply(x$columns, from_tree), x$names)),
    object = {
      if (is.null(object_types[[x$kind]])) stop("an object of kind ", x$kind, " cannot be rebuilt")
      object_types[[x$kind]]$build(from_tree(x$fields))
    },
    structure = build_structure(x),
    code = build_code(x),
    complex = `dim<-`(complex(real = x$real, imaginary = x$imaginary), dim(x$real)),
    `function` = named_function(x$name),
    recorded = replaying(from_tree(x$questions), from_tree(x$answers)),
    stop("unknown value of type ", x[["$type"]])
  )
}
