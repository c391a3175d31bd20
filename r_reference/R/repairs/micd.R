# Repairs of micd's tests, and of ParallelPC's skeleton.

repairs[["micd-absent-levels"]] <- mending("gSquareDis", function(original) {
  function(x, y, S, dm, nlev = NULL, ...) {
    if (!is.null(nlev)) return(original(x, y, S, dm, nlev, ...))
    codes <- apply(dm[, c(x, y, S)], 2, function(column) as.integer(factor(column)) - 1L)
    varies <- apply(codes, 2, max) > 0
    if (!all(varies[1:2])) return(NA)
    original(1, 2, seq_len(sum(varies))[-(1:2)], codes[, varies], NULL, ...)
  }
})

is_degenerate <- function(numbers) {
  numbers <- as.matrix(numbers)
  ncol(numbers) > 0 && qr(sweep(numbers, 2, numbers[1, ]))$rank < ncol(numbers)
}

# The covariance of a cell with enough rows, given that of all rows.
covariance_in_cell <- function(numbers, overall) {
  flat <- apply(numbers, 2, function(x) all(x == x[1]))
  if (is_degenerate(numbers[, !flat, drop = FALSE])) return(overall)
  own <- stats::cov.wt(numbers, method = "ML")$cov
  diag(own)[flat] <- diag(overall)[flat]
  own
}

repairs[["micd-degenerate-cell"]] <- function(run, arguments) {
  joint <- function(original) {
    function(dat2) {
      if (is_degenerate(Filter(Negate(is.factor), dat2))) c(NaN, 1) else original(dat2)
    }
  }
  # With k = Inf, R takes the covariance that it is given, as for a cell with few rows.
  cell <- function(original) {
    function(dat_cell, X, N, Sigma_all, k) {
      numbers <- as.matrix(dat_cell[X])
      if (nrow(numbers) <= k + 5 || !is_degenerate(numbers)) {
        return(original(dat_cell, X, N, Sigma_all, k))
      }
      original(dat_cell, X, N, covariance_in_cell(numbers, Sigma_all), Inf)
    }
  }
  imputed_cell <- function(original) {
    calling(original, covm = function(x) {
      overall <- parent.frame()$Sigma_all
      covariance_in_cell(x, overall)
    })
  }
  mend <- function(name, how, code) with_mended(name, how, code, "micd")
  mend("likelihoodJoint", joint,
       mend("likelihoodCell", cell, mend("maxCell", imputed_cell, run(arguments))))
}

repairs[["parallel-pc-fixed-pairs"]] <- function(run, arguments) {
  by_pcalg <- function(original) {
    function(..., method = "stable", mem.efficient, workers, num_workers) {
      pcalg::skeleton(..., method = sub("parallel", "stable", method[1]))
    }
  }
  mend <- function(name, code) with_mended(name, by_pcalg, code, "ParallelPC")
  sparing <- function(original) function(...) original(..., fixedEdges = arguments$fixedEdges)
  mend("skeleton_stable", mend("skeleton_parallel", with_mended("pdsep", sparing, run(arguments))))
}

repairs[["parallel-pc-printing"]] <- mending("skeleton_parallel", function(original) {
  calling(original, cat = function(...) NULL)
}, "ParallelPC")
