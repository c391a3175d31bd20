import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.analysis.dummies import with_dummies_joined
from pycausal_port.cli.main import main
from pycausal_port.table.dataset import Dataset


def survey(rows=600):
    rng = np.random.default_rng(0)
    region = rng.choice(["new_york", "north", "west"], rows)
    income = (region == "north") + rng.normal(size=rows)
    owner = rng.random(rows) < 0.4
    return pd.DataFrame({"income": income, "region": region, "owner": owner})


@pytest.mark.parametrize("kind", [bool, float])
def test_dummies_give_the_graph_and_effect_of_their_category(kind):
    table = survey()
    spread = pd.get_dummies(table, dtype=kind).iloc[:, [2, 0, 4, 1, 3]]
    with pytest.warns(UserWarning, match="as the category 'region'"):
        fit = cp.discover(spread)
    assert fit.graph == cp.discover(table).graph and fit.graph.neighbours("region") == ("income",)
    assert repr(cp.effect(spread, "region", "income", fit)) == repr(
        cp.effect(table, "region", "income", fit)
    )


def test_the_command_joins_them(tmp_path, capsys):
    pd.get_dummies(survey()).to_csv(tmp_path / "t.csv", index=False)
    assert main(["discover", str(tmp_path / "t.csv")]) == 0
    assert "income -- region " in capsys.readouterr().out


def test_gaps_stay_gaps_and_names_without_a_common_start_are_listed():
    table = survey()
    spread = pd.get_dummies(table["region"], dtype=float)
    spread.iloc[:20] = np.nan
    (column,) = (frame := with_dummies_joined(Dataset.of(spread)).frame)
    assert column == "new_york/north/west" and frame[column][:20].isna().all()
    assert frame[column][20:].tolist() == table["region"][20:].tolist()


def test_a_set_that_lacks_a_level_stays_with_a_note():
    data = Dataset.of(pd.get_dummies(survey(), drop_first=True))
    read = with_dummies_joined(data)
    assert read.labels == data.labels and "'region_north', 'region_west'" in read.notes[0]


@pytest.mark.parametrize(("rows", "share"), [(8, 0.5), (30, 0.1), (300, 0.02)])
def test_unrelated_columns_are_left_alone(rows, share):
    flags = np.random.default_rng(0).random((rows, 200)) < share
    data = Dataset.of(pd.DataFrame(flags).add_prefix("gene_"))
    assert with_dummies_joined(data) is data
