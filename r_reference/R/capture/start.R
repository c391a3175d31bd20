# Runs as R starts, before the user's script and in every worker that the script starts. R sources
# the file that R_TESTS names in addition to the user's profile, so Rscript runs the script as ever.
local({
  folder <- dirname(Sys.getenv("R_TESTS"))
  tracer <- new.env(parent = globalenv())
  # The harness must not meet a script's own `c` or `t`.
  parent.env(tracer) <- list2env(as.list(baseenv(), all.names = TRUE), parent = globalenv())
  sys.source(file.path(folder, "..", "load.R"), tracer)
  for (file in c("log.R", "sites.R", "intercept.R", "session.R")) {
    sys.source(file.path(folder, file), tracer)
  }
  tracer$start_capture(dirname(folder))
})
