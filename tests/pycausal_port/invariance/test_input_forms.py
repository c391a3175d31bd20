import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

SITE = np.repeat([0, 1], 100)
NOISE = np.random.default_rng(0).standard_normal((2, 200))
TABLE = pd.DataFrame({"x": NOISE[0] + 2 * SITE, "site": SITE}).assign(y=lambda t: t.x + NOISE[1])
FORMS = {
    "column names": (TABLE, "y", "site"),
    "tables of one column": (TABLE[["x"]], TABLE[["y"]], TABLE[["site"]]),
    "flat lists": (TABLE.x.tolist(), TABLE.y.tolist(), SITE.tolist()),
    "tuples as labels": (TABLE.x, TABLE.y, [("site", one) for one in SITE]),
    "sets of rows": (TABLE.x, TABLE.y, [set(range(100)), set(range(100, 200))]),
}


@pytest.mark.parametrize("method", [cp.icp, cp.hidden_icp])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_answer(method, form):
    expected = method(TABLE[["x"]], TABLE.y, SITE).conf_int
    np.testing.assert_array_equal(method(*FORMS[form]).conf_int, expected)


def test_series_in_different_orders_are_refused_beside_an_array():
    with pytest.raises(cp.InputError, match="another order"):
        cp.icp(TABLE[["x"]].to_numpy(), TABLE.y[::-1], TABLE.site)


def test_too_many_subsets_names_a_choice_that_the_method_has():
    data = np.random.default_rng(0).standard_normal((200, 30))
    with pytest.raises(cp.InputError, match="use method='hidden_icp'"):
        cp.icp_graph(data, SITE, method="subset_hidden_icp")


def test_too_many_variables_for_a_graph_are_refused_at_once():
    data = np.random.default_rng(0).standard_normal((6, 20_001))
    with pytest.raises(cp.InputError, match="20,001"):
        cp.icp_graph(data, np.arange(6) % 2)
