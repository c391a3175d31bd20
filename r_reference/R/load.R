# Source the harness into one environment. Each file in answers/ serves one family of specs.
load_harness <- function(folder, into) {
  core <- file.path(folder, c("values.R", "functions.R", "objects.R", "exact.R", "structure.R",
                              "call.R", "repair.R"))
  families <- list.files(file.path(folder, c("answers", "repairs")), "[.]R$", full.names = TRUE)
  for (file in c(core, families)) sys.source(file, envir = into)
  invisible(NULL)
}

# From here on this R sees a scratch copy of the world, and can run a package's examples.
enter_package_run <- function(folder, settings) {
  sys.source(file.path(folder, "migrate", "load.R"), environment())
  files <- c("load", file.path("migrate", c("units", "outside", "scratch")), "package/calls", "package/run")
  tools <- load_migration(folder, files)
  load_harness(folder, tools)
  entries <- c("help_examples", "run_piece", "caught_call", "caught_arguments")
  list2env(mget(entries, tools), environment(enter_package_run))
  tools$start_package_run(settings)
}
