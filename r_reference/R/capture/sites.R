# Finding the line of a call. Rscript keeps no source references, and turning them on would change
# what a script prints, so the calls on the stack are looked up in the parsed files.

source_files <- new.env()
# The number of the script's top-level statement that is running, where that is known.
progress <- new.env()
turns <- new.env()

add_source_file <- function(path) {
  if (!is.character(path) || length(path) != 1 || !file.exists(path)) return()
  path <- normalizePath(path, winslash = "/")
  if (!is.null(source_files[[path]])) return()
  file <- list2env(list(path = path, calls = new.env()))
  lines <- script_lines(path)
  if (is_markdown(path)) lines <- code_lines(lines, unlist(lapply(read_script(path)$units, function(unit) {
    unit$first:unit$last
  })))
  delayedAssign("tokens", utils::getParseData(parse_lines(lines)), assign.env = file)
  source_files[[path]] <- file
}

statements_in <- function(tokens) tokens[tokens$parent == 0 & !tokens$terminal, ]

called_name <- function(call) {
  head <- call[[1]]
  if (is.call(head) && length(head) == 3) head <- head[[3]]
  if (is.name(head)) as.character(head) else "?"
}

assigned_name <- function(code) {
  if (!is.call(code) || !called_name(code) %in% c("<-", "=", "<<-")) return(NULL)
  Find(nzchar, all.vars(code[[2]]))
}

# The expression `id` and those around it, from the inside out.
enclosing_ids <- function(tokens, id) {
  if (id <= 0) return(NULL)
  c(id, enclosing_ids(tokens, tokens$parent[match(id, tokens$id)]))
}

code_of <- function(tokens, id) {
  tryCatch(parse(text = utils::getParseText(tokens, id), keep.source = FALSE)[[1]],
           error = function(e) NULL)
}

# The operator, if the expression `id` is the right side of a pipe.
pipe_into <- function(tokens, id) {
  siblings <- tokens[tokens$parent == tokens$parent[match(id, tokens$id)], ]
  if (nrow(siblings) == 3 && siblings$id[3] == id) intersect(siblings$text[2], c("|>", "%>%"))
}

describe_site <- function(file, ids) {
  tokens <- file$tokens
  row <- tokens[match(ids[1], tokens$id), ]
  pipe <- pipe_into(tokens, ids[1])
  if (length(pipe)) ids <- ids[-1]
  call <- on_stack <- code_of(tokens, ids[1])
  if (identical(pipe, "%>%")) {
    parts <- as.list(call[[3]])
    has_dot <- any(vapply(parts, identical, NA, quote(.)))
    on_stack <- as.call(if (has_dot) parts else append(parts, quote(.), 1))
  }
  # The variable that gets the result: through `try`, braces and `lapply`, but no other function.
  passes_on <- c("try", "tryCatch", "suppressWarnings", "suppressMessages", "(", "{", "function",
                 "lapply", "sapply", "mclapply", "parLapply", "replicate", "system.time")
  inner <- call
  target <- NULL
  for (id in ids[-1]) {
    outer <- code_of(tokens, id)
    target <- assigned_name(outer)
    if (!is.call(outer) || !called_name(outer) %in% passes_on) break
    inner <- outer
  }
  if (is.call(inner) && called_name(inner) == "function") target <- NULL
  is_direct <- length(target) && identical(inner, call)
  shown <- ids[1 + is_direct]
  text <- utils::getParseText(tokens, shown)
  if (grepl("\n", text)) text <- paste(trimws(deparse(code_of(tokens, shown))), collapse = " ")
  list(call = on_stack, statement = match(ids[length(ids)], statements_in(tokens)$id),
       owner = assigned_name(code_of(tokens, ids[length(ids)])),
       site = list(file = file$path, line = row$line1, column = row$col1, text = text,
                   target = target))
}

sites_calling <- function(file, name) {
  if (is.null(file$calls[[name]])) {
    tokens <- file$tokens
    heads <- tokens$parent[tokens$token == "SYMBOL_FUNCTION_CALL" & tokens$text == name]
    file$calls[[name]] <- lapply(heads, function(id) {
      describe_site(file, enclosing_ids(tokens, id)[-1])
    })
  }
  file$calls[[name]]
}

# Of calls that read the same: the one in the running statement or in a running function, and
# failing that each in its turn.
choose_site <- function(found, calls) {
  script <- Sys.getenv("R_REFERENCE_SCRIPT")
  running <- vapply(calls, called_name, "")
  likely <- Filter(function(one) {
    one$site$file == script && identical(one$statement, progress$statement) ||
      any(one$owner %in% running[-length(running)])
  }, found)
  if (length(likely)) found <- likely
  key <- paste(found[[1]]$site[c("file", "line", "column")], collapse = " ")
  turns[[key]] <- sum(turns[[key]], 1)
  found[[(turns[[key]] - 1) %% length(found) + 1]]
}

# Where the last of the calls is written, if that is in a known file.
locate <- function(calls) {
  call <- calls[[length(calls)]]
  attr(call, "srcref") <- NULL
  name <- called_name(call)
  found <- list()
  for (path in names(source_files)) {
    for (one in sites_calling(source_files[[path]], name)) {
      if (identical(one$call, call)) found[[length(found) + 1]] <- one
    }
  }
  if (length(found) > 1) choose_site(found, calls) else if (length(found)) found[[1]]
}

# The innermost of the calls that can be located, or else the running statement. For a site inside
# one of the script's functions, `via` is the call of that function.
find_site <- function(calls) {
  for (depth in rev(seq_along(calls))) {
    if (is.null(found <- locate(calls[seq_len(depth)]))) next
    for (outer in if (!is.null(found$owner)) rev(seq_len(depth - 1))) {
      if (called_name(calls[[outer]]) != found$owner) next
      found$site$via <- locate(calls[seq_len(outer)])$site
      break
    }
    return(found$site)
  }
  running_statement(source_files[[Sys.getenv("R_REFERENCE_SCRIPT")]])
}

running_statement <- function(file) {
  id <- statements_in(file$tokens)$id[progress$statement]
  if (length(id) && !is.na(id)) describe_site(file, id)$site
}
