# Following a script: the packages it loads, the files it sources, and the error that stops it.

start_capture <- function(harness_folder) {
  tracer <- environment(start_capture)
  options(r_reference.intercept = intercept)
  add_source_file(Sys.getenv("R_REFERENCE_SCRIPT"))
  for (package in c("pcalg", "InvariantCausalPrediction")) {
    setHook(packageEvent(package, "onLoad"), function(name, path) {
      if (is.null(tracer$describe_call)) keeping_random_state(load_harness(harness_folder, tracer))
      wrap_exports(name)
      version <- utils::packageDescription(name, dirname(path), "Version")
      write_entry(list(kind = "package", name = name, libraries = c(dirname(path), .libPaths()),
                       version = version, r_version = as.character(getRversion())))
    })
    setHook(packageEvent(package, "attach"), function(name, path) wrap_attached(name))
  }
  skip_installed_packages()
  for (name in c("source", "sys.source")) {
    add_first_step(name, bquote(if (!missing(file)) .(add_source_file)(file)))
  }
  # Some scripts read or patch a function's code.
  add_first_step("body", bquote(if (!missing(fun)) fun <- .(unwrapped)(fun)))
  if (!nzchar(Sys.getenv("R_REFERENCE_MAIN"))) follow_main_process()
}

follow_main_process <- function() {
  Sys.setenv(R_REFERENCE_MAIN = Sys.getpid())
  globalCallingHandlers(error = note_stop)
  if (is_markdown(Sys.getenv("R_REFERENCE_SCRIPT"))) return()
  progress$statement <- 1L
  addTaskCallback(name = "r_reference", function(...) {
    progress$statement <- progress$statement + 1L
    catch_all_again()
    TRUE
  })
}

# Called for an error that nothing catches, with the stack still in place.
note_stop <- function(error) {
  if (Sys.getenv("R_REFERENCE_MAIN") != Sys.getpid()) return()
  write_entry(list(kind = "stop", message = conditionMessage(error), site = find_site(sys.calls())))
  # With options(error = ...), the script goes on to its next statement.
  if (!is.null(progress$statement)) progress$statement <- progress$statement + 1L
}

rebind <- function(name, value, home) {
  locked <- bindingIsLocked(name, home)
  unlockBinding(name, home)
  assign(name, value, home)
  if (locked) lockBinding(name, home)
}

add_first_step <- function(name, step) {
  changed <- get(name, baseenv())
  body(changed) <- call("{", step, body(changed))
  rebind(name, changed, baseenv())
}

# Installing a package again needs a network, and could replace the version being captured.
skip_installed_packages <- function() {
  install <- utils::install.packages
  rebind("install.packages", home = asNamespace("utils"), function(pkgs, ...) {
    present <- vapply(pkgs, function(name) nzchar(system.file(package = name)), NA)
    if (any(present)) message("r-reference: already installed: ", toString(pkgs[present]))
    if (!all(present)) install(pkgs[!present], ...)
    invisible()
  })
}
