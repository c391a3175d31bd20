from numpy import log  # noqa: F401 (for formulas)
from statsmodels.api import GLM, families

from r_reference import Port, Unsupported


def glm(formula, data, family="gaussian"):
    if (name := getattr(family, "name", family).title()) not in vars(families):
        raise Unsupported(f"the family {family}")
    return GLM.from_formula(formula, data, family=vars(families)[name]()).fit()


port = Port("statsmodels", distribution="statsmodels")
port.mirror("stats::glm", glm, fields={"fitted.values": "mu", "deviance": "deviance", "aic": "aic"})
