# The answers of dagitty's functions.

# With type = "all", dagitty also lists the sets that hold a latent variable, which nobody can use.
observed_sets_answer <- function(result, arguments) {
  latent <- if (identical(arguments$type, "all")) dagitty::latents(arguments$x)
  usable <- Filter(function(set) !any(set %in% latent), unname(unclass(result)))
  list(sets = lapply(usable, function(set) sort(as.character(set), method = "radix")))
}

# Each independence as its two variables in order, and then those given in order.
independences_answer <- function(result, arguments) {
  in_order <- function(names) sort(as.character(unlist(names)), method = "radix")
  flat <- function(one) c(in_order(c(one$X, one$Y)), in_order(one$Z))
  list(independences = lapply(unname(unclass(result)), flat))
}
