"""A method, a data set and options that have been checked against each other."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, get_args

import numpy as np

from ..data import labelled_matrix
from ..errors import InputError, check_choice, listing
from ..independence.base import check_width
from ..independence.missing import Missing, rows_to_use
from ..labels import labels_where
from ..linalg import as_correlations
from ..methods.record import Method, Options, refuse_categories
from ..parallel import one_thread
from ..result import Context, Result
from ..table.blanks import refuse_unfillable
from ..table.dataset import Dataset

_ROLES = {
    "environments": "the column that tells them apart",
    "perturbed": "which names each row's perturbed variable",
}
_TREATMENTS = {
    "drop": "Those rows are left out.",
    "testwise": "Each test uses the rows that are complete in its own variables.",
    "at_random": "They are taken to be missing at random, that is, for reasons that the other "
    "values show. Those rows are kept.",
}
_GROUPED, _ROWS_TO_GROUP = range(15, 301), 5000
# With more variables than this, BLAS's threads pay.
_WIDE = 1000


class Analysis(NamedTuple):
    """Calling it gives the method's own result. `gap_note` tells of missing values, if any."""

    method: Method
    data: Dataset
    options: Options
    gap_note: str = ""

    @classmethod
    def of(cls, method: Method, data: Dataset, options: Options) -> Analysis:
        if unknown := sorted(name for name in options if not method.accepts(name)):
            raise InputError(f"{method.name} has no option {listing(unknown)}")
        for role in method.needs:
            if role not in data.roles and data.role(role) is None:
                raise InputError(f"{method.name} needs `{role}`, {_ROLES[role]}")
        if data.target is None:
            check_width(len(data.labels))
        elif "perturbed" in data.roles:
            # A target's causes show only in the rows where it keeps its own equation.
            target = data.target
            spared = data.roles["perturbed"].where(lambda variables: target not in variables)
            data = data.take(np.flatnonzero(spared))
        if not method.categories:
            refuse_categories(method.name, data)
        if method.in_time and (odd := [role for role in data.roles if role not in method.uses]):
            raise InputError(
                f"{method.name} makes no use of `{odd[0]}` beside `subject` and `time`"
            )
        with _threads_for(method, data):
            data = method.read(data, options)
            options = method.defaults(data, options) | options
        if method.level not in (None, "alpha") and "alpha" in options:
            options[str(method.level)] = options.pop("alpha")
        if "missing" not in options and data.cells.has_gaps and _models_gaps(method, options):
            refuse_unfillable(data)
            options["missing"] = "at_random"
        note = _gap_note(data, options.get("missing"))
        return cls(method, _without_gaps(method, data, options), options, note)

    @property
    def unused_roles(self) -> list[str]:
        return [role for role in self.data.roles if role not in self.method.uses]

    def seeded(self, seed: int) -> Analysis:
        """The same, with a fixed random stream if the method draws one."""
        if "rng" not in self.method.options():
            return self
        return self._replace(options={"rng": seed} | self.options)

    def with_context(self, result: Any) -> Any:
        """The result, with what its pictures use of this analysis."""
        if isinstance(result, Result):
            context = Context(self.options.get("tiers"), _correlations(self.data))
            object.__setattr__(result, "context", context)
        return result

    def __call__(self) -> Any:
        with _threads_for(self.method, self.data):
            return self.method.run(self.data.with_only(self.method.uses), **self.options)


def _threads_for(method: Method, data: Dataset) -> AbstractContextManager[None]:
    return nullcontext() if method.own_threads or len(data.labels) > _WIDE else one_thread()


@one_thread()
def _correlations(data: Dataset) -> Any:
    """Rough ones, from some of the rows, where a picture may want to group the variables."""
    if len(data.labels) not in _GROUPED:
        return None
    values = data.cells.values[:: len(data) // _ROWS_TO_GROUP + 1]
    is_known = np.isfinite(values)
    with np.errstate(all="ignore"):
        centred = values - np.where(is_known, values, 0).sum(axis=0) / is_known.sum(axis=0)
        centred[~is_known] = 0
        return labelled_matrix(as_correlations(centred.T @ centred), data.labels)


def _models_gaps(method: Method, options: Options) -> bool:
    """A user's own test or score does with gaps what it will."""
    part = {"testwise": "test", "at_random": "score"}.get(method.gaps)
    return part is not None and not callable(options.get(part))


def _gap_note(data: Dataset, missing: Any) -> str:
    if not data.cells.has_gaps:
        return ""
    count, rows = data.cells.gaps.sum(), data.cells.gaps.any(axis=1).sum()
    values = "1 value is" if count == 1 else f"{count:,} values are"
    treatment = _TREATMENTS.get(str(missing), "Those rows are kept, and used as far as they go.")
    return f"{values} missing, in {rows:,} of {len(data):,} rows. {treatment}"


def _without_gaps(method: Method, data: Dataset, options: Options) -> Dataset:
    """The rows that the method gets. `missing` stays among the options if it is the method's."""
    keeps = method.gaps in ("allowed", "at_random")
    missing = options.get("missing", "testwise" if keeps else "error")
    if method.gaps == "own" or (method.gaps == "testwise" and missing in ("testwise", "at_random")):
        return data
    check_choice("missing", missing, get_args(Missing))
    asked = options.pop("missing", None)
    if missing == "at_random" and _models_gaps(method, options):
        return data
    if asked == "testwise" and method.gaps != "allowed":
        other = ", or leave `missing` out" if keeps else ""
        raise InputError(f"{method.name} has no test-wise deletion; pass missing='drop'{other}")
    if missing == "at_random":
        raise InputError(f"{method.name} cannot impute; missing='drop' drops the rows instead")
    if missing == "error" and not data.cells.has_gaps:
        return data
    if missing == "error" and method.gaps != "testwise":
        columns = listing(labels_where(data.labels, data.cells.gaps.sum(axis=0)))
        raise InputError(
            f"column {columns} has missing values; pass missing='drop' to drop those rows"
        )
    rows = rows_to_use(data.cells.gaps, data.labels, missing)
    return data if rows is None else data.take(np.flatnonzero(rows))
