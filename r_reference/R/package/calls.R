# Catching the calls that a package's examples and tests make of its exports.
#
# Stand-ins sit on the search path, so the package's own code never meets them. Many functions
# read their arguments as code, so the real call is made exactly as it was written, and the
# arguments are evaluated once more on the side.

watching <- FALSE
caught <- list()
repeats <- 0
calls_at <- new.env()
file_uses <- 0
MOST_BYTES <- 2e7

while_watching <- function(value, work) {
  was <- watching
  watching <<- value
  on.exit(watching <<- was)
  work
}

stand_in_for <- function(original, package, name) {
  stand_in <- if (isS4(original)) original@.Data else original
  body(stand_in) <- bquote(.(catch_call)(.(package), .(name)))
  structure(stand_in, wraps = c(package, name))
}

watch_exports <- function(package, only) {
  names <- grep("<-$", if (length(only)) only else getNamespaceExports(package), value = TRUE, invert = TRUE)
  originals <- sapply(names, function(name) getExportedValue(package, name), simplify = FALSE)
  originals <- Filter(function(f) typeof(f) == "closure" && (!isS4(f) || methods::is(f, "genericFunction")), originals)
  stand_ins <- Map(stand_in_for, originals, package, names(originals))
  originals$`::` <- `::`
  stand_ins$`::` <- function(pkg, name) {
    parts <- c(as.character(substitute(pkg)), as.character(substitute(name)))
    if (parts[1] == package && parts[2] %in% names(stand_ins)) stand_ins[[parts[2]]] else getExportedValue(parts[1], parts[2])
  }
  place <- attach(NULL, name = "r_reference")
  lapply(names(stand_ins), function(name) {
    makeActiveBinding(name, function() if (watching) stand_ins[[name]] else originals[[name]], place)
  })
  watch_path <- seen_path
  seen_path <<- function(path, use) {
    if (nzchar(path) && !is_loading() && !is_under(absolute_path(path), installation())) file_uses <<- file_uses + 1
    watch_path(path, use)
  }
}

catch_call <- function(package, name) {
  was_watching <- watching
  watching <<- FALSE
  on.exit(watching <<- was_watching)
  call <- sys.call(-1)
  caller <- parent.frame(2)
  original <- getExportedValue(package, name)
  is_found <- identical(call[[1]], as.name(name)) && identical(get0(name, caller, mode = "function"), original)
  if (!is_found) call[[1]] <- call("::", as.name(package), as.name(name))
  if (!was_watching || is_repeat(call)) return(eval(call, caller))

  first_state <- current_random_state()
  uses <- file_uses
  entry <- tryCatch(describe_arguments(call, original, name, caller, package),
                    error = function(e) list(problem = conditionMessage(e)))
  set_random_state(first_state)
  uses_in_arguments <- file_uses - uses
  entry$name <- name
  uses <- file_uses
  # Compiled code may open any path that it is given.
  for (path in entry$paths) {
    at <- which(vapply(as.list(call), identical, NA, path$code))
    call[at] <- list(guarded(path$value))
  }
  outcome <- list(problem = "it reaches outside R")
  on.exit(add = TRUE, after = FALSE, {
    if (file_uses > uses + uses_in_arguments) outcome <- list(problem = "it reads or writes files")
    entry$paths <- NULL
    caught[[length(caught) + 1]] <<- c(entry, outcome)
  })
  shown <- withCallingHandlers(withVisible(eval(call, caller)),
                               error = function(e) outcome <<- list(error = conditionMessage(e)))
  outcome <- tryCatch(list(fields = within_limit(lapply(fields_by_structure(shown$value), exact_tree))),
                      error = function(e) list(problem = conditionMessage(e)))
  if (shown$visible) shown$value else invisible(shown$value)
}

is_repeat <- function(call) {
  shape <- lapply(as.list(call), function(part) if (is.language(part) || length(part) == 1) part)
  key <- substr(paste(statement_number, deparse(shape, nlines = 5), collapse = ""), 1, 2000)
  calls_at[[key]] <- sum(calls_at[[key]], 1)
  too_many <- calls_at[[key]] > settings$most_calls
  repeats <<- repeats + too_many
  too_many
}

within_limit <- function(tree) {
  if (utils::object.size(tree) > MOST_BYTES) stop("it holds more than ", MOST_BYTES / 1e6, " MB")
  tree
}

# By the names of `f`'s parameters; the rest as ..1, ..2. An empty argument is dropped.
matched_arguments <- function(f, call, caller) {
  parts <- as.list(match.call(f, call, envir = caller))[-1]
  keys <- if (is.null(names(parts))) character(length(parts)) else names(parts)
  keys[!nzchar(keys)] <- paste0("..", seq_len(sum(!nzchar(keys))))
  stats::setNames(parts, keys)[!vapply(parts, identical, NA, quote(expr = ))]
}

method_for <- function(f, name, first, caller) {
  if (!"UseMethod" %in% all.names(body(f))) return(f)
  for (class in c(.class2(first), "default")) {
    method <- utils::getS3method(name, class, optional = TRUE, envir = environment(f))
    if (!is.null(method)) return(method)
  }
  f
}

# `list(value)`, or NULL for what means something only to the function that gets it.
evaluate_aside <- function(code, data, caller) {
  before <- caught
  scope <- new.env(parent = caller)
  is_about_data <- any(all.vars(code) %in% names(data)) && !call_name(code) %in% c("~", "$", "[[", "[", "function")
  tryCatch(
    list(while_watching(TRUE, suppressWarnings(if (is_about_data) eval(code, data, scope) else eval(code, scope)))),
    error = function(e) {
      caught <<- before
      NULL
    }
  )
}

# A choice that R lets one abbreviate, such as "g" for "greater", which no port need know.
in_full <- function(value, default) {
  if (!is.character(value) || length(value) != 1 || call_name(default[[1]]) != "c") return(value)
  choices <- unlist(Filter(is.character, as.list(default[[1]])))
  if (is.na(found <- pmatch(value, choices))) value else unname(choices[found])
}

holds_functions <- function(value) is.list(value) && any(vapply(value, is.function, NA))

# The arguments in two forms: as values, and as written, for a function that reads their code.
describe_arguments <- function(call, original, name, caller, package) {
  place <- new_place(caller, package)
  first_state <- current_random_state()
  codes <- matched_arguments(original, call, caller)
  tables <- intersect(c("data", "newdata"), names(codes))
  values <- lapply(codes[tables], evaluate_aside, NULL, caller)
  data <- Find(is.data.frame, lapply(values, `[[`, 1))
  values <- c(values, lapply(codes[!names(codes) %in% tables], evaluate_aside, data, caller))
  values <- values[match(names(codes), names(values))]
  state <- current_random_state()

  as_written <- function(code) {
    if (!is.language(code) || is.object(code)) return(exact_tree(code, place))
    written_tree(code, place, if (call_name(code) == "~") names(data))
  }
  as_value <- function(code, value, name) {
    if (is.null(value) || call_name(code) == "~") return(as_written(code))
    # Such as a model's family, which is shorter and clearer as the call that makes it.
    if (is.call(code) && holds_functions(value[[1]]) && !length((made <- as_written(code))$variables)) return(made)
    exact_tree(in_full(value[[1]], as.list(formals(method))[name]), place)
  }
  method <- if (length(values)) method_for(original, name, values[[1]][[1]], caller) else original
  final <- tryCatch(matched_arguments(method, call, caller), error = function(e) codes)
  at <- integer()
  for (code in final) at <- c(at, setdiff(which(vapply(codes, identical, NA, code)), at)[1])
  paths <- Filter(function(one) names_a_place(one$value), Map(function(code, value) {
    list(code = code, value = value[[1]])
  }, codes, values))
  forms <- tryCatch(list(forms = list(
    list(arguments = within_limit(Map(as_value, final, values[at], names(final))), state = state),
    list(arguments = lapply(final, as_written), state = first_state)
  )), error = function(e) list(problem = conditionMessage(e)))
  c(forms, list(paths = paths))
}

# Text such as "~ x" and "/" looks like a path too.
names_a_place <- function(value) {
  is.character(value) && unwatched(any(
    looks_like_path(value) & !grepl("^~[^/]", value) & nchar(value, "bytes") > 1 & nchar(value, "bytes") < 1000
  ))
}
