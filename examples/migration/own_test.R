# A test of one's own, on columns whose names need care.
library(pcalg)
source("helpers.R")

set.seed(3)
survey <- make_survey(200)
names(survey) <- c("age (years)", "\"diet\"", "weight\nin kg", "=pressure", "it's \\ over")

regression_test <- function(robust) {
  function(x, y, S, study) {
    data <- if (robust) apply(study$data, 2, rank) else as.matrix(study$data)
    summary(lm(data[, x] ~ data[, c(y, S)]))$coefficients[2, 4]
  }
}
study <- list2env(list(data = survey))
rank_test <- regression_test(robust = TRUE)

fit <- pc(study, rank_test, alpha = 0.05, labels = names(survey))
effects <- idaFast(3, 4:5, cov(survey), fit@graph)
print(effects)
gaussian <- learn(survey)
