import inspect

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.cli.main import main

DATA = np.random.default_rng(0).normal(size=(100, 3)).cumsum(axis=1)
SWITCHES = [
    (name, parameter.name)
    for name in cp.__all__
    if inspect.isfunction(function := getattr(cp, name))
    for parameter in inspect.signature(function).parameters.values()
    if isinstance(parameter.default, bool)
]


@pytest.mark.parametrize(("name", "option"), SWITCHES)
def test_text_is_no_truth_value(name, option):
    with pytest.raises(cp.InputError, match=f"{option} must be True or False"):
        getattr(cp, name)(**{option: "false"})


@pytest.mark.parametrize(
    ("cause", "call"),
    [
        ("conservative must be", lambda: cp.discover(DATA, "pc", conservative="false")),
        ("skew must be", lambda: cp.discover(DATA, environments=np.arange(100) % 2, skew="no")),
        ("rules must be", lambda: cp.fci(DATA, alpha=0.05, rules=["F"] * 10)),
        ("intercept must be", lambda: cp.GaussL0penObsScore(DATA, intercept="FALSE")),
        ("like_r", lambda: cp.hidden_icp(DATA[:, 1:], DATA[:, 0], [0, 1] * 50, intercept=False)),
        ("no option 'colums'", lambda: cp.read_table("d.csv", colums=["a"])),
        ("header must be", lambda: cp.read_table("d.csv", header="no")),
    ],
)
def test_options_are_checked_wherever_they_enter(cause, call):
    with pytest.raises(cp.InputError, match=cause):
        call()


def test_set_takes_the_truth_values_of_r(tmp_path, capsys):
    pd.DataFrame(DATA, columns=[*"abc"]).to_csv(path := tmp_path / "d.csv", index=False)
    printed = {}
    for word in "FALSE", "false", "TRUE":
        assert not main(["discover", str(path), "--method", "fci", "--set", f"do_pdsep={word}"])
        printed[word] = capsys.readouterr().out
    assert printed["FALSE"] == printed["false"] != printed["TRUE"]
