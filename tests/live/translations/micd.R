library(micd)
set.seed(5)
n <- 200
age <- rnorm(n)
weight <- age + rnorm(n)
people <- data.frame(
  age, weight, pulse = weight + rnorm(n), smokes = factor(ifelse(age + rnorm(n) > 0, "yes", "no")),
  diet = factor(sample(c("fish", "meat", "plants"), n, TRUE)), ill = factor(ifelse(weight + rnorm(n) > 0, "yes", "no"))
)
mixCItest(1, 4, NULL, people); mixCItest(4, 6, c(1, 5), getSuff(people, test = "mixCItest"))
statistics <- getSuff(people, test = "flexCItest")
flexCItest(4, 6, 5, statistics)
fit <- pc(statistics, flexCItest, 0.05, colnames(people))
gaussCItest(1, 3, 2, getSuff(people[, 1:3], test = "gaussCItest"))
disCItest(1, 3, NULL, getSuff(people[, 4:6], test = "disCItest", adaptDF = FALSE))
gappy <- people
gappy$weight[1:20] <- NA
gappy$smokes[15:30] <- NA
gaussCItwd(1, 3, 2, gappy[, 1:3]); mixCItwd(1, 4, 2, gappy); flexCItwd(4, 6, 5, gappy); flexCItwd(2, 4, data = gappy)
codes <- sapply(gappy[, 4:6], as.integer) - 1
disCItwd(1, 3, 2, getSuff(codes, test = "disCItwd"))
pag <- fci(gappy, flexCItwd, 0.05, colnames(gappy), m.max = 1)
copies <- lapply(1:3, function(k) {
  copy <- people
  copy$weight[1:20] <- copy$age[1:20] + rnorm(20)
  copy
})
mixMItest(2, 4, 1, getSuff(copies, test = "mixMItest")); disMItest(4, 6, 5, copies)
numbers <- getSuff(lapply(copies, function(copy) copy[, 1:3]), test = "gaussMItest")
gaussMItest(1, 3, 2, numbers)
pooled <- getSuff(copies, test = "flexMItest")
flexMItest(2, 6, NULL, pooled)
frame <- skeleton(pooled, flexMItest, 0.05, colnames(people), m.max = 1)
