# Rscript main.R FOLDER FUNCTION ARGUMENT...: starts a checking run or the bridge.
local({
  given <- commandArgs(trailingOnly = TRUE)
  sys.source(file.path(given[1], "load.R"), environment())
  files <- c("json", "snapshot", "units", "outside", "scratch", "plots", "watch", "vary", "check", "bridge",
             "../answers/plots")
  invisible(do.call(load_migration(given[1], files)[[given[2]]], as.list(given[-(1:2)])))
})
