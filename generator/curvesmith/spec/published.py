"""Whether what was published for a curve, such as its object identifier, holds for a spec that extends its spec."""

from collections.abc import Mapping
from hashlib import shake_128

from curvesmith.ir.expression import Apply, Expression, ExpressionError, Integer, Name, parse
from curvesmith.spec.limits import MAX_INTEGER_BITS, MAX_PRIME_BITS
from curvesmith.spec.numerals import normalise
from curvesmith.spec.tree import Node

_COUNTS = ("order", "cofactor")  # which follow from the equation and the generator
_MOST_STEPS = 2000


def published_for_another(parent: Mapping[str, Node], child: Mapping[str, Node]) -> list[str]:
    """The parent's keys that belong to an equation, or to a generator, which the child has changed."""
    old, new = _Values(parent), _Values(child)
    keys = {*_section(parent, "curve"), *_section(child, "curve")} - {*_COUNTS, "generator"}
    has_equation = old.field == new.field and all(old.of_curve(each) == new.of_curve(each) for each in keys)
    has_generator = has_equation and old.of_curve("generator") == new.of_curve("generator")
    dropped = ["oid"] * (not has_generator) + ["hash_to_curve", "encodings", "pairing"] * (not has_equation)
    return [each for each in dropped if parent.get(each)]


def _section(keys: Mapping[str, Node], name: str) -> dict[str, Node]:
    return found if isinstance(found := keys.get(name), dict) else {}


class _Values:
    """Expressions are compared by their values modulo the prime, where the field's variable is a fixed random number.

    That tells spellings from changes. What cannot be worked out so is compared as text.
    """

    def __init__(self, keys: Mapping[str, Node]) -> None:
        self._curve, self._constants, field = (_section(keys, each) for each in ("curve", "constants", "field"))
        self._prime, self._steps = 0, 0
        prime = self._value(field.get("prime", ""))
        self._prime = prime if isinstance(prime, int) and 1 < prime < 1 << MAX_PRIME_BITS else 0
        self.field = prime, *(self._value(field.get(each, "")) for each in ("polynomial", "extension"))

    def of_curve(self, key: str) -> object:
        return self._value(self._curve.get(key, ""))

    def _value(self, node: Node) -> object:
        if not isinstance(node, str):
            return {x: self._value(y) for x, y in node.items()} if isinstance(node, dict) else [*map(self._value, node)]
        try:
            return node and self._evaluated(self._parsed(node), self._prime)
        except (ExpressionError, ValueError, RecursionError):
            return node, self._constants

    def _parsed(self, text: str) -> Expression:
        return parse(normalise(text, {*self._constants, "p"}))

    def _evaluated(self, tree: Expression, modulus: int) -> int:
        """The modulus 0 is for an integer."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise ValueError
        match tree:
            case Integer(value):
                pass
            case Name(name) if isinstance(text := self._constants.get(name), str):
                value = self._evaluated(self._parsed(text), modulus)
            case Name(name):
                value = self._prime if name == "p" else int.from_bytes(shake_128(name.lower().encode()).digest(3))
            case Apply("^", (a, b)):
                base, exponent = self._evaluated(a, modulus), self._evaluated(b, 0)
                if not modulus and not 0 <= exponent * base.bit_length() <= 2 * MAX_INTEGER_BITS:
                    raise ValueError
                value = pow(base, exponent, modulus or None)
            case Apply(symbol, operands):
                value = _applied(symbol, [self._evaluated(each, modulus) for each in operands], modulus)
        if value.bit_length() > 2 * MAX_INTEGER_BITS:
            raise ValueError
        return value % modulus if modulus else value


def _applied(symbol: str, operands: list[int], modulus: int) -> int:
    a, b = operands[0], operands[-1]
    if symbol != "/":
        return {"neg": -a, "+": a + b, "-": a - b, "*": a * b}[symbol]
    if not modulus and (not b or a % b):
        raise ValueError
    return a * pow(b, -1, modulus) if modulus else a // b
