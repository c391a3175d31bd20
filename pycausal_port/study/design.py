"""What a study simulates and compares: a grid of settings, repeats of each, and the methods."""

import hashlib
import io
import math
import os
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice, check_count, check_level, check_number, listing
from ..glossaries import SIMULATION
from ..graphs.graph import Graph
from ..inputs import OneOrMore
from ..io.text import read_text
from ..rng.stream import Seed, as_seed
from .entries import Entry, Methods, as_entries
from .equations import NOISES, causal_order
from .experiments import PERTURBATIONS, TARGETS, Experiments, check_size, simulate_experiments
from .models import WEIGHTS, connected_graph, model_weights

MOST_RUNS = 10_000_000
BUILT_IN = {path.stem: path for path in Path(__file__).with_name("designs").glob("*.toml")}


class Setting(NamedTuple):
    """One cell of the grid."""

    variables: int
    density: float
    reciprocal: float
    rows: int
    mean: float
    spread: float
    hidden: float
    measurement_error: float
    degree: float | None = None
    confounders: int = 0
    noise: str = "normal"
    curvature: float = 0.0
    targets: str = "known"
    perturbation: str = "shift"


# Every study's files name these axes. The others appear only in studies that use them.
USUAL_AXES = Setting._fields[: -len(Setting._field_defaults)]


@documented(SIMULATION)
@dataclass(frozen=True, kw_only=True)
class Design:
    """A study's grid and methods. Its axes are `perturbation`, and `variables` to `targets`.

    An axis is one value or several. Graphs come from `connected_graph`, and data from
    `simulate_experiments`.

    Parameters
    ----------
    variables
        Their number; 10 by default.
    density
        The share of ordered pairs that have an edge; 0.25 by default.
    reciprocal
        The share of edges that also get an edge back; none by default.
    rows
        The number of observational rows, and of rows per experiment.
    degree
        The mean number of neighbours, in place of `density`.
    graph
        Your own graph, in place of `variables`, `density`, `degree`, `reciprocal` and `weights`.
    weights
        "random" (the default), from 0.5 to 1 in size with either sign; or "unit".
    new_graphs
        Whether each repeat gets a new graph.
    methods
        A list of them, or a dict by the name that the results should show. Each is a built-in name,
        a dict such as ``{"method": "dr_ffl", "beta": [1, 2]}``, or a function that takes
        `Experiments` and returns a `Graph` or a result that has one.
    alpha
        The level of the methods that have one.
    repeats
        The number of data sets for each setting.
    seed
        Any source of randomness.

    Raises
    ------
    InputError
        If a value is out of range, two fields conflict, or there are too many runs.

    Examples
    --------
    >>> Design(variables=[5, 10], rows=100, methods=["pc", "boss"], repeats=3).data_sets
    6
    """

    variables: OneOrMore[int] | None = None
    density: OneOrMore[float] | None = None
    reciprocal: OneOrMore[float] | None = None
    rows: OneOrMore[int] = (100, 1000)
    mean: OneOrMore[float] = 1.0
    spread: OneOrMore[float] = 0.5
    hidden: OneOrMore[float] = 0.0
    measurement_error: OneOrMore[float] = 0.0
    degree: OneOrMore[float] | None = None
    confounders: OneOrMore[int] = 0
    noise: OneOrMore[str] = "normal"
    curvature: OneOrMore[float] = 0.0
    targets: OneOrMore[str] = "known"
    graph: Graph | None = None
    weights: str | None = None
    new_graphs: bool = True
    perturbation: OneOrMore[str] = "shift"
    fresh_rows: bool = True
    methods: Methods = ("pc", "icp", "hidden_icp", "dr_ffl", "transwesd")
    alpha: float = 0.05
    repeats: int = 20
    seed: Seed = 0

    def __post_init__(self) -> None:
        if self.weights is not None:
            check_choice("weights", self.weights, WEIGHTS)
        for name in ("new_graphs", "fresh_rows"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} must be true or false, not {getattr(self, name)!r}")
        vars(self).update(
            alpha=check_level("alpha", self.alpha),
            repeats=check_count("repeats", self.repeats, 1),
            seed=as_seed(self.seed),
            methods=as_entries(self.methods),
        )
        self._check_combinations()
        if (runs := self.data_sets * len(self.entries)) > MOST_RUNS:
            raise InputError(
                f"the design has {runs:,} runs, and the limit is {MOST_RUNS:,}; lower repeats"
            )

    @property
    def entries(self) -> tuple[Entry, ...]:
        """The checked `methods`, each with its name and options."""
        return cast("tuple[Entry, ...]", self.methods)

    @cached_property
    def axes(self) -> dict[str, tuple[Any, ...]]:
        """The checked values of each field of a `Setting`."""
        return self._graph_axes() | {
            "rows": _axis("rows", self.rows, check_count, 2),
            "mean": _axis("mean", self.mean, check_number),
            "spread": _axis("spread", self.spread, check_number, 0),
            "hidden": _axis("hidden", self.hidden, check_number, 0),
            "measurement_error": _axis(
                "measurement_error", self.measurement_error, check_number, 0
            ),
            "degree": (None,)
            if self.degree is None
            else _axis("degree", self.degree, check_number, 0),
            "confounders": _axis("confounders", self.confounders, check_count, 0),
            "noise": _axis("noise", self.noise, _chosen, NOISES),
            "curvature": _axis("curvature", self.curvature, check_number, 0, 1),
            "targets": _axis("targets", self.targets, _chosen, TARGETS),
            "perturbation": _axis("perturbation", self.perturbation, _chosen, PERTURBATIONS),
        }

    @cached_property
    def shown_axes(self) -> tuple[str, ...]:
        """The axes that are columns of the results."""
        plain = {name: (value,) for name, value in Setting._field_defaults.items()}
        plain["perturbation"] = self.axes["perturbation"][:1]
        return tuple(name for name, values in self.axes.items() if values != plain.get(name))

    @property
    def scores_classes(self) -> bool:
        """Whether some data has no experiments, so that only a CPDAG may be within reach."""
        return "none" in self.axes["perturbation"]

    @property
    def settings(self) -> list[Setting]:
        """Every combination of the axes' values."""
        grid = (Setting(*values) for values in product(*self.axes.values()))
        return [
            one
            if one.degree is None
            else one._replace(density=one.degree / (one.variables - 1) / 2)
            for one in grid
        ]

    @property
    def data_sets(self) -> int:
        """Their number: the settings times the repeats."""
        return self.repeats * math.prod(map(len, self.axes.values()))

    def simulate(self, setting: Setting, repeat: int) -> tuple[Graph, Experiments]:
        """The true graph and data of a `repeat` of a `setting`, whatever the rest of the grid."""
        truth = self.graph or _drawn_graph(
            *setting[:3], self.weights or "random", self.seed, repeat if self.new_graphs else 0
        )
        return truth, simulate_experiments(
            truth,
            setting.rows,
            setting.perturbation,
            mean=setting.mean,
            spread=setting.spread,
            hidden=setting.hidden,
            measurement_error=setting.measurement_error,
            confounders=setting.confounders,
            noise=setting.noise,
            curvature=setting.curvature,
            targets=setting.targets,
            fresh_rows=self.fresh_rows,
            seed=_seed(as_seed(self.seed), *setting[: len(USUAL_AXES)], repeat),
        )

    def describe(self) -> dict[str, Any]:
        """Everything that the results depend on, as plain data."""
        unused = self.axes.keys() - {*self.shown_axes, "perturbation"}
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in unused}
        plain["perturbation"] = self.axes["perturbation"][0]
        plain |= {name: self.axes[name] for name in self.shown_axes}
        plain["methods"] = {method.name: method.fingerprint for method in self.entries}
        if self.graph is not None:
            labels = [v if isinstance(v, int | float) else str(v) for v in self.graph.labels]
            plain["graph"] = {"labels": labels, "weights": model_weights(self.graph).tolist()}
        return plain

    def _check_combinations(self) -> None:
        axes, fewest = self.axes, min(self.axes["variables"])
        for perturbation in axes["perturbation"]:
            check_size(max(axes["variables"]), max(axes["rows"]), perturbation)
        if self.degree is not None and max(axes["degree"]) > fewest - 1:
            raise InputError(f"degree must be at most {fewest - 1} with {fewest} variables")
        if max(axes["confounders"]) > fewest:
            raise InputError(f"confounders must not exceed the {fewest} variables")
        if any(axes["curvature"]):
            if "scale" in axes["perturbation"] or any(axes["reciprocal"]):
                raise InputError(
                    "curvature goes with neither feedback nor the perturbation 'scale'"
                )
            if self.graph is not None:
                causal_order(model_weights(self.graph))

    def _graph_axes(self) -> dict[str, tuple[Any, ...]]:
        if self.degree is not None and self.density is not None:
            raise InputError("give density or degree, not both")
        if self.graph is None:
            return {
                "variables": _axis("variables", self.variables, check_count, 2, default=10),
                "density": _axis("density", self.density, check_number, 0, 0.5, default=0.25),
                "reciprocal": _axis("reciprocal", self.reciprocal, check_number, 0, 1, default=0),
            }
        drawn = ("variables", "density", "degree", "reciprocal", "weights")
        if given := [name for name in drawn if getattr(self, name) is not None]:
            raise InputError(f"{listing(given)} describes random graphs; leave it out with a graph")
        arcs = model_weights(self.graph) != 0
        count, joined = len(arcs), int((arcs | arcs.T).sum()) // 2
        return {
            "variables": (count,),
            "density": (joined / (count * (count - 1)),),
            "reciprocal": ((int(arcs.sum()) - joined) / max(joined, 1),),
        }


def _chosen(name: str, value: Any, choices: Sequence[str]) -> Any:
    check_choice(name, value, choices)
    return value


def _axis(name: str, given: Any, check: Any, *bounds: Any, default: Any = None) -> tuple[Any, ...]:
    given = default if given is None else given
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = tuple(check(name, value, *bounds) for value in listed)
    if not values or len(set(values)) < len(values):
        raise InputError(f"{name} needs at least one value, and each only once")
    return values


def _seed(seed: int, *numbers: Any) -> list[int]:
    digest = hashlib.sha256(np.array(numbers, "<f8").tobytes()).digest()
    return [seed, int.from_bytes(digest)]


@lru_cache(maxsize=1)
def _drawn_graph(
    variables: int, density: float, reciprocal: float, weights: str, seed: int, repeat: int
) -> Graph:
    entropy = _seed(seed, variables, density, reciprocal, repeat)
    return connected_graph(variables, density, weights=weights, reciprocal=reciprocal, seed=entropy)


def load_design(source: Design | str | os.PathLike[str], **changes: Any) -> Design:
    """A built-in design by its name, or one in a TOML file, with some fields changed."""
    _check_fields(changes)
    if isinstance(source, Design):
        return replace(source, **changes)
    path = BUILT_IN.get(str(source), Path(source))
    if not path.is_file():
        raise InputError(
            f"design must be {listing(sorted(BUILT_IN), 10)} or a TOML file, not '{path}'"
        )
    try:
        table = tomllib.loads(io.StringIO(read_text(path)[0], newline=None).read())
        if not table:
            raise InputError("the file is empty")
        _check_fields(table)
        if "graph" in table:
            table["graph"] = _read_graph(table["graph"])
        return Design(**table | changes)
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{source}: {error}") from None


def _check_fields(table: dict[str, Any]) -> None:
    names = [field.name for field in fields(Design)]
    if unknown := [name for name in table if name not in names]:
        raise InputError(f"a design has no {listing(unknown)}; it has {listing(names, 30)}")


def _read_graph(entries: Any) -> Graph:
    """From ``[source, target]``, ``[source, target, weight]``, and ``[variable]`` if isolated."""
    if not isinstance(entries, list) or not all(
        isinstance(entry, list)
        and 1 <= len(entry) <= 3
        and all(isinstance(end, str | int) for end in entry[:2])
        for entry in entries
    ):
        raise InputError("graph must list edges as [source, target] or [source, target, weight]")
    edges = [entry for entry in entries if len(entry) > 1]
    if len({tuple(edge[:2]) for edge in edges}) < len(edges):
        raise InputError("graph lists an edge twice")
    return Graph.from_edges(
        [edge[:2] for edge in edges],
        dict.fromkeys(end for entry in entries for end in entry[:2]),
        "digraph",
        [check_number("an edge's weight", (*edge, 1)[2]) for edge in edges],
    )
