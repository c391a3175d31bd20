# Functions as arguments. Those in `package_of` travel by name, and any other as the questions it
# was asked and its answers, so a fixture never holds code. The files in answers/ add to both.

package_of <- character()

# Stand-ins for a user's function, for generated cases.
sample_functions <- list()

named_function <- function(name) {
  if (grepl("::", name)) return(do.call(getExportedValue, as.list(strsplit(name, "::")[[1]])))
  if (name %in% names(package_of)) return(getExportedValue(package_of[[name]], name))
  if (is.null(sample_functions[[name]])) stop("there is no function named ", name)
  recording(sample_functions[[name]])
}

function_name <- function(f) {
  loaded <- names(Filter(isNamespaceLoaded, package_of))
  Find(function(name) identical(f, named_function(name)), loaded)
}

# An independence test's fourth argument is its data, the same in every call.
question_in <- function(...) {
  switch(min(...length(), 3) + 1, list(), list(..1), list(..1, ..2), list(..1, ..2, ..3))
}

recording <- function(f) {
  force(f)
  questions <- list()
  answers <- list()
  structure(class = c("recording", "function"), function(...) {
    answer <- f(...)
    questions[[length(questions) + 1]] <<- question_in(...)
    answers[length(answers) + 1] <<- list(answer)
    answer
  })
}

replaying <- function(questions, answers) {
  key <- function(question) paste0("q", paste(vapply(question, toString, ""), collapse = "|"))
  keys <- vapply(questions, key, "")
  recording(function(...) {
    question <- lapply(question_in(...), bare)
    found <- match(key(question), keys)
    if (is.na(found)) found <- Position(function(q) isTRUE(all.equal(q, question)), questions)
    if (is.na(found)) stop("the recorded function was never asked this question")
    answers[[found]]
  })
}

function_to_tree <- function(f) {
  if (inherits(f, "recording")) {
    log <- environment(f)
    questions <- lapply(log$questions, lapply, bare)
    first <- !duplicated(questions)
    answers <- lapply(log$answers[first], bare)
    return(tagged("recorded", questions = questions[first], answers = answers))
  }
  name <- function_name(f)
  if (is.null(name)) return(tagged("object", kind = "opaque", fields = list(class = "function")))
  tagged("function", name = name)
}
