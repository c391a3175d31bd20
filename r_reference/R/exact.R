# Any R value as a tree from which it can be built again, for functions without a spec.
#
# What values.R cannot hold exactly becomes a "structure", which is a bare value and its
# attributes, or "code", which is R's text and the variables that it names.

ALWAYS_ATTACHED <- c("base", "stats", "utils", "methods", "graphics", "grDevices")

# `place` says where the names in code are looked up (`scope`), which names and environments are
# being stored already (`open`), and which packages a replay attaches (`attached`).
new_place <- function(scope = globalenv(), package = NULL) {
  list(scope = scope, open = list(), attached = c(ALWAYS_ATTACHED, package))
}

has_only <- function(x, allowed) all(names(attributes(x)) %in% allowed)

has_keys <- function(x) {
  keys <- names(x)
  length(keys) > 0 && !anyNA(keys) && !anyDuplicated(keys) && all(grepl("^[^$]", keys))
}

is_simple <- function(x) {
  if (identical(class(x), "factor")) return(has_only(x, c("class", "levels")) && !anyNA(levels(x)))
  if (identical(class(x), "data.frame")) {
    is_column <- function(one) is_simple(one) && has_only(one, c("class", "levels")) && !is.list(one)
    return(has_only(x, c("class", "names", "row.names")) && all(dim(x) > 0) &&
             .row_names_info(x) < 0 && all(vapply(x, is_column, NA)))
  }
  typeof(x) %in% c("logical", "integer", "double", "character") && length(dim(x)) != 1 &&
    has_only(x, if (is.null(dim(x))) "names" else c("dim", "dimnames")) &&
    is.null(names(dimnames(x))) && !anyNA(c(names(x), unlist(dimnames(x))))
}

exact_tree <- function(x, place = new_place()) {
  if (is.null(x) || is_simple(x)) return(to_tree(x))
  kept <- attributes(x)
  kept[c("srcref", "srcfile", "wholeSrcref", ".internal.selfref")] <- NULL
  if (is.function(x) && !is.null(name <- exported_name(x))) return(code_tree(name))
  if (typeof(x) == "environment" && identical(topenv(x), x)) return(environment_tree(x, place))
  if (inherits(x, "connection")) stop("a connection cannot be stored")
  if (inherits(x, "formula") && is.call(x)) {
    if (is.environment(environment(x))) place$scope <- environment(x)
    value <- written_tree(`attributes<-`(x, NULL), place)
    kept[c(".Environment", if (identical(class(x), "formula")) "class")] <- NULL
  } else {
    value <- bare_tree(x, place)
    if (is.atomic(x) && length(dim(x)) > 1) kept$dim <- NULL
    if (is.list(value) && is.list(x) && !is.null(names(value))) kept$names <- NULL
    # Numbers from 1 would come back as no row names at all.
    if (is.data.frame(x) && identical(.row_names_info(x, 0L), c(NA, nrow(x)))) {
      kept$row.names <- as.character(kept$row.names)
    }
    if (is.language(x)) kept$names <- NULL
  }
  if (!length(kept)) return(value)
  tagged("structure", value = value, attributes = lapply(kept, exact_tree, place))
}

bare_tree <- function(x, place) {
  switch(typeof(x),
    logical = , integer = , double = , character = bare(unclass(x)),
    complex = tagged("complex", real = bare(Re(unclass(x))), imaginary = bare(Im(unclass(x)))),
    list = , pairlist = {
      items <- lapply(as.list(unclass(x)), exact_tree, place)
      `attributes<-`(items, if (has_keys(items)) list(names = enc2utf8(names(items))))
    },
    symbol = , language = , expression = {
      written_tree(if (is.expression(x)) as.call(c(quote(expression), x)) else call("quote", x), place)
    },
    raw = code_tree(call("as.raw", as.integer(x))),
    closure = closure_tree(x, place),
    environment = environment_tree(x, place),
    S4 = NULL,
    stop("a value of type ", typeof(x), " cannot be stored")
  )
}

code_tree <- function(code, variables = list(), home = NULL) {
  control <- c("keepInteger", "keepNA", "niceNames", "showAttributes", "digits17")
  text <- paste(deparse(code, 500L, backtick = TRUE, control = control), collapse = "\n")
  tagged("code", text = enc2utf8(text), variables = variables, home = home)
}

written_tree <- function(code, place, without = NULL) {
  code_tree(code, variables_named(setdiff(all.names(code), without), place))
}

closure_tree <- function(f, place) {
  place$scope <- environment(f)
  named <- c(all.names(body(f)), unlist(lapply(formals(f), all.names)))
  variables <- variables_named(setdiff(named, names(formals(f))), place)
  code_tree(call("function", formals(f), body(f)), variables, environmentName(topenv(environment(f))))
}

environment_tree <- function(x, place) {
  if (isNamespace(x)) return(code_tree(call("asNamespace", environmentName(x))))
  if (identical(topenv(x), x)) return(code_tree(quote(globalenv())))
  if (any(vapply(place$open, identical, NA, x))) stop("an environment that holds itself cannot be stored")
  place$open <- c(place$open, x)
  code_tree(quote(environment()), lapply(as.list.environment(x, TRUE), exact_tree, place),
            environmentName(topenv(x)))
}

# `package::name`, if the function is an export.
exported_name <- function(f) {
  if (!is.null(wraps <- attr(f, "wraps"))) return(call("::", as.name(wraps[1]), as.name(wraps[2])))
  home <- if (is.primitive(f)) .BaseNamespaceEnv else environment(f)
  if (!isNamespace(home)) return(NULL)
  name <- Find(function(name) identical(get0(name, home), f),
               setdiff(sort(getNamespaceExports(home)), ".Last.value"))
  if (!is.null(name)) call("::", as.name(environmentName(home)), as.name(name))
}

# Those of the names that a replay would not find by itself. One that cannot be stored is left
# out, since the code may never use it.
variables_named <- function(names, place) {
  found <- list()
  for (name in setdiff(grep("^[^$]", names, value = TRUE), c("...", Filter(is.character, place$open)))) {
    owner <- place$scope
    while (!identical(owner, emptyenv()) && !exists(name, owner, inherits = FALSE)) owner <- parent.env(owner)
    label <- environmentName(owner)
    if (isNamespace(owner) || grepl("^imports:", label) || label %in% c("R_EmptyEnv", "base")) next
    inner <- replace(place, "open", list(c(place$open, name)))
    found[[name]] <- tryCatch({
      value <- get(name, owner)
      is_found <- is.function(value) && label %in% c("r_reference", paste0("package:", place$attached))
      if (!is_found) exact_tree(value, inner)
    }, error = function(e) NULL)
  }
  found
}

build_structure <- function(tree) {
  kept <- from_tree(tree$attributes)
  rows <- length(kept$row.names)
  if (identical(kept$row.names, seq_len(rows))) kept$row.names <- .set_row_names(rows)
  value <- if (is.null(tree$value)) methods::getClass("S4")@prototype else from_tree(tree$value)
  attributes(value) <- c(attributes(value)[setdiff(names(attributes(value)), names(kept))], kept)
  package <- attr(kept$class, "package")
  if (is.null(package)) return(value)
  if (package != ".GlobalEnv") loadNamespace(package)
  asS4(value)
}

# Model functions evaluate a fit's call again wherever they like, so its variables become global
# until the case ends. A function keeps its own.
build_code <- function(tree) {
  variables <- from_tree(tree$variables)
  is_global <- is.null(tree$home) || tree$home == "R_GlobalEnv"
  if (is.null(tree$home)) list2env(variables, globalenv())
  eval(str2lang(tree$text), list2env(variables, parent = if (is_global) globalenv() else asNamespace(tree$home)))
}
