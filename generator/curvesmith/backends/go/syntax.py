"""Expressions of Go, with the spaces that gofmt gives them. Those depend on how deep an operator lies."""

from dataclasses import dataclass

KEYWORDS = frozenset(
    [
        "break",
        "case",
        "chan",
        "const",
        "continue",
        "default",
        "defer",
        "else",
        "fallthrough",
        "for",
        "func",
        "go",
        "goto",
        "if",
        "import",
        "interface",
        "map",
        "package",
        "range",
        "return",
        "select",
        "struct",
        "switch",
        "type",
        "var",
    ]
)
_LEVELS = ("||", "&&", "== != < <= > >=", "+ - | ^", "* / % << >> &")
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS, 1) for symbol in symbols.split()}
_SUM, _PRODUCT = 4, 5
_ON_BITS = ("|", "^", "&", "<<", ">>")


@dataclass(frozen=True)
class Binary:
    left: "Node"
    symbol: str
    right: "Node"


@dataclass(frozen=True)
class Unary:
    symbol: str
    operand: "Node"


@dataclass(frozen=True)
class Group:
    inner: "Node"


@dataclass(frozen=True)
class Applied:
    """A call, a conversion, an index or a slice. An end of a slice may be empty."""

    base: "Node"
    brackets: str
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Selected:
    base: "Node"
    member: str


Node = str | Binary | Unary | Group | Applied | Selected


def binary(left: Node, symbol: str, right: Node) -> Binary:
    """With the parentheses that are needed, or that a reader who knows C's precedence would want."""

    def operand(node: Node, is_right: bool) -> Node:
        if not isinstance(node, Binary):
            return node
        own, other = _PRECEDENCE[node.symbol], _PRECEDENCE[symbol]
        is_doubtful = other >= _SUM and node.symbol != symbol and bool({node.symbol, symbol} & {*_ON_BITS})
        return Group(node) if own < other or (own == other and is_right) or is_doubtful else node

    return Binary(operand(left, False), symbol, operand(right, True))


def unary(symbol: str, operand: Node) -> Unary:
    is_loose = isinstance(operand, Binary) or text(operand).startswith("-")
    return Unary(symbol, Group(operand) if is_loose else operand)


def call(name: str, *arguments: Node) -> Applied:
    return Applied(name, "()", arguments)


def may_panic(node: Node) -> bool:
    """Whether it has an index, a cut, a call or a conversion."""
    match node:
        case Binary(left, _, right):
            return may_panic(left) or may_panic(right)
        case Unary(_, inner) | Group(inner) | Selected(inner) | Applied(inner, "[]", ("", "")):
            return may_panic(inner)
    return isinstance(node, Applied)


def text(node: Node, depth: int = 1) -> str:
    match node:
        case Binary(left, symbol, right):
            gap = " " * (_PRECEDENCE[symbol] < _first_tight_level(node, depth))
            is_chain = isinstance(left, Binary) and _PRECEDENCE[left.symbol] == _PRECEDENCE[symbol]
            return f"{text(left, depth + (not is_chain))}{gap}{symbol}{gap}{text(right, depth + 1)}"
        case Unary(symbol, operand):
            return symbol + text(operand, depth)
        case Group(inner):
            return f"({text(inner, max(1, depth - 1))})"
        case Selected(base, member):
            return f"{text(base, depth)}.{member}"
        case Applied(base, "()", items):
            own = depth + (len(items) > 1)
            return f"{text(base, own)}({', '.join(text(each, own) for each in items)})"
        case Applied(base, _, items):
            is_spaced = depth == 1 and all(items) and any(isinstance(each, Binary) for each in items)
            return f"{text(base)}[{(' : ' if is_spaced else ':').join(text(each, depth + 1) for each in items)}]"
    return node


def _first_tight_level(node: Binary, depth: int) -> int:
    """Operators of this precedence or above get no spaces."""
    levels, fused = set[int](), 0
    for each in _ungrouped(node):
        levels.add(_PRECEDENCE[each.symbol])
        if isinstance(each.right, Unary):  # Without a space, the two would read as another token.
            pair = each.symbol + each.right.symbol
            fused = max(fused, _PRODUCT if pair in ("/*", "&&", "&^") else _SUM * (pair in ("++", "--")))
    if fused:
        return fused + 1
    return _SUM if depth > 1 else _PRODUCT if {_SUM, _PRODUCT} <= levels else _PRODUCT + 1


def _ungrouped(node: Node) -> list[Binary]:
    return [node, *_ungrouped(node.left), *_ungrouped(node.right)] if isinstance(node, Binary) else []


def indented(lines: list[str]) -> list[str]:
    return [f"\t{each}".rstrip() for each in lines]
