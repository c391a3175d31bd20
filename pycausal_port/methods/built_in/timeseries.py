"""PCMCI and PCMCI+."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ...errors import listing
from ..record import Load, Method, Options, keywords

if TYPE_CHECKING:
    from ...table.dataset import Dataset

_ROLES = ("time", "subject", "day", "mask", "past_only")
_ADJUSTMENTS = ("detrend", "season", "steady")


def _pcmci() -> Callable[..., Any]:
    from ...timeseries.pcmci import pcmci

    return pcmci


def _pcmci_plus() -> Callable[..., Any]:
    from ...timeseries.pcmci import pcmci_plus

    return pcmci_plus


def _false_discoveries(data: Dataset, options: Options) -> Options:
    return {"fdr_method": "fdr_all"}


def _level_by_size(data: Dataset, options: Options) -> Options:
    from ...timeseries.usual import usual_alpha

    return {"pc_alpha": usual_alpha(data, options)}


def _read(data: Dataset, options: Options) -> Dataset:
    from dataclasses import replace

    from ...table.cells import Cells
    from ...timeseries.usual import unordered_codes

    if "test" in options or options.get("like_r") or not (codes := unordered_codes(data)):
        return data
    note = (
        f"read {listing(codes)} as categories, since the links do not follow the codes' order; "
        "test='gaussian' reads numbers"
    )
    cells = Cells.of(data.frame.astype(dict.fromkeys(codes, "category")))
    return replace(data, cells=cells, notes=(*data.notes, note))


def _advice(result: Any, options: Options) -> Iterator[str]:
    if kept := [f"{name}=False" for name in _ADJUSTMENTS if options.get(name)]:
        shared = (
            "trend, season, jump or change of noise" if options.get("steady") else "trend or season"
        )
        yield f"A shared {shared} links everything; to keep it, give {' and '.join(kept)}."


def _record(
    name: str, load: Load, level: str, own: Callable[[Dataset, Options], Options]
) -> Method:
    def run(data: Dataset, like_r: bool = False, **options: Any) -> Any:
        return load()(data, **{"remove_levels": not like_r} | options)

    def defaults(data: Dataset, options: Options) -> Options:
        from ...timeseries.usual import usual_patterns

        chosen = {"missing": "testwise"} if data.cells.has_gaps else {}
        if options.get("like_r"):
            return chosen
        return chosen | own(data, options) | usual_patterns(data, options)

    def settings(result: Any, options: Options) -> str:
        for told in level, "test", *_ADJUSTMENTS:
            options.pop(told, None)
        test = result.test_name
        if options.get("fdr_method") == "fdr_all" and level == "alpha_level":
            del options["fdr_method"]
            return f"{test} test at a false discovery rate of {result.alpha_level:g}"
        return f"{test} test at level {result.alpha_level:g}"

    return Method(
        name,
        run,
        lambda: keywords(load()) - {*_ROLES, "step", "time_format", "drop_repeats"} | {"like_r"},
        level=level,
        read=_read,
        defaults=defaults,
        categories=True,
        gaps="own",
        uses=_ROLES,
        reach=lambda options: 2 * int(options.get("tau_max", 1)),
        settings=settings,
        advice=_advice,
    )


METHODS = [
    _record("pcmci", _pcmci, "alpha_level", _false_discoveries),
    _record("pcmci_plus", _pcmci_plus, "pc_alpha", _level_by_size),
]
