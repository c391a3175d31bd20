"""The ICP family: a method for each variant of `icp_graph`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...invariance.nodewise import VARIANTS, Variant
from ..record import Load, Method, Options, keywords

if TYPE_CHECKING:
    from ...table.dataset import Dataset

# With `like_r`, the paper's ICP: it tests all subsets. Every target gets the same random numbers.
_SEARCH_IN_STUDY = {"all_subsets_like_r": 14, "seed_each_target": True}


def _whole_graph(name: str, variant: Variant) -> Method:
    def run(data: Dataset, **options: Any) -> Any:
        from ...invariance.each_target import each_target_of
        from ...invariance.graph import whole_graph

        return whole_graph(data.derived(each_target_of), name, **options)

    def options() -> frozenset[str]:
        from ...invariance.graph import whole_graph

        return keywords(whole_graph, 2).union(variant.options)

    def settings(result: Any, options: Options) -> str:
        options.pop("alpha", None)
        named = options.pop("test", None) or getattr(result, "test", None)
        usual = "normal or robust" if getattr(result, "robust", ()) else "normal"
        test = f"{named or usual} test" if variant.searches else "invariance"
        return f"{test} at level {result.alpha:g}"

    shared = Method(
        name,
        run,
        options,
        level="alpha",
        uses=("environments", "perturbed"),
        needs=("environments",),
        settings=settings,
    )
    return shared._replace(
        for_target=None if variant.port is None else _one_target(shared, variant.port),
        in_study=_SEARCH_IN_STUDY if variant.searches else {},
        scores=lambda result: result.score_array(),
        advice=_advice,
    )


def _one_target(shared: Method, load: Load) -> Method:
    def run(data: Dataset, **options: Any) -> Any:
        environments = data.role("environments")
        assert environments is not None
        return load()(*data.split_target(), environments.by_row(), **options)

    return shared._replace(run=run, options=lambda: keywords(load(), 3), categories=True)


def _advice(result: Any, options: Options) -> Iterator[str]:
    if result.rejected and not result.n_pairs:
        yield "No model holds in all environments at once; `pairs` takes two at a time."


METHODS = [_whole_graph(name, variant) for name, variant in VARIANTS.items()]
