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

# `outcome` holds the call's `result` or `error`, and its `warnings`. `state` is the random state
# before the call; nothing may have drawn since the call.
describe_call <- function(answer, arguments, state, outcome) {
  drew <- !is.null(state) && !identical(state, current_random_state())
  fields <- NULL
  if (is.null(outcome$error)) {
    next_draw <- if (drew) list(next_draw = peek_next_draw())
    take_apart <- get(answer, environment(describe_call), inherits = FALSE)
    fields <- c(take_apart(outcome$result, arguments), next_draw)
  }
  list(arguments = to_tree(arguments), random_state = if (drew) state, fields = to_tree(fields),
       warnings = utils::head(unique(as.character(outcome$warnings)), 20), error = outcome$error)
}

# A function without arguments that makes the call. Arguments go in as names, since pcalg keeps
# and prints the call.
prepare_call <- function(request, arguments) {
  target <- if (is.null(request$call)) {
    getExportedValue(request$package, request$name)
  } else {
    get(request$call, environment(prepare_call), inherits = FALSE)
  }
  symbols <- sapply(names(arguments), as.name, simplify = FALSE)
  scope <- list2env(arguments, parent = globalenv())
  function() do.call(target, symbols, envir = scope)
}

run_case <- function(request) {
  tryCatch({
    arguments <- from_tree(request$arguments)
    make_call <- prepare_call(request, arguments)
    set_random_state(request$random_state)
    state <- current_random_state()
    warnings <- character()
    outcome <- tryCatch(
      withCallingHandlers(list(result = make_call()), warning = function(w) {
        warnings <<- union(warnings, conditionMessage(w))
        tryInvokeRestart("muffleWarning")
      }),
      error = function(e) list(error = conditionMessage(e))
    )
    describe_call(request$answer, arguments, state, c(outcome, list(warnings = warnings)))
  }, error = function(e) list(harness_error = conditionMessage(e)))
}

# The best time of one call, over as many runs as fit in `seconds`. A first run that is slower than
# that counts by itself.
time_case <- function(request, seconds) {
  make_call <- prepare_call(request, from_tree(request$arguments))
  times <- numeric()
  while (sum(times) < seconds) {
    set_random_state(request$random_state)
    started <- Sys.time()
    suppressWarnings(make_call())
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  min(times)
}
