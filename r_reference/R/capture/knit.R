# Runs an R Markdown file's chunks as rendering would, and keeps none of the output.
local({
  script <- Sys.getenv("R_REFERENCE_SCRIPT")
  lines <- readLines(script, warn = FALSE)
  if (any(startsWith(lines, "params:"))) {
    assign("params", lapply(knitr::knit_params(lines), `[[`, "value"), globalenv())
  }
  knitr::opts_chunk$set(error = FALSE, fig.path = file.path(tempdir(), ""))
  invisible(knitr::knit(script, tempfile(), quiet = TRUE, envir = globalenv()))
})
