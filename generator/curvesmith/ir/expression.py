"""The arithmetic expressions of specs and formulas: syntax tree and parser.

sum     = product {("+" | "-") product}
product = signed {("*" | "/") signed | power}      juxtaposition multiplies: 2i, 9(1 + i)
signed  = ("+" | "-") signed | power
power   = atom ["^" signed]
atom    = integer | name | function "(" sum {"," sum} ")" | "(" sum ")"
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

# Together these keep every recursive walk of a tree well inside Python's stack.
MAX_NESTING = 40
MAX_OPERATORS = 250


class ExpressionError(ValueError):
    """An expression that cannot be read or has no value."""


@dataclass(frozen=True)
class Integer:
    value: int


@dataclass(frozen=True)
class Name:
    text: str


@dataclass(frozen=True)
class Apply:
    """An operator (`+ - * / ^`, or `neg`) or a function, with its arguments."""

    function: str
    arguments: tuple[Expression, ...]


Expression = Integer | Name | Apply

_TOKEN = re.compile(r"0[xX][0-9a-fA-F]+|[0-9]+|[A-Za-z_]\w*(?:\.[A-Za-z]\w*)?|\S", re.ASCII)


def parse(text: str, functions: Collection[str] = (), most_operators: int = MAX_OPERATORS) -> Expression:
    """However many operators there may be, no more than MAX_OPERATORS lie one within another."""
    parser = _Parser(_TOKEN.findall(text), functions, most_operators)
    tree = parser.sum()
    if parser.peek():
        raise ExpressionError(f"unexpected {parser.peek()[:20]!r}")
    return tree


def names_in(tree: Expression) -> Iterator[str]:
    if isinstance(tree, Name):
        yield tree.text
    elif isinstance(tree, Apply):
        for argument in tree.arguments:
            yield from names_in(argument)


def _is_name(token: str) -> bool:
    return token[:1].isascii() and (token[:1].isalpha() or token[:1] == "_")


class _Parser:
    def __init__(self, tokens: list[str], functions: Collection[str], most_operators: int) -> None:
        self._tokens = tokens[::-1]
        self._most_operators = most_operators
        self._heights: dict[int, int] = {}
        self._functions = functions
        self._nesting = 0
        self._operators = 0

    def peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def sum(self) -> Expression:
        tree = self._product()
        while operator := self._take("+", "-"):
            tree = self._apply(operator, tree, self._product())
        return tree

    def _product(self) -> Expression:
        tree = self._signed()
        after_division = False
        while True:
            if operator := self._take("*", "/"):
                tree = self._apply(operator, tree, self._signed())
                after_division = operator == "/"
            elif self.peek() == "(" or _is_name(self.peek()):
                if after_division:
                    raise ExpressionError("a/b c is ambiguous: write (a/b)*c or a/(b*c)")
                tree = self._apply("*", tree, self._power())
            else:
                return tree

    def _signed(self) -> Expression:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise ExpressionError(f"passes the limit of {MAX_NESTING} levels of nesting")
        sign = self._take("+", "-")
        tree = self._signed() if sign else self._power()
        self._nesting -= 1
        return self._apply("neg", tree) if sign == "-" else tree

    def _power(self) -> Expression:
        base = self._atom()
        return self._apply("^", base, self._signed()) if self._take("^") else base

    def _atom(self) -> Expression:
        if not self._tokens:
            raise ExpressionError("the expression ends where a number or a name is expected")
        token = self._tokens.pop()
        if token == "(":
            inner = self.sum()
            self._expect(")")
            return inner
        if token[0] in "0123456789":
            return Integer(int(token, 16 if token[:2].lower() == "0x" else 10))
        if not _is_name(token):
            raise ExpressionError(f"unexpected {token!r}")
        if token not in self._functions:
            return Name(token)
        self._expect("(")
        arguments = [self.sum()]
        while self._take(","):
            arguments.append(self.sum())
        self._expect(")")
        return self._apply(token, *arguments)

    def _apply(self, function: str, *arguments: Expression) -> Apply:
        self._operators += 1
        if self._operators > self._most_operators:
            raise ExpressionError(f"passes the limit of {self._most_operators} operators")
        tree = Apply(function, arguments)
        self._heights[id(tree)] = 1 + max(self._heights.get(id(each), 0) for each in arguments)
        if self._heights[id(tree)] > MAX_OPERATORS:
            raise ExpressionError(f"passes the limit of {MAX_OPERATORS} operators in a row")
        return tree

    def _take(self, *wanted: str) -> str:
        return self._tokens.pop() if self.peek() in wanted else ""

    def _expect(self, wanted: str) -> None:
        if not self._take(wanted):
            found = repr(self.peek()[:20]) if self._tokens else "the end"
            raise ExpressionError(f"expected {wanted!r} but found {found}")
