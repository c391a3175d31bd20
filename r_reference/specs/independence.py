"""pcalg's conditional independence tests."""

from ..compare import EXACT, P_VALUE, close
from ..values import vector
from . import PCALG, Spec, register

register(
    *(
        Spec(
            PCALG,
            function,
            {"value": P_VALUE},
            informative=lambda fields: 0 < vector(fields["value"])[0] < 1,
        )
        for function in ("gaussCItest", "binCItest", "disCItest", "gSquareBin", "gSquareDis")
    ),
    # Where the exact value is 0, what remains is rounding in R's pseudoinverse.
    *(
        Spec(
            PCALG,
            function,
            {"value": close(absolute=1e-11)},
            informative=lambda fields: vector(fields["value"])[0] != 0,
        )
        for function in ("pcorOrder", "zStat")
    ),
    Spec(PCALG, "condIndFisherZ", {"value": EXACT}),
)
