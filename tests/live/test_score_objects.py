"""Scores and essential graphs that a user's script made must survive being stored."""

import subprocess
from pathlib import Path

import pytest

import r_reference

SCRIPT = """
suppressMessages(library(pcalg))
folder <- commandArgs(TRUE)
source(file.path(folder, "load.R"))
load_harness(folder, harness <- new.env())
stored <- function(x) harness$from_tree(harness$to_tree(x))
edges <- function(fit) as(fit$essgraph, "matrix")

data(gmInt)
score <- new("GaussL0penIntScore", gmInt$x, gmInt$targets, gmInt$target.index, lambda = 9)
fit <- gies(score)
stopifnot(any(edges(fit)), identical(edges(gies(stored(score))), edges(fit)))
stopifnot(all.equal(stored(fit$essgraph)$repr()$weight.mat(), fit$repr$weight.mat()))

setRefClass("Mine", contains = "GaussL0penObsScore", inheritPackage = TRUE, methods = list(
  local.score = function(vertex, parents, ...) callSuper(vertex, parents) - 200 * length(parents)
))
mine <- new("Mine", gmInt$x, use.cpp = FALSE)
unwatch <- harness$object_types$Score$watch(mine)
fit <- ges(mine)
copy <- stored(mine)
unwatch()
stopifnot(!identical(edges(fit), edges(ges(new("GaussL0penObsScore", gmInt$x)))))
stopifnot(identical(edges(ges(copy)), edges(fit)), !inherits(mine$pp.dat$local.score, "recording"))
"""


@pytest.mark.needs("pcalg")
def test_stored_objects_act_like_the_originals(tmp_path):
    script = tmp_path / "objects.R"
    script.write_text(SCRIPT)
    folder = Path(r_reference.__file__).with_name("R")
    run = subprocess.run(["Rscript", script, folder], capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
