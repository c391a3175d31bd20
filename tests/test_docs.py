"""Every Python sample in the manual runs, page by page and from top to bottom."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def samples_in(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(samples_in, PAGES)), ids=lambda page: page.name)
def test_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for sample in samples_in(page):
        exec(compile(sample, str(page), "exec"), names)


def test_links_between_pages_lead_somewhere():
    links = [
        (page, target)
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert not [
        (page.name, target) for page, target in links if not (page.parent / target).exists()
    ]


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


def test_links_to_sections_lead_to_a_heading():
    assert not [
        (page.name, target, anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\(([\w/-]*\.md|)#([^)]+)", page.read_text("utf-8"))
        if anchor not in anchors_of(page.parent / target if target else page)
    ]
