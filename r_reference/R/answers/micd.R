# micd's tests.

package_of[c("mixCItest", "flexCItest",
             outer(c("gauss", "dis", "mix", "flex"), c("CItwd", "MItest"), paste0))] <- "micd"

# A test without an answer gives a logical NA, which Python has no use for.
p_value_or_nan <- function(p, arguments) list(value = if (anyNA(p)) NaN else bare(p))
