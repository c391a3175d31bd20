"""pcalg's exports that have no spec, each with the reason."""

_DISPLAY = "An R display method; see `Graph.plot`, `Graph.edges` and `Graph.to_matrix`"

NOT_PORTED = {
    "allDags": "Deprecated for `pdag2allDags`",
    "beta.special": "Deprecated for `ida`",
    "beta.special.pcObj": "Deprecated for `ida`",
    "LINGAM": "Deprecated for `lingam`",
    "pcAlgo": "Deprecated for `pc` and `skeleton`",
    "pcAlgo.Perfect": "A variant of the deprecated `pcAlgo`; `pc` takes a population correlation",
    "possibleDe": "Deprecated for `possDe`",
    "showAmat": "Deprecated; see `Graph.to_matrix`",
    "amat2dag": "An internal step of `pdag2dag`",
    "checkTriple": "An internal step of `pc.cons.intern`",
    "dreach": "An internal step of `backdoor`",
    "find.unsh.triple": "An internal step of `rfci`",
    "getNextSet": "An internal step of `skeleton`; in Python, `itertools.combinations`",
    "legal.path": "An internal step of `pdsep`",
    "qreach": "An internal step of `pdsep`",
    "rfci.vStruc": "An internal step of `rfci`",
    "triple2numb": "An internal step of `pc.cons.intern`",
    "getGraph": "An R accessor method; every result has `.graph`",
    **dict.fromkeys(["iplotPC", "plotAG", "plotSG", "showEdgeList"], _DISPLAY),
    **dict.fromkeys(["plot", "show", "summary"], _DISPLAY),
}
