"""The searches of tpc and ParallelPC, whose results are pcalg's."""

from dataclasses import replace

from . import PARALLEL_PC, PCALG, TPC, fci, pc, r_package, register

# ParallelPC calls their functions without importing them.
_ATTACHED = (PCALG, r_package("parallel"))
_LIKE = {spec.function: spec for spec in (*pc.SPECS, *fci.SPECS)}

register(
    replace(_LIKE["pc"], reference=TPC, function="tpc"),
    replace(_LIKE["skeleton"], reference=TPC, function="tskeleton"),
    replace(_LIKE["udag2pdagRelaxed"], reference=TPC, function="MeekRules"),
    *(
        replace(
            _LIKE[search], reference=PARALLEL_PC, function=f"{search}_{way}", also_needs=_ATTACHED
        )
        for search in ("skeleton", "pc", "fci", "rfci")
        for way in ("stable", "parallel")
    ),
)
