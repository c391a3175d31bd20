import shlex
import warnings

import pytest

import pycausal_port as cp
from pycausal_port.cli.main import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """What the command prints for a table."""
    monkeypatch.chdir(tmp_path)

    def run(table, arguments="", status=0):
        table.to_csv("data.csv", index=False)
        found = main(["discover", "data.csv", *shlex.split(arguments)])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed.out + printed.err

    return run


@pytest.fixture(params=["command", "python"])
def front_door(request, command):
    """The links between different series, as (cause, effect, lag), by either way in."""

    def run(table, method=None, **options):
        if request.param == "python":
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UserWarning)
                graph = cp.discover(table, method, **options).graph
        else:
            flags = [
                f"--{name.replace('_', '-').replace('environments', 'env')} '{value}'"
                for name, value in ({"method": method} | options).items()
                if value is not None
            ]
            command(table, " ".join([*flags, "--out graph.json"]))
            graph = cp.read_graph("graph.json")
        return {
            (one.source, one.target, one.lag) for one in graph.lagged if one.source != one.target
        }

    return run
