# The capture's log: a file of serialised entries for each process, and a file for each large input.

capture_folder <- Sys.getenv("R_REFERENCE_CAPTURE")
most_calls <- as.numeric(Sys.getenv("R_REFERENCE_MOST_CALLS"))
# For each function whose calls are captured, its package and how its result is taken apart.
spec_of <- local({
  rows <- read.dcf(file.path(capture_folder, "specs.dcf"))
  stats::setNames(nm = rows[, "name"], apply(rows, 1, function(row) {
    replace(as.list(row), "by_structure", as.logical(row[["by_structure"]]))
  }))
})

# The file is open only while it is written, so that the script's connections are its own, a forked
# worker gets its own file, and a crash loses no finished call.
write_entry <- function(entry) {
  entry$time <- unclass(Sys.time())
  entry$in_worker <- Sys.getenv("R_REFERENCE_MAIN") != Sys.getpid()
  connection <- file(file.path(capture_folder, paste0(Sys.getpid(), ".log")), "ab")
  on.exit(close(connection))
  serialize(entry, connection, xdr = FALSE)
}

# A process that was killed may leave half an entry at the end.
read_entries <- function(path) {
  connection <- file(path, "rb")
  on.exit(close(connection))
  entries <- list()
  while (!is.null(entry <- tryCatch(unserialize(connection), error = function(e) NULL))) {
    entries[[length(entries) + 1]] <- entry
  }
  entries
}

last_inputs <- new.env()
files_written <- 0

# Each argument as list(value) if it is small, or as list(file). A loop's fixed input goes into one.
store_inputs <- function(arguments, function_name) {
  Map(function(value, slot) {
    last <- last_inputs[[slot]]
    if (!is.null(last) && identical(last$value, value)) return(last["file"])
    if (utils::object.size(value) < 4000) return(list(value = value))
    files_written <<- files_written + 1
    file <- sprintf("%d-%d.rds", Sys.getpid(), files_written)
    saveRDS(value, file.path(capture_folder, file), compress = FALSE)
    last_inputs[[slot]] <- list(value = value, file = file)
    list(file = file)
  }, arguments, sprintf("%s %s", function_name, names(arguments)))
}

load_inputs <- function(stored) {
  lapply(stored, function(input) {
    if (is.null(input$file)) input$value else readRDS(file.path(capture_folder, input$file))
  })
}

keeping_random_state <- function(work) {
  state <- get0(".Random.seed", globalenv(), inherits = FALSE)
  on.exit(if (!is.null(state)) assign(".Random.seed", state, globalenv()))
  work
}

# What `describe_call` says, or why it could not.
take_call_apart <- function(name, arguments, state, outcome) {
  tryCatch({
    reply <- suppressWarnings(describe_call(spec_of[[name]], arguments, state, outcome))
    if (spec_of[[name]]$by_structure) {
      reply$arguments <- lapply(arguments, function(x) if (is.function(x)) to_tree(x) else exact_tree(x))
    }
    reply$arguments <- store_inputs(reply$arguments, paste("tree", name))
    list(reply = reply)
  }, error = function(e) {
    list(problem = paste("R's answer could not be read:", conditionMessage(e)))
  })
}

# A recording without the user's function, whose environment may hold anything.
answers_only <- function(value) {
  if (!inherits(value, "recording")) return(value)
  log <- mget(c("questions", "answers"), environment(value))
  `environment<-`(value, list2env(log, parent = emptyenv()))
}

is_mutable <- function(value) isS4(value) && is.environment(value)

# Taking a result apart can cost as much as the call, so it waits until the script has ended. Only
# reference objects cannot wait: they change, and their classes may be the script's own.
log_call <- function(entry, arguments, state, outcome) {
  if (inherits(arguments$indepTest, "recording")) arguments["suffStat"] <- list(NULL)
  after <- current_random_state()
  if (identical(state, after)) state <- NULL else entry$state_after <- after
  mutable <- any(vapply(c(arguments, outcome["result"]), is_mutable, NA))
  write_entry(c(entry, if (mutable) {
    keeping_random_state(take_call_apart(entry$name, arguments, state, outcome))
  } else {
    inputs <- store_inputs(lapply(arguments, answers_only), entry$name)
    list(pending = list(inputs = inputs, state = state, outcome = outcome))
  }))
}
