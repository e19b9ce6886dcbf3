"""What each routine of F_p^12 and each step of Miller's loop must compute, for all inputs. This file is trusted.

An element of F_p^12 is a list of its six coefficients over F_p^2, at the powers of w, where w^6 = xi.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from operator import add

from curvesmith.ir.field import FieldMeaning
from curvesmith.ir.formula import Formula
from curvesmith_verify.algebra.evaluation import Evaluator
from curvesmith_verify.algebra.outputs import calls, require_no_hidden_case
from curvesmith_verify.algebra.ring import Function, Ring
from curvesmith_verify.pairing.groups import PairingFacts
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import require

Row = Sequence[Function]
Members = Mapping[str, Function]
Point = tuple[Function, Function]

KIND = "pairing"
_FLAGS = (False, True)
_SIX = range(6)
# Conjugation fixes these, so where it is applied, two of them make one element of F_p^2.
_UNKNOWNS = ("s2", "t2", "s3", "t3", "z2", "z3", "f", "g", "a", "b", "c", "d")
_BY_COEFFICIENTS = ("fp12_frobenius", "miller_frobenius")  # the laws that pair them so
_LINE_PLACES = {"D": {"y": 0, "x": 1, "one": 3}, "M": {"one": 0, "x": 2, "y": 3}}


def has_tower_law(name: str) -> bool:
    return name[0] != "_" and hasattr(_Laws, name)


def tower_obligations(facts: PairingFacts, field: FieldMeaning, formulas: Sequence[Formula]) -> Iterator[Obligation]:
    for formula in formulas:
        claim = f"{formula.name} {getattr(_Laws, formula.name).__doc__}"
        yield Obligation(KIND, claim, partial(prove_tower_law, facts, field, formula))


def prove_tower_law(facts: PairingFacts, field: FieldMeaning, formula: Formula) -> None:
    require_no_hidden_case(formula)
    conjugates = any(calls(line.expression, "frob") for line in formula.statements)
    require(not conjugates or formula.name in _BY_COEFFICIENTS, "it applies frob, which its law would not see")
    getattr(_Laws(facts, field, formula), formula.name)()


def _members(a: Row) -> Members:
    return {f"c{k}": a[k] for k in _SIX}


def _are_equal(a: Row, b: Row) -> bool:
    return all(x.equals(y) for x, y in zip(a, b, strict=True))


class _Laws:
    """Each public method is the rule for the formula of its name, and its docstring is the claim."""

    def __init__(self, facts: PairingFacts, field: FieldMeaning, formula: Formula) -> None:
        self._facts, self._ring = facts, (ring := Ring(field, reduces_early=False))
        constants = {name: ring.element(value) for name, value in field.constants.items()}
        self._run = partial(Evaluator({"": formula}, constants, ring.integer).each_output, "")
        self._zero, self._one, self._xi = ring.integer(0), ring.integer(1), ring.element(facts.xi.coefficients)
        unknowns = [*map(ring.variable, _UNKNOWNS)]
        self._a, self._b = unknowns[:6], unknowns[6:]
        self._by_coefficients = [x + y * ring.element((0, 1)) for x, y in zip(self._a, self._b, strict=True)]
        self._p = {"x": ring.variable("a"), "y": ring.variable("b")}

    def _term(self, coefficient: Function, power: int = 0) -> Row:
        """coefficient w^power, for any integer power."""
        turns, place = divmod(power, 6)
        scaled = coefficient * self._xi**turns if turns >= 0 else coefficient / self._xi**-turns
        return [scaled if k == place else self._zero for k in _SIX]

    def _sum(self, *terms: Row) -> Row:
        return [reduce(add, each) for each in zip(*terms, strict=True)]

    def _times(self, a: Row, b: Row) -> Row:
        return self._sum(*(self._term(a[i] * b[j], i + j) for i in _SIX for j in _SIX))

    def _w_to_the(self, power: int) -> Function:
        """w^power over w. The power is 1 modulo 6."""
        return self._ring.element((self._facts.xi ** (power // 6)).coefficients)

    def _frobenius(self, a: Row) -> Row:
        factor = self._w_to_the(self._facts.g1.prime)
        return [a[k].conjugate() * factor**k for k in _SIX]

    def _even_frobenius(self, a: Row, times: int) -> Row:
        """a^(p^times), which fixes F_p^2."""
        factor = self._w_to_the(self._facts.g1.prime**times)
        return [a[k] * factor**k for k in _SIX]

    def _result(self, *arguments: Members | Function | bool) -> Row:
        found = self._run(*arguments)[0]
        return [found[f"c{k}"] for k in _SIX]

    def _gives(self, expected: Row, *arguments: Members | Function | bool) -> None:
        require(_are_equal(self._result(*arguments), expected), "it computes something else")

    def fp12_set_one(self) -> None:
        """gives 1"""
        self._gives(self._term(self._one))

    def fp12_select(self) -> None:
        """gives the operand that its flag names"""
        for flag in _FLAGS:
            self._gives(self._a if flag else self._b, flag, _members(self._a), _members(self._b))

    def fp12_mul(self) -> None:
        """multiplies in F_p^12"""
        self._gives(self._times(self._a, self._b), _members(self._a), _members(self._b))

    def fp12_square(self) -> None:
        """squares in F_p^12"""
        self._gives(self._times(self._a, self._a), _members(self._a))

    def fp12_conjugate(self) -> None:
        """raises to p^6"""
        self._gives(self._even_frobenius(self._a, 6), _members(self._a))

    def fp12_frobenius(self) -> None:
        """raises to p"""
        self._gives(self._frobenius(self._by_coefficients), _members(self._by_coefficients))

    @property
    def _in_fp6(self) -> Row:
        return [self._zero if k % 2 else self._a[k] for k in _SIX]

    def fp12_adjugate(self) -> None:
        """raises an element of F_p^6 to p^2 + p^4, and gives its norm"""
        a = self._in_fp6
        others = self._times(self._even_frobenius(a, 2), self._even_frobenius(a, 4))
        self._gives(others, _members(a))
        require(_are_equal(self._term(self._run(_members(a))[1][""]), self._times(a, others)), "it is not the norm")

    def fp12_scale(self) -> None:
        """multiplies an element of F_p^6 by one of F_p^2"""
        self._gives(self._times(self._in_fp6, self._term(self._b[0])), _members(self._in_fp6), self._b[0])

    def fp12_cyclotomic_square(self) -> None:
        """squares each element whose order divides p^4 - p^2 + 1"""
        a = self._a
        left, right = self._times(self._even_frobenius(a, 4), a), self._even_frobenius(a, 2)
        for k, (found, square) in enumerate(zip(self._result(_members(a)), self._times(a, a), strict=True)):
            # In that group left = right, so any multiple of their difference is 0.
            is_multiple = (found - square).scale_degrees(left[k] - right[k], ()) is not None
            require(found.equals(square) or is_multiple, f"coefficient {k} is not that of the square")

    def _line(self, terms: Members) -> Row:
        return self._sum(*(self._term(terms[name], k) for name, k in _LINE_PLACES[self._facts.twist].items()))

    def fp12_mul_line(self) -> None:
        """multiplies by the three terms of a line"""
        terms = dict(zip(("y", "x", "one"), self._b, strict=False))
        self._gives(self._times(self._a, self._line(terms)), _members(self._a), terms)

    def miller_line_at(self) -> None:
        """multiplies the terms in x and y by a point's coordinates"""
        terms = dict(zip(("y", "x", "one"), self._a, strict=False))
        (found,) = self._run(terms, self._p)
        require(all(found[x].equals(terms[x] * self._p.get(x, self._one)) for x in terms), "it computes something else")

    def _on_twist(self, number: int) -> Point:
        x, y = (self._ring.variable(f"{name}{number}") for name in "st")
        self._ring.assume_zero(y**2 - x**3 - self._ring.element(self._facts.g2.coefficients["b"]))
        return x, y

    def _untwisted(self, coordinate: Function, weight: int) -> Row:
        """x has the weight 2, y has 3, and a slope has 1."""
        return self._term(coordinate, weight if self._facts.twist == "D" else -weight)

    def _projective(self, point: Point) -> Members:
        z = self._ring.variable("z1")
        return {"X": point[0] * z, "Y": point[1] * z, "Z": z}

    @staticmethod
    def _require_point(found: Members, expected: Point, denominator: Function) -> None:
        """Z is a power of z1 times this, and so is not 0."""
        require(found["Z"].scale_degrees(denominator, ("z1",)) is not None, "Z can be 0")
        require(
            all(found[x].equals(y * found["Z"]) for x, y in zip("XY", expected, strict=True)), "it is another point"
        )

    def _require_step(self, found: Sequence[Members], first: Point, x: Function, rise: Function, run: Function) -> None:
        """The line through `first` with that slope, which meets the twist again at x."""
        (total, terms), slope, (px, py) = found, rise / run, self._p.values()
        third = slope * slope - first[0] - x
        self._require_point(total, (third, slope * (first[0] - third) - first[1]), run**3)

        across = self._sum(self._term(px), self._untwisted(-first[0], 2))
        value = self._sum(
            self._term(py), self._untwisted(-first[1], 3), self._times(self._untwisted(-slope, 1), across)
        )
        factor = terms["y"] / py
        require(factor.scale_degrees(run, ("z1",)) is not None, "the line's factor can be 0, or depends on the point")
        # F_p^4 = F_p^2[w^3]
        expected = self._times(value, self._term(factor, _LINE_PLACES[self._facts.twist]["y"]))
        require(_are_equal(self._line(terms), expected), "it is another line")

    def miller_start(self) -> None:
        """gives the point or its negative"""
        x, y = self._on_twist(2)
        for negate in _FLAGS:
            self._require_point(self._run({"x": x, "y": y}, negate)[0], (x, -y if negate else y), self._one)

    def miller_double(self) -> None:
        """gives the double, and the tangent's value times a factor in F_p^4 that is not 0"""
        x, y = point = self._on_twist(2)
        self._require_step(self._run(self._projective(point), self._p), point, x, self._ring.integer(3) * x * x, y + y)

    def miller_add(self) -> None:
        """gives the sum of two points that differ in x, and the chord's value times a factor in F_p^4 that is not 0"""
        first, (x, y) = self._on_twist(2), self._on_twist(3)
        for negate in _FLAGS:
            found = self._run(self._projective(first), {"x": x, "y": y}, negate, self._p)
            self._require_step(found, first, x, (-y if negate else y) - first[1], x - first[0])

    def miller_frobenius(self) -> None:
        """applies the Frobenius map of the untwisted curve"""
        given = dict(zip("xy", self._by_coefficients, strict=False))
        (found,) = self._run(given)
        for name, weight in (("x", 2), ("y", 3)):
            expected = self._frobenius(self._untwisted(given[name], weight))
            require(_are_equal(self._untwisted(found[name], weight), expected), f"{name} is not that of the image")
