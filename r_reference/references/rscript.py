"""Finding Rscript, for the jobs that run R without rpy2."""

import os
import shutil
from pathlib import Path

from ..errors import HarnessError

INSTALL_R = "install R (apt install r-base, brew install r, or conda install -c conda-forge r-base)"


def find_rscript() -> str:
    """The Rscript of the R that rpy2 would use: the one under R_HOME, or else on PATH."""
    home = os.environ.get("R_HOME")
    folders = str(Path(home, "bin")) if home else os.environ.get("PATH", "")
    found = shutil.which("Rscript", path=folders)
    if found is None:
        where = f"R_HOME ({folders})" if home else f"PATH ({folders}), as R_HOME is not set"
        raise HarnessError(f"R was not found. Looked for Rscript in {where}. To fix: {INSTALL_R}")
    return found
