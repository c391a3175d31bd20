# From a table to a graph and to effects. The number of rows is an optional argument.
install.packages("pcalg")
library(pcalg)
source("helpers.R")

rows <- as.integer(c(commandArgs(trailingOnly = TRUE), 400)[1])
set.seed(7)
survey <- make_survey(rows)
labels <- names(survey)

pc <- learn(survey, maj.rule = TRUE, solve.confl = TRUE)
print(pc)
print(round(pc@pMax, 3))
ida <- ida(3, 5, cov(survey), pc@graph, method = "local")
print(ida)

amat <- as(pc, "amat")
if (isValidGraph(amat, type = "cpdag")) print(adjustment(amat, "cpdag", 3, 5, "minimal"))

# Rank correlations from incomplete rows, with the mean number of complete pairs for n.
gappy <- survey
gappy[cbind(sample(rows, 30), sample(5, 30, replace = TRUE))] <- NA
ranks <- list(C = cor(gappy, method = "spearman", use = "pairwise.complete.obs"),
              n = mean(crossprod(!is.na(gappy))))
skel <- skeleton(ranks, gaussCItest, alpha = c(strict = 0.01)["strict"], labels = labels, m.max = 2)
print(skel@sepset[[1]])
oriented <- udag2pdagRelaxed(skel)

gaps <- matrix(FALSE, 5, 5)
gaps[2, 4] <- gaps[4, 2] <- TRUE
settings <- list(suffStat = ranks, indepTest = gaussCItest, alpha = 0.05, labels = labels)
informed <- do.call(pcalg::pc, c(settings, list(fixedGaps = gaps, conservative = TRUE)))
quick <- do.call("pc", c(settings, skel.method = "stable.fast", u2pd = "retry"))

pag <- fci(list(C = cor(survey), n = rows), gaussCItest, 0.01, labels)
print(pag@amat)

coarse <- sapply(survey, function(column) as.integer(cut(column, c(-Inf, -0.5, 0.5, Inf))) - 1L)
discrete <- pcalg::pc(list(dm = coarse, nlev = rep(3, 5), adaptDF = FALSE), disCItest, 0.05, labels)

pdf(NULL)
plot(survey$weight, survey$stroke)
