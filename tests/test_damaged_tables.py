"""A damaged table gives a result or an `InputError`. FUZZ_ROUNDS makes the run longer."""

import bz2
import gzip
import io
import lzma
import os
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import pycausal_port as cp

from .test_damaged_files import damaged_text

pytestmark = pytest.mark.filterwarnings("ignore")
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 25))
R_FILES = Path(__file__).with_name("pycausal_port") / "io" / "r_files"
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "id": range(1, 13),
        "day": pd.date_range("2021-03-05", periods=12),
        "arm": ["drug", "très bien", "a,b"] * 4,
        "x": RNG.normal(size=12).round(2),
        "n": RNG.integers(0, 2000, 12),
        "ok": [True, False] * 6,
    }
)
PACKERS = {"gz": gzip, "bz2": bz2, "xz": lzma}


def damaged_bytes(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        place = rng.randrange(len(content))
        content[place] = rng.choice([0, 1, 255, rng.randrange(256), content[place] ^ 1])
    return bytes(content[: rng.randrange(len(content))] if rng.random() < 0.1 else content)


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def text(path, rng):
    separator, decimal = rng.choice([",.", ";,", "\t.", " ."])
    rows = pd.concat([TABLE, TABLE[["x", "n"]].agg(["sum", "mean"])[: rng.randrange(3)]])
    plain = damaged_text(rows.to_csv(sep=separator, decimal=decimal, index=False), rng)
    content = plain.encode(rng.choice(["utf-8", "utf-16", "cp1252"]), "replace")
    return damaged_bytes(content, rng) if rng.random() < 0.2 else content


def packed(path, rng):
    content, packer = text(path, rng), PACKERS.get(path.suffix[1:])
    content = packer.compress(content) if packer else zipped({"d.csv": content})
    return damaged_bytes(content, rng) if rng.random() < 0.7 else content


def workbook(path, rng):
    TABLE.to_excel(path, index=False, engine="odf" if path.suffix == ".ods" else "openpyxl")
    if rng.random() < 0.2:
        return damaged_bytes(path.read_bytes(), rng)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    cells = next(name for name in members if name.endswith(("sheet1.xml", "content.xml")))
    name = rng.choice([cells, cells, rng.choice([*members])])
    return zipped(members | {name: damaged_text(members[name], rng)})


def r_file(path, rng):
    content = rng.choice(sorted(R_FILES.glob("*.[rR][dD]*"))).read_bytes()
    for packer in PACKERS.values():
        with suppress(OSError, lzma.LZMAError):
            content = packer.decompress(content)
    return damaged_bytes(content, rng)


def parquet(path, rng):
    return damaged_bytes(TABLE.to_parquet(), rng)


def spss(path, rng):
    pyreadstat.write_sav(TABLE.drop(columns="ok"), path)
    return damaged_bytes(path.read_bytes(), rng)


DAMAGED = {"csv": text, "xlsx": workbook, "ods": workbook, "rds": r_file, "parquet": parquet}
DAMAGED |= dict.fromkeys(["csv.gz", "csv.bz2", "csv.xz", "zip"], packed) | {"sav": spss}


@pytest.mark.parametrize("form", DAMAGED)
def test_tables(form, tmp_path):
    path, results = tmp_path / f"d.{form}", 0
    for rng in map(random.Random, range(ROUNDS)):
        path.write_bytes(DAMAGED[form](path, rng))
        with suppress(cp.InputError):
            results += len(cp.read_table(path)) > 0
    assert 0 < results < ROUNDS
