# Runs as R starts, before the user's script and in every worker that the script starts. R sources
# the file that R_TESTS names in addition to the user's profile, so Rscript runs the script as ever.
local({
  folder <- dirname(dirname(Sys.getenv("R_TESTS")))
  sys.source(file.path(folder, "migrate", "load.R"), environment())
  files <- c("load", "answers/plots", file.path("migrate", c("json", "snapshot", "units", "outside", "plots")),
             file.path("capture", c("log", "sites", "intercept", "inputs", "session")))
  load_migration(folder, files)$start_capture(folder)
})
