"""Compressed files, and the limit on a file's size."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from ..errors import InputError, listing

MOST_GB = 4.0
# A damaged file may also claim a version that does not exist, or a date past all limits.
DAMAGE = (
    *(EOFError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error),
    *(NotImplementedError, OverflowError),
)
_OPENERS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# R compresses its files without saying so in their names.
_BY_START = {b"\x1f\x8b": ".gz", b"BZ": ".bz2", b"\xfd7": ".xz"}
_BLOCK = 2**20


def check_size(size: float, max_gb: float) -> None:
    if size > max_gb * 1e9:
        raise InputError(
            f"it holds more than the limit of {max_gb:g} GB; raise `max_gb` if the memory allows"
        )


@contextmanager
def unpacked(path: Path, max_gb: float, by_content: bool = False) -> Iterator[Path]:
    """The file itself, or for as long as needed what it holds, with that one's extension."""
    if not (size := path.stat().st_size):
        raise InputError("the file is empty, or damaged")
    check_size(size, max_gb)
    form, name = path.suffix.lower(), path.stem
    if by_content:
        with path.open("rb") as file:
            form, name = _BY_START.get(file.read(2), ""), path.name
    if form != ".zip" and form not in _OPENERS:
        yield path
        return
    source, name = _only_member(path) if form == ".zip" else (_OPENERS[form](path), name)
    with source, TemporaryDirectory() as folder:
        plain = Path(folder, "table").with_suffix(PurePosixPath(name).suffix)
        with plain.open("wb") as target:
            while block := source.read(_BLOCK):
                check_size(target.tell() + len(block), max_gb)
                target.write(block)
        yield plain


def _only_member(path: Path) -> tuple[IO[bytes], str]:
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden files of its own.
        files = (one.filename for one in archive.infolist() if not one.is_dir())
        names = [name for name in files if not PurePosixPath(name).name.startswith(".")]
        if len(names) != 1:
            raise InputError(f"it holds {listing(names) or 'no file'}; unpack the one to read")
        try:
            return archive.open(names[0]), names[0]
        except (RuntimeError, OSError) as error:  # A password, an unknown method, or damage.
            raise InputError(f"cannot unpack it ({error}); do so with another program") from None
