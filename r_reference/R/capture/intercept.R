# Catching a script's calls.
#
# Each export is replaced by a wrapper with the same formals. While a call runs, the originals are
# back in place, so the package's own calls cost nothing and only the outermost one is seen.
# Arguments stay lazy, and the script's code in them runs with the wrappers in place.

traced <- list()
busy <- FALSE
calls_seen <- new.env()

wrapper_for <- function(original, package, name) {
  wrapper <- original
  # A script may save a wrapper and load it in a session without capture.
  body(wrapper) <- bquote(
    if (is.null(getOption("r_reference.intercept"))) {
      eval.parent(`[[<-`(sys.call(), 1, getExportedValue(.(package), .(name))))
    } else {
      getOption("r_reference.intercept")(.(package), .(name))
    }
  )
  structure(wrapper, wraps = c(package, name))
}

wrap_exports <- function(package) {
  home <- asNamespace(package)
  exports <- mget(getNamespaceExports(package), home, ifnotfound = list(NULL))
  originals <- Filter(function(f) is.function(f) && !isS4(f), exports)
  wrappers <- Map(wrapper_for, originals, package, names(originals))
  traced[[package]] <<- list(originals = originals, wrappers = wrappers, all_wrappers = wrappers,
                             homes = list(home))
  for (name in names(wrappers)) unlockBinding(name, home)
  list2env(if (busy) originals else wrappers, home)
  if (!is.null(captured_methods[[package]])) wrap_methods(package, captured_methods[[package]])
}

wrap_attached <- function(package) {
  attached <- as.environment(paste0("package:", package))
  names <- names(traced[[package]]$wrappers)
  if (!all(names %in% names(attached))) return()
  for (name in names) unlockBinding(name, attached)
  traced[[package]]$homes[[2]] <<- attached
}

# A method's copy lives in each object, so it keeps its body and only gains a first step.
wrap_methods <- function(package, wanted) {
  for (class in wanted$classes) {
    defined <- methods::getClass(class, where = asNamespace(package))@refMethods
    for (name in wanted$methods) {
      method <- defined[[name]]
      wrapper <- method@.Data
      body(wrapper) <- bquote({
        if (isTRUE(getOption("r_reference.listening", function() FALSE)())) {
          return(getOption("r_reference.intercept")(.(package), .(name), .self))
        }
        .(body(wrapper))
      })
      method@.Data <- wrapper
      defined[[name]] <- method
    }
  }
  options(r_reference.listening = function() !busy)
}

set_busy <- function(value) {
  busy <<- value
  for (package in traced) {
    for (home in package$homes) list2env(if (value) package$originals else package$wrappers, home)
  }
}

# Past the limit on calls, a function runs at full speed until the top-level statement ends. Its
# copy calls copies of the other exports, and so meets no wrapper. A search keeps its wrapper,
# which it needs to unwrap its test.
let_pass <- function(package, name) {
  originals <- traced[[package]]$originals
  if (is.null(originals[[name]]) || "indepTest" %in% names(formals(originals[[name]]))) return()
  copies <- new.env(parent = asNamespace(package))
  list2env(lapply(originals, `environment<-`, copies), copies)
  traced[[package]]$wrappers[[name]] <<- structure(copies[[name]], wraps = c(package, name))
}

catch_all_again <- function() {
  for (package in names(traced)) traced[[package]]$wrappers <<- traced[[package]]$all_wrappers
  set_busy(FALSE)
}

unwrapped <- function(value) {
  if (!is.function(value) || is.null(wraps <- attr(value, "wraps"))) return(value)
  traced[[wraps[1]]]$originals[[wraps[2]]]
}

# An argument as the call should get it: a user's function records what it is asked.
watched <- function(value, name, run) {
  if (name == "wFUN" && is.list(value)) {
    return(replace(value, 1, list(watched(value[[1]], name, run))))
  }
  value <- unwrapped(value)
  if (!is.function(value) || !is.null(function_name(value))) return(value)
  if (name != "wFUN") return(recording(value))
  # randDAG draws again after this function, so its answers alone cannot replay one that draws.
  recording(function(...) {
    before <- current_random_state()
    on.exit(if (!identical(before, current_random_state())) run$problem <- paste(
      "the script's own wFUN draws random numbers. In Python, pass a function that draws from the",
      "same stream, such as w_fun=lambda count: rng.rnorm(count)"
    ))
    value(...)
  })
}

written_for <- function(name, frame) do.call(substitute, list(as.name(name), frame))

intercept <- function(package, name, object = NULL) {
  frame <- parent.frame()
  call <- sys.call(-1)
  wrapper <- sys.function(-1)
  original <- if (is.null(object)) traced[[package]]$originals[[name]] else wrapper
  given <- Filter(function(one) !eval(call("missing", as.name(one)), frame),
                  setdiff(names(formals(wrapper)), "..."))
  direct <- as.call(c(as.name(name), sapply(given, as.name, simplify = FALSE),
                      if ("..." %in% names(formals(wrapper))) quote(...)))
  scope <- list2env(stats::setNames(list(original), name), parent = frame)
  if (busy) return(eval(direct, scope))

  caller <- parent.frame(2)
  # Another package's call is a step of that package's own work, which is the unit.
  entry <- if (!isNamespace(topenv(caller)) || isBaseNamespace(topenv(caller))) {
    new_entry(package, name, sys.calls()[seq_len(sys.nframe() - 1)])
  }
  run <- new.env()
  run$arguments <- if (is.null(object)) list() else list(score = object)
  run$keep <- !is.null(entry)
  for (one in given) defer_argument(one, frame, scope, run)
  if (run$keep) {
    start_run(run)
    on.exit(end_run(run, entry, given, frame))
  }
  on.exit(set_busy(FALSE), add = TRUE)
  set_busy(TRUE)
  shown <- withCallingHandlers(
    withVisible(eval(direct, scope)),
    warning = function(w) relay(w, run, direct, call),
    error = function(e) relay(e, run, direct, call)
  )
  result <- shown$value
  if (isS4(result) && identical(attr(result, "call")[[1]], direct[[1]])) {
    attr(result, "call") <- match.call(wrapper, call, envir = caller)
  }
  run$outcome <- list(result = result)
  if (shown$visible) result else invisible(result)
}

# The log's entry for a call that is to be kept. Others are only noted, once for each site.
new_entry <- function(package, name, calls) {
  site <- find_site(calls)
  key <- paste(name, site$file, site$line, site$column)
  count <- calls_seen[[key]] <- sum(calls_seen[[key]], 1)
  entry <- list(kind = "call", name = name, site = site, statement = progress$statement)
  if (count > most_calls) let_pass(package, name)
  limit <- if (is.null(spec_of[[name]])) 0 else most_calls
  if (count <= limit) return(entry)
  if (count == limit + 1) write_entry(replace(entry, "kind", if (limit) "capped" else "unported"))
  NULL
}

defer_argument <- function(name, frame, scope, run) {
  force(name)
  delayedAssign(name, assign.env = scope, {
    was_busy <- busy
    before <- current_random_state()
    run$in_argument <- TRUE
    set_busy(FALSE)
    value <- get(name, frame)
    set_busy(was_busy)
    run$in_argument <- FALSE
    if (!identical(before, current_random_state())) run$state <- current_random_state()
    if (run$keep) keep_argument(run, name, value) else unwrapped(value)
  })
}

keep_argument <- function(run, name, value) {
  value <- watched(value, name, run)
  if (is_mutable(value) && !is.null(kind <- object_kind(value))) {
    watch <- object_types[[kind]]$watch
    if (!is.null(watch)) run$undo <- c(run$undo, watch(value))
  }
  run$arguments[name] <- list(value)
  value
}

# Notes a condition, and passes it on under the call that it would name without capture.
relay <- function(condition, run, direct, call) {
  if (isTRUE(run$in_argument)) return()
  is_error <- inherits(condition, "error")
  text <- conditionMessage(condition)
  if (is_error) run$outcome <- list(error = text) else run$warnings <- union(run$warnings, text)
  if (identical(conditionCall(condition), quote(f(...)))) {
    call <- sys.call(Position(function(n) inherits(sys.function(n), "recording"),
                              seq_len(sys.nframe()), right = TRUE, nomatch = 0))
  } else if (!identical(conditionCall(condition), direct)) {
    return()
  }
  condition$call <- call
  if (is_error) stop(condition)
  warning(condition)
  tryInvokeRestart("muffleWarning")
}

# An unseeded call in a worker would seed itself out of sight, so it is seeded here in the same way.
start_run <- function(run) {
  run$unseeded <- is.null(current_random_state())
  if (run$unseeded) set.seed(NULL)
  run$state <- run$first_state <- current_random_state()
}

# Whether an argument that the call never used may be evaluated all the same.
is_harmless <- function(code) {
  pure <- c("list", "c", "rep", "cor", "cov", "nrow", "ncol", "length", "names", "colnames",
            "as.character", "as.matrix", "(", "[", "[[", "$", "@", "::", ":", "+", "-", "*", "/")
  all(setdiff(all.names(code), all.vars(code)) %in% pure)
}

end_run <- function(run, entry, given, frame) {
  set_busy(TRUE)
  if (!is.null(run$problem)) {
    write_entry(c(entry, list(problem = run$problem)))
  } else if (!is.null(run$outcome)) {
    for (name in setdiff(given, names(run$arguments))) {
      if (!is_harmless(written_for(name, frame))) next
      tryCatch(keeping_random_state(keep_argument(run, name, get(name, frame))),
               condition = identity)
    }
    arguments <- run$arguments[intersect(c("score", given), names(run$arguments))]
    log_call(entry, arguments, run$state, c(run$outcome, list(warnings = run$warnings)))
  }
  for (undo in run$undo) undo()
  if (run$unseeded && identical(run$first_state, current_random_state())) {
    rm(".Random.seed", envir = globalenv())
  }
}
