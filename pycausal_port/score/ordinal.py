"""The score for tables with ordered answers, 0/1 columns or counts.

Such a column may itself be what acts on others. Or it is a coarse reading of a trait, and the trait
acts. A score for either finds many false edges under the other, and only the graph tells them
apart: the right reading is explained by fewer edges. So a quick search tries each.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ..docstrings import documented
from ..errors import listing
from ..glossaries import SCORE_CLASS
from ..labels import labels_where
from ..linalg import as_correlations
from ..table.dataset import Dataset
from .mixed import MixedScore, Reading
from .order_search import quick_arcs
from .traits import Item, evidence_for_answer, latent_matrix

# Estimated pair by pair, a matrix has errors of about this over the root of the rows in its
# eigenvalues, and smaller ones would pass for exact fits.
_LEAST_EIGENVALUE, _LARGEST_FLOOR = 2.5, 0.3
# Answers with more levels than this are taken for counts.
_MOST_STEPS = 7
# In nats, what a reading must save to replace a plainer one.
_MARGIN = 1.0


@documented(SCORE_CLASS)
class OrdinalScore(MixedScore):
    """`MixedScore` for a table in which some columns have few, ordered values.

    Those are ordered categories, two-valued columns, and numbers such as items and counts. They are
    read as numbers, by their normal scores, or as cuts through normal traits (by polychoric and
    polyserial correlations), whichever the sparsest graph explains. `reading` says which.

    Raises
    ------
    InputError
        If a column holds times or more than 100 categories, or the targets do not fit the table.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> [str(edge) for edge in boss(OrdinalScore(table.round().clip(-2, 2))).graph.edges]
    ['a -- b', 'b -- c']
    """

    def _best_reading(self, table: Dataset, features: list[np.ndarray]) -> Reading:
        self._few_valued = labels_where(table.labels, table.coarse)
        if not table.coarse.any():
            self.reading = "as numbers"
            return self._read(features)
        tried: list[tuple[float, str, Reading]] = []
        for name, reading, traits in self._readings(features, table.coarse):
            self._adopt(reading)
            misfit = self.misfit(arcs := quick_arcs(self))
            if traits and misfit < min(one[0] for one in tried):
                misfit += max(self._steps(arcs | arcs.T, features, table.coarse, traits), 0)
            tried.append((misfit, name, reading))
        least = min(misfit for misfit, _, _ in tried) + _MARGIN
        _, self.reading, reading = next(one for one in tried if one[0] <= least)
        return reading

    def _readings(
        self, features: list[np.ndarray], coarse: np.ndarray
    ) -> Iterator[tuple[str, Reading, dict[int, Item]]]:
        """Each with its name, and the items that it takes for traits."""
        yield "as numbers", (scored := self._read(features)), {}
        items = {i: Item.of(features[i][:, 0]) for i in np.flatnonzero(coarse).tolist()}
        graded = {i: item for i, item in items.items() if item.levels > 2}
        scores = [items[i].scores[:, None] if i in items else one for i, one in enumerate(features)]
        if graded:
            yield "by their normal scores", (scored := self._read(scores)), {}
        if 0 < len(graded) < len(items):
            name = "as cuts through traits, if they have over two"
            yield name, self._of_traits(scored, graded), graded
        if items:
            yield "as cuts through traits", self._of_traits(scored, items), items
        # Counts and the like respond to their causes along a curve.
        fine = frozenset(np.flatnonzero(~self._categories & ~coarse).tolist())
        counts = {i for i, item in graded.items() if item.levels > _MOST_STEPS}
        for bending in dict.fromkeys([fine, fine | counts] if graded else []):
            if bending:
                curved = [_with_curve(one) if i in bending else one for i, one in enumerate(scores)]
                yield "by their normal scores, which may follow curves", self._read(curved), {}

    def _steps(
        self,
        linked: np.ndarray,
        features: list[np.ndarray],
        coarse: np.ndarray,
        traits: dict[int, Item],
    ) -> float:
        """The evidence that numbers step with the answers that they are linked to.

        A trait that its causes nearly decide can pass their effects off as its own, and so save an
        edge, such as that from a treatment's confounder to the outcome.
        """
        widths, total = self._reading.widths, 0.0
        firsts, fine = np.cumsum(widths) - widths, ~self._categories & ~coarse
        for cut, item in traits.items():
            for outcome in np.flatnonzero(linked[cut] & fine).tolist():
                # Only numbers are read without error, as the trait's mean needs.
                near = (linked[cut] | linked[outcome]) & fine
                near[outcome] = False
                if not near.any():
                    continue
                others = np.hstack([features[i] for i in np.flatnonzero(near)])
                others = (others - np.nanmean(others, axis=0)) / np.nanstd(others, axis=0)
                group, places = self.groups[outcome], np.append(firsts[near], firsts[cut])
                values = np.where(self._spared[group], features[outcome][:, 0], np.nan)
                latent = self._reading.matrices[group][np.ix_(places, places)]
                total += evidence_for_answer(item, values, others, latent)
        return total

    def _of_traits(self, scored: Reading, items: dict[int, Item]) -> Reading:
        firsts = np.cumsum(scored.widths) - scored.widths
        by_feature = {int(firsts[variable]): item for variable, item in items.items()}
        sizes, axes = np.linalg.eigh([latent_matrix(one, by_feature) for one in scored.matrices])
        floors = np.minimum(_LEAST_EIGENVALUE / np.sqrt(self._spared.sum(axis=1)), _LARGEST_FLOOR)
        # What is small among the answers themselves is no error.
        floors = np.minimum(floors[:, None], np.linalg.eigvalsh(scored.matrices))
        matrices = as_correlations(axes * np.maximum(sizes, floors)[:, None] @ axes.mT)
        # Cutting adds an error to a trait, which weighs more the less the others leave of it.
        errors = np.array([1 / item.reliability - 1 for item in items.values()])
        precisions = np.linalg.pinv(matrices, hermitian=True).diagonal(axis1=1, axis2=2)
        logs = np.log1p(errors * np.sqrt(precisions[:, list(by_feature)])).mean(axis=0)
        return Reading(matrices, scored.widths, float(np.exp(2 * logs.sum() / len(firsts))))

    def notes(self) -> Iterable[str]:
        if self._few_valued:
            yield f"Columns with few values are read {self.reading}: {listing(self._few_valued)}."


def _with_curve(column: np.ndarray) -> np.ndarray:
    standard = (column - np.nanmean(column)) / np.nanstd(column)
    return np.hstack([column, np.sqrt(1 + standard**2)])
