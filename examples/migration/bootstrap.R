# How often each edge is found: resamples, a range of levels, and both kinds of worker.
library(pcalg)
library(parallel)
source("helpers.R")

set.seed(11)
survey <- make_survey(300)
resamples <- replicate(40, sample(300, replace = TRUE), simplify = FALSE)

counts <- 0
for (rows in resamples) {
  for (alpha in c(0.01, 0.05, 0.1)) {
    fit <- tryCatch(learn(survey[rows, ], alpha), error = function(e) NULL)
    if (!is.null(fit)) counts <- counts + as(fit@graph, "matrix")
  }
}
print(counts)

cores <- if (.Platform$OS.type == "unix") 2 else 1
pags <- mclapply(resamples[1:4], mc.cores = cores, function(rows) {
  rfci(list(C = cor(survey[rows, ]), n = 300), gaussCItest, 0.05, names(survey))
})

cluster <- makeCluster(1)
skeletons <- parLapply(cluster, resamples[1:3], survey = survey, function(rows, survey) {
  pcalg::skeleton(list(C = cor(survey[rows, ]), n = 300), pcalg::gaussCItest, 0.05, names(survey))
})
stopCluster(cluster)

# A mistake that the script swallows.
unlabelled <- tryCatch(pc(list(C = cor(survey), n = 300), gaussCItest, 0.05), error = print)
