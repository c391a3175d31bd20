# A plot is never a reason to stop: its package may be missing, as Rgraphviz often is.

PLOT_PACKAGES <- c("Rgraphviz", "ggplot2", "gridExtra", "corrplot", "ggdag", "ggraph", "cowplot",
                   "patchwork", "pheatmap", "gplots", "RColorBrewer", "visNetwork", "DiagrammeR")
is_installed <- function(package) nzchar(system.file(package = package))

# The script may go on to add a title, or to close the device.
empty_plot <- function(x, y, ...) {
  message("r-reference: an empty plot, since Rgraphviz is not installed")
  graphics::plot.new()
}

# A graph's plot does nothing, where it would stop for want of Rgraphviz.
disarm_graph_plots <- function(package, ...) {
  if (is_installed("Rgraphviz")) return()
  home <- asNamespace(package)
  for (class in drawn_by_graphviz[[package]]) {
    suppressMessages(methods::setMethod(get("plot", home), c(class, "ANY"), empty_plot, where = new.env()))
  }
}

GRAPHVIZ <- c("plot", "layoutGraph", "renderGraph", "agopen", "getDefaultAttrs", "makeNodeAttrs",
              "buildEdgeList", "buildNodeList", "toFile", "graph.par")

# Enough of a namespace for `Rgraphviz::plot`. Its functions do nothing.
graphviz_stand_in <- function() {
  home <- list2env(sapply(GRAPHVIZ, function(name) function(...) invisible(list())))
  home$plot <- empty_plot
  exports <- list2env(as.list(stats::setNames(GRAPHVIZ, GRAPHVIZ)))
  home$.__NAMESPACE__. <- list2env(list(spec = c(name = "Rgraphviz", version = "0"), exports = exports))
  home
}

allow_missing_plot_packages <- function() {
  is_excused <- function(package) package[1] %in% PLOT_PACKAGES && !is_installed(package[1])
  go_without <- function(package) {
    message("r-reference: going on without ", package, ", which only draws")
    if (package != "Rgraphviz") return(invisible())
    suppressPackageStartupMessages(require("graph"))
    list2env(mget(GRAPHVIZ[-1], graphviz_stand_in()), .AutoloadEnv)
    invisible()
  }
  add_first_step("library", bquote(if (!missing(package) && !logical.return) {
    .name <- if (character.only) package else as.character(substitute(package))
    if (.(is_excused)(.name)) return(.(go_without)(.name))
  }))
  is_asked_by_name <- function(package) {
    identical(as.character(package), "Rgraphviz") && is_excused("Rgraphviz") &&
      !any(vapply(sys.calls(), call_name, "") %in% c("requireNamespace", "library"))
  }
  add_first_step("loadNamespace", bquote(if (.(is_asked_by_name)(package)) return(.(graphviz_stand_in)())))
  for (package in names(drawn_by_graphviz)) setHook(packageEvent(package, "attach"), disarm_graph_plots)
}
