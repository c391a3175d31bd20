# Shared by the scripts in this folder, which are run from here.

make_survey <- function(rows) {
  age <- rnorm(rows)
  diet <- rnorm(rows)
  weight <- 0.6 * age + 0.7 * diet + rnorm(rows)
  pressure <- 0.8 * weight + rnorm(rows)
  stroke <- 0.7 * pressure + 0.4 * age + rnorm(rows)
  data.frame(age, diet, weight, pressure, stroke)
}

learn <- function(data, alpha = 0.01, ...) {
  pcalg::pc(list(C = cor(data), n = nrow(data)), pcalg::gaussCItest, alpha, colnames(data), ...)
}
