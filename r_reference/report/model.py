"""What a run found."""

import shlex
from collections import Counter
from dataclasses import dataclass, field

from ..bindings.lookup import OURS
from ..ordinary import spelling
from ..specs import Reference, spec_for
from ..structural import paths_in
from ..verdict import Outcome, Verdict

AGREEING = (Verdict.MATCH, Verdict.KNOWN_DIFFERENCE)
FAILING = (Verdict.MISMATCH, Verdict.R_FAILED)
ARGUMENT_COLUMNS = ("matches", "misses", "lacks")


@dataclass
class Report:
    """The outcome of each case in a run of `verify` or `fuzz`.

    Attributes
    ----------
    port
        Its name.
    port_version
        That of its distribution.
    outcomes
        Each case's `fixture`, `verdict` and `reason`.
    stale
        The fixtures whose answer the live reference no longer gives.
    missing
        The references that were wanted live but could not be loaded, with the reason.
    """

    port: str
    port_version: str | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    stale: list[Outcome] = field(default_factory=list)
    missing: dict[Reference, str] = field(default_factory=dict)

    @property
    def counts(self) -> Counter[Verdict]:
        """The number of cases with each verdict."""
        return Counter(outcome.verdict for outcome in self.outcomes)

    @property
    def by_function(self) -> dict[tuple[str, str], Counter[Verdict]]:
        """Verdicts by reference and function, in the order of their names."""
        table: dict[tuple[str, str], Counter[Verdict]] = {}
        for outcome in self.outcomes:
            spec = spec_for(outcome.fixture.case.function)
            table.setdefault((spec.reference.name, spec.function), Counter())[outcome.verdict] += 1
        return dict(sorted(table.items(), key=lambda row: [name.lower() for name in row[0]]))

    @property
    def by_argument(self) -> dict[tuple[str, str], Counter[str]]:
        """By function and argument, the cases that the port matches, misses or lacks it for.

        Only for functions without a spec of which the port has a binding.
        """
        table: dict[tuple[str, str], Counter[str]] = {}
        for outcome in self.outcomes:
            case = outcome.fixture.case
            if outcome.verdict is Verdict.UNSUPPORTED:
                names, column = list(outcome.lacking), "lacks"
            else:
                names = list(case.arguments)
                column = "misses" if outcome.verdict in FAILING else "matches"
            for name in names if spec_for(case.function).by_structure else ():
                table.setdefault((case.function, name), Counter())[column] += 1
        return dict(sorted(table.items(), key=lambda row: row[0][0].lower()))

    @property
    def idle_paths(self) -> dict[str, list[str]]:
        """By function, the paths that were given to `refine` and that no answer has."""
        idle: dict[str, list[str]] = {}
        for fixture in (outcome.fixture for outcome in self.outcomes):
            spec = spec_for(fixture.case.function)
            sought = idle.get(spec.function, spec.fields) if spec.by_structure else ()
            if sought and fixture.answer.error is None:
                found = set(map(spelling, paths_in(fixture.answer.fields)))
                idle[spec.function] = [path for path in sought if spelling(path) not in found]
        return {function: paths for function, paths in idle.items() if paths}

    @property
    def versions(self) -> dict[str, list[str]]:
        """By package, the versions that gave the reference's answers."""
        found: dict[str, set[str]] = {}
        for outcome in self.outcomes:
            for name, version in outcome.fixture.versions.items():
                found.setdefault(name, set()).add(version)
        return {name: sorted(versions) for name, versions in found.items()}

    @property
    def failures(self) -> list[Outcome]:
        """The outcomes that fail the run."""
        return [outcome for outcome in self.outcomes if outcome.verdict in FAILING]

    @property
    def agreeing(self) -> list[Outcome]:
        """The outcomes in which the port gave the answer."""
        return [o for o in self.outcomes if o.verdict in AGREEING and not o.excused_unchecked]

    @property
    def excused_unchecked(self) -> list[Outcome]:
        """The known differences in which nothing said what the port's answer must be."""
        return [outcome for outcome in self.outcomes if outcome.excused_unchecked]

    @property
    def informative(self) -> int:
        """How many agreeing answers held something to get wrong, such as an edge."""
        return sum(
            bool(spec_for(fixture.case.function).informative(fixture.answer.fields))
            for fixture in (outcome.fixture for outcome in self.agreeing)
            if fixture.answer.error is None
        )

    @property
    def counts_as_evidence(self) -> bool:
        """Whether a run of random cases shows anything: most agree, on non-trivial answers."""
        total = len(self.outcomes)
        return len(self.agreeing) >= 0.9 * total and self.informative > total / 2

    @property
    def compared(self) -> int:
        """The number of cases that were compared."""
        return len(self.outcomes) - self.counts[Verdict.UNSUPPORTED]

    @property
    def passed(self) -> bool:
        """Whether the run succeeded."""
        return self.compared > 0 and not self.failures and not self.stale

    def replay_command(self, outcome: Outcome) -> str | None:
        """The command that runs the case of an `outcome` again, if it has a file."""
        if outcome.fixture.path is None:
            return None
        port = [] if self.port == OURS else ["--port", self.port]
        return shlex.join(["r-reference", "verify", str(outcome.fixture.path), *port])
