"""Simulated observational rows, and one experiment per variable.

``"scale"`` is the design of Kossakowski, Waldorp and van der Maas (2021), as we read it.
Experiment i multiplies every column but i by its own factor, without propagation, and then
recomputes i from its parents and its noise. The hidden variable is added to the finished columns,
and stays out of the equation of whichever variable is the target.

``"shift"`` is an ordinary intervention. Experiment i adds a constant to the equation of i, and the
change propagates. The hidden variable enters every equation, so it confounds every pair.
``"rescale"`` instead multiplies the noise of i by one plus the drawn number, and ``"cut"`` shifts i
and frees it from its parents and hidden causes. ``"none"`` draws the observational rows alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ..docstrings import documented
from ..errors import InputError, check_choice, check_count, check_number
from ..glossaries import SIMULATION
from ..graphs.graph import Graph
from ..labels import Label, Labels
from ..options import checked
from ..rng.stream import Seed, as_generator
from .equations import NOISES, confounding, draw_bends, draw_noise, solve
from .models import model_weights

PERTURBATIONS = ("shift", "rescale", "cut", "scale", "none")
TARGETS = ("known", "withheld", "partly_wrong")
_WRONG_SHARE = 0.3
MOST_VALUES = 250_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Experiments:
    """One simulated data set. Its arrays are read-only, and their columns follow `labels`.

    Attributes
    ----------
    labels
        The variables.
    blocks
        `blocks[0]` holds the observational rows, and `blocks[1 + i]` the experiment for variable i.
    perturbation
        The kind of experiment.
    seed
        For a method that draws random numbers of its own.
    as_targets
        Column i is variable i in the observational rows, as seen when it is the target.
    aims
        The variable that each experiment is said to be for; empty if that is withheld. `perturbed`
        and `targets` follow it, right or wrong.
    """

    labels: Labels
    blocks: np.ndarray
    perturbation: str
    seed: int
    as_targets: np.ndarray = field(repr=False)
    aims: Labels

    @property
    def observational(self) -> np.ndarray:
        """The rows without an experiment."""
        return self.blocks[0]

    @property
    def rows(self) -> np.ndarray:
        """All blocks as one table."""
        return self.blocks.reshape(-1, len(self.labels))

    @cached_property
    def environments(self) -> np.ndarray:
        """The block that each of `rows` comes from."""
        return np.arange(len(self.blocks)).repeat(len(self.observational))

    @property
    def perturbed(self) -> list[Label]:
        """For each of `rows`, the variable that its experiment is for, or None."""
        aims = self.aims or [None] * (len(self.blocks) - 1)
        return [label for label in (None, *aims) for _ in range(len(self.observational))]

    @property
    def targets(self) -> dict[int, Labels]:
        """The variables that each experiment acts on, by its number in `environments`."""
        alone = self.perturbation != "scale"
        return {
            block: tuple(other for other in self.labels if (other == label) == alone)
            for block, label in enumerate(self.aims, 1)
        }

    def sparing(self, target: int) -> np.ndarray:
        """The blocks in which the variable at position `target` keeps its own equation."""
        if self.perturbation != "scale":
            return self.blocks[np.arange(len(self.blocks)) != 1 + target]
        pair = self.blocks[[0, 1 + target]]
        pair[0, :, target] = self.as_targets[:, target]
        return pair

    def __repr__(self) -> str:
        blocks, rows, variables = self.blocks.shape
        return f"Experiments({self.perturbation}: {blocks} blocks of {rows} x {variables})"


@documented(SIMULATION)
@checked
def simulate_experiments(
    graph: Graph,
    rows: int,
    perturbation: str = "shift",
    *,
    mean: float = 1.0,
    spread: float = 0.5,
    hidden: float = 0.0,
    measurement_error: float = 0.0,
    confounders: int = 0,
    noise: str = "normal",
    curvature: float = 0.0,
    targets: str = "known",
    fresh_rows: bool = True,
    seed: "Seed | Sequence[int]" = None,
) -> Experiments:
    """Draw observational rows and one experiment per variable from a graph's model.

    Parameters
    ----------
    graph
        The model.
    rows
        The number of observational rows, and of rows per experiment.
    seed
        Any source of randomness.

    Returns
    -------
    Experiments
        The rows, and the variable that each perturbs.

    Raises
    ------
    InputError
        If a number is out of its range, or the data would be too large.

    References
    ----------
    Kossakowski, Waldorp and van der Maas (2021).

    Examples
    --------
    >>> drawn = simulate_experiments(connected_graph(3, 0.5, seed=1), 10, seed=1)
    >>> len(drawn.blocks)
    4
    """
    weights = model_weights(graph)
    count, rows = len(weights), check_count("rows", rows, 2)
    check_choice("perturbation", perturbation, PERTURBATIONS)
    check_choice("noise", noise, NOISES)
    check_choice("targets", targets, TARGETS)
    check_size(count, rows, perturbation)
    mean, spread = check_number("mean", mean), check_number("spread", spread, 0)
    hidden = check_number("hidden", hidden, 0)
    measurement_error = check_number("measurement_error", measurement_error, 0)
    confounders = check_count("confounders", confounders, 0)
    if confounders > count:
        raise InputError(f"confounders must not exceed the {count} variables")
    curvature = check_number("curvature", curvature, 0, 1)
    if curvature and perturbation == "scale":
        raise InputError("the perturbation 'scale' is linear; leave curvature out")
    rng = as_generator(seed)

    experiments = 0 if perturbation == "none" else count
    draws = experiments + 1 if fresh_rows else 1
    own = draw_noise(noise, (draws, rows, count), rng)
    common = hidden * rng.normal(1, 1, (draws, rows, 1)) if hidden else 0.0
    local = confounding(confounders, noise, own.shape, rng) if confounders else 0.0
    bends = draw_bends(count, rng) if curvature else np.empty(0)
    model = partial(solve, curvature=curvature, bends=bends)
    if perturbation == "scale":
        own += local
        factors = np.vstack([np.ones(count), rng.normal(mean, spread, (count, count))])
        blocks = (model(own, weights) + common) * factors[:, None]
        for i in range(count):
            blocks[1 + i, :, i] = blocks[1 + i] @ weights[:, i] + own[(1 + i) % draws, :, i]
        as_target = blocks[0] @ weights + own[0] if hidden else blocks[0]
    else:
        sizes = rng.normal(mean, spread, experiments)
        blocks = _propagated(own, own + common + local, weights, perturbation, sizes, model)
        as_target = blocks[0]
    if measurement_error:
        errors = rng.normal(0, measurement_error, blocks.shape)
        blocks, as_target = blocks + errors, as_target + errors[0]
    blocks.flags.writeable = False
    own_seed = int(rng.integers(2**31))
    aims = _aims(graph.labels[:experiments], targets, rng)
    return Experiments(graph.labels, blocks, perturbation, own_seed, as_target, aims)


def _propagated(
    noise: np.ndarray,
    inputs: np.ndarray,
    weights: np.ndarray,
    perturbation: str,
    sizes: np.ndarray,
    model: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> np.ndarray:
    """The blocks, when experiment i changes the equation of i. `inputs` include the `noise`."""
    inputs = np.broadcast_to(inputs, (len(sizes) + 1, *inputs.shape[1:])).copy()
    for i, size in enumerate(sizes):
        changed, own = inputs[1 + i, :, i], noise[(1 + i) % len(noise), :, i]
        if perturbation == "cut":
            changed[:] = own
        changed += size * own if perturbation == "rescale" else size
    if perturbation != "cut":
        return model(inputs, weights)
    keeps_parents = 1 - np.eye(len(inputs), len(weights), -1)
    pairs = zip(inputs, keeps_parents, strict=True)
    return np.stack([model(block, weights * kept) for block, kept in pairs])


def _aims(labels: Labels, targets: str, rng: np.random.Generator) -> Labels:
    if targets == "withheld" or not labels:
        return ()
    told = np.arange(len(labels))
    if targets == "partly_wrong":
        mixed = rng.choice(told, max(2, round(_WRONG_SHARE * len(labels))), replace=False)
        told[mixed] = np.roll(mixed, 1)
    return tuple(labels[i] for i in told)


def check_size(variables: int, rows: int, perturbation: str) -> None:
    blocks = 1 if perturbation == "none" else variables + 1
    if (values := blocks * rows * variables) > MOST_VALUES:
        raise InputError(
            f"{variables} variables with {rows} rows per environment make {values:,} values, "
            f"and the limit is {MOST_VALUES:,}; lower rows or variables"
        )
