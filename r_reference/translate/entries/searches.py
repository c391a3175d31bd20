"""pcalg's searches by independence tests, and the tests themselves."""

from typing import Any

from ...ordinary import snake_case
from ...specs.micd import MICD_TESTS
from ..objects import Field, object_class
from ..registry import translates
from ..site import Site
from ..syntax import Node
from ..translator import BUILT_IN
from ..types import BOOL, FLOAT, INT, Type
from ..value import Value, joined
from .graphs import ADJACENCY, GRAPH, as_graph, labels_at, numbered
from .micd import micd_test
from .ports import has_part, keywords, part_of, question

_POSITIONS = Type("array", "int")
_RECORD = {
    "sepset": Field(
        "separating_sets({x})",
        Type("list", item=Type("list", item=_POSITIONS.but(optional=True))),
        compared=False,
    ),
    "pMax": Field("{x}.p_max_array", Type("matrix", "float"), compared=False),
    "n__edgetests": Field("np.array({x}.n_edge_tests)", _POSITIONS, compared=False),
    "max__ord": Field("{x}.max_ord", INT, compared=False),
}
PC_FIT = object_class(
    "pcAlgo",
    ("SkeletonResult", "PCResult", "Orientation"),
    graph=Field("{x}.graph", GRAPH),
    zMin=Field("np.array([[np.nan]])", Type("matrix", "bool", gaps=True), compared=False),
    **_RECORD,
)
FCI_FIT = object_class(
    "fciAlgo",
    ("FCIResult", "DagPag"),
    amat=Field("{x}.graph.to_matrix('amat.pag')", ADJACENCY),
    **_RECORD,
)
_SKELETON = ("m.max", "fixedGaps", "fixedEdges", "NAdelete")
_VOTES = ("skel.method", "conservative", "maj.rule")
_CONTEXT = ("selectionBias", "jci")
_CLUSTER = ("num.cores", "num_workers", "workers", "mem.efficient")
_OPTIONS: dict[str, tuple[str, ...]] = {
    "skeleton": (*_SKELETON, "method"),
    "pc": (*_SKELETON, *_VOTES, "u2pd", "solve.confl"),
    "rfci": (*_SKELETON, *_VOTES, "rules"),
    "fci": (*_SKELETON, *_VOTES, *_CONTEXT, "rules", "type", "pdsep.max", "doPdsep", "biCC"),
    "fciPlus": _CONTEXT,
}
_OPTIONS |= {
    "tskeleton": (*_OPTIONS["skeleton"], "tiers"),
    "tpc": ("m.max", *_VOTES, "forbEdges", "tiers", "context.all", "context.tier"),
    **{
        f"{search}_{way}": (*_OPTIONS[search], *_CLUSTER)
        for search in ("skeleton", "pc", "fci", "rfci")
        for way in ("stable", "parallel")
    },
}
_TESTS = ("gaussCItest", "disCItest", "binCItest", "dsepTest", "dsepAMTest")


def built_in_test(site: Site, name: str, statistics: Value, labels: Value | None = None) -> str:
    """Without `labels`, it is asked by position."""
    statistics = statistics if statistics.items is not None else site.once(statistics, "statistics")

    def part(key: str) -> Value:
        return part_of(site, statistics, key)

    def table(key: str) -> Value:
        return part(key) if labels else part(key).matrix()

    named: dict[str, Any] = {"labels": labels}
    if name == "gaussCItest":
        return f"cp.GaussCITest({joined([table('C'), part('n').scalar()], named)})"
    if name == "dsepTest":
        graph = as_graph(part("g"))
        return f"cp.DSepTest(cp.Graph({joined([f'{graph}.marks', *filter(None, [labels])])}))"
    if name == "dsepAMTest":
        arguments = joined([part("g").matrix(), repr("amat.pag")], named)
        return f"cp.DSepAMTest(cp.Graph.from_matrix({arguments}))"
    if name == "disCItest" and has_part(statistics, "nlev"):
        named["nlev"] = part("nlev").array()
    if has_part(statistics, "adaptDF") and part("adaptDF").literal is not False:
        named["adapt_df"] = part("adaptDF")
    return f"cp.{name[0].upper()}{name[1:3]}CITest({joined([table('dm')], named)}, like_r=True)"


def _own_test(site: Site, function: Value, statistics: Value, labels: Value) -> str:
    """The script's test counts variables from 1, and our searches name them."""
    statistics, name = site.once(statistics, "statistics"), site.temporary("test")
    x, y, given = (
        Value(site.temporary(one), type_)
        for one, type_ in [("x", INT), ("y", INT), ("given", _POSITIONS)]
    )
    with site.translator.collecting() as steps:
        answer = site.apply(Node("value", value=function), x, y, given, statistics).scalar()
    if not steps:
        return f"by_position(lambda {x.code}, {y.code}, {given.code}: {answer}, {labels})"
    with site.indented(f"def {name}({x.code}, {y.code}, {given.code}):"):
        site.emit(*steps, f"return {answer}")
    return f"by_position({name}, {labels})"


def search_test(
    site: Site, test: Value, statistics: Value, labels: Value
) -> tuple[str, dict[str, Any]]:
    """A search's first argument, and the keywords that go with it."""
    name = test.require("function").type.cls.removeprefix(BUILT_IN)
    if name in MICD_TESTS:
        return micd_test(site, name, statistics, labels), {"like_r": True}
    if name not in _TESTS:
        labels = site.once(labels, "labels")
        return _own_test(site, test, statistics, labels), {"labels": labels}
    if name == "gaussCItest" and "correlations" in site.translator.notes["tolerated"]:
        labels = site.once(labels, "labels")
        statistics = statistics if statistics.items else site.once(statistics, "statistics")
        parts = [part_of(site, statistics, "C"), part_of(site, statistics, "n").scalar(), labels]
        return f"lenient_gauss_test({joined(parts)})", {"labels": labels}
    is_discrete = name in ("disCItest", "binCItest")
    return built_in_test(site, name, statistics, labels), {"like_r": True} if is_discrete else {}


@translates(*_OPTIONS)
def search(
    site: Site,
    suffStat: Value,
    indepTest: Value,
    alpha: Value,
    labels: Value | None = None,
    p: Value | None = None,
    **options: Value,
) -> Value:
    if not (labels or p):
        raise site.refuse("without labels or p")
    names = labels.cast("str").listed() if labels else numbered(p and p.integer())
    name, _, way = site.name.partition("_")
    names = site.once(names, "labels") if name in ("tpc", "tskeleton") else names
    test, needed = search_test(site, indepTest, suffStat, names)
    chosen = keywords(site, options, _OPTIONS[site.name])
    chosen = {key: one for key, one in chosen.items() if key not in map(snake_case, _CLUSTER)}
    if way:
        chosen = _of_parallel_pc(name, way, chosen)
    elif name in ("tpc", "tskeleton"):
        if chosen.pop("skel_method", "'stable'") != "'stable'":
            raise site.refuse("with the parallel skeleton, which conditions on other sets")
        chosen = _of_tpc(chosen, names)
    votes_in_pag = name in ("fci", "rfci") and chosen.keys() & {"conservative", "maj_rule"}
    chosen |= needed | ({"like_r": True} if votes_in_pag or "fixed_gaps" in chosen else {})
    chosen |= {"rng": site.rng} if chosen.get("u2pd", "'relaxed'") != "'relaxed'" else {}
    function = "fci_plus" if name == "fciPlus" else name
    code = f"cp.{function}({joined([test], {'alpha': alpha.scalar(), **chosen})})"
    return Value(code, FCI_FIT if "fci" in name else PC_FIT)


def _of_parallel_pc(search: str, way: str, chosen: dict[str, Any]) -> dict[str, Any]:
    unused = ("solve_confl", *(("method", "skel_method") if way == "parallel" else ()))
    kept = {key: one for key, one in chosen.items() if key not in unused}
    return kept | ({"pdsep_vote": True, "like_r": True} if search == "fci" else {})


def _of_tpc(chosen: dict[str, Any], labels: Value) -> dict[str, Any]:
    if "tiers" in chosen:
        chosen["tiers"] = f"dict(zip({labels}, {chosen['tiers'].listed()}, strict=True))"
    if "forb_edges" in chosen:
        chosen["forbidden"] = chosen.pop("forb_edges").matrix()
    for key in sorted(chosen.keys() & {"context_all", "context_tier"}):
        one = chosen[key].listed()
        chosen[key] = one if one.dtype == "str" else f"[{labels}[int(k) - 1] for k in {one}]"
        chosen |= {"like_r": True} if "forbidden" in chosen else {}
    return chosen


@translates("MeekRules")
def meek_rules(site: Site, gInput: Value, **options: Value) -> Value:
    chosen = keywords(site, options, ["solve.confl", "rules"])
    return Value(f"cp.meek_rules({joined([gInput.to(PC_FIT)], chosen)})", PC_FIT)


@translates("dag2pag")
def dag2pag(
    site: Site,
    suffStat: Value,
    indepTest: Value,
    graph: Value,
    L: Value,
    alpha: Value,
    **options: Value,
) -> Value:
    dag = site.once(as_graph(graph), "dag")
    test, needed = search_test(site, indepTest, suffStat, site.call("nodes", dag))
    needed.pop("labels", None)
    chosen = keywords(site, options, ["rules"]) | needed
    hidden = labels_at(dag, L.array() if L.form == "scalar" else L)
    return Value(
        f"with_numbered_nodes(cp.dag2pag({joined([dag, hidden, test, alpha], chosen)}))", FCI_FIT
    )


@translates("udag2pdag", "udag2pdagRelaxed")
def orient(site: Site, gInput: Value, **options: Value) -> Value:
    is_relaxed = site.name != "udag2pdag"
    chosen = keywords(
        site, options, ["solve.confl", "orientCollider", "rules"] if is_relaxed else []
    )
    chosen |= {} if is_relaxed else {"rng": site.rng}
    return Value(
        f"cp.udag2pdag{'_relaxed' * is_relaxed}({joined([gInput.to(PC_FIT)], chosen)})", PC_FIT
    )


@translates(*_TESTS)
def one_test(site: Site, x: Value, y: Value, S: Value, suffStat: Value) -> Value:
    return Value(f"{built_in_test(site, site.name, suffStat)}({joined(question(x, y, S))})", FLOAT)


@translates("gSquareBin")
def g_square_bin(
    site: Site,
    x: Value,
    y: Value,
    S: Value,
    dm: Value,
    adaptDF: Value | None = None,
    **options: Value,
) -> Value:
    return g_square_dis(site, x, y, S, dm, None, adaptDF, **options)


@translates("gSquareDis")
def g_square_dis(
    site: Site,
    x: Value,
    y: Value,
    S: Value,
    dm: Value,
    nlev: Value | None = None,
    adaptDF: Value | None = None,
    **options: Value,
) -> Value:
    chosen = keywords(
        site, {"nlev": nlev, "adaptDF": adaptDF, **options}, ["nlev", "adaptDF", "n.min"]
    )
    function = "g_square_dis" if site.name == "gSquareDis" else "g_square_bin"
    return Value(
        f"cp.{function}({joined([*question(x, y, S), dm.matrix()], chosen)}, like_r=True)", FLOAT
    )


@translates("pcorOrder")
def pcor_order(
    site: Site, i: Value, j: Value, k: Value, C: Value, cut_at: Value | None = None
) -> Value:
    return Value(
        f"cp.pcor_order({joined([*question(i, j, k), C.matrix()], {'cut_at': cut_at})})", FLOAT
    )


@translates("zStat")
def z_stat(site: Site, x: Value, y: Value, S: Value, C: Value, n: Value) -> Value:
    return Value(f"cp.z_stat({joined([*question(x, y, S), C.matrix(), n])})", FLOAT)


@translates("condIndFisherZ")
def fisher_z(
    site: Site,
    x: Value,
    y: Value,
    S: Value,
    C: Value,
    n: Value,
    cutoff: Value,
    verbose: Value | None = None,
) -> Value:
    return Value(
        f"cp.cond_ind_fisher_z({joined([*question(x, y, S), C.matrix(), n, cutoff])})", BOOL
    )


@translates("mcor")
def mcor(site: Site, dm: Value, method: Value | None = None) -> Value:
    code = f"cp.mcor({joined([dm], {'method': method})})"
    return (
        Value(code, ADJACENCY)
        if dm.type.columns
        else Value(f"np.asarray({code})", Type("matrix", "float"))
    )


_SELECTION = object_class(
    "pcSelect",
    "PCSelectResult",
    G=Field("{x}.g", Type("series", "bool")),
    zMin=Field("{x}.z_min.to_numpy()", Type("array", "float")),
)


@translates("pcSelect")
def pc_select(
    site: Site,
    y: Value,
    dm: Value,
    alpha: Value,
    corMethod: Value | None = None,
    verbose: Value | None = None,
) -> Value:
    return Value(
        f"cp.pc_select({joined([y.array(), dm, alpha], {'cor_method': corMethod})})", _SELECTION
    )


@translates("getNextSet")
def get_next_set(site: Site, n: Value, k: Value, set: Value) -> Value:
    type_ = Type("dict", fields=(("nextSet", _POSITIONS), ("wasLast", BOOL)))
    return Value(f"next_subset({n.integer()}, {set.array().cast('int')})", type_)


@translates("udag2pag")
def udag2pag(site: Site, pag: Value, sepset: Value, **options: Value) -> Value:
    chosen = keywords(site, options, ["rules", "orientCollider"])
    graph = site.once(as_graph(pag.then(f"{pag} != 0")), "skeleton")
    sets = f"named_sets({sepset.require('list')}, {graph}.labels)"
    found = Value(f"cp.udag2pag({joined([graph, sets], chosen)}).to_matrix('amat.pag')", ADJACENCY)
    return found if pag.type.columns else found.matrix()


@translates("corGraph")
def cor_graph(
    site: Site, dm: Value, alpha: Value | None = None, Cmethod: Value | None = None
) -> Value:
    named = (
        dm
        if dm.type.columns
        else dm.frame().then(f"{dm.frame()}.rename(columns=lambda k: str(k + 1))")
    )
    return Value(f"cp.cor_graph({joined([named], {'alpha': alpha, 'c_method': Cmethod})})", GRAPH)
