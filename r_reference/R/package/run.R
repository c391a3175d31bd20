# Running a package's help examples and tests, with the view of the world of a checking run.

settings <- NULL
statement_number <- 0

start_package_run <- function(given) {
  settings <<- given
  suppressPackageStartupMessages(library(settings$package, character.only = TRUE))
  enter_scratch(list(root = settings$root, directory = "/", folder = unlist(settings$readable), called_as = "example"))
  rebind("interactive", function() FALSE, baseenv())
  rebind("readline", function(prompt = "") "", baseenv())
  NULL
}

# The code of each help page, without what it marks as not to be run or tested.
help_examples <- function() {
  pages <- unwatched(tools::Rd_db(settings$package))
  texts <- lapply(pages, function(page) {
    examples <- page[vapply(page, attr, "", "Rd_tag") == "\\examples"]
    if (!length(examples)) return(NULL)
    file <- tempfile(fileext = ".R")
    tools::Rd2ex(page, file, commentDontrun = TRUE, commentDonttest = TRUE, outputEncoding = "UTF-8")
    list(text = paste(readLines(file, encoding = "UTF-8"), collapse = "\n"), marked = count_marks(examples))
  })
  names(texts) <- sub("[.]Rd$", "", basename(as.character(names(pages))))
  list(pages = Filter(Negate(is.null), texts), folder = find.package(settings$package),
       exports = as.list(getNamespaceExports(settings$package)))
}

count_marks <- function(part) {
  if (isTRUE(attr(part, "Rd_tag") %in% c("\\dontrun", "\\donttest"))) return(1)
  if (is.list(part)) sum(vapply(part, count_marks, 0)) else 0
}

texts_in <- function(code) {
  if (is.character(code)) code else if (is.call(code)) unlist(lapply(as.list(code), texts_in))
}

# Other packages' compiled code may open a path without asking R.
with_guarded_paths <- function(code) {
  if (is.character(code) && names_a_place(code) && unwatched(any(dir.exists(dirname(code))))) {
    return(guarded(code))
  }
  if (!is.call(code) || call_name(code) %in% c("paste", "paste0", "sprintf", "cat", "sub", "gsub")) return(code)
  for (at in which(vapply(as.list(code), function(part) is.call(part) || is.character(part), NA))) {
    code[[at]] <- with_guarded_paths(code[[at]])
  }
  code
}

# NULL, or why the statement did not run to its end.
run_statement <- function(code) {
  statement_number <<- statement_number + 1
  if (any(grepl("^(https?|ftps?)://", texts_in(code), useBytes = TRUE))) return("it would use the network")
  if (is.null(current_random_state())) set_random_state(1)
  withRestarts(
    tryCatch({
      code <- with_guarded_paths(code)
      assign(".Last.value", while_watching(TRUE, eval(code, globalenv())), .AutoloadEnv)
      NULL
    }, error = function(e) {
      if (lacks_package(e)) paste("it needs the package", e$package) else paste("R stopped:", conditionMessage(e))
    }),
    leave_unit = function(what) paste("it would reach outside R, by", what),
    end_run = function(...) "it ends R"
  )
}

# Runs one example or test from a clean state. `framework` is the package that a test expects.
run_piece <- function(text, directory, framework) {
  if (!"r_reference" %in% search()) watch_exports(settings$package, unlist(settings$only))
  caught <<- list()
  repeats <<- 0
  calls_at <<- new.env()
  on.exit(restore_session(before))
  before <- list(search = search(), options = options())
  setwd(in_root(directory))
  set_random_state(1)
  stops <- tryCatch({
    if (!is.null(framework)) {
      library(framework, character.only = TRUE)
      internals <- as.list(asNamespace(settings$package))
      internals <- internals[setdiff(names(internals), getNamespaceExports(settings$package))]
      attach(internals, name = "internals", warn.conflicts = FALSE)
    }
    lapply(parse(text = text, keep.source = FALSE, encoding = "UTF-8"), run_statement)
  }, error = function(e) list(conditionMessage(e)))
  list(stops = lapply(Filter(Negate(is.null), stops), enc2utf8), repeats = repeats, calls = length(caught))
}

restore_session <- function(before) {
  for (name in setdiff(search(), before$search)) try(detach(name, character.only = TRUE, force = TRUE))
  rm(list = names(globalenv()), envir = globalenv())
  options(before$options)
  while (sink.number()) sink()
  grDevices::graphics.off()
}

# One form of a call's arguments at a time, as most calls need only the first.
caught_call <- function(number) {
  entry <- caught[[number]]
  entry[intersect(c("name", "problem", "error", "fields"), names(entry))]
}

caught_arguments <- function(number, form) caught[[number]]$forms[[form]]
