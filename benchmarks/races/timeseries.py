"""PCMCI and PCMCI+ against tigramite, and the tests for nonlinear, mixed and ordinal data."""

import tempfile
from functools import partial
from time import perf_counter

import numpy as np
import pandas as pd

import pycausal_port as cp
from r_reference import Case
from r_reference.cases.draw import Draw
from r_reference.cases.timeseries import autoregression, with_links_at_lag_zero
from r_reference.specs import spec_for

from ..measure import Figure, in_new_process, our_call, race, races, seconds
from ..workloads import linear_model


def _system(series, length, lags):
    return autoregression(Draw("benchmark"), series, length, lags)


def _against_tigramite(work, function, data, target=None, **options):
    theirs = seconds(partial(spec_for(function).call, data, **options), warm=False)
    ours = our_call(Case(function, {"data": data, **options}))
    return race(work, ours, "tigramite", theirs, target)


@races
def time_series():
    """Time series"""
    tiny, usual, long = _system(2, 50, 1), _system(8, 1000, 3), _system(8, 10_000, 3)
    spec_for("run_pcmci").call(tiny)
    yield _against_tigramite(
        "PCMCI, 20 series x 1,000, lags to 5", "run_pcmci", _system(20, 1000, 5), 100, tau_max=5
    )
    chain = np.array([(effect, effect, 1) for effect in range(2)])
    for name, function, options in [
        ("PCMCI", "run_pcmci", {}),
        ("PCMCI's first stage", "run_pc_stable", {}),
        ("PCMCI's second stage", "run_mci", {"parents": chain}),
        ("Lagged correlation", "get_lagged_dependencies", {}),
    ]:
        for data, tau_max in [(tiny, 1), (usual, 3), (long, 3)]:
            work = f"{name}, {data.shape[1]} series x {len(data):,}, lags to {tau_max}"
            yield _against_tigramite(work, function, data, tau_max=tau_max, **options)
    with_gaps = usual.copy()
    with_gaps.flat[::101] = np.nan
    for work, data, options in [
        ("8 series, six levels", usual, {"tau_max": 3, "pc_alpha": None}),
        ("8 series, FDR control", usual, {"tau_max": 3, "fdr_method": "fdr_bh"}),
        ("8 series, 1% missing", with_gaps, {"tau_max": 3}),
        ("3 series, lags to 40", usual[:, :3], {"tau_max": 40}),
        ("50 series x 200, lag 1", _system(50, 200, 1), {"tau_max": 1}),
    ]:
        yield _against_tigramite(f"PCMCI, {work}", "run_pcmci", data, **options)


def _system_with_lag_zero(series, length, lags):
    return with_links_at_lag_zero(Draw("lag zero"), _system(series, length, lags), series // 2)


@races
def pcmci_plus():
    """PCMCI+"""
    spec_for("run_pcmciplus").call(_system(2, 50, 1))
    for series, length, lags, target in [(2, 50, 1, None), (8, 1000, 3, None), (20, 1000, 3, 200)]:
        work = f"PCMCI+, {series} series x {length:,}, lags to {lags}"
        data = _system_with_lag_zero(series, length, lags)
        yield _against_tigramite(work, "run_pcmciplus", data, target, tau_max=lags)
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, _system_with_lag_zero(200, 2000, 5))
        took, megabytes = in_new_process(
            f"import numpy, pycausal_port as cp; cp.pcmci_plus(numpy.load({file.name!r}), 5)"
        )
    work = "PCMCI+, 200 series x 2,000, lags to 5, in a new process"
    yield Figure(work, took, "s", at_most=10)
    yield Figure(f"{work}: peak memory", megabytes, "MB", at_most=1000)


@races
def untidy_series():
    """Time series with gaps or subjects"""
    for series, length, lags in [(8, 1000, 3), (20, 1000, 3), (8, 7000, 3), (20, 7000, 3)]:
        whole = _system_with_lag_zero(series, length, lags)
        gaps = np.random.default_rng(0).random(whole.shape) < 0.05
        variants = {"5% of cells missing": (np.where(gaps, np.nan, whole), {"missing": "testwise"})}
        if length == 7000:
            variants["100 subjects of 70 steps"] = whole, {"subject": np.arange(length) // 70}
        for name, method in [("PCMCI", cp.pcmci), ("PCMCI+", cp.pcmci_plus)]:
            tidy = seconds(partial(method, whole, lags))
            for variant, (data, options) in variants.items():
                work = f"{name}, {series} series x {length:,}, {variant}, over one complete series"
                took = seconds(partial(method, data, lags, **options))
                yield Figure(work, took / tidy, "times", at_most=5)


def _short_series(seed):
    """100 subjects of 10 steps, who differ in level. The first series acts on the second."""
    rng = np.random.default_rng(seed)
    data = rng.standard_normal((100, 50, 4))
    for time in range(1, 50):
        data[:, time] += 0.7 * data[:, time - 1]
        data[:, time, 1] += 0.3 * data[:, time - 1, 0]
    return data[:, 40:] + 3 * rng.standard_normal((100, 1, 1)) + rng.standard_normal((100, 1, 4))


@races
def short_series():
    """Short series of many subjects"""
    for lags in 1, 2:
        found = np.mean([cp.pcmci(_short_series(s), lags).significant for s in range(200)], axis=0)
        absent = np.ones(found.shape, bool)
        absent[range(4), range(4), :2] = absent[0, 1, 1] = False
        work = f"PCMCI at 0.05, 100 subjects of 10 steps, lags to {lags}"
        yield Figure(f"{work}: share of absent links found", found[absent].mean(), at_most=0.075)
        yield Figure(f"{work}: a link of 0.3 found", found[0, 1, 1], at_least=0.9)


_STEPS = np.arange(500)[:, None]
_UPSETS = {
    "nothing": lambda x: x,
    "growth": lambda x: np.exp(_STEPS / 125 + x / 10),
    "a multiplicative season": lambda x: (1 + 0.8 * np.sin(_STEPS * np.pi / 6)) * (x + 10),
    "a jump": lambda x: x + 5 * (_STEPS > 200),
    "holidays": lambda x: x - 8 * np.isin(_STEPS, [17, 140, 155, 391]),
    "a change of noise": lambda x: x * (1 + 3 * (_STEPS > 350)),
    "a season and a change of unit": lambda x: (
        (x + 10 + 3 * np.sin(_STEPS * np.pi / 6)) * np.where(_STEPS > 200, 60, 1)
    ),
}


def _two_links(seed):
    """Five series with memory: 0 acts on 1 at lag 1, and 2 on 3 at once."""
    data = np.random.default_rng(seed).standard_normal((len(_STEPS), 5))
    for time in range(1, len(data)):
        data[time] += 0.5 * data[time - 1]
        data[time, [1, 3]] += 0.2 * data[[time - 1, time], [0, 2]]
    return data


@races
def unsteady_series():
    """Series that share growth, jumps, spikes or changing noise"""
    absent = np.repeat(~np.eye(5, dtype=bool)[:, :, None], 3, axis=2)
    absent[:, :, 0] = np.triu(absent[:, :, 0])
    absent[0, 1, 1] = absent[2, 3, 0] = False
    for name, upset in _UPSETS.items():
        tables = (upset(_two_links(seed)) for seed in range(100))
        results = [cp.discover(table, "pcmci_plus", tau_max=2) for table in tables]
        found = np.mean([result.p_values <= result.alpha_level for result in results], axis=0)
        work = f"The front door, 5 series x 500 that share {name}"
        yield Figure(f"{work}: false links", found[absent].sum(), at_most=0.5)
        yield Figure(f"{work}: a lagged link of 0.2 found", found[0, 1, 1], at_least=0.9)
        yield Figure(f"{work}: a link of 0.2 at lag 0 found", found[2, 3, 0], at_least=0.9)


def _curved_system(seed, length=300):
    """Four series with memory, each of which acts on the next through a weak curve."""
    data = np.random.default_rng(seed).standard_normal((length, 4))
    for time in range(1, length):
        a, b, c, _ = before = data[time - 1]
        data[time] += 0.4 * before + [0, 0.2 * a**2, 0.5 * np.sin(2 * b), 0.25 * c]
    return data


@races
def nonlinear_series():
    """PCMCI with the nonlinear test"""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.gpdc import GPDC
    from tigramite.pcmci import PCMCI

    # One test for all runs, so that tigramite simulates its null distribution only once.
    gpdc = GPDC(seed=0)
    methods = {
        "ours": lambda data: cp.pcmci(data, tau_min=1, test="nonlinear").p_values,
        "GPDC": lambda data: PCMCI(DataFrame(data), gpdc).run_pcmci(tau_min=1)["p_matrix"],
    }
    systems = [_curved_system(seed) for seed in range(20)]
    found = {
        name: np.mean([run(data)[:, :, 1] <= 0.05 for data in systems], axis=0)
        for name, run in methods.items()
    }
    fresh, work = _curved_system(20), "PCMCI, nonlinear test, 4 series x 300"
    started = perf_counter()  # A second call would find tigramite's answers in its cache.
    methods["GPDC"](fresh)
    theirs = perf_counter() - started
    yield race(work, partial(methods["ours"], fresh), "tigramite GPDC", theirs, 50)
    true = np.eye(4, k=1, dtype=bool)
    power = {name: shares[true].mean() for name, shares in found.items()}
    yield Figure(f"{work}: share of links found by GPDC", power["GPDC"])
    yield Figure(f"{work}: share of links found", power["ours"], at_least=power["GPDC"])
    for name, shares in found.items():
        false = shares[~true & ~np.eye(4, dtype=bool)].mean()
        yield Figure(f"{work}: share of false links, {name}", false)


@races
def flexible_tests():
    """Nonlinear, mixed and ordinal tests"""
    from causallearn.utils.cit import CIT

    def ask(kind, table):
        return kind(table)(0, 1, [2, 3])

    def ask_peer(method, table):
        return CIT(table, method)(0, 1, [2, 3])

    for rows, method in [(100, "kci"), (1000, "kci"), (1000, "rcit"), (10_000, "rcit")]:
        table = linear_model(4, rows)[0]
        theirs = seconds(partial(ask_peer, method, table), warm=method == "rcit")
        work = f"One nonlinear test beside {method.upper()}, {rows:,} rows, two conditions"
        ours, target = partial(ask, cp.NonlinearCITest, table), 5 if rows == 10_000 else None
        yield race(work, ours, f"causal-learn {method}", theirs, target)
    for rows in (100, 1000, 10_000):
        numbers = pd.DataFrame(linear_model(10, rows)[0])
        items = numbers.apply(pd.qcut, q=5, labels=False)
        mixed = numbers.iloc[:, :5].join(items.iloc[:, 5:].astype("category"))
        for test, table in [("nonlinear", numbers), ("mixed", mixed), ("rank", items)]:
            work = partial(cp.pc, table, alpha=0.01, test=test)
            yield Figure(f"PC, {test} test, 10 variables x {rows:,}", seconds(work), "s")
    work = partial(cp.pcmci, _system(5, 1000, 3), 3, test="nonlinear")
    yield Figure("PCMCI, nonlinear test, 5 series x 1,000, lags to 3", seconds(work), "s")
