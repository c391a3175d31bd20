import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp
from pycausal_port.cli.main import main
from pycausal_port.methods.registry import METHODS
from pycausal_port.study import format_1
from pycausal_port.study.batches import batches_of, run_batch
from pycausal_port.study.design import BUILT_IN, load_design
from pycausal_port.study.experiments import simulate_experiments
from pycausal_port.study.folder import StudyFolder
from pycausal_port.study.trial import Trial

SMALL = cp.Design(variables=4, rows=[50, 200], mean=3, repeats=3, methods=["pc", "dr_ffl"])
run = partial(cp.run_study, workers=1, figures=False)


def test_the_papers_design():
    design = load_design("paper")
    assert (design.data_sets, len(design.methods)) == (24_000, 13)
    truths = {design.simulate(s._replace(rows=2), r)[0] for s in design.settings for r in (0, 1)}
    assert len(truths) == 6


@pytest.mark.filterwarnings("ignore:lingam found no")
@pytest.mark.parametrize("perturbation", ["shift", "scale"])
def test_each_built_in_method_gives_the_public_functions_graph(tmp_path, perturbation):
    methods = [name for name, method in METHODS.items() if not method.in_time]
    design = load_design(SMALL, methods=methods, perturbation=perturbation, repeats=1)
    study = run(design, tmp_path)
    truth, data = design.simulate(design.settings[1], 0)
    assert study.truth(1) == truth
    for _, row in study.results.query("data_set == 1").iterrows():
        if row.method in ("pc", "fci", "rfci", "fci_plus", "boss_fci"):
            fit = getattr(cp, row.method)(data.observational, 0.05)
        elif row.method == "tpc":
            fit = cp.tpc(data.observational, alpha=0.05)
        elif row.method in ("ges", "ages", "direct_lingam"):
            fit = getattr(cp, row.method)(data.observational)
        elif row.method == "lingam":
            fit = cp.lingam(data.observational, rng=data.seed)
        elif row.method in ("gies", "gds", "simy", "boss"):
            targets = [data.targets.get(block) for block in data.environments]
            fit = getattr(cp, row.method)(data.rows, targets)
        elif row.method == "boss_env":
            targets = [data.targets.get(block) for block in data.environments]
            fit = cp.boss_env(data.rows, data.environments, targets, rng=data.seed)
        elif row.method == "fask":
            fit = cp.fask(data.rows, data.environments)
        elif row.method in ("dr_ffl", "transwesd", "knockouts"):
            fit = getattr(cp, row.method)(data.rows, perturbed=data.perturbed)
        else:
            fit = cp.icp_graph(
                data.rows, data.environments, method=row.method, interventions=data.targets
            )
        assert study.graph(1, row.method) == fit.graph
        assert row.edges == len(fit.graph.edges)
        assert row.mcc == pytest.approx(cp.score_graph(fit.graph, truth).mcc, abs=1e-6, nan_ok=True)


def test_a_data_set_depends_on_the_seed_and_not_on_the_rest_of_the_design(tmp_path):
    def scores(name, **changes):
        results = run(SMALL, tmp_path / name, **changes).results
        return (
            results.query("rows == 200 and repeat < 3 and method == 'dr_ffl'")
            .iloc[:, 1:]
            .to_csv(index=False)
        )

    assert scores("a") == scores("b", rows=200, repeats=5, methods="dr_ffl") != scores("c", seed=1)


def test_undefined_scores_and_failures_count_as_zero(tmp_path):
    truth = cp.Graph.from_edges([("=a", "b"), ("b", "c")])

    def moody(data):
        if len(data.observational) == 50:
            raise ValueError("=1+1\n@SUM(A1)")
        return truth.subgraph(["c", "=a", "b"])

    methods = {
        "moody": moody,
        "NA": lambda data: cp.Graph.from_edges([], data.labels),
        "wrong": len,
    }
    with pytest.warns(UserWarning, match="wrong failed on every data set"):
        study = run(cp.Design(graph=truth, rows=[50, 60], repeats=2, methods=methods), tmp_path)
    summary = study.summary(scores="mcc")
    assert summary.to_dict("index") == {
        "moody": {"mcc": 0.5, "mcc_undefined": 0, "failed": 0.5},
        "NA": {"mcc": 0, "mcc_undefined": 1, "failed": 0},
        "wrong": {"mcc": 0, "mcc_undefined": 0, "failed": 1},
    }
    assert study.results.mcc.isna().sum() == 10
    assert study.results.error[0] == "ValueError: =1+1 @SUM(A1)"
    assert study.graph(3, "moody") == cp.read_study(tmp_path).truth(3) == truth
    assert np.array_equal(study.edge_frequencies("moody"), truth.directed / 2)
    assert study.edge_frequencies("moody", rows=60).loc["=a", "b"] == 1
    for table in ("results.csv", "edges.csv"):
        cells = pd.read_csv(tmp_path / table, dtype=str, na_filter=False).stack()
        assert not cells.str.match("[=+@-]").any()
    with pytest.raises(cp.InputError, match="gave no graph"):
        study.graph(0, "moody")


def test_a_study_resumes_without_repeating_its_work(tmp_path):
    calls = []

    def counted(data):
        calls.append(data.seed)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return cp.pc(data.observational, 0.05)

    with pytest.raises(KeyboardInterrupt):
        run(SMALL, tmp_path, methods=[counted])
    with pytest.raises(cp.InputError, match="not finished"):
        cp.read_study(tmp_path)
    (tmp_path / "batches/1.json").write_text("")
    study = run(SMALL, tmp_path, methods=[counted])
    assert (len(calls), len(set(calls))) == (8, 6)
    assert study.results.data_set.tolist() == list(range(6))
    assert run(SMALL, tmp_path, methods=[counted]).results.equals(study.results) and len(calls) == 8
    with pytest.raises(cp.InputError, match="several true graphs"):
        study.edge_frequencies("counted")


def test_a_folder_that_holds_something_else_is_refused(tmp_path):
    def first(data):
        return cp.pc(data.observational, 0.05)

    def edited(data):
        return cp.pc(data.observational, 0.01)

    run(SMALL, tmp_path, methods={"mine": first})
    before = (tmp_path / "results.csv").read_bytes()
    with pytest.raises(cp.InputError, match="other 'methods'"):
        run(SMALL, tmp_path, methods={"mine": edited})
    with pytest.raises(cp.InputError, match="other 'seed'"):
        run(SMALL, tmp_path, methods={"mine": first}, seed=2)
    (tmp_path / "design.json").write_text(json.dumps({"format": 3, "design": {}}))
    with pytest.raises(cp.InputError, match="has format 3"):
        run(SMALL, tmp_path)
    (tmp_path / "design.json").unlink()
    with pytest.raises(cp.InputError, match="is no study"):
        run(SMALL, tmp_path)
    assert (tmp_path / "results.csv").read_bytes() == before


def test_the_command_runs_a_toml_design(tmp_path, capsys):
    design = tmp_path / "mine.toml"
    design.write_text("""
        graph = [["a", "b"], ["b", "a", -0.5], ["b", "c", 0.8], ["alone"]]
        rows = 100
        mean = 4
        measurement_error = [0, 0.1]
        methods = ["pooled_icp", { method = "dr_ffl", fdr = [0.001, 0.1] }]
    """)
    command = ["study", f"--design={design}", f"--out={tmp_path}", "--repeats=2", "--workers=1"]
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "Study of 4 data sets" in printed.out
    study = cp.read_study(tmp_path)
    assert study.graph(0, "dr_ffl(fdr=0.001)").parents("a") == ("b",)
    assert study.truth(0).labels == ("a", "b", "c", "alone")
    assert main(command) == 0 and (tmp_path / "mcc.png").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rows = ", "mine.toml: Invalid value"),
        ("row = 3", "a design has no 'row'"),
        ("rows = []", "rows needs at least one value"),
        ("rows = 'many'", "rows must be a whole number"),
        ("density = 0.7", "density must be"),
        ("fresh_rows = 'no'", "must be true or false"),
        ("repeats = 100_000_000", "lower repeats"),
        ("methods = ['pcc']", "not 'pcc'"),
        ("methods = ['pcmci']", "pcmci is for time series"),
        ("methods = ['pc', 'pc']", "'pc' occurs twice"),
        ("methods = { '=cmd' = 'pc' }", "must begin with a letter"),
        ("methods = [{ method = 'dr_ffl', bta = 1 }]", "dr_ffl(bta=1): dr_ffl has no option 'bta'"),
        ("methods = [{ method = 'icp', test = 'best' }]", "icp(test=best): test must be"),
        ("noise = ['t', 'cauchy']", "not 'cauchy'"),
        ("degree = 2\ndensity = 0.1", "density or degree"),
        ("degree = 10", "degree must be at most 9"),
        ("confounders = 11", "must not exceed the 10 variables"),
        ("curvature = 1\nreciprocal = 0.5", "neither feedback"),
        ("curvature = 1\ngraph = [[0, 1], [1, 2], [2, 0, 0.5]]", "without feedback"),
        ("perturbation = 'none'", "icp needs `environments`"),
        ("targets = 'withheld'", "dr_ffl needs `perturbed`"),
        ("graph = ['a', 'b']", "graph must list edges"),
        ("graph = [['a', 'b'], ['b', 'a']]", "feedback never settles"),
        ("graph = [['a', 'b']]\nvariables = 3", "'variables' describes random graphs"),
    ],
)
def test_a_bad_design_is_refused_before_anything_is_written(tmp_path, capsys, text, message):
    (tmp_path / "mine.toml").write_text(text)
    assert main(["study", f"--design={tmp_path / 'mine.toml'}", f"--out={tmp_path / 'out'}"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_method_may_carry_its_name():
    design = cp.Design(methods=["pc", {"method": "dr_ffl", "name": "mine", "beta": [1, 2]}])
    assert [method.name for method in design.methods] == ["pc", "mine(beta=1)", "mine(beta=2)"]


REVISED = ("pooled_icp", "hidden_icp", "subset_hidden_icp")


def unrevised(lines):
    return "".join(line for line in lines.splitlines(True) if not {*line.split(",")} & {*REVISED})


def forget_revised_methods(folder):
    stored = json.loads((folder / "design.json").read_text())
    for name in REVISED:
        stored["design"]["methods"].pop(name, None)
    (folder / "design.json").write_text(json.dumps(stored))
    batch = json.loads((folder / "batches/0.json").read_text())
    (folder / "batches/0.json").write_text(json.dumps({k: unrevised(v) for k, v in batch.items()}))


def test_a_folder_of_the_first_release_resumes_to_that_releases_results(tmp_path):
    released = Path(__file__).with_name("released")
    folder = shutil.copytree(released / "unfinished", tmp_path / "study")
    with pytest.raises(cp.InputError, match="the defaults of 'pooled_icp' have changed"):
        run(released / "design.toml", folder)
    forget_revised_methods(folder)
    design = load_design(released / "design.toml")
    run(design, folder, methods=[one for one in design.methods if one.name not in REVISED])
    for table in ("results.csv", "edges.csv"):
        assert (folder / table).read_text() == unrevised((released / table).read_text())


def test_a_study_runs_the_icp_of_the_front_door():
    data = simulate_experiments(cp.Graph.from_edges([(0, 1), (1, 2)]), 500, noise="t", seed=1)
    ours, like_r = load_design(SMALL, methods=["icp", {"method": "icp", "like_r": True}]).methods
    door = cp.discover(
        data.rows, "icp", environments=data.environments, perturbed=data.perturbed, alpha=0.05
    )
    trial = Trial(data, 0.05)
    assert ours.run(trial).graph == door.graph != like_r.run(trial).graph


def test_our_own_batches_of_a_revised_method_resume(tmp_path):
    design, folder = load_design(SMALL, methods=["pooled_icp"]), StudyFolder(tmp_path)
    folder.claim(design.describe())
    folder.save(0, run_batch(design, batches_of(design)[0]))
    assert len(run(design, tmp_path).results) == 6


def test_a_finished_folder_of_the_first_release_opens_and_is_what_we_write(tmp_path):
    released = Path(__file__).with_name("released") / "shift"
    folder = shutil.copytree(released / "finished", tmp_path / "old")
    study = run(released / "design.toml", folder)
    assert study.summary(["reciprocal", "method"]).shape[0] == 14 and study.truth(3).edges
    methods = map(format_1.as_begun, load_design(released / "design.toml").methods)
    run(released / "design.toml", tmp_path / "new", methods=list(methods))
    for table in ("results.csv", "edges.csv"):
        assert (tmp_path / "new" / table).read_text() == (folder / table).read_text()
    with pytest.raises(cp.InputError, match="other 'noise'"):
        run(released / "design.toml", folder, noise="t")


def test_a_built_in_design_resumes_with_the_methods_that_it_began_with(tmp_path):
    """Version 0.1.0 wrote the folder, for this part of its `shift` design."""
    part = {"variables": 5, "density": 0.25, "rows": 50, "mean": 2, "hidden": 0, "repeats": 2}
    folder = shutil.copytree(Path(__file__).with_name("released") / "built_in", tmp_path / "study")
    forget_revised_methods(folder)
    with pytest.warns(UserWarning, match="began without .*'knockouts'"):
        results = run("shift", folder, **part).results
    old, new = (rows.method.tolist() for _, rows in results.groupby("data_set"))
    assert old == new and len(old) == 10


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_designs_draw_their_last_setting(name):
    design = load_design(name)
    setting = design.settings[-1]
    assert design.simulate(setting, 0)[1].observational.shape == (setting.rows, setting.variables)


def test_observational_data_is_scored_by_equivalence_class(tmp_path):
    truth = cp.Graph.from_edges([(0, 1), (1, 2), (3, 5), (4, 5)], range(6))

    def gives(*edges, kind="pdag"):
        return lambda data: cp.Graph.from_edges(edges, range(6), kind)

    methods = {
        "equivalent": gives((2, 1), (1, 0), (3, 5), (4, 5)),
        "pag": gives((0, "o-o", 1), (1, "o-o", 2), (3, "o->", 5), (4, "o->", 5), kind="pag"),
        "collider": gives((0, 1), (2, 1), (3, 5), (4, 5)),
        "boss": "boss",
    }
    design = cp.Design(
        graph=truth, perturbation="none", noise=["normal", "t"], rows=2000, methods=methods
    )
    study = run(design, tmp_path, repeats=1)
    scores = study.summary(["noise", "method"], ["shd", "cpdag_shd"]).loc["t"]
    assert scores.cpdag_shd.tolist() == [0, 0, 2, 0] and scores.shd.tolist() == [2, 4, 1, 2]
    assert [axes.get_ylabel() for axes in study.plot(score="cpdag_shd").axes] == [
        "noise normal",
        "noise t",
    ]
    with pytest.raises(cp.InputError, match="other 'noise'"):
        run(design, tmp_path, repeats=1, noise="normal")


def test_degree_sets_the_number_of_edges_at_every_size():
    design = cp.Design(variables=[10, 50], degree=[2, 6], rows=5, perturbation="none")
    assert [len(design.simulate(s, 0)[0].edges) for s in design.settings] == [10, 30, 50, 150]


def test_methods_learn_only_what_they_are_told_of_the_targets(tmp_path):
    targets = ["known", "partly_wrong", "withheld"]
    methods = ["knockouts", "boss", "ges"]
    design = load_design(SMALL, targets=targets, rows=500, repeats=1, methods=methods)
    study = run(design, tmp_path)
    known, wrong, withheld = study.results.query("method == 'knockouts'").itertuples()
    assert known.mcc == 1 > wrong.mcc and "needs `perturbed`" in withheld.error
    assert study.graph(0, "ges") == study.graph(2, "ges")
    alone = design.simulate(design.settings[2], 0)[1].observational
    assert study.graph(2, "boss") == cp.boss(alone).graph
