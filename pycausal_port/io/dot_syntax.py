"""The grammar of Graphviz's DOT, and of DAGitty's dialect, which has more kinds of arrow.

pydot cannot read either ``a -> b, c`` or DAGitty's arrows.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple, TypeAlias

from ..errors import InputError

Facts: TypeAlias = dict[str, str]

DAGITTY_HEADINGS = ("dag", "pdag", "mag", "pag")
MOST_EDGES, MOST_LEVELS = 1_000_000, 100
_LETTER = r"0-9A-Za-z_.\x80-\U0010ffff"
_TOKEN = re.compile(
    rf"""//[^\n]*|\#[^\n]*|/\*.*?\*/|[\s\ufeff]+
    |"(?P<quoted>(?:\\.|[^"\\])*+)"
    |(?P<arrow>[<@]-[>@-]?|--[>@]?|-[>@])
    |(?P<word>-?(?:(?!\s)[{_LETTER}])++)
    |(?P<sign>/\*|.)""",
    re.VERBOSE | re.DOTALL,
)


class Arrow(NamedTuple):
    source: str
    text: str
    target: str
    facts: Facts


@dataclass
class Document:
    heading: str
    settings: Facts = field(default_factory=dict)
    nodes: dict[str, Facts] = field(default_factory=dict)
    arrows: list[Arrow] = field(default_factory=list)


class _Token(NamedTuple):
    sort: str
    text: str
    start: int


def parse(text: str) -> Document:
    return _Parser(text).document


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, _tokens(text)
        self._next = next(self._tokens)
        self._take("word", "strict")
        heading = self._next.text.lower()
        if heading not in ("graph", "digraph", *DAGITTY_HEADINGS):
            raise self._error("digraph, graph, dag, pdag, mag or pag")
        self._take("word")
        self.document = Document(heading)
        if not self._at("sign", "{"):
            self._name()
        self._block({"graph": self.document.settings, "node": {}, "edge": {}}, 0)
        self._take("sign", ";")
        if not self._at("end"):
            raise self._error("the end of the file, which may hold one graph")

    def _block(self, defaults: dict[str, Facts], level: int) -> list[str]:
        """Read the statements in braces. Returns the nodes that they mention."""
        if level > MOST_LEVELS:
            raise InputError(f"its braces are nested more than {MOST_LEVELS} deep")
        if not self._take("sign", "{"):
            raise self._error("{")
        members: dict[str, None] = {}
        while not self._take("sign", "}"):
            if not (self._take("sign", ";") or self._take("sign", ",")):
                members |= dict.fromkeys(self._statement(defaults, level))
        return list(members)

    def _statement(self, defaults: dict[str, Facts], level: int) -> list[str]:
        first = None
        if not self._at_block():
            is_bare, first = self._at("word"), self._name()
            if self._take("sign", "="):
                defaults["graph"][first] = self._name()
                return []
            if is_bare and self._is_dot and first.lower() in defaults and self._at("sign", "["):
                defaults[first.lower()] |= self._attributes()
                return []
        is_list = first is not None
        ends, arrows = [self._ends(first, defaults, level)], []
        while arrow := self._take("arrow"):
            arrows.append(arrow.text)
            ends.append(self._ends(None, defaults, level))
        facts, found = self._attributes(), self.document.arrows
        for node in ends[0] if is_list and not arrows else ():
            self.document.nodes[node] |= facts
        facts = defaults["edge"] | facts
        for sources, text, targets in zip(ends, arrows, ends[1:], strict=False):
            if len(found) + len(sources) * len(targets) > MOST_EDGES:
                raise InputError(f"it has more than {MOST_EDGES:,} edges")
            found += [Arrow(a, text, b, facts) for a, b in product(sources, targets)]
        return [node for group in ends for node in group]

    def _ends(self, first: str | None, defaults: dict[str, Facts], level: int) -> list[str]:
        """One side of an arrow: a subgraph, or nodes with commas between them."""
        if first is None and self._at_block():
            if self._take("word") and not self._at("sign", "{"):
                self._name()
            return self._block({sort: dict(facts) for sort, facts in defaults.items()}, level + 1)
        names = [self._name() if first is None else first]
        while True:
            self.document.nodes.setdefault(names[-1], dict(defaults["node"]))
            while self._take("sign", ":"):  # A port only says where a line touches the node.
                self._name()
            if not self._take("sign", ","):
                return names
            names.append(self._name())

    def _attributes(self) -> Facts:
        facts = {}
        while self._take("sign", "["):
            while not self._take("sign", "]"):
                if not (self._take("sign", ",") or self._take("sign", ";")):
                    key = self._name()
                    facts[key] = self._name() if self._take("sign", "=") else "true"
        return facts

    def _name(self) -> str:
        if token := self._take("word") or self._take("html"):
            return token.text
        parts: list[str] = []
        while not parts or self._take("sign", "+"):
            if not (token := self._take("quoted")):
                raise self._error("a name")
            parts.append(re.sub(r'\\(?:(["\\])|\r?\n)', r"\1", token.text))
        return "".join(parts)

    @property
    def _is_dot(self) -> bool:
        return self.document.heading not in DAGITTY_HEADINGS

    def _at_block(self) -> bool:
        return self._at("sign", "{") or (self._is_dot and self._at("word", "subgraph"))

    def _at(self, sort: str, text: str | None = None) -> bool:
        return self._next.sort == sort and (text is None or text == self._next.text.lower())

    def _take(self, sort: str, text: str | None = None) -> _Token | None:
        if not self._at(sort, text):
            return None
        taken, self._next = self._next, next(self._tokens)
        return taken

    def _error(self, wanted: str) -> InputError:
        line = self._text.count("\n", 0, self._next.start) + 1
        if self._at("end"):
            return InputError(f"the text ends on line {line}, before the graph's closing brace")
        return InputError(f"line {line} has {self._next.text[:40]!r} in place of {wanted}")


def _tokens(text: str) -> Iterator[_Token]:
    start = 0
    while match := _TOKEN.match(text, start):
        sort, end = match.lastgroup, match.end()
        if sort == "sign" and match[0] == "<":
            end = _html_end(text, start)
            words = re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<br\b[^<>]*>", " ", text[start + 1 : end]))
            yield _Token("html", " ".join(html.unescape(words.removesuffix(">")).split()), start)
        elif sort:
            yield _Token(sort, match[sort], start)
        start = end
    yield _Token("end", "", len(text))


def _html_end(text: str, start: int) -> int:
    depth = 0
    for bracket in re.compile("[<>]").finditer(text, start):
        depth += 1 if bracket[0] == "<" else -1
        if not depth:
            return bracket.end()
    return len(text)
