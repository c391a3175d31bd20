# LiNGAM's fit.

lingam_answer <- function(result, arguments) {
  list(graph = bare(1L * t(result$Bpruned != 0)), b_pruned = bare(result$Bpruned),
       stde = bare(result$stde), ci = bare(result$ci))
}
