"""Rewrite the generated part of three pages. A test keeps them current."""

import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

import pycausal_port
import r_reference
from r_reference.bindings.lookup import find_port
from r_reference.expression import Attribute, Call, Module
from r_reference.port import Arguments
from r_reference.specs import PCALG, all_specs
from r_reference.specs.coverage import NOT_PORTED
from r_reference.store import load_fixture, shipped_fixtures

DOCS = Path(__file__).parent
MARKER = "<!-- The rest of this page is written by docs/generate.py. -->\n"
EVERYDAY = ("pc", "skeleton", "fci", "rfci", "ges", "gies", "ida", "ICP", "hiddenICP", "lingam")


def python_name(function: str) -> str:
    """What our binding calls for a function, read off its first random fixture."""
    case = load_fixture(shipped_fixtures() / function / "random-000.json").case
    node, names = find_port().describe(Arguments(case)), []
    while not isinstance(node, Module):
        assert isinstance(node, Call | Attribute)
        if isinstance(node, Attribute):
            names.insert(0, node.name_)
        node = node.function_ if isinstance(node, Call) else node.owner_
    return ".".join(name for name in names if name != "from_state")


def coverage() -> Iterator[str]:
    specs = [spec for spec in all_specs().values() if spec.reference == PCALG]
    exports = {spec.function: spec for spec in specs if spec.call is None}
    yield f"pcalg exports {len({*exports, *NOT_PORTED})} names; {len(exports)} have a port.\n"
    yield "| R | Python | Fields compared, or why there is no port |\n|---|---|---|"
    for name in sorted({*exports, *NOT_PORTED}, key=lambda name: (name.lower(), name)):
        if name in exports:
            yield f"| `{name}` | `{python_name(name)}` | {', '.join(exports[name].fields)} |"
        else:
            yield f"| `{name}` | | {NOT_PORTED[name]} |"
    yield "\n## Methods, and other references\n"
    yield "| Reference | Function | Python | Fields compared |\n|---|---|---|---|"
    for name, spec in sorted(all_specs().items(), key=lambda item: item[1].reference.name):
        if name not in exports:
            cells = [spec.reference.name, f"`{name}`", f"`{python_name(name)}`"]
            yield f"| {' | '.join(cells)} | {', '.join(spec.fields)} |"


def differences() -> Iterator[str]:
    functions, fields = defaultdict(list), defaultdict(set)
    for function, binding in sorted(find_port().bindings.items()):
        for rule in binding.known:
            key = (rule.name, rule.reference_does, rule.port_does, _expectation(rule))
            functions[key].append(function)
            fields[key].update(rule.fields)
    home = {key: min(names, key=_by_use) for key, names in functions.items()}
    ordered = sorted(functions, key=lambda key: (_by_use(home[key]), key))
    for function, keys in groupby(ordered, home.get):
        yield f"### `{function}`\n"
        for key in keys:
            name, reference_does, port_does, expectation = key
            others = [one for one in functions[key] if one != function]
            also = f"Also in {_code(others)}. " if others else ""
            excused = f"{expectation}: {_code(sorted(fields[key]))}."
            yield f"**{name}.** {reference_does} {port_does} {also}{excused}\n"


def _by_use(function: str) -> tuple[int, str]:
    return (*EVERYDAY, function).index(function), function.lower()


def _expectation(rule: r_reference.KnownDifference) -> str:
    if rule.repair_if is None:
        return "Must be a refusal that names the fault"
    return "Must meet an invariant" if rule.requires else "Must equal the repaired answer"


def api() -> Iterator[str]:
    for package in (pycausal_port, r_reference):
        sections = defaultdict(list)
        for name in package.__all__:
            module = inspect.getmodule(getattr(package, name)).__name__.split(".")
            family = (
                ".".join(module[:2]) if package is pycausal_port and len(module) > 2 else module[0]
            )
            sections[family].append(name)
        for family, names in sorted(sections.items()):
            yield f"## {family}\n\n| Name | What it is |\n|---|---|"
            for name in sorted(names, key=lambda name: (name[0].isupper(), name.lower())):
                item = getattr(package, name)
                summary = inspect.getdoc(item).split("\n\n")[0].replace("\n", " ")
                yield f"| `{name}{_parameters(item)}` | {summary.replace('|', '&#124;')} |"
            yield ""


def _parameters(item: object) -> str:
    if not inspect.isfunction(item):
        return ""
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(item).parameters.values()]
    return re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(bare)))


def _code(names) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))


PAGES: dict[str, Callable[[], Iterator[str]]] = {
    "pcalg-coverage.md": coverage,
    "differences.md": differences,
    "api.md": api,
}


def current_text(name: str) -> str:
    written = (DOCS / name).read_text(encoding="utf-8").partition(MARKER)[0]
    return f"{written}{MARKER}\n" + "\n".join(PAGES[name]()).rstrip() + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(current_text(page), encoding="utf-8")
