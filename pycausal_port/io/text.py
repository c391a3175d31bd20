"""From a file's bytes to text, and from text to rows of cells."""

import codecs
import csv
import io
import re
from functools import partial
from pathlib import Path

from ..errors import InputError

# Left to guess among all, the library takes short Western files for Chinese or Polish ones.
_LIKELY = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
# The library would try each of these as an escape character, which pandas is given none of.
_SIGNS = re.compile(r'[^\w\s;,|".:/+-]')
UTF_8 = "utf-8-sig"
_SAMPLE_BYTES, _SAMPLE_CHARACTERS = 2**18, 2**15


def encoding_of(path: Path) -> str:
    """As the first lines with more than ASCII show it."""
    import chardet

    with path.open("rb") as file:
        pieces = iter(partial(file.read, _SAMPLE_BYTES), b"")
        sample = next((piece for piece in pieces if not piece.isascii()), b"") + file.readline()
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_LIKELY)
    name = codecs.lookup(found["encoding"] or "cp1252").name
    return UTF_8 if name == "utf-8" else name


def read_text(path: Path) -> tuple[str, str]:
    """The text, and its encoding."""
    encoding = encoding_of(path)
    return path.read_bytes().decode(encoding), encoding


def separator_of(text: str) -> str:
    """A table of one column gets a tab."""
    from clevercsv import Sniffer

    sample = text[: text.find("\n", _SAMPLE_CHARACTERS) + 1 or None]
    dialect = Sniffer().sniff(_SIGNS.sub("", sample), delimiters=list("\t;,| "))
    if dialect is None:
        raise InputError("the separator of its cells does not show; name it with `separator`")
    return dialect.delimiter or "\t"


def split_rows(text: str, separator: str | None = None) -> list[list[str]]:
    """The cells, without spaces around them."""
    lines, separator = io.StringIO(text, newline=None), separator or separator_of(text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in reader]
