# R's random stream. The reference "base" stands for all the packages that come with R.

stats_runif <- stats::runif
stats_rnorm <- stats::rnorm
stats_rbinom <- stats::rbinom

bare_value <- function(result, arguments) list(value = bare(result))

random_state_answer <- function(result, arguments) list(state = current_random_state())
