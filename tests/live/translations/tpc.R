library(tpc)
set.seed(3)
truth <- randomDAG(7, 0.4, lB = 0.4, uB = 1, V = letters[1:7])
rows <- rmvDAG(300, truth)
statistics <- list(C = cor(rows), n = nrow(rows))
times <- c(1, 1, 1, 2, 2, 3, 3)
fit <- tpc(statistics, gaussCItest, 0.01, colnames(rows), tiers = times, skel.method = "stable")
as(fit@graph, "matrix"); fit@pMax; fit@n.edgetests
banned <- matrix(FALSE, 7, 7); banned[2, 3] <- banned[4, 6] <- TRUE
tpc(statistics, gaussCItest, 0.05, colnames(rows), tiers = times, forbEdges = banned, context.all = "a")
tpc(statistics, gaussCItest, 0.05, p = 7, tiers = times, context.tier = c(4, 6), conservative = TRUE, maj.rule = FALSE)
frame <- tskeleton(statistics, gaussCItest, 0.01, colnames(rows), tiers = times, m.max = 2)
MeekRules(udag2pdagRelaxed(frame, rules = rep(FALSE, 3)), solve.confl = TRUE)
