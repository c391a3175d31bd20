"""The commands' output: the table, JSON and the web page."""

import json
import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest

from r_reference import Report, check, load_fixture, save_fixture
from r_reference.cli.main import main
from r_reference.report.page import as_page
from r_reference.store import shipped_fixtures
from tests.browser import shown_by_browser
from tests.r_reference import wrong_ports

TRANSPOSED = f"{wrong_ports.__name__}:transposed"
HOSTILE = '</script><img src=x onerror="document.title=1">'


@pytest.fixture(scope="module")
def mismatch(tmp_path_factory):
    """A case that the transposed port fails, with markup in a label and a space in its path."""
    fixtures = map(load_fixture, sorted(shipped_fixtures().glob("pc/random-*")))
    fixture = next(
        fixture
        for fixture in fixtures
        if "labels" in fixture.case.arguments
        and check(fixture, wrong_ports.transposed).verdict == "mismatch"
    )
    labels = np.array([HOSTILE, *fixture.case.arguments["labels"][1:]])
    case = replace(fixture.case, arguments={**fixture.case.arguments, "labels": labels})
    return save_fixture(replace(fixture, case=case), tmp_path_factory.mktemp("my fixtures"))


def test_a_mismatch_shows_the_field_both_values_and_a_command_that_replays_it(mismatch, capsys):
    assert main(["verify", str(mismatch.path.parent), "--port", TRANSPOSED]) == 1
    printed = capsys.readouterr().out
    graph = mismatch.answer.fields["graph"]
    assert re.search(r"pcalg +pc +0 +1 +0 +0 +0 +0", printed)
    assert f"field graph\n    R:    {graph.tolist()}\n    port: {graph.T.tolist()}" in printed
    _, *replay = shlex.split(re.search("replay: (.*)", printed)[1])
    assert main([*replay, "--json"]) == 1
    (case,) = json.loads(capsys.readouterr().out)["cases"]
    assert case["explanation"]["causes"] == ["a transposed matrix"]
    assert main(["verify", str(mismatch.path)]) == 0


def test_nothing_compared_is_a_failure(tmp_path, capsys):
    assert main(["verify", str(tmp_path)]) == 1
    assert main(["verify", str(shipped_fixtures() / "runif"), "--port", TRANSPOSED]) == 1
    assert capsys.readouterr().out.count("no case was compared") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["verify", "no-such-folder"], "no-such-folder"),
        (["verify", "--port", "pcalgpy"], "no port 'pcalgpy'"),
        (["verify", "--port", "os:sep"], "not an r_reference.Port"),
        (["record", "gaussCITest", "--out", "unused"], "did you mean 'gaussCItest'"),
    ],
)
def test_bad_input_exits_with_2(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


def test_doctor_says_where_it_looked_and_what_to_install(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("R_HOME", str(tmp_path))
    assert main(["doctor"]) == 2
    printed = capsys.readouterr().out
    assert f"R_HOME ({tmp_path / 'bin'})" in printed
    assert 'BiocManager::install("pcalg")' in printed


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_long_report_opens_in_chromium_and_labels_stay_text(mismatch, tmp_path):
    page = tmp_path / "report.html"
    outcomes = 200 * [check(mismatch, wrong_ports.transposed)]
    page.write_text(as_page(Report("<b>port</b>", outcomes=outcomes)), encoding="utf-8")
    shown = shown_by_browser(page)
    assert "Failures (200)" in shown
    assert shown.count("<article>") == 25
    assert '<g class="differs"' in shown
    assert "&lt;/script&gt;&lt;img" in shown
    assert "<img" not in shown
    assert "<b>port" not in shown
