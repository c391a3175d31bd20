# For each package, the classes whose plot needs Rgraphviz. `migrate` reads this file by itself.
drawn_by_graphviz <- list(pcalg = c("graph", "pcAlgo", "fciAlgo", "EssGraph", "ParDAG"))
