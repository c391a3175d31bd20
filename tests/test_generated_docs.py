import runpy
from pathlib import Path

import pytest

from r_reference import Case, specs
from r_reference.compare import EXACT
from r_reference.specs import BASE_R, PCALG, Spec, all_specs
from r_reference.specs.coverage import NOT_PORTED

DOCS = Path(__file__).parents[1] / "docs"
GENERATE = runpy.run_path(str(DOCS / "generate.py"))


def listed_exports():
    ported = {
        name for name, spec in all_specs().items() if spec.reference == PCALG and not spec.call
    }
    return ported | NOT_PORTED.keys()


@pytest.mark.parametrize("page", GENERATE["PAGES"])
def test_the_page_is_current(page):
    written = (DOCS / page).read_text(encoding="utf-8")
    assert written == GENERATE["current_text"](page), "run python docs/generate.py"


def test_all_95_exports_are_listed():
    assert len(listed_exports()) == 95


@pytest.mark.needs("pcalg")
def test_the_listed_exports_are_pcalgs(live, monkeypatch):
    spec = Spec(BASE_R, "getNamespaceExports", {"value": EXACT})
    monkeypatch.setitem(specs._SPECS, spec.function, spec)
    exports = live.ask(Case(spec.function, {"ns": "pcalg"})).answer.fields["value"]
    assert {name for name in exports if not name.startswith(".")} == listed_exports()
