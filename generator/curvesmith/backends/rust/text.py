"""The layout of Rust, as rustfmt has it with the crate's settings."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from curvesmith.backends.prose import paragraphs

WIDTH = 200
INDENT = "    "
KEYWORDS = frozenset(
    [
        "abstract",
        "as",
        "async",
        "await",
        "become",
        "box",
        "break",
        "const",
        "continue",
        "crate",
        "do",
        "dyn",
        "else",
        "enum",
        "extern",
        "false",
        "final",
        "fn",
        "for",
        "gen",
        "if",
        "impl",
        "in",
        "let",
        "loop",
        "macro",
        "match",
        "mod",
        "move",
        "mut",
        "override",
        "priv",
        "pub",
        "ref",
        "return",
        "self",
        "static",
        "struct",
        "super",
        "trait",
        "true",
        "try",
        "type",
        "typeof",
        "unsafe",
        "unsized",
        "use",
        "virtual",
        "where",
        "while",
        "yield",
    ]
)
_LEVELS = ("if", "||", "&&", "== != < <= > >=", "|", "^", "&", "<< >>", "+ -", "* / %", "as", "unary", "")
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split(" ")}
_ON_BITS = ("|", "^", "&", "<<", ">>")


class Text(NamedTuple):
    """An expression, with its outermost operator."""

    code: str
    operator: str = ""
    is_typed: bool = True  # A bare number is not.

    def within(self, outer: str, is_right: bool = False) -> str:
        """Also in parentheses where Clippy would warn, or where `<` would start the arguments of a type."""
        own, other = _PRECEDENCE[self.operator], _PRECEDENCE[outer]
        is_binary = own < _PRECEDENCE["as"]
        is_doubtful = (outer in _ON_BITS and self.operator != outer) or (outer, self.operator) == ("||", "&&")
        is_loose = own < other or (own == other and is_binary and (is_right or own == _PRECEDENCE["<"]))
        ends_in_type = outer in ("<", "<<") and not is_right and re.search(r" as \w+$", self.code)
        return f"({self.code})" if is_loose or (is_binary and is_doubtful) or ends_in_type else self.code


def joined(a: Text, symbol: str, b: Text) -> Text:
    return Text(f"{a.within(symbol)} {symbol} {b.within(symbol, is_right=True)}", symbol, a.is_typed or b.is_typed)


def cast(a: Text, kind: str) -> Text:
    return Text(f"{a.within('as')} as {kind}", "as")


def listed(start: str, items: Sequence[str], end: str, depth: int = 0) -> list[str]:
    """On one line if that fits, and otherwise with a line for each item."""
    if len(INDENT * depth + (line := f"{start}{', '.join(items)}{end}")) <= WIDTH:
        return [line]
    return [start, *(f"{INDENT}{each}," for each in items), end]


def indented(lines: Iterable[str]) -> list[str]:
    return [(INDENT + each).rstrip() for each in lines]


def documentation(text: str, start: str = "///") -> list[str]:
    """What Markdown would take for a link, a tag or stress is escaped, but for code."""
    lines: list[str] = []
    for own, is_verbatim in paragraphs(text):
        escaped = [re.sub(r"`[^`]*`|[][*]|<(?=\w)|^[-+>]", _escaped, each) for each in own]
        lines += [""] * bool(lines) + (["```text", *own, "```"] if is_verbatim else escaped)
    return [f"{start} {each}".rstrip() for each in lines]


def _escaped(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith("`") else f"\\{found[0]}"
