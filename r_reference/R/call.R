# Making one call and describing what happened.

load_reference <- function(package) {
  tryCatch({
    suppressPackageStartupMessages(library(package, character.only = TRUE))
    version <- utils::packageDescription(package, fields = "Version")
    stats::setNames(list(as.character(getRversion()), version), c("R", package))
  }, error = function(e) {
    list(error = paste0(conditionMessage(e), "; looked in ", toString(.libPaths())))
  })
}

# The default way to take an answer apart. Others, in answers/, have the same signature.
whole_value <- function(result, arguments) list(value = result)

current_random_state <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

set_random_state <- function(state) {
  if (length(state) > 1) {
    assign(".Random.seed", as.integer(state), globalenv())
  } else {
    set.seed(if (is.null(state)) 1 else state, "Mersenne-Twister", "Inversion", "Rejection")
  }
}

peek_next_draw <- function() {
  state <- current_random_state()
  on.exit(set_random_state(state))
  stats::runif(1)
}

harness_function <- function(name) {
  found <- get0(name, environment(harness_function), mode = "function", inherits = FALSE)
  if (is.null(found)) stop("the spec names the R function ", name, ", which is not defined")
  found
}

# The function from a result and its arguments to the fields.
field_reader <- function(request) {
  take_apart <- harness_function(request$answer)
  if (!isTRUE(request$by_structure)) return(take_apart)
  function(result, arguments) fields_by_structure(take_apart(result, arguments))
}

fields_tree <- function(request, fields) {
  if (isTRUE(request$by_structure) && length(fields)) lapply(fields, exact_tree) else to_tree(fields)
}

# Without a spec, only a function that noted its questions has anything new to tell.
arguments_tree <- function(request, arguments) {
  if (isTRUE(request$by_structure)) arguments <- Filter(function(x) inherits(x, "recording"), arguments)
  to_tree(arguments)
}

sourced <- character()

# Evaluates `work(arguments)`, and removes the global variables that the arguments brought along.
with_arguments <- function(request, work) {
  for (file in setdiff(unlist(request$sources), sourced)) {
    sys.source(file, environment(with_arguments))
    sourced <<- c(sourced, file)
  }
  before <- c(names(globalenv()), ".Random.seed")
  on.exit(rm(list = setdiff(names(globalenv()), before), envir = globalenv()))
  on.exit(grDevices::graphics.off(), add = TRUE)
  options(device = function(...) grDevices::pdf(NULL))
  build <- if (isTRUE(request$by_structure)) written_arguments else from_tree
  arguments <- build(request$arguments)
  work(arguments)
}

# `outcome` holds the call's `result` or `error`, and its `warnings`. `state` is the random state
# before the call; nothing may have drawn since the call.
describe_call <- function(request, arguments, state, outcome) {
  drew <- !is.null(state) && !identical(state, current_random_state())
  fields <- NULL
  if (is.null(outcome$error)) {
    next_draw <- if (drew) list(next_draw = peek_next_draw())
    fields <- c(field_reader(request)(outcome$result, arguments), next_draw)
  }
  list(arguments = arguments_tree(request, arguments), random_state = if (drew) state,
       fields = fields_tree(request, fields),
       warnings = utils::head(unique(as.character(outcome$warnings)), 20), error = outcome$error)
}

# A function without arguments that makes the call. Arguments go in as names, since pcalg keeps
# and prints the call.
prepare_call <- function(request, arguments) {
  target <- if (is.null(request$call)) {
    getExportedValue(request$package, request$name)
  } else {
    harness_function(request$call)
  }
  if (isTRUE(request$by_structure)) {
    by_name <- call("::", as.name(request$package), as.name(request$name))
    return(written_call(if (is.null(request$call)) by_name else target, arguments))
  }
  symbols <- sapply(names(arguments), as.name, simplify = FALSE)
  scope <- list2env(arguments, parent = globalenv())
  function() do.call(target, symbols, envir = scope)
}

lacks_package <- function(error) inherits(error, "packageNotFoundError")

run_case <- function(request) {
  tryCatch(with_arguments(request, function(arguments) {
    make_call <- prepare_call(request, arguments)
    set_random_state(request$random_state)
    state <- current_random_state()
    warnings <- character()
    outcome <- tryCatch(
      withCallingHandlers(list(result = make_call()), warning = function(w) {
        warnings <<- union(warnings, conditionMessage(w))
        tryInvokeRestart("muffleWarning")
      }),
      error = function(e) if (lacks_package(e)) stop(e) else list(error = conditionMessage(e))
    )
    describe_call(request, arguments, state, c(outcome, list(warnings = warnings)))
  }), error = function(e) {
    list(harness_error = conditionMessage(e), missing_package = if (lacks_package(e)) e$package)
  })
}

# The best time of one call, over as many runs as fit in `seconds`. A first run that is slower than
# that counts by itself.
time_case <- function(request, seconds) with_arguments(request, function(arguments) {
  make_call <- prepare_call(request, arguments)
  times <- numeric()
  while (sum(times) < seconds) {
    set_random_state(request$random_state)
    started <- Sys.time()
    suppressWarnings(make_call())
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  min(times)
})
