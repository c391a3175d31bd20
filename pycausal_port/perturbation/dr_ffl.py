"""DR-FFL: down-ranking of feed-forward loops (Pinna, Soranzo and de la Fuente 2010).

An experiment moves all the descendants of its variable, so the perturbation graph holds indirect
effects too. Its strongly connected components are contracted, and the edges between two components
go when a longer path joins them. Inside a component nothing can be told apart, so all edges stay.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..compiled import kernel
from ..docstrings import documented
from ..errors import InputError
from ..glossaries import RESPONSES, SCREENS
from ..inputs import PerRow, Table
from ..labels import Label, Labels
from .responses import Responses, responses_from_knockouts, responses_from_table
from .result import PerturbationResult, digraph
from .thresholds import find_effects

# The bits in one word of a set.
_LOG_BITS = 6
_BITS = 2**_LOG_BITS


@documented(RESPONSES)
@dataclass(frozen=True, eq=False, repr=False)
class DRFFLResult(PerturbationResult):
    """DR-FFL's graph, with the z-scores, perturbation graph and components behind it.

    Attributes
    ----------
    perturbation_graph
        An edge for every effect, direct or not.
    ranking
        Every ordered pair, likeliest first.
    components
        The strongly connected components of the perturbation graph.
    """

    _component: np.ndarray

    @cached_property
    def components(self) -> tuple[Labels, ...]:
        """The strongly connected components of the perturbation graph."""
        members: dict[int, list[Label]] = {}
        for label, component in zip(self.graph.labels, self._component.tolist(), strict=True):
            members.setdefault(component, []).append(label)
        return tuple(map(tuple, members.values()))


@documented(SCREENS)
def dr_ffl(
    wild_type: "Table",
    knockouts: "Table | None" = None,
    beta: float | str | None = None,
    *,
    fdr: float | None = None,
    perturbed: "PerRow | None" = None,
) -> DRFFLResult:
    """A directed graph, cycles allowed, from one experiment per variable.

    Parameters
    ----------
    wild_type
        A row of means, or replicated rows. With `perturbed`, all rows as one table.
    knockouts
        Row i is the experiment for variable i. For replicates, a DataFrame whose index names the
        variable that each row perturbs, or an array [experiment, replicate, variable].

    Returns
    -------
    DRFFLResult
        `graph` has the effects that no longer path explains.

    Raises
    ------
    InputError
        Unless exactly one of `knockouts` and `perturbed` is given.

    References
    ----------
    Pinna, Soranzo and de la Fuente (2010).

    Examples
    --------
    >>> a, b = np.random.default_rng(0).normal(size=(2, 60))
    >>> hit = np.repeat([None, "a", "b"], 20)
    >>> a -= 5 * (hit == "a")
    >>> table = pd.DataFrame({"a": a, "b": a + b - 5 * (hit == "b")})
    >>> [str(edge) for edge in dr_ffl(table, perturbed=hit).graph.edges]
    ['a -> b']
    """
    if (knockouts is None) == (perturbed is None):
        raise InputError("give either wild_type and knockouts, or one table and perturbed")
    if knockouts is None:
        return dr_ffl_on(responses_from_table(wild_type, perturbed), beta, fdr)
    return dr_ffl_on(responses_from_knockouts(wild_type, knockouts), beta, fdr)


def dr_ffl_on(
    responses: Responses, beta: float | str | None = None, fdr: float | None = None
) -> DRFFLResult:
    effects, cut = find_effects(responses, beta, fdr)
    kept, component = drop_feed_forward(effects)
    return DRFFLResult(digraph(kept, responses.labels), cut, responses, effects, component)


@kernel
def drop_feed_forward(arcs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The arcs that stay, and the number of each node's component."""
    component, count = _components(arcs)
    joined = np.zeros((count, count), np.bool_)
    for a in range(len(arcs)):
        for b in range(len(arcs)):
            joined[component[a], component[b]] |= arcs[a, b]
    # Descendants are bit sets. A child is seen after every other child that leads to it.
    descendants = np.zeros((count, count // _BITS + 1), np.int64)
    for parent in range(count):
        below = descendants[parent]
        for child in range(parent - 1, -1, -1):
            place, bit = child >> _LOG_BITS, child & (_BITS - 1)
            if below[place] >> bit & 1:
                joined[parent, child] = False
            elif joined[parent, child]:
                below[place] |= np.int64(1) << bit
                for word in range(len(below)):
                    below[word] |= descendants[child, word]
    kept = np.empty(arcs.shape, np.bool_)
    for a in range(len(arcs)):
        for b in range(len(arcs)):
            kept[a, b] = arcs[a, b] & joined[component[a], component[b]]
    return kept, component


@kernel
def _components(arcs: np.ndarray) -> tuple[np.ndarray, int]:
    """Tarjan's components, each numbered after those it leads to. SciPy promises no such order."""
    size = len(arcs)
    component, entered = np.full(size, -1), np.full(size, -1)
    lowest, cursor = np.empty(size, np.int64), np.zeros(size, np.int64)
    path, waiting = np.empty(size, np.int64), np.empty(size, np.int64)
    count = held = 0
    for root in range(size):
        path[0], depth = root, int(entered[root] < 0)
        while depth:
            node = path[depth - 1]
            if entered[node] < 0:
                entered[node] = lowest[node] = held
                waiting[held] = node
                held += 1
            other = cursor[node]
            while other < size and not (arcs[node, other] and entered[other] < 0):
                if arcs[node, other] and component[other] < 0:
                    lowest[node] = min(lowest[node], lowest[other])
                other += 1
            cursor[node] = other
            if other < size:
                path[depth] = other
                depth += 1
                continue
            depth -= 1
            if lowest[node] == entered[node]:
                while held > entered[node]:
                    held -= 1
                    component[waiting[held]] = count
                count += 1
    return component, count
