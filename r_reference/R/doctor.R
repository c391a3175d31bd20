# Print, as tab-separated lines, R's version and libraries and the state of each package named.
say <- function(...) cat(gsub("\n", " ", paste(..., sep = "\t")), "\n", sep = "")

say("R", getRversion(), R.home())
say("libraries", "", toString(.libPaths()))
for (package in commandArgs(trailingOnly = TRUE)) {
  tryCatch({
    suppressPackageStartupMessages(loadNamespace(package))
    say(package, utils::packageDescription(package, fields = "Version"), find.package(package))
  }, error = function(e) say(package, "", conditionMessage(e)))
}
