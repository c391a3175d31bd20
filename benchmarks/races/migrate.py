"""What capture costs a script, and how fast its migration runs."""

import runpy
import subprocess
import tempfile
import time
from pathlib import Path

from r_reference.migrate.capture import collect, run_traced
from r_reference.migrate.run import translate
from r_reference.references.rscript import find_rscript
from r_reference.run import verify

from ..measure import Figure, Race, races

BOOTSTRAP = """
library(pcalg)
set.seed(1)
data <- rmvDAG(1000, randomDAG(12, 3 / 11))
for (resample in 1:500) {
  statistics <- list(C = cor(data[sample(1000, replace = TRUE), ]), n = 1000)
  for (alpha in c(0.01, 0.05)) fit <- pc(statistics, gaussCItest, alpha, p = 12)
}
"""


def _timed(work, *arguments):
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started


@races
def migration():
    """Migrating a bootstrap of 1,000 PC calls on 12 variables"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        script, out = folder / "bootstrap.R", folder / "out"
        script.write_text(BOOTSTRAP)
        _, plain = _timed(subprocess.check_call, [find_rscript(), script])
        _, traced = _timed(run_traced, script, [], folder)
        yield Figure("The script in R", plain, "s")
        yield Figure("Added to it by capture", 100 * (traced / plain - 1), "%", at_most=20)
        migrated, rest = _timed(lambda: translate(collect(script, folder), out))
        assert migrated.passed
        yield Figure("The rest of the migration", rest, "s")
        _, analysis = _timed(runpy.run_path, str(out / "analysis.py"))
        yield Race("analysis.py", analysis, "R", plain, 1)
        yield Race("Replaying the fixtures", _timed(verify, [out / "fixtures"])[1], "R", plain, 1)
