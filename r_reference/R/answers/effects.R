# The answers of pcalg's functions on causal effects.

# One item for each target, except from idaFast, whose one matrix has a row for each.
effects_answer <- function(result, arguments) {
  list(effects = lapply(if (is.list(result)) result else list(result), function(x) bare(x) + 0))
}

gac_answer <- function(result, arguments) {
  met <- unname(result$res)
  list(valid = result$gac, amenable = met[1], avoids_forbidden = met[2], blocks_paths = met[3],
       forbidden = as.integer(result$f))
}

adjustment_answer <- function(result, arguments) list(sets = unname(lapply(result, as.integer)))

# NA means that there is no set, and NULL the empty set.
backdoor_answer <- function(result, arguments) {
  list(nodes = if (!anyNA(result)) as.integer(result))
}
