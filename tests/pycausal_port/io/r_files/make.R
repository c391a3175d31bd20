# Writes the files in this folder. Run it from here.
library(pcalg)
library(InvariantCausalPrediction)

set.seed(1)
batch <- rep(1:2, each = 50)
a <- rnorm(100, sd = batch^2)
b <- rnorm(100)
c <- a + 2 * b + rnorm(100)
x <- round(cbind(a, b, c, d = c + 2 * rnorm(100)), 2)
statistics <- list(C = cor(x), n = 100)

pc_fit <- pc(statistics, gaussCItest, 0.01, colnames(x))
fci_fit <- fci(statistics, gaussCItest, 0.01, colnames(x))
amat <- as(pc_fit, "amat")
dag <- randomDAG(4, 0.7)
icp_fit <- ICP(x[, -3], x[, 3], batch, showAcceptedSets = FALSE, showCompletion = FALSE)
hidden_fit <- hiddenICP(x[, -3], x[, 3], batch)
helper <- function() stop("never run")
save(x, batch, pc_fit, fci_fit, amat, dag, icp_fit, hidden_fit, helper, file = "session.RData")

table <- data.frame(real = c(1.5, NA), whole = c(1L, NA), truth = c(TRUE, NA),
                    text = c("\u00e9", NA), level = factor(c("u", NA), c("v", "u")),
                    day = as.Date("2020-01-01") + 0:1, row.names = c("first", "second"))
table$scaled <- scale(1:2, scale = FALSE)
saveRDS(table, "table.rds", compress = "xz")
saveRDS(list(one = 1, named = c(p = 1, q = 2), words = matrix(letters[1:4], 2), twice = list(k = 1, k = 2),
             empty = NULL), "values.rds", version = 2)
