from itertools import pairwise

import numpy as np
import pytest

import pycausal_port as cp
from pycausal_port.constraint import possible_d_sep
from r_reference.cases.draw import Draw


def sample(seed, count, degree=4):
    draw = Draw(seed, hard=seed % 4 == 0)
    data = draw.gaussian(draw.dag(count + 3, degree), draw.choice([60, 500, 5000]))
    return cp.GaussCITest.from_data(data[:, :count])


@pytest.mark.parametrize("seed", range(40))
def test_branch_and_bound_gives_what_testing_every_subset_gives(seed, monkeypatch):
    test, alpha = sample(seed, 16), [0.001, 0.05, 0.3][seed % 3]
    options = [{}, {}, {"m_max": 6}, {"bi_cc": True}, {"skel_method": "stable.fast"}][seed % 5]
    bounded = cp.fci(test, alpha, **options)
    monkeypatch.setattr(possible_d_sep, "MOST_CANDIDATES", 0)
    plain = cp.fci(test, alpha, **options)
    assert bounded.graph == plain.graph
    assert dict(bounded.sepsets) == dict(plain.sepsets)
    assert bounded.n_edge_tests_pdsep == plain.n_edge_tests_pdsep
    np.testing.assert_allclose(bounded.p_max, plain.p_max, rtol=1e-6, atol=1e-300)


def test_a_search_of_billions_of_subsets_ends_with_sets_that_separate():
    test = sample(1, 40)
    fit = cp.fci(test, 0.01)
    assert sum(fit.n_edge_tests_pdsep) > 10**9
    assert all(test(*pair, given) >= 0.01 for pair, given in fit.sepsets.items())


def test_too_many_subsets_are_refused_with_the_options_that_help():
    test = cp.DSepAMTest(
        cp.Graph.from_edges([(a, "<->", b) for a, b in pairwise(range(40))], kind="pag")
    )
    with pytest.raises(cp.InputError, match=r"Possible-D-SEP of 0 has 39 .* rfci .* m_max"):
        cp.fci(test, 0.5)
    assert len(cp.fci(test, 0.5, type="adaptive").graph.edges) == 39


def test_the_gaussian_search_refuses_too_many_candidates_before_it_starts(monkeypatch):
    draw = Draw(1)
    data = draw.gaussian(draw.dag(150, 4), 2000)
    monkeypatch.delattr(possible_d_sep, "best_subset")
    with pytest.raises(cp.InputError, match="Possible-D-SEP"):
        cp.fci(data, 0.01)
