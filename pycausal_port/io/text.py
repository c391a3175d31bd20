"""From a file's bytes to text, and from text to rows of cells."""

import codecs
import csv
import io
import re
from functools import partial
from pathlib import Path

from ..errors import InputError

# Left to guess among all, the library takes short Western files for rare encodings.
_LIKELY = [
    *("utf-8", "utf-8-sig", "utf-16", "mac-roman", "cp1250", "cp1251", "cp1252", "cp1253"),
    *("cp1254", "cp932", "gb18030", "cp949", "cp950"),
]
# A few accents or signs fit several encodings almost equally, and then the commonest is likeliest.
_HEAD_START = {"Windows-1252": 0.015}
# No character of several bytes holds one of these.
_BETWEEN_WORDS = re.compile(rb"[\x00-/;]+")
# Such as a dash, £20 or m³, which would each pass for a short word in some other script.
_LONE_SIGN = re.compile(rb"\d*([\x80-\xff]|[a-z]*m[\xb2\xb3])\d*")
# The library would try each of these as an escape character, which pandas is given none of.
_SIGNS = re.compile(r'[^\w\s;,|".:/+-]')
UTF_8 = "utf-8-sig"
_SAMPLE_BYTES, _SAMPLE_CHARACTERS = 2**16, 2**15


def encoding_of(path: Path) -> str:
    """As the first words with more than ASCII show it. The numbers around them would drown them."""
    import chardet

    with path.open("rb") as file:
        pieces = iter(partial(file.read, _SAMPLE_BYTES), b"")
        sample = next((piece for piece in pieces if not piece.isascii()), b"") + file.readline()
    if not sample:
        return UTF_8
    possible = _LIKELY
    if not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        possible = [name for name in _LIKELY if _fits(sample, name)]
        words = dict.fromkeys(_BETWEEN_WORDS.split(sample))
        sample = b" ".join(w for w in words if not (w.isascii() or _LONE_SIGN.fullmatch(w)))
    found = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample) + 1,
        include_encodings=possible,
        empty_input_encoding="cp1252",
    )
    best = max(found, key=lambda one: one["confidence"] + _HEAD_START.get(one["encoding"] or "", 0))
    name = codecs.lookup(best["encoding"] or "cp1252").name
    # Words that read the same in both are no reason to read the rest of the file otherwise.
    if sample.decode(name, "replace") == sample.decode("cp1252", "replace"):
        return "cp1252"
    return UTF_8 if name == "utf-8" else name


def _fits(sample: bytes, encoding: str) -> bool:
    try:
        codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeError:
        return False
    return True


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
