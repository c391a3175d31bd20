# Running a call with some of R's defects repaired.
#
# A repair, in repairs/, is a `function(run, arguments)` under the name of its known difference.
# `run(arguments)` gives the spec's fields, by R itself and the repairs before this one. The repair
# may change what goes in or what comes out, or mend one of the package's functions meanwhile.
# Nothing here comes from the port.
repairs <- list()

# Evaluate `code` while the package's function `name` is `mend(original)`. The specs' R in
# answers/ names the package that is `usually_mended`.
with_mended <- function(name, mend, code, package = usually_mended) {
  home <- asNamespace(package)
  original <- home[[name]]
  # A package that does not import the function finds the attached copy.
  attached <- intersect(paste0("package:", package), utils::find(name))
  places <- c(home, lapply(attached, as.environment))
  put <- function(f) {
    for (place in places) {
      unlockBinding(name, place)
      assign(name, f, place)
      lockBinding(name, place)
    }
  }
  put(mend(original))
  on.exit(put(original))
  code
}

# The repair that only mends one function.
mending <- function(name, mend, package = usually_mended) {
  function(run, arguments) with_mended(name, mend, run(arguments), package)
}

# A copy of `f` that calls the functions in `...` where it called others of the same names.
calling <- function(f, ...) {
  environment(f) <- list2env(list(...), parent = environment(f))
  f
}

or_else <- function(value, default) if (is.null(value)) default else value

run_repaired <- function(request, names) {
  tryCatch(suppressWarnings(with_arguments(request, function(arguments) {
    take_apart <- field_reader(request)
    set_random_state(request$random_state)
    state <- current_random_state()
    first_draw <- peek_next_draw()
    plain <- function(arguments) take_apart(prepare_call(request, arguments)(), arguments)
    repaired <- Reduce(function(run, name) {
      force(run)
      repair <- or_else(repairs[[name]], stop("there is no repair named ", name))
      function(arguments) repair(structure(run, name = request$name), arguments)
    }, unlist(names), plain)
    fields <- repaired(arguments)
    drew <- !identical(state, current_random_state())
    list(fields = fields_tree(request, c(fields, list(next_draw = peek_next_draw()))),
         arguments = arguments_tree(request, arguments), random_state = if (drew) state,
         first_draw = first_draw)
  })), error = function(e) list(error = conditionMessage(e)))
}

# The name of the function that `run` calls.
called <- function(run) attr(run, "name")
