"""Finding R."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ..errors import HarnessError

INSTALL_R = (
    "install R (apt install r-base, brew install r, winget install RProject.R, "
    "or conda install -c conda-forge r-base)"
)


def find_rscript() -> str:
    """The Rscript of the R that rpy2 would use: under R_HOME, on PATH, or in Windows' registry."""
    home = os.environ.get("R_HOME")
    folders = str(Path(home, "bin")) if home else os.environ.get("PATH", "")
    found = shutil.which("Rscript", path=folders)
    if not (found or home):
        found = shutil.which("Rscript", path=os.pathsep.join(_registered_folders()))
    if found is None:
        where = f"R_HOME ({folders})" if home else f"PATH ({folders}), as R_HOME is not set"
        raise HarnessError(f"R was not found. Looked for Rscript in {where}. To fix: {INSTALL_R}")
    return found


def _registered_folders() -> list[str]:
    """R's installer for Windows leaves PATH alone."""
    folders: list[str] = []
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(root, r"Software\R-core\R") as key:
                folders.append(str(Path(winreg.QueryValueEx(key, "InstallPath")[0], "bin")))
    return folders


def respell_r_home() -> None:
    """R prints a warning unless R_HOME is spelt as R spells it, and rpy2 takes that for output."""
    home = os.environ.get("R_HOME")
    if home and sys.platform != "win32" and (r := shutil.which("R", path=Path(home, "bin"))):
        printed = subprocess.run([r, "RHOME"], capture_output=True, check=True).stdout
        os.environ["R_HOME"] = os.fsdecode(printed.splitlines()[-1])
