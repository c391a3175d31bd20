import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.analysis.dummies import read_for, with_dummies_joined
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


@pytest.mark.filterwarnings("ignore:read .* as the category")
@pytest.mark.parametrize("drop_first", [False, True])
def test_tiers_may_name_dummies_and_a_dropped_level_is_the_first(drop_first):
    table = survey()
    spread = pd.get_dummies(table, drop_first=drop_first)
    fit = cp.discover(spread, tiers=[["region_north", "region_west"], "income"])
    assert [str(edge) for edge in fit.graph.edges] == ["region -> income"]
    ours, whole = (cp.effect(one, "region", "income", fit).estimates for one in (spread, table))
    assert ours["estimate"].tolist() == pytest.approx(whole["estimate"].tolist())
    with pytest.raises(cp.InputError, match="the category 'region'; name that"):
        cp.discover(spread, forbidden=[("income", "region_west")])


@pytest.mark.parametrize(
    "options",
    [
        {"method": "direct_lingam"},
        {"test": "gaussian"},
        {"tiers": [["region_north"], ["region_west"]]},
    ],
)
def test_a_set_that_lacks_a_level_stays_for_numbers_and_across_tiers(options):
    spread = pd.get_dummies(survey(), drop_first=True).astype(float)
    assert cp.discover(spread, **options).graph.labels == tuple(spread)


def test_the_command_takes_dummies_in_tiers_and_keep_but_not_in_effects(tmp_path, capsys):
    pd.get_dummies(survey(), drop_first=True).to_csv(tmp_path / "t.csv", index=False)
    command = ["discover", str(tmp_path / "t.csv")]
    assert main([*command, "--tier", "region_north,region_west", "--tier", "income"]) == 0
    assert "region -> income " in capsys.readouterr().out
    assert main([*command, "--keep", "region_north"]) == 0
    assert "as the category" not in capsys.readouterr().out
    assert main([*command, "--effect", "region_north", "income"]) == 2
    assert "the category 'region'; name that" in capsys.readouterr().err


def test_only_a_whole_family_of_names_is_a_set_that_lacks_a_level():
    spread = pd.get_dummies(survey(), drop_first=True)
    for names in {"owner": "region_coastal"}, {"region_north": "north"}:
        data = Dataset.of(spread.rename(columns=names))
        assert with_dummies_joined(data) is data


def regions(names, rows=1000):
    """The dummies of a category that lacks its first level."""
    rng = np.random.default_rng(0)
    level = rng.integers(len(names) + 1, size=rows)
    table = pd.DataFrame({name: level == i for i, name in enumerate(names, 1)})
    return table.assign(
        income=(level == 1) + rng.normal(size=rows), state_owned=rng.random(rows) < 0.4
    )


@pytest.mark.parametrize(
    ("form", "levels"),
    [
        ("region_{}", ["Q2", "Q3", "Q4"]),
        ("region[T.{}]", ["zone1", "zone2"]),
        ("C(region)[T.{}]", ["New Jersey", "New York"]),
        ("C(region, Treatment('east'))[T.{}]", ["north", "south"]),
    ],
)
def test_what_the_levels_share_is_no_part_of_the_name(form, levels):
    joined = with_dummies_joined(Dataset.of(regions([*map(form.format, levels)]))).frame
    assert [*joined["region"].cat.categories] == ["(the rest)", *levels]


@pytest.mark.parametrize("form", ["region{}", "C(region)[T.{}]", "region[T.{}]"])
@pytest.mark.parametrize("levels", [["North", "Northeast", "South"], ["10", "11", "12", "2"]])
def test_the_dummies_of_r_and_patsy_are_joined(form, levels):
    table = regions([*map(form.format, levels)])
    joined = with_dummies_joined(Dataset.of(table)).frame
    assert [*joined["region"].cat.categories] == ["(the rest)", *levels]
    assert (joined["region"] == levels[0]).equals(table.iloc[:, 0])
    with pytest.warns(UserWarning, match="as the category 'region'"):
        assert [{*edge[::2]} for edge in cp.discover(table).graph.edges] == [{"region", "income"}]


@pytest.mark.filterwarnings("ignore:read .* as the category")
@pytest.mark.parametrize(
    "names",
    [
        ["north", "south"],
        ["state_new_jersey", "state_new_york", "state_ohio"],
    ],
)
def test_columns_that_exclude_each_other_and_stay_apart_are_told(names, tmp_path, capsys):
    with pytest.warns(UserWarning, match=f"no row has two of '{names[0]}', '{names[1]}'"):
        cp.discover(regions(names))
    regions(names).to_csv(tmp_path / "t.csv", index=False)
    assert main(["discover", str(tmp_path / "t.csv")]) == 0
    assert "".join(capsys.readouterr()).count("no row has two of") == 1


def test_sets_whose_names_start_alike_are_told_apart():
    table = survey().assign(kind=np.random.default_rng(1).choice(["a", "b", "c"], 600))
    spread = pd.get_dummies(table.add_prefix("home_"), drop_first=True)
    labels = with_dummies_joined(Dataset.of(spread)).labels
    assert labels == ("home_income", "home_owner", "home_region", "home_kind")


@pytest.mark.parametrize(("rows", "share"), [(8, 0.5), (30, 0.1), (300, 0.02)])
def test_unrelated_columns_are_left_alone(rows, share):
    flags = np.random.default_rng(0).random((rows, 200)) < share
    data = Dataset.of(pd.DataFrame(flags).add_prefix("gene_"))
    assert with_dummies_joined(data) is data
    assert not read_for(data, (), {})[0].notes
