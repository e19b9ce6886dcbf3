"""Roots of ratios, and the other steps on elements that the standards share."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import product
from typing import Any

from curvesmith_verify.linked.functions.diagrams import Bit, Word
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.path import unknown
from curvesmith_verify.linked.functions.squares import any_unit, as_square, root_in
from curvesmith_verify.linked.functions.terms import Terms
from curvesmith_verify.linked.functions.theorems.roots import square_cases
from curvesmith_verify.linked.functions.theorems.theorem import Case, theorem
from curvesmith_verify.reference import field as reference
from curvesmith_verify.reference.ristretto import even_root

_even_root = cache(even_root)  # Each path asks for the same one.


def _non_square(library: Library, degree: int) -> reference.Element:
    numbers = library.premises.stated.field
    found = numbers(*(library.premises.constants["root_of_unity"] if degree == 1 else library.non_square))
    if not found or root_in(found, degree) or (degree == 1 and any(found.coefficients[1:])):
        raise unknown("its non-square is none")
    return found


def _two_adic(t: Terms) -> tuple[int, int]:
    """p - 1, as an odd number and a power of two."""
    even = (t.field.numbers.p - 1) & (1 - t.field.numbers.p)
    return (t.field.numbers.p - 1) // even, even


def _root_power(t: Terms, a: Element) -> Element:
    if not (exponent := _two_adic(t)[0] // 2):
        return t.field.one
    return a.power(exponent) if len(a.terms) < 2 else t.field.named(("root power", a))


def _ratio_root(degree: int, t: Terms, u: Element, v: Element) -> tuple[Element, Word]:
    """Degree 0 is the whole field. A call may find either root, and a theorem takes each in turn."""
    degree = degree or t.numbers.degree
    name = "root of ratio", degree, u.normal(), v.normal()
    found: Any = t.path.witnesses.get(name, ())
    if not t.result or t.uses[name] == len(found):
        own = _known_root(t, degree, u, v) or (t.field.anything(), t.path.bits.named(name, 1))
        found = t.path.witnesses[name] = (*found, own)
    t.uses[name] += 1
    return found[t.uses[name] - 1 if t.result else -1]  # type: ignore[no-any-return]


def _known_root(t: Terms, degree: int, u: Element, v: Element) -> tuple[Element, Word] | None:
    if v.is_zero() or (u.is_zero() and v.is_unit):
        return t.field.zero, (int(v.is_unit),)
    if not v.is_unit or not (parts := as_square(u / v, degree)):
        return None
    factor, y = parts
    if not (is_square := bool(root_in(factor, degree))) and t.numbers.is_zero(t.path, y):
        return None
    root = root_in(factor if is_square else factor * _non_square(t.library, degree), degree)
    assert root
    return y * t.field.constant(-root if t.path.choice("negates") else root), (int(is_square),)


def _is_root(degree: int, is_square: bool, t: Terms, u: Element, v: Element, *others: Any) -> bool:
    *_, root, result = others
    if v.is_zero():
        return bool(root.is_zero()) and result == 0
    factor = t.field.one if is_square else t.field.constant(_non_square(t.library, degree))
    return result == is_square and t.numbers.is_zero(t.path, root * root * v - factor * u)


def _prime_cases(library: Library) -> Sequence[Case]:
    """By u v, which is 0, or a square, or a square times a non-square whose odd power is the inverse of N."""

    def given(is_square: bool | None, has_v: bool, t: Terms) -> list[Element]:
        v, (odd, even) = any_unit(t.field, 1), _two_adic(t)
        whole = t.field.zero if is_square is None else t.field_rules.any_square(t.path)
        if is_square is False:
            whole *= t.field.constant(_non_square(library, 1) ** (-pow(odd, -1, even) % even))
        return [*([whole / v, v] if has_v else [t.field.anything(), t.field.zero]), _root_power(t, whole)]

    kinds = ((None, False), (None, True), (True, True), (False, True))
    return [Case(holds=partial(_is_root, 1, each[0] is not False), values=partial(given, *each)) for each in kinds]


_STATEMENT = "gives a root of u / v{}, or else of that times a fixed non-square, and tells which"


@theorem("base <- base base base -> word", _STATEMENT.format(" in F_p"), "", "root_from_power", cases=_prime_cases)
def _from_power(t: Terms, u: Element, v: Element, power: Element) -> tuple[Element, Word]:
    if power != _root_power(t, u * v):
        raise unknown("it may be given another power")
    return _ratio_root(1, t, u, v)


theorem("base <- base base -> word", _STATEMENT.format(" in F_p"), "", "base_root_of_ratio")(partial(_ratio_root, 1))


def _cases(library: Library) -> Sequence[Case]:
    """By u / v. A non-square is a square over the fixed one. The norm of what is not 0 is not 0."""
    if (degree := library.premises.stated.field.degree) == 1:
        return [Case()]

    def given(square: Case, is_square: bool, t: Terms) -> list[Element]:
        assert square.value
        a, v = square.value(t), any_unit(t.field, degree)
        if not is_square and degree == 2 and (norm := as_square(t.field.norm(a), 1)):
            t.path.assume(t.path.bits.negation(t.field.zero_test(t.path, norm[1])))
        return [a * v if is_square else a * v / t.field.constant(_non_square(library, degree)), v]

    squares = square_cases(degree, library)
    others = squares[1:] if degree == 2 else [Case(lambda t: any_unit(t.field, degree).power(2))]
    kinds = [*((each, True) for each in squares), *((each, False) for each in others)]
    undefined = Case(holds=partial(_is_root, degree, False), values=lambda t: [t.field.anything(), t.field.zero])
    return [undefined, *(Case(holds=partial(_is_root, degree, y), values=partial(given, x, y)) for x, y in kinds)]


ratio_root = theorem("fe <- fe fe -> word", _STATEMENT.format(""), "", "fe_root_of_ratio", cases=_cases)(
    partial(_ratio_root, 0)
)


def twisted_root(t: Terms, u: Element, v: Element, non_square: reference.Element) -> tuple[Element, bool]:
    """Of u / v if that is a square, and otherwise of its product with this non-square."""
    root, (bit,) = ratio_root(t, u, v)
    own = _non_square(t.library, t.numbers.degree)
    if (is_square := t.path.decide(bit)) or own == non_square:
        return root, is_square
    return root * t.field.constant(_even_root(non_square / own)), False


@theorem("lanes <- lanes", "raises each to the power that a root starts from", procedure="root_powers")
def _powers(t: Terms, elements: Sequence[Element]) -> tuple[list[Element]]:
    return ([_root_power(t, each) for each in elements],)


def _zeros_and_units(_: Library) -> Sequence[Case]:
    def given(are_zero: Sequence[bool], t: Terms) -> list[Element]:
        return [t.field.zero if each else t.field.unit() for each in are_zero]

    return [Case(partial(given, each)) for each in product((False, True), repeat=2)]


@theorem("fes <- fes", "gives the inverse of each, or 0 for 0", procedure="fe_invert_two", cases=_zeros_and_units)
def _invert_two(_: Terms, elements: Sequence[Element]) -> tuple[list[Element]]:
    return ([each.inverse() for each in elements],)


@theorem("fe <- open fe", "gives a or -a, whichever has this sign", procedure="fe_with_sign", opaque_bits=0)
def with_sign(t: Terms, sign: Bit, a: Element) -> Sequence[Element]:
    return (-a if t.path.decide(t.path.bits.differ(t.sign(a), sign)) else a,)
