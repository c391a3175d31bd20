"""micd's tests for mixed data, test-wise deletion and multiple imputation."""

from ..compare import P_VALUE
from ..values import vector
from . import MICD, Spec, register

MICD_TESTS = (
    "mixCItest",
    "flexCItest",
    *(f"{sort}{way}" for sort in ("gauss", "dis", "mix", "flex") for way in ("CItwd", "MItest")),
)

register(
    *(
        Spec(
            MICD,
            function,
            {"value": P_VALUE},
            "p_value_or_nan",
            informative=lambda fields: 0 < vector(fields["value"])[0] < 1,
        )
        for function in MICD_TESTS
    )
)
