# InvariantCausalPrediction. In `conf_int`, the first row holds the upper bounds.

icp_answer <- function(result, arguments) {
  list(
    used_variables = as.integer(result$usedvariables),
    accepted_sets = lapply(result$acceptedSets, as.integer),
    best_model = result$bestModel,
    model_rejected = result$modelReject,
    pvalues = result$pvalues,
    conf_int = bare(result$ConfInt),
    maximin = bare(result$maximinCoefficients),
    # Variable by variable, one number for each accepted set that holds it.
    coefficients = as.numeric(unlist(result$Coeff)),
    standard_errors = as.numeric(unlist(result$CoeffVar)),
    binary = result$factor
  )
}

hidden_icp_answer <- function(result, arguments) {
  list(coefficients = result$betahat, pvalues = result$pvalues, conf_int = bare(result$ConfInt),
       maximin = bare(result$maximinCoefficients))
}

sample_functions$equal_means <- function(x, z) stats::t.test(x, z, var.equal = TRUE)$p.value
sample_functions$two_numbers <- function(x, z) c(0.5, 0.5)
