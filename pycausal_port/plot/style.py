"""The options that every picture of a graph takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from matplotlib.colors import is_color_like

from ..constraint.knowledge import Knowledge
from ..errors import InputError, check_choice, listing
from ..labels import Label, Labels, positions
from ..options import refuse_unknown


@dataclass(frozen=True)
class Style:
    """`plot_graph` describes these."""

    tiers: Any = None
    groups: Mapping[str, Any] = field(default_factory=dict)
    colours: Mapping[Any, Any] = field(default_factory=dict)
    names: Mapping[Label, str] = field(default_factory=dict)
    positions: Mapping[Label, Any] | None = None
    layout: str | None = None
    ax: Any = None

    @classmethod
    def of(cls, options: Mapping[str, Any], labels: Labels) -> Self:
        refuse_unknown(cls, options, "a picture")
        style = cls(**{name: value for name, value in options.items() if value is not None})
        for name in "groups", "colours", "names", "positions":
            if options.get(name) is not None and not isinstance(options[name], Mapping):
                raise InputError(f"{name} must be a dict, not {options[name]!r}")
        if style.layout is not None:
            check_choice("layout", style.layout, ("layers", "clusters"))
        positions(labels, [key for key in style.colours if key not in style.groups], "colours")
        if odd := [value for value in style.colours.values() if not is_color_like(value)]:
            raise InputError(f"colours: {listing(odd)} is no colour")
        return style

    def tier_numbers(self, labels: Labels) -> np.ndarray:
        """From 0 without a gap, and -1 for a variable in none."""
        tier = Knowledge.of(labels, tiers=self.tiers).tier
        return (
            np.full(len(labels), -1)
            if tier is None
            else np.unique([-1, *tier], return_inverse=True)[1][1:] - 1
        )

    def group_numbers(self, labels: Labels) -> np.ndarray:
        numbers = np.full(len(labels), -1)
        for number, members in enumerate(self.groups.values()):
            numbers[positions(labels, members, "groups")] = number
        return numbers

    def centres(self, labels: Labels) -> np.ndarray:
        given = self.positions or {}
        if absent := [label for label in labels if label not in given]:
            raise InputError(f"positions: there is none for {listing(absent)}")
        try:
            centres = np.array([given[label] for label in labels], float).reshape(len(labels), 2)
        except (TypeError, ValueError):
            raise InputError("positions: each must be a pair of numbers") from None
        if not np.isfinite(centres).all():
            raise InputError("positions: each must be finite")
        return centres
