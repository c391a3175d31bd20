"""pcalg's functions on graphs."""

from ..compare import CLOSE
from . import PCALG, Spec, register

register(
    Spec(
        PCALG,
        "wgtMatrix",
        {"value": CLOSE},
        informative=lambda fields: fields["value"].values.any(),
    ),
)
