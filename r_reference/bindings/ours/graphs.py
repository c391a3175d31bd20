"""Graph conversions and metrics."""

from ...expression import Expression
from ...port import Arguments
from . import convert, cp, port


@port.binds("wgtMatrix")
def wgt_matrix(arguments: Arguments) -> Expression:
    return cp.wgt_matrix(convert.graph(arguments["g"]), **arguments.keywords("transpose"))
