# Following a script: the packages it loads, the files it sources, and the error that stops it.

start_capture <- function(harness_folder) {
  tracer <- environment(start_capture)
  options(r_reference.intercept = intercept)
  add_source_file(Sys.getenv("R_REFERENCE_SCRIPT"))
  for (package in unique(vapply(spec_of, `[[`, "", "package"))) {
    setHook(packageEvent(package, "onLoad"), function(name, path) {
      if (is.null(tracer$describe_call)) keeping_random_state(load_harness(harness_folder, tracer))
      wrap_exports(name)
      version <- utils::packageDescription(name, dirname(path), "Version")
      write_entry(list(kind = "package", name = name, libraries = c(dirname(path), .libPaths()),
                       version = version, r_version = as.character(getRversion())))
    })
    setHook(packageEvent(package, "attach"), function(name, path) wrap_attached(name))
  }
  watch_outside(c(capture_folder, harness_folder))
  skip_installed_packages()
  allow_missing_plot_packages()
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
  # The checking runs must start from the same seed, if the script sets none.
  set.seed(as.integer(Sys.getenv("R_REFERENCE_SEED")))
  reg.finalizer(progress, keep_last_values, onexit = TRUE)
  progress$statement <- 1L
  options(r_reference.run_document = run_document)
  if (!is_markdown(Sys.getenv("R_REFERENCE_SCRIPT"))) addTaskCallback(end_statement, name = "r_reference")
}

end_statement <- function(...) {
  keep_values(progress$statement)
  progress$statement <- progress$statement + 1L
  catch_all_again()
  TRUE
}

run_document <- function() {
  path <- Sys.getenv("R_REFERENCE_SCRIPT")
  setwd(dirname(path))
  options(device = function(...) grDevices::pdf(NULL))
  for_each_unit(path, read_script(path)$units, function(unit) {
    progress$statement <- unit$statement
    run <- function() {
      result <- withVisible(eval(unit$code, globalenv()))
      if (result$visible) print(result$value)
    }
    if (isTRUE(unit$may_fail)) try(run()) else run()
    end_statement()
    NULL
  })
  invisible()
}

# Called for an error that nothing catches, with the stack still in place.
note_stop <- function(error) {
  if (Sys.getenv("R_REFERENCE_MAIN") != Sys.getpid()) return()
  write_entry(list(kind = "stop", message = conditionMessage(error), site = find_site(sys.calls())))
  # With options(error = ...), the script goes on to its next statement.
  if (!is.null(progress$statement)) progress$statement <- progress$statement + 1L
}
