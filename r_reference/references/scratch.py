"""Live R that sees only a scratch folder, as `migrate`'s checking runs do."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import HarnessError
from ..project import r_sources
from ..specs import Reference
from ..values import to_tree
from ..worker import START_SECONDS, WorkerLost
from . import embedded_r
from .live import LiveReference, load_reference


class ScratchR(LiveReference):
    """The file at /a/b is at `folder`/root/a/b. Programs and the network are out of reach.

    `settings` are those of R/package/run.R.
    """

    def __init__(
        self, package: Reference, folder: Path, settings: Mapping[str, Any], time_limit: float
    ) -> None:
        super().__init__(time_limit)
        self.package, self.root = package, folder.resolve() / "root"
        self.root.mkdir(parents=True)
        self._settings = {
            **settings,
            "package": package.name,
            "root": self.root.as_posix(),
            "readable": r_sources(),
        }

    def versions(self, reference: Reference) -> Mapping[str, str]:
        self._start()
        return super().versions(reference)

    def call(self, function: str, *arguments: Any) -> Any:
        self._start()
        return super().call(function, *arguments)

    def _start(self) -> None:
        if self._worker.running:
            return
        try:
            self._worker.run(START_SECONDS, _enter, self.package, self._settings)
        except WorkerLost as error:
            raise HarnessError(f"R {error} while loading {self.package.name}") from None
        except BaseException:
            self._worker.close()
            raise


@contextmanager
def scratch_r(
    package: Reference, settings: Mapping[str, Any], time_limit: float
) -> Iterator[ScratchR]:
    """R in a folder of its own, which is removed afterwards."""
    with (
        tempfile.TemporaryDirectory(prefix="r-reference-", ignore_cleanup_errors=True) as folder,
        ScratchR(package, Path(folder), settings, time_limit) as r,
    ):
        yield r


def _enter(package: Reference, settings: Mapping[str, Any]) -> None:
    os.environ["TMPDIR"] = str(Path(settings["root"]).parent)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    load_reference(package)
    embedded_r.call("enter_package_run", embedded_r.R_SOURCES.as_posix(), to_tree(settings))
