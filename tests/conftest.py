import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

from r_reference import LiveReference
from r_reference.specs import REFERENCES, all_specs

ROOT = Path(__file__).parents[1]
NOT_INSTALLED = "live reference not installed: "

# Commands that tests start must run this checkout, and share its compiled kernels.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
os.environ["MPLBACKEND"] = "Agg"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--require",
        action="append",
        default=[],
        choices=list(REFERENCES),
        help="fail, rather than skip, the live tests of this reference if it is missing",
    )


@pytest.fixture(scope="session")
def live():
    with LiveReference() as reference:
        yield reference


@pytest.fixture(scope="session")
def installed(live):
    known = REFERENCES | {one.name: one for spec in all_specs().values() for one in spec.needs}
    return known.keys() - {reference.name for reference in live.missing(known.values())}


@pytest.fixture(autouse=True)
def _needs(request):
    for marker in request.node.iter_markers("needs"):
        for name in set(marker.args) - request.getfixturevalue("installed"):
            required = name in request.config.getoption("--require")
            (pytest.fail if required else pytest.skip)(NOT_INSTALLED + name)


def pytest_terminal_summary(terminalreporter):
    reasons = (str(report.longrepr[-1]) for report in terminalreporter.stats.get("skipped", []))
    missing = Counter(
        reason.split(NOT_INSTALLED)[1] for reason in reasons if NOT_INSTALLED in reason
    )
    for name, count in sorted(missing.items()):
        tool = "R with rpy2" if name == "base" else name
        terminalreporter.write_line(
            f"{count} live tests DID NOT RUN, because {tool} is not installed.", yellow=True
        )
