"""Scripts migrated through real R."""

import subprocess
from pathlib import Path

import pytest

import pycausal_port as cp
from r_reference.cli.main import main
from r_reference.migrate.capture import capture
from r_reference.migrate.run import migrate
from r_reference.references.rscript import find_rscript
from tests.migrated import alter, assert_passes_ruff, run_its_tests

EXAMPLES = Path(__file__).parents[2] / "examples" / "migration"
ICP_START = """library(InvariantCausalPrediction)
set.seed(1); e <- rep(1:2, 50); X <- matrix(rnorm(200, sd = e), 100); y <- X[, 1] + rnorm(100)
"""


def untraced(script, *arguments):
    command = [find_rscript(), str(script), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text):
        Path("my script.R").write_text(text, encoding="utf-8")
        return Path("my script.R")

    return write


@pytest.mark.needs("InvariantCausalPrediction")
def test_an_icp_script_becomes_python_that_its_tests_hold_to_r(tmp_path, capfd):
    script = EXAMPLES / "environments.R"
    assert main(["migrate", str(script), "--out", str(tmp_path)]) == 0
    printed = capfd.readouterr()
    assert printed.out.startswith(untraced(script))
    assert "Running" in printed.err
    assert "PASSED: 8 calls: 7 match, 1 known difference." in printed.out
    assert "KNOWN WRONG ONE: environments.R:22 hiddenICP" in printed.out
    assert_passes_ruff(tmp_path)
    alter(tmp_path / "analysis.py", 'test="ranks"', 'test="ks"')
    alter(tmp_path / "analysis.py", "[0.001, 0.01, 0.05]", "[0.001, 0.02, 0.05]")
    assert "2 failed, 7 passed" in run_its_tests(tmp_path).stdout


@pytest.mark.needs("InvariantCausalPrediction")
def test_r_markdown(tmp_path):
    migration = migrate(EXAMPLES / "notebook.Rmd", tmp_path)
    assert migration.passed
    assert [str(site) for site, _ in migration.by_site] == ["notebook.Rmd:17"]
    assert "plots on lines 18" in migration.as_text()
    assert not list(EXAMPLES.glob("figure"))


@pytest.mark.needs("InvariantCausalPrediction")
@pytest.mark.parametrize(
    ("ending", "says"),
    [
        ('f <- function() {\n  stop("no luck")\n}\nf()', "script.R:5 from my script.R:7: no luck"),
        ("x <- (]", "unexpected"),
        ("quit(status = 3)", "status 3"),
    ],
)
def test_a_script_that_stops_keeps_its_calls(script, ending, says):
    migration = migrate(script(f"{ICP_START}fit <- hiddenICP(X, y, e)\n{ending}\n"), "out")
    assert not migration.passed
    assert migration.report.passed
    assert says in Path("out/report.txt").read_text()


@pytest.mark.needs("InvariantCausalPrediction")
def test_an_own_test_of_invariance_may_draw(script):
    call = "ICP(X, y, e, test = function(a, b) t.test(a, sample(b))$p.value)"
    migration = migrate(script(ICP_START + call), "out")
    assert migration.passed, migration.as_text()


@pytest.mark.needs("InvariantCausalPrediction")
def test_the_limit_on_calls_is_reported(script):
    path = script(ICP_START + "for (i in 1:5) hiddenICP(X, y, e)\nlast <- hiddenICP(X, y, e)")
    captured = capture(path, most_calls=2)
    assert [call.site.line for call in captured.calls] == [3, 3, 4]
    assert ["--max-calls" in reason for *_, reason in captured.left_out] == [True]


@pytest.mark.needs("pcalg")
def test_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    counts = {"survey": 9, "bootstrap": 128, "simulation": 35, "own_test": 3}
    for name, count in counts.items():
        migration = migrate(f"{name}.R", tmp_path / name, ["450"])
        assert migration.passed, migration.as_text()
        assert migration.report.compared == len(migration.steps) == count
    code = {name: (tmp_path / name / "analysis.py").read_text() for name in counts}
    assert 'read_matrix("corr.csv"), 450)' in code["survey"]
    assert 'cp.ida("weight", "stroke", mcov, pc.graph, method="local")' in code["survey"]
    assert code["simulation"].count("cp.RRandom(42)") == 1
    assert "cp.GaussCITest(data.corr(), 500)" in code["simulation"]
    assert len(code["bootstrap"].splitlines()) < 100
    assert "YOUR FUNCTION GOES HERE" in code["own_test"]
    assert_passes_ruff(tmp_path)
    tests = run_its_tests(tmp_path)
    assert f"{sum(counts.values()) + len(counts)} passed" in tests.stdout, tests.stdout


@pytest.mark.needs("pcalg")
def test_a_script_sees_what_it_sees_without_capture(script, capfd):
    path = script("""
        library(pcalg)
        c <- function(...) base::c(...); t <- 3; nrow <- "shadowed"; recording <- NULL
        print(list(sys.nframe(), commandArgs(TRUE), search(), exists(".Random.seed")))
        print(list(names(formals(pc)), length(body(pc))))
        set.seed(1)
        g <- randomDAG(prob = runif(1, 0.4, 0.5), n = sample(5:6, 1))
        s <- list(C = cor(rmvDAG(300, g)), n = 300)
        wrap <- function(labels, ...) pc(s, gaussCItest, labels = labels, ...)
        print(wrap(alpha = 0.1, p = ncol(s$C), skel.method = "stable.fast"))
        print(tryCatch(wrap(alpha = 0.1), error = identity))
        print(tryCatch(shd(stop("in an argument"), g), error = conditionMessage))
        coin <- function(x, y, S, unused) runif(1)
        print(skeleton(stop("never used"), coin, 0.5, p = 4)@pMax)
        print(tryCatch(skeleton(NULL, function(...) stop("mine"), 0.5, p = 3), error = identity))
        x <- getNextSet(4, 2, 1:2)
        x <- g |>
          dag2cpdag()
        x <- randDAG(5, 2, wFUN = list(rnorm, sd = 2))
        print(list(runif(1), ls()))
    """)
    migration = migrate(path, "out", ["-x", "two words"])
    assert capfd.readouterr().out == untraced(path, "-x", "two words")
    assert migration.passed, migration.as_text()
    assert (18, "dag2cpdag") in [(site.line, name) for site, name in migration.by_site]
    assert "own wFUN draws random numbers" in migration.as_text()
    assert "getNextSet: it has no port" in migration.as_text()
    assert "stopped in the script's own function: mine" in migration.as_text()


@pytest.mark.needs("pcalg")
def test_a_score_of_ones_own_and_a_saved_ges_fit(script):
    path = script("""
        library(pcalg)
        set.seed(2); x <- rmvDAG(200, randomDAG(4, 0.6, lB = 0.5))
        Strict <- setRefClass("Strict", contains = "GaussL0penObsScore", inheritPackage = TRUE,
        methods = list(
          initialize = function(...) { callSuper(..., use.cpp = FALSE) },
          local.score = function(vertex, parents, ...) callSuper(vertex, parents) - length(parents)
        ))
        score <- Strict$new(data = x)
        fit <- ges(score)
        saveRDS(ges(new("GaussL0penObsScore", x)), "fit.rds")
        saveRDS(as(fit$essgraph, "graphNEL"), "graph.rds")
    """)
    migration = migrate(path, "out")
    assert migration.passed, migration.as_text()
    assert migration.report.compared == 4
    assert cp.read_r("graph.rds") == migration.steps[2].result.graph
    with pytest.raises(cp.InputError, match=r"Reference classes.*save the graph alone"):
        cp.read_r("fit.rds")
