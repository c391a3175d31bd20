"""The pytest fixture `r_answer`. Until a test asks for it, only pytest itself is imported."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .references.live import LiveReference
    from .regression import Recorder


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("r-reference").addoption(
        "--r-record",
        action="store_true",
        help="ask real R for the answers whose fixture is missing or outdated",
    )


@pytest.fixture(scope="session")
def _live_r() -> Iterator["LiveReference"]:
    from .references.live import LiveReference

    with LiveReference() as live:
        yield live


@pytest.fixture
def r_answer(request: pytest.FixtureRequest) -> "Recorder":
    """``r_answer(function, arguments, seed=None)``: R's recorded answer to a call."""
    from .regression import Recorder

    recording = request.config.getoption("--r-record")
    return Recorder(request.node, request.getfixturevalue("_live_r") if recording else None)
