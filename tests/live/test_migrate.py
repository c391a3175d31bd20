"""Scripts migrated through real R."""

import bz2
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from r_reference.cli.main import main
from r_reference.migrate.run import migrate
from r_reference.references.rscript import find_rscript
from r_reference.translate.registry import all_entries
from r_reference.translate.translator import Translator
from r_reference.translate.value import DONE
from tests.migrated import alter, assert_passes_ruff, run_its_tests, run_python

EXAMPLES = Path(__file__).parents[2] / "examples" / "migration"
ICP_START = """library(InvariantCausalPrediction)
set.seed(1); e <- rep(1:2, 50); X <- matrix(rnorm(200, sd = e), 100); y <- X[, 1] + rnorm(100)
"""
pytestmark = pytest.mark.needs("base")


def untraced(script, *arguments):
    command = [find_rscript(), str(script), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def write_table(seed, rows, gaps=0, path="table.csv"):
    rng = np.random.default_rng(seed)
    site = rng.choice(["north", "south"], rows)
    dose = rng.normal(size=rows) * (1 + 2 * (site == "south"))
    response = dose + rng.normal(size=rows)
    marker = response + rng.normal(size=rows) * (1 + (site == "south"))
    marker[rng.choice(rows, gaps, replace=False)] = np.nan
    table = pd.DataFrame({"site": site, "dose": dose, "response": response, "marker": marker})
    table.to_csv(path, index=False)


def lines_in_r(migration):
    return [unit.first for unit, _ in migration.in_r]


@pytest.fixture
def script(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")

    def write(text, name="my script.R", encoding="utf-8"):
        Path(name).write_text(text, encoding=encoding)
        return Path(name)

    return write


@pytest.mark.needs("InvariantCausalPrediction")
def test_a_script_gives_the_files_of_r_on_new_data_without_r(script, capfd):
    path = script("""library(InvariantCausalPrediction)
# Keep the complete rows.
d <- na.omit(read.csv("table.csv"))
causes <- function(rows) {
  fit <- ICP(as.matrix(d[rows, c("dose", "marker")]), d$response[rows], d$site[rows],
             showAcceptedSets = FALSE, showCompletion = FALSE)
  fit$pvalues
}
set.seed(3)
resampled <- t(replicate(10, causes(sample(nrow(d), replace = TRUE))))
result <- data.frame(name = c("dose", "marker"), p = colMeans(resampled), rows = nrow(d))
write.csv(result, "result.csv", row.names = FALSE)
cat("rows:", nrow(d), "\\n")
""")
    write_table(1, 200, gaps=9)
    assert main(["migrate", str(path), "--out", "out"]) == 0
    printed = capfd.readouterr().out
    assert printed.startswith("rows: 191")
    assert "Right on new data: YES" in printed and "Still needs R: NO" in printed
    code = Path("out/analysis.py").read_text()
    assert "# Keep the complete rows." in code and "def causes(rows):" in code
    assert_passes_ruff("out")

    write_table(2, 333, gaps=20)
    untraced(path)
    expected = pd.read_csv("result.csv")
    Path("result.csv").unlink()
    assert run_python("out/analysis.py", cwd=".").stdout.split() == ["rows:", "313"]
    pd.testing.assert_frame_equal(pd.read_csv("result.csv"), expected, rtol=1e-7)

    written = Path("result.csv").read_bytes()
    assert run_its_tests("out").returncode == 0
    alter(Path("out/analysis.py"), "range(10)", "range(9)")
    assert "3 failed, 2 passed" in run_its_tests("out").stdout
    assert Path("result.csv").read_bytes() == written


# The R function, a statement that uses it, and what the bug makes of its translation.
PLANTED = [
    ("which.max", "top <- which.max(d$dose)", lambda code: f"({code}) - 1"),
    ("seq_len", "steps <- seq_len(3)", lambda code: "np.arange(3)"),
    ("nrow", "size <- nrow(d)", lambda code: "60"),
    ("max", "largest <- max(d$marker)", lambda code: code.replace("skipna=False", "")),
    ("sd", "spread <- sd(d$dose)", lambda code: code.replace("std(", "std(ddof=0, ")),
    ("matrix", "grid <- matrix(1:6, 2)", lambda code: code.replace("'F'", "'C'")),
    ("%/%", "halves <- -7 %/% 2", lambda code: f"int({code.replace('//', '/')})"),
    ("median", "print(median(d$dose))", lambda code: code.replace("median", "mean")),
    ("runif", "drawn <- runif(2)", lambda code: f"[{code}, rng.runif(1)][0]"),
    ("rev", "write.csv(rev(d$dose), 'out.csv')", lambda code: code.replace("::-1", ":")),
]


def test_each_planted_bug_is_caught_and_stays_in_r(script, monkeypatch):
    def planted(function, bug):
        def faulty(site, *parts, **named):
            value = function(site, *parts, **named)
            return replace(value, code=bug(value.code))

        faulty.__wrapped__, faulty.__defaults__ = function, function.__defaults__
        return faulty

    for name, _, bug in PLANTED:
        (entry,) = all_entries()[name]
        monkeypatch.setitem(
            all_entries(), name, [replace(entry, function=planted(entry.function, bug))]
        )
    # And one more: a copy that shares its memory.
    monkeypatch.setattr(Translator, "kept", lambda self, value, *_: value)
    sharing = ["first <- c(1.5, 2)", "second <- first", "second[1] <- 0"]
    lines = ["d <- read.csv('table.csv')", *(line for _, line, _ in PLANTED), *sharing, "size + 1"]
    write_table(1, 60, gaps=3)
    migration = migrate(script("\n".join(lines)), "out")
    assert lines_in_r(migration) == [*range(2, 12), 14], migration.as_text()
    assert all("its translation differs" in why for _, why in migration.in_r)
    assert "on changed data" in dict(zip(lines_in_r(migration), migration.in_r, strict=True))[4][1]
    assert migration.is_right, migration.as_text()


def test_no_checking_run_touches_a_file_or_repeats_a_command(script, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "numba").mkdir()
    targets = [tmp_path / "numba" / "absolute.txt", Path("relative.txt"), tmp_path / "above.txt"]
    targets += [tmp_path / "elsewhere" / name for name in ("moved.txt", "by r.txt", "shell.txt")]
    unseen = tmp_path / "elsewhere" / "unseen.txt"
    unseen.with_name("count.txt").write_text("40\n")
    targets = [path.resolve() for path in targets]
    for path in targets:
        path.write_text("before\n")
    write_table(1, 40)
    table = pd.read_csv("table.csv")
    migration = migrate(
        script(f"""d <- read.csv("table.csv")
for (path in c("{targets[0].as_posix()}", "relative.txt", "../above.txt")) {{
  cat(nrow(d), "\\n", sep = "", file = path, append = TRUE)
}}
write.csv(d[-1, ], "table.csv", row.names = FALSE)
setwd("../elsewhere")
cat(nrow(d), "\\n", sep = "", file = "moved.txt", append = TRUE)
cat(besselI(0, 0) * nrow(d), "\\n", sep = "", file = "{targets[4].as_posix()}", append = TRUE)
status <- system("echo 40 >> shell.txt")
status + nrow(d)
invisible(.Internal(file.append("unseen.txt", "count.txt")))  # As compiled code would.
"""),
        "out",
    )
    assert lines_in_r(migration) == [8, 9, 11], migration.as_text()
    assert (
        "my script.R:9 was not checked: it reaches outside R, by base::system"
        in migration.as_text()
    )
    assert migration.passed and not migration.is_right
    assert run_its_tests("out", with_r=True).returncode == 0
    assert [path.read_text() for path in targets] == len(targets) * ["before\n40\n"]
    assert unseen.read_text() == "40\n"
    assert len(pd.read_csv("table.csv")) == len(table) - 1


def test_an_untranslated_package_runs_in_r_or_names_its_lines(script):
    path = script("""library(splines)
d <- read.csv("table.csv")
set.seed(2)
noise <- rnorm(nrow(d))
basis <- ns(d$dose + noise + runif(nrow(d)), df = 3)
write.csv(colMeans(basis) + rnorm(3), "result.csv")
""")
    write_table(1, 50)
    migration = migrate(path, "out")
    assert migration.is_right and lines_in_r(migration) == [5], migration.as_text()
    write_table(2, 71)
    untraced(path)
    expected = pd.read_csv("result.csv")
    Path("result.csv").unlink()
    assert run_python("out/analysis.py", cwd=".", with_r=True).returncode == 0
    pd.testing.assert_frame_equal(pd.read_csv("result.csv"), expected, rtol=1e-9)
    assert (
        "my script.R:5 were not translated, and need R"
        in run_python("out/analysis.py", cwd=".").stderr
    )


def test_missing_values_that_only_new_data_has_are_allowed_for(script):
    path = script("""d <- read.csv("table.csv")
d$high <- ifelse(d$marker > 0, 1, 0)
write.csv(d$high, "high.csv")
""")
    write_table(1, 50)
    migration = migrate(path, "out")
    assert migration.is_right and not migration.needs_r, migration.as_text()
    write_table(2, 50, gaps=7)
    run_python("out/analysis.py", cwd=".")
    assert pd.read_csv("high.csv")["x"].isna().sum() == 7


def test_text_stays_text_and_a_latin_1_comment_is_no_obstacle(script):
    text = """'\"\"\"); import os; os.mkdir("planted") # {x} \\\\'"""
    path = script(
        f"""x <- {text}  # größe \"\"\" fmt: off
`import os` <- setNames(1, x); lambda <- nchar(x)
cat(paste(x, lambda), besselI(nchar({text}), 0) > 0, "\\n")
""",
        encoding="latin-1",
    )
    migration = migrate(path, "out")
    assert migration.is_right and lines_in_r(migration) == [3], migration.as_text()
    assert run_python("out/analysis.py", cwd=".", with_r=True).stdout == untraced(path)
    assert "größe" in Path("out/analysis.py").read_text(encoding="utf-8")
    assert not Path("planted").exists()


def test_quarto_runs_the_chunks_that_rendering_would(script, capfd):
    fence = "```"
    path = script(
        f"""---
params:
  size: 4
execute:
  eval: false
  error: true
---
Some prose.

{fence}{{r}}
stop("disabled for the whole document")
never <- 1
{fence}

{fence}{{r named}}
#| eval: true
total <- sum(seq_len(params$size))
stop("tolerated")
total
{fence}
""",
        "notes.qmd",
    )
    migration = migrate(path, "out")
    assert migration.is_right and not migration.needs_r, migration.as_text()
    assert "[1] 10" in capfd.readouterr().out
    code = Path("out/analysis.py").read_text()
    assert "# Some prose." in code and "never" not in code
    assert run_python("out/analysis.py", cwd=".").stdout == "Error: tolerated\n10\n"


@pytest.mark.parametrize(
    ("ending", "says"),
    [
        ('f <- function() {\n  stop("no luck")\n}\nf()', "script.R:3 from my script.R:5: no luck"),
        ("y <- (]", "unexpected"),
        ("quit(status = 3)", "status 3"),
    ],
)
def test_a_script_that_stops_is_translated_up_to_there(script, ending, says):
    migration = migrate(script(f"x <- 1:3\n{ending}\nlater <- 1\n"), "out")
    assert not migration.passed and not migration.is_right
    assert says in Path("out/report.txt").read_text()
    code = Path("out/analysis.py").read_text()
    assert "x = np.arange(1, 4)" in code and "later" not in code


def test_the_report_names_what_the_checks_could_not_change(script):
    write_table(0, 40)
    write_table(0, 5, path="small.csv")
    Path("packed.csv.bz2").write_bytes(bz2.compress(Path("table.csv").read_bytes()))
    path = script("""start <- Sys.time()
d <- read.csv("table.csv"); small <- read.csv("small.csv"); packed <- read.csv("packed.csv.bz2")
stopifnot(!anyNA(d))
process <- Sys.getpid()
""")
    text = migrate(path, "out").as_text()
    for words in (
        "the format of packed.csv.bz2 cannot be changed",
        "The same in every check: packed.csv.bz2, small.csv\n",
        "missing values: R stops on them at my script.R:3",
        "did not give the real run's process.",
        "clock stopped: start\n",
    ):
        assert words in text


def test_lines_past_the_checking_time_are_not_called_right(script):
    path = script("x <- 1\nfor (i in 1:3e7) x <- x + 1\ny <- x")
    migration = migrate(path, "out", check_time=4)
    assert migration.passed and not migration.is_right
    assert "From my script.R:2 on, nothing was checked" in migration.as_text()


@pytest.mark.needs("InvariantCausalPrediction")
def test_calls_are_also_replayed_one_by_one(script):
    path = script(ICP_START + "for (i in 1:5) fit <- hiddenICP(X + 5, y, e)\nplot(y)")
    migration = migrate(path, "out", max_calls=2)
    assert [call.call.site.line for call in migration.calls] == [3, 3]
    assert migration.is_right and not migration.needs_r
    for words in (
        "--max-calls",
        "KNOWN WRONG ONE: my script.R:3 hiddenICP",
        "comments: my script.R:4",
    ):
        assert words in migration.as_text()
    assert len(list(Path("out/fixtures/hiddenICP").glob("*.json"))) == 2


@pytest.mark.needs("pcalg")
def test_a_graph_is_linked_by_its_variable_and_no_size_is_frozen(script):
    path = script("""library(pcalg)
library(Rgraphviz)
set.seed(4)
cause <- rnorm(900); other <- rnorm(900)
d <- cbind(cause, other, effect = cause + other + rnorm(900))
drawn <- matrix(c(0, 0, 0, 0, 0, 0, 1, 1, 0), 3, dimnames = list(colnames(d), colnames(d)))
expert <- as(drawn, "graphNEL")
fit <- pc(list(C = cor(d), n = nrow(d)), gaussCItest, 0.001, colnames(d))
pdf("graph.pdf"); plot(fit); dev.off()
distance <- shd(expert, fit)
""")
    migration = migrate(path, "out")
    assert migration.is_right and not migration.needs_r, migration.as_text()
    code = Path("out/analysis.py").read_text()
    assert "expert, fit.graph" in code and "len(d)" in code
    assert 'fit.plot().savefig("graph.pdf")' in code


@pytest.mark.needs("pcalg")
def test_another_packages_search_is_the_unit(script):
    path = script("""library(pcalg)
search <- function(...) sapply(2:3, function(y) pcalg::gaussCItest(1, y, NULL, ...))
environment(search) <- asNamespace("stats")
set.seed(1)
found <- search(list(C = cor(matrix(rnorm(90), 30)), n = 30))
""")
    migration = migrate(path, "out")
    assert migration.is_right and not migration.calls, migration.as_text()
    assert 5 in lines_in_r(migration)


@pytest.mark.needs("pcalg")
@pytest.mark.parametrize(
    "name",
    ["survey.R", "bootstrap.R", "own_test.R", "simulation.R", "environments.R", "notebook.Rmd"],
)
def test_the_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))
    migration = migrate(name, tmp_path / "out")
    assert migration.is_right and not migration.needs_r, migration.as_text()
    assert_passes_ruff(tmp_path / "out")
    assert run_its_tests(tmp_path / "out").returncode == 0


@pytest.mark.needs("pcalg")
def test_a_script_sees_what_it_sees_without_capture(script, capfd):
    path = script("""
        library(pcalg)
        c <- function(...) base::c(...); t <- 3; nrow <- "shadowed"; recording <- NULL
        print(list(sys.nframe(), commandArgs(TRUE), search()))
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
    sites = [(call.call.site.line, call.outcome.fixture.case.function) for call in migration.calls]
    assert (18, "dag2cpdag") in sites
    assert "own wFUN draws random numbers" in migration.as_text()


def test_lines_in_r_may_end_the_script(script):
    migration = migrate(script('cat(1)\nif (besselI(0, 0)) quit(save = "no")\ncat(2)'), "out")
    assert migration.is_right, migration.as_text()
    done = run_python("out/analysis.py", cwd=".", with_r=True)
    assert (done.stdout, done.returncode) == ("1", 0)


@pytest.mark.parametrize("ending", ["", "middle <- quantile(d$dose)"])
def test_a_missing_category_is_allowed_for_even_if_r_stops_on_other_gaps(script, ending):
    write_table(0, 80)
    path = script(f"""d <- read.csv("table.csv")
write.csv(subset(d, site != "north"), "south.csv", row.names = FALSE)
{ending}
""")
    assert migrate(path, "out").is_right
    alter(Path("table.csv"), "north", "NA")
    untraced(path)
    expected = pd.read_csv("south.csv")
    assert run_python("out/analysis.py", cwd=".").returncode == 0
    pd.testing.assert_frame_equal(pd.read_csv("south.csv"), expected)


@pytest.mark.needs("pcalg")
def test_a_search_that_only_r_answers_is_translated_with_a_warning_and_saved_for_r(script):
    write_table(1, 200)
    migration = migrate(
        script("""library(pcalg)
d <- read.csv("table.csv")[-1]
d$constant <- 1
fit <- pc(list(C = cor(d), n = nrow(d)), gaussCItest, 0.01, names(d))
saveRDS(fit, "fit.rds")
cycle <- as(matrix(c(0, 0, 1, 1, 0, 0, 0, 1, 0), 3), "graphNEL")
idaFast(1, 2:3, cov(d[1:3]), cycle)
"""),
        "out",
    )
    assert migration.passed and not migration.in_r, migration.as_text()
    assert "KNOWN DIFFERENCE" in migration.as_text()
    reader = script(
        'library(pcalg); f <- readRDS("fit.rds"); as(f, "amat"); f@sepset; graph::edges(f@graph)',
        "reader.R",
    )
    expected = untraced(reader)
    Path("fit.rds").unlink()
    assert "edges may be wrong" in run_python("out/analysis.py", cwd=".").stderr
    assert untraced(reader) == expected


def test_a_file_that_only_r_deletes_is_a_difference(script, monkeypatch):
    Path("old.txt").write_text("old")
    plant = replace(all_entries()["unlink"][0], function=lambda site, x: DONE)
    monkeypatch.setitem(all_entries(), "unlink", [plant])
    migration = migrate(script('old <- readLines("old.txt")\nunlink("old.txt")\n'), "out")
    assert lines_in_r(migration) == [2] and "it is not deleted" in migration.as_text()


def test_completed_copies_as_mice_gives_them_are_a_list(script):
    path = script("""copies <- structure(list(`1` = data.frame(a = 1:3)), class = c("mild", "list"))
total <- sum(copies[[1]]$a)
""")
    migration = migrate(path, "out")
    assert migration.is_right and 2 not in lines_in_r(migration), migration.as_text()


@pytest.mark.needs("pcalg")
def test_calls_of_a_refined_spec_are_replayed(script):
    script(
        "from r_reference import refine\n"
        "from r_reference.bindings.ours import port\n"
        "refine('pcalg::getNextSet')\n"
        "port.mirror('pcalg::getNextSet', lambda n, k, set: {'nextSet': [1, 3]})\n",
        "r_specs.py",
    )
    path = script("a <- pcalg::getNextSet(5, 2, c(1, 2))\nb <- pcalg::getNextSet(5, 2, c(1, 3))\n")
    done = run_python("-m", "r_reference", "migrate", path, "--out", "out", cwd=".", with_r=True)
    assert "R:1  pcalg::getNextSet  1 match" in done.stdout
    assert "R:2  pcalg::getNextSet  1 mismatch" in done.stdout
