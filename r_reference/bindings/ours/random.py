"""R's random stream."""

from typing import Any

import numpy as np

from ...errors import Unsupported
from ...expression import Expression
from ...port import Arguments
from ...specs import NEXT_DRAW
from ...values import vector
from . import convert, cp, port


def _stream(arguments: Arguments) -> Expression:
    return convert.stream(arguments).get("rng", cp.RRandom())


def _numbers(arguments: Arguments, *names: str) -> dict[str, Any]:
    if several := [name for name in names if vector(arguments.get(name, 0)).size != 1]:
        raise Unsupported(f"a vector for {several[0]}")
    return {name: vector(value).item() for name, value in arguments.keywords(*names).items()}


@port.binds("set.seed", lambda stream, arguments: {"state": stream.state.astype(np.int32)})
def set_seed(arguments: Arguments) -> Expression:
    for name, default in {"kind": "Mersenne-Twister", "normal.kind": "Inversion"}.items():
        if arguments.get(name) not in (None, "default", default):
            raise Unsupported(f"the generator {arguments[name]}")
    stream = cp.RRandom(arguments["seed"], **arguments.keywords("sample.kind"))
    arguments.later_fields[NEXT_DRAW] = stream.runif(1)
    return stream


@port.binds("runif")
def runif(arguments: Arguments) -> Expression:
    return _stream(arguments).runif(**_numbers(arguments, "n", "min", "max"))


@port.binds("rnorm")
def rnorm(arguments: Arguments) -> Expression:
    return _stream(arguments).rnorm(**_numbers(arguments, "n", "mean", "sd"))


@port.binds("rbinom")
def rbinom(arguments: Arguments) -> Expression:
    return _stream(arguments).rbinom(**_numbers(arguments, "n", "size", "prob"))


@port.binds("sample")
def sample(arguments: Arguments) -> Expression:
    items = vector(arguments["x"])
    is_count = items.size == 1 and items.dtype.kind in "if" and items.item() >= 1
    options = arguments.keywords("size", "replace")
    if (weights := arguments.get("prob")) is not None:
        options["prob"] = vector(weights)
    return _stream(arguments).sample(items.item() if is_count else items.ravel("F"), **options)
