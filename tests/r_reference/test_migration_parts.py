"""The parts of a migration that need no R."""

import ast
import io
import shutil
import tokenize
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pycausal_port as cp
from r_reference import HarnessError
from r_reference.migrate.agreement import difference, missing_output, tokens
from r_reference.migrate.files import file_difference
from r_reference.migrate.run import migrate
from r_reference.migrate.snapshot import Arcs
from r_reference.migrate.vary import other_rows, vary_file
from r_reference.translate.layout import comment_lines, lay_out
from r_reference.translate.simplify import simplified
from r_reference.translate.spelling import comment, r_name, variable
from r_reference.translate.strings import f_string
from r_reference.translate.types import INT, STR
from r_reference.translate.value import Value, literal
from tests.migrated import alter, run_its_tests, run_python

RELEASED = Path(__file__).parent / "released_migration"
TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from("'\"\\{}#\n"), max_size=30)


@given(TEXT, TEXT)
def test_text_in_an_f_string_stays_text(outside, inside):
    code = f_string([outside, Value("number", INT), Value(f"str({literal(inside)})", STR)])
    assert eval(code, {"number": 7}) == f"{outside}7{inside}"


@given(TEXT)
def test_a_comment_holds_no_code(text):
    lines = "\n".join(comment_lines(text + " fmt: off")) + "\n"
    kinds = {token.type for token in tokenize.generate_tokens(io.StringIO(lines).readline)}
    assert kinds <= {tokenize.COMMENT, tokenize.NL, tokenize.ENDMARKER}
    assert "fmt:" not in lines


@given(TEXT)
def test_any_name_has_an_identifier_of_its_own(name):
    assert variable(name).isidentifier()
    assert r_name(variable(name)) == name


def test_names_give_way_only_where_they_must():
    names = ["a.b", "a_b", "lambda", "np", "len", "max", "l", "2nd"]
    lines = [f"{variable(name)} = len(np.zeros({place}))" for place, name in enumerate(names)]
    program = lay_out([[comment('"""\nimport os'), *lines]], 'odd"""name.R')
    space = {}
    exec(program.text, space)
    assert [space[program.names[name]] for name in names] == list(range(len(names)))
    assert [program.names[name] for name in ("a_b", "max", "len")] == ["a_b", "max", "len_"]
    assert "os" not in space


@given(st.lists(st.integers(-3, 3), max_size=4), st.integers(-9, 9))
def test_tidying_a_sum_keeps_its_value(terms, start):
    code = "i" + "".join(f" {'-' if term < 0 else '+'} {abs(term)}" for term in terms)
    tidy = ast.unparse(simplified(code))
    assert eval(tidy, {"i": start}) == start + sum(terms)
    assert len(tidy.split()) <= 3


FRAME = pd.DataFrame({"x": [1.0, np.nan], "g": pd.Categorical(["a", "b"])})


@pytest.mark.parametrize(
    ("expected", "same", "other"),
    [
        (1.0, np.array([1]), 1.00001),
        (1e-9, 1e-9 * (1 + 1e-8), 1.1e-9),
        (np.array([1.0, np.nan]), [1, np.nan], [1, 0]),
        (np.array(["1", "2"], object), ["1", "2"], [1, 2]),
        (np.eye(2)[:1], np.array([1.0, 0]), np.array([[1.0], [0]])),
        (pd.Series([1, 2], ["a", "b"]), np.array([1, 2]), pd.Series([1, 2], ["b", "a"])),
        (FRAME, FRAME.set_axis([7, 7]), FRAME.astype({"g": object})),
        (FRAME, FRAME.copy(), FRAME.rename(columns={"x": "y"})),
        ({"a": 1, "b": None}, {"a": 1, "b": []}, {"b": None, "a": 1}),
        ([1, 2], [1.0, 2.0], [1, 2, 3]),
        (
            Arcs(["a", "b"], np.array([[0, 1], [0, 0]])),
            cp.Graph.from_edges([("a", "b")]),
            cp.Graph.from_edges([("a", "--", "b")]),
        ),
    ],
)
def test_forms_may_differ_and_values_may_not(expected, same, other):
    assert difference(expected, same) is None
    assert difference(expected, other)


def test_python_must_print_what_r_prints_in_its_order():
    theirs = tokens("mean: 0.3333333 TRUE NA")
    assert not missing_output(theirs, tokens(["mean:", 1 / 3, "more", True, np.nan]))
    assert missing_output(theirs, tokens(["mean:", 0.334, True, np.nan]))
    assert missing_output(theirs, tokens([1 / 3, "mean:", True, np.nan]))


@pytest.mark.parametrize("ours", ["a,b\n1,NA\n", "a,b\n1.1,TRUE\n", "a;b\n1;TRUE\n", "a,b\n"])
def test_files_agree_by_their_cells(tmp_path, ours):
    theirs, same, other = (tmp_path / name for name in "abc")
    theirs.write_text('"a","b"\n1,TRUE\n')
    same.write_text("a,b\n1.0,TRUE\n")
    other.write_text(ours)
    assert file_difference(theirs, same) is None
    assert file_difference(theirs, other)


@given(st.integers(12, 300), st.sampled_from(["more", "fewer", "same"]))
def test_other_rows_keep_the_header_and_files_that_belong_together(count, variation):
    rows = list(range(count))
    changed = other_rows(["header", *rows], variation)
    assert changed[0] == "header" and changed[1:] != rows and set(changed[1:]) <= set(rows)
    assert np.sign(len(changed) - count - 1) == {"more": 1, "fewer": -1, "same": 0}[variation]
    assert other_rows(rows, variation)[-4:] == changed[-4:]


def test_only_a_tables_rows_are_changed(tmp_path):
    rows = "".join(f'{k};"two\nlines";{k},5\n' for k in range(40))
    table, square = tmp_path / "table.csv", tmp_path / "graph.csv"
    square.write_text(20 * (",".join(20 * "0") + "\n"))
    assert not vary_file(square, "more")
    for variation in ("more", "gaps"):
        table.write_text(f"A title\na;b;c\n{rows}A note\n", newline="")
        assert vary_file(table, variation)
        lines = table.read_text().splitlines()
        assert lines[:2] + lines[-1:] == ["A title", "a;b;c", "A note"]
        read = pd.read_csv(table, sep=";", decimal=",", skiprows=1).iloc[:-1]
        assert set(read["b"].dropna()) == {"two\nlines"}
        assert read["b"].hasnans == (variation == "gaps")
        assert (len(read), read["c"].hasnans) == (
            (47, False) if variation == "more" else (40, True)
        )


def test_a_folder_with_other_work_is_refused(tmp_path):
    (tmp_path / "script.R").write_text("1")
    (tmp_path / "analysis.py").write_text("mine")
    for force, words in [(False, "is not empty"), (True, "no earlier migration")]:
        with pytest.raises(HarnessError, match=words):
            migrate(tmp_path / "script.R", tmp_path, force=force)


def test_a_folder_from_the_first_release_still_runs_and_passes(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "migrated")
    (folder / "tests_of_analysis.py").rename(folder / "test_analysis.py")
    assert run_python("analysis.py", cwd=folder).returncode == 0
    assert "4 passed" in run_its_tests(folder).stdout
    alter(folder / "analysis.py", "rmv_dag(30", "rmv_dag(31")
    assert "1 failed" in run_its_tests(folder).stdout
