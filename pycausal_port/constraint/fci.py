"""The FCI algorithm (Spirtes, Meek and Richardson), with Zhang's complete orientation rules."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, get_args

from ..compiled import quick_start
from ..docstrings import documented
from ..errors import InputError, check_choice, check_limit
from ..glossaries import BY_TESTS, PAG, PAG_VOTES
from ..independence.choose import TestChoice, as_test
from ..independence.missing import Missing
from ..inputs import (
    Pairs,
    TableOrTest,
    Tiers,
    Variables,
)
from ..labels import Label
from ..options import checked
from .fci_search import FCIResult, FCISearch, rules_to_apply
from .jci import Context, Jci
from .knowledge import Knowledge
from .pag_rules import ALL_RULES
from .possible_d_sep import PossibleDSepSearch
from .skeleton_search import Method, check_cores, search_skeleton
from .triples import check_one_vote, unshielded_triples

Variant: TypeAlias = Literal["normal", "anytime", "adaptive"]


@documented(BY_TESTS, PAG, PAG_VOTES)
@checked
def fci(
    data: TableOrTest,
    alpha: float,
    *,
    test: TestChoice = None,
    labels: Iterable[Label] | None = None,
    missing: Missing = "error",
    skel_method: Method = "stable",
    type: Variant = "normal",
    m_max: float | None = None,
    pdsep_max: float | None = None,
    do_pdsep: bool = True,
    pdsep_vote: bool = False,
    bi_cc: bool = False,
    rules: Sequence[bool] = ALL_RULES,
    conservative: bool = False,
    maj_rule: bool = False,
    vote_max: float | None = None,
    selection_bias: bool = True,
    jci: Jci = "0",
    context_vars: Variables | None = None,
    fixed_gaps: Pairs | None = None,
    fixed_edges: Pairs | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
    tiers: Tiers | None = None,
    na_delete: bool = True,
    num_cores: int | None = None,
    like_r: bool = False,
) -> FCIResult:
    """Estimate a PAG, which allows for hidden and selection variables, by the FCI algorithm.

    Parameters
    ----------
    type
        "normal"; "anytime", which needs `m_max`; or "adaptive", which conditions on no more
        variables of Possible-D-SEP than the skeleton search did.
    m_max
        The most variables to condition on, in both searches.
    pdsep_max
        Keep an edge without a second search if it has more candidates than this.
    do_pdsep
        Whether to search Possible-D-SEP at all.
    pdsep_vote
        Build Possible-D-SEP on the colliders of the conservative rule, as ParallelPC does.
    bi_cc
        Search only within the edge's biconnected component.

    Returns
    -------
    FCIResult
        `graph` is the PAG, and `sepsets` has the sets that removed the other edges.

    Raises
    ------
    InputError
        If the table does not suit the test, values are missing and `missing` is "error", the
        knowledge contradicts itself, or the search would take too long.

    References
    ----------
    ``pcalg::fci``. Spirtes, Glymour and Scheines (2000); Zhang (2008), on the rules.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in fci(table, alpha=0.01).graph.edges]
    ['a o-> c', 'b o-> c']
    """
    ci_test = as_test(data, test, labels, missing=missing, na_delete=na_delete, like_r=like_r)
    names = ci_test.labels
    order_limit, most_candidates = _check_variant(type, m_max), check_limit("pdsep_max", pdsep_max)
    check_one_vote(conservative, maj_rule)
    context = Context.of(names, jci, context_vars)
    numbers = rules_to_apply(rules, selection_bias, context)
    knowledge = Knowledge.of(names, fixed_gaps, fixed_edges, forbidden, required, tiers)
    knowledge = context.fixing_edges(knowledge)
    with quick_start(ci_test.is_small()):
        state = search_skeleton(
            ci_test, alpha, knowledge, method=skel_method, m_max=m_max, num_cores=num_cores
        )
        search = FCISearch(ci_test, alpha, state, knowledge, m_max, num_cores, like_r, vote_max)
        order_limit = state.max_ord if type == "adaptive" else order_limit
        pdsep = PossibleDSepSearch(ci_test, state, alpha, order_limit, check_cores(num_cores))
        if do_pdsep:
            triples = unshielded_triples(state.adjacent)
            colliders, _ = search.classify(triples, (1, 1) if pdsep_vote else None)
            pdsep.run(colliders, knowledge.fixed, most_candidates, bi_cc, m_max is None)
        # After the second search, it is no surprise if no set of neighbours separates a pair.
        votes = (1 if do_pdsep else 2, 1) if conservative or maj_rule else None
        return search.finish(search.start_pag(context, votes, maj_rule), numbers, pdsep)


def _check_variant(variant: Variant, m_max: float | None) -> float:
    check_choice("type", variant, get_args(Variant))
    limit = check_limit("m_max", m_max)
    if variant == "anytime" and limit == math.inf:
        raise InputError("type='anytime' needs m_max")
    if variant == "adaptive" and limit != math.inf:
        raise InputError("type='adaptive' finds its own m_max; leave it out")
    return limit
