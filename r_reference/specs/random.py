"""R's random stream."""

from ..compare import EXACT, close
from . import BASE_R, Spec, register

# The bits are the same unless a compiler fuses a multiplication and an addition.
_DRAWS = {"value": close(1e-14, of_largest=1e-15)}

register(
    Spec(BASE_R, "set.seed", {"state": EXACT}, "random_state_answer"),
    Spec(BASE_R, "runif", _DRAWS, call="stats_runif"),
    Spec(BASE_R, "rnorm", _DRAWS, call="stats_rnorm"),
    Spec(BASE_R, "rbinom", {"value": EXACT}, call="stats_rbinom"),
    Spec(BASE_R, "sample", {"value": EXACT}, "bare_value"),
)
