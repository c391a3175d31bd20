# Methods compared on simulated data, from one seed.
library(pcalg)

set.seed(42)
for (run in 1:5) {
  truth <- randomDAG(7, prob = 0.3, lB = 0.4, uB = 1)
  data <- rmvDAG(500, truth)
  fit <- pc(list(C = cor(data), n = 500), gaussCItest, alpha = 0.01, p = 7)
  distance <- shd(dag2cpdag(truth), fit)
  cat("run", run, "distance", distance, "\n")
}

score <- new("GaussL0penObsScore", data)
greedy <- ges(score)
print(compareGraphs(as(greedy$essgraph, "graphNEL"), truth))
print(score$global.score(greedy$repr))

model <- r.gauss.pardag(5, prob = 0.5)
observed <- rmvnorm.ivent(200, model)
clamped <- rmvnorm.ivent(200, model, target = 2, target.value = 1)
experiments <- new("GaussL0penIntScore", rbind(observed, clamped), list(integer(0), 2L),
                   rep(1:2, each = 200))
interventional <- gies(experiments)

# Here R draws between two calls, and inside an argument.
skewed <- rmvDAG(1000, randomDAG(4, 0.6, lB = 0.5), errMat = matrix(rexp(4000), 1000))
print(round(lingam(skewed)$Bpruned, 2))
print(runif(1))
