import html
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pycausal_port.cli.main import main
from pycausal_port.methods.citations import METHOD_PAPERS
from pycausal_port.methods.registry import METHODS
from tests.browser import shown_by_browser

HOSTILE = "</script><img src=x>&"
# Clicks the picture's first edge where it lies, then a row, zooms out and in, and writes it down.
PROBE = """<script>
const picture = document.querySelector(".window svg"), line = picture.querySelector(".reach");
picture.scrollIntoView();
const spot = line.getPointAtLength(line.getTotalLength() / 5).matrixTransform(line.getScreenCTM());
document.elementFromPoint(spot.x, spot.y).dispatchEvent(new MouseEvent("click", {bubbles: true}));
const evidence = document.querySelector(".evidence"), clicked = evidence.textContent;
document.querySelector("tr[data-pair]:not(.chosen) button").click();
evidence.textContent = `${clicked} Then ${evidence.textContent}`;
const before = picture.getBoundingClientRect().width;
document.querySelector("[aria-label='Zoom out']").click();
document.querySelector("[data-zoom]").click();
Object.assign(document.body.dataset, {
  zoom: (picture.getBoundingClientRect().width / before).toFixed(1),
  images: document.images.length,
  requests: performance.getEntriesByType("resource").length,
  overflows: document.documentElement.scrollWidth > innerWidth,
});
</script>"""


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 400))
    table = pd.DataFrame({"id": range(1, 401), "c": a - b + noise, HOSTILE: a, "b": b})
    table.assign(site=np.arange(400) % 2).to_csv("my data.csv", index=False)

    def run(flags):
        assert main(["discover", "my data.csv", *shlex.split(flags), "--out", "r.html"]) == 0
        return Path("r.html").read_text(encoding="utf-8")

    return run


def test_the_page_tells_the_whole_analysis_and_its_command_repeats_it(page):
    text = page("--exclude site --effect b c --bootstrap 20 --workers 1")
    words = html.unescape(text)
    for part in "left out 'id'", "b causes c", "Effect of b on c", "20 samples", "Checks":
        assert part in words
    assert "Andrews et al. 2023" in words and "Henckel, Perković" in words
    assert HOSTILE in words and HOSTILE not in text
    assert not re.search(r'(src|href)="(?!#|data:)', text)
    command = shlex.split(re.search(r'class="command">(.*)</pre>', words)[1].replace('"', "'"))
    Path("r.html").unlink()
    assert main(command[1:]) == 0
    rows = [re.findall("<tr data-pair.*", one) for one in (text, Path("r.html").read_text("utf-8"))]
    assert rows[0] == rows[1] and len(rows[0]) == 2


@pytest.mark.parametrize(
    "flags",
    [
        "--method pc,fci --exclude site",
        "--method pcmci --time id --exclude site",
        "--env site --target c",
        "--env site",
    ],
)
def test_every_kind_of_analysis_has_a_page(page, flags):
    assert page(flags).count('<div class="window"') == 1 + flags.count(",")


def test_only_a_report_is_replaced(page, capsys):
    page("--exclude site")
    page("--exclude site")
    Path("r.html").write_text("<title>My thesis</title>")
    assert main(["discover", "my data.csv", "--out", "r.html"]) == 2
    assert "is no report" in capsys.readouterr().err and "thesis" in Path("r.html").read_text()


def test_every_method_has_its_papers():
    assert METHOD_PAPERS.keys() == METHODS.keys()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_in_a_browser_an_edge_shows_its_evidence_and_the_picture_zooms(page, tmp_path):
    text = page("--exclude site --bootstrap 20 --workers 1")
    (path := tmp_path / "probed.html").write_text(text + PROBE, encoding="utf-8")
    shown = shown_by_browser(path, "--window-size=500,900")
    evidence = html.unescape(re.search(r'class="evidence"[^>]*>(.*?)</p>', shown)[1])
    assert evidence.startswith(f"{HOSTILE} -> c") and "Linked in 100%" in evidence
    assert "Then b -> c" in evidence
    assert 'data-zoom="1.4" data-images="0" data-requests="0" data-overflows="false"' in shown


def test_a_knockout_screen_has_a_page(page):
    values = np.random.default_rng(0).normal(5, 0.1, (9, 6)) - 2 * np.eye(9, 6, -3)
    values[3, 1] -= 2
    screen = pd.DataFrame(values, columns=[*"abcdef"]).assign(ko=["wt"] * 3 + [*"abcdef"])
    screen.to_csv("my data.csv", index=False)
    text = page("--perturbed ko --wild-type wt")
    assert "Checks" not in text and "own weight" not in text
    assert "own weight" in page("--perturbed ko --wild-type wt --method transwesd --beta 1")


def test_a_question_without_an_answer_does_not_cost_the_page(page, capsys):
    pd.read_csv("my data.csv")[:4].to_csv("my data.csv", index=False)
    flags = ["--columns", "b,c", "--method", "pc", "--require", "b", "c", "--effect", "b", "c"]
    assert main(["discover", "my data.csv", *flags, "--out", "r.html"]) == 2
    assert "Effect of b on c: only 4 rows" in capsys.readouterr().err
    assert "Not done: only 4 rows" in Path("r.html").read_text("utf-8")


def test_the_methods_tell_only_of_effects_that_were_fitted(page):
    fitted, absent = (page(f"--exclude site --effect {ends}") for ends in ("b c", "c b"))
    assert "Total effects were estimated" in fitted and "Henckel" in fitted
    assert "Total effects were estimated" not in absent and "Henckel" not in absent
