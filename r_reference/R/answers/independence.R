# Stand-ins for a user's conditional independence test.

# A t test of the partial correlation, on sufficient statistics under other names than pcalg's.
sample_functions$user_test <- function(x, y, S, suffStat) {
  inverse <- solve(suffStat$corr[c(x, y, S), c(x, y, S)])
  r <- -inverse[1, 2] / sqrt(inverse[1, 1] * inverse[2, 2])
  df <- suffStat$rows - length(S) - 2
  2 * stats::pt(-abs(r) * sqrt(df / (1 - r^2)), df)
}

# The same, without an answer for the first variable in tests of the order `suffStat$blind`.
sample_functions$user_test_with_na <- function(x, y, S, suffStat) {
  if (length(S) == suffStat$blind && min(x, y) == 1) return(NA_real_)
  sample_functions$user_test(x, y, S, suffStat)
}
