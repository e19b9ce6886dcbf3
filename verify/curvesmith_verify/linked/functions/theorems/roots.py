"""Square roots, and in a binary field traces and quadratic equations."""

from collections.abc import Sequence
from functools import partial

from curvesmith_verify.linked.functions.elements import Element, Unknown
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.squares import any_unit, as_square, gap, non_square, root_in
from curvesmith_verify.linked.functions.terms import Terms
from curvesmith_verify.linked.functions.theorems import field as field  # Its procedures come first.
from curvesmith_verify.linked.functions.theorems.theorem import Case, theorem

_MOST_DEGREE = 12


def root_of(t: Terms, a: Element, degree: int = 0) -> Element | None:
    """By default in the whole field. Either root may be the one that the code has found."""
    if t.library.premises.stated.is_binary:
        return a.power(t.field.numbers.size // 2)
    if not t.path.decide(t.path.bits.named(("is a square", name := (a.normal(), degree or t.numbers.degree)), 1)[0]):
        return None
    found = t.path.witnesses.get(("root", name))
    return found if isinstance(found, Element) else t.field.of(Unknown(square=name[0]))


def _find_root(degree: int, is_typed: bool, t: Terms, a: Element) -> tuple[Element, int]:
    """In the subfield of this degree, or 0 for the whole field. With `is_typed`, the argument cannot lie elsewhere."""
    degree, root = degree or t.numbers.degree, None
    if t.library.premises.stated.is_binary:
        root = root_of(t, a)
    elif a.is_zero():
        root = a
    elif (parts := as_square(a, degree)) and (factor := root_in(parts[0], degree)):
        root = parts[1] * t.field.constant(-factor if t.path.choice("negates") else factor)
    elif parts and parts[1].is_unit:
        root = None
    elif is_typed or degree == t.numbers.degree:
        t.path.witnesses.pop(name := ("root", (a.normal(), degree)), None)
        t.path.witnesses[name] = root = root_of(t, a, degree)
    else:
        return t.field.anything(), t.path.choice("finds a root")
    return (t.field.anything(), 0) if root is None else (root, 1)


def _finds_root(t: Terms, a: Element, root: Element, result: int) -> bool:
    return result == 1 and t.numbers.is_zero(t.path, root * root - a)


def _prime_cases(_: Library) -> Sequence[Case]:
    """What it calls a root is one, and it finds one for each square."""
    return [
        Case(lambda t: t.field.zero, _finds_root),
        Case(lambda t: t.field_rules.any_square(t.path), _finds_root),
        Case(None, lambda t, a, root, result: not result or _finds_root(t, a, root, result)),
    ]


def square_cases(degree: int, library: Library) -> Sequence[Case]:
    """The square of each w, from 0 on. In an even degree, w = u + v g with u and v in half the degree, or 0."""
    numbers = library.premises.stated.field

    def square(has_u: bool, has_v: bool, t: Terms) -> Element:
        w = any_unit(t.field, degree if degree % 2 else degree // 2) if has_u else t.field.zero
        w += any_unit(t.field, degree // 2) * t.field.constant(gap(numbers, degree)) if has_v else t.field.zero
        return w * w

    return [Case(partial(square, u, v), _finds_root) for u in (False, True) for v in (False, True)[: 2 - degree % 2]]


def _cases(degree: int, library: Library) -> Sequence[Case]:
    numbers = library.premises.stated.field
    degree = degree or numbers.degree

    def other(t: Terms) -> Element:
        return any_unit(t.field, degree).power(2) * t.field.constant(non_square(numbers, degree))

    beyond = [Case(None, lambda *_: True)] * (degree < numbers.degree)  # It must still give an element and a flag.
    return [*square_cases(degree, library), Case(other, lambda _, __, ___, result: not result), *beyond]


_STATEMENT = "gives a root{}, and tells whether there is one"
theorem("base <- base -> word", _STATEMENT.format(" in F_p"), "", "base_sqrt", cases=_prime_cases)(
    partial(_find_root, 1, True)
)
for _name, _degree in {
    "quadratic_sqrt": 2,
    **{f"sqrt_in_degree_{each}": each for each in range(1, _MOST_DEGREE + 1)},
    "fe_sqrt": 0,
}.items():
    _where = f" in F_p^{_degree}" * bool(_degree)
    theorem("fe <- fe -> word", _STATEMENT.format(_where), "", _name, cases=partial(_cases, _degree))(
        partial(_find_root, _degree, False)
    )


@theorem("fe <- fe -> int", "gives a root, or gives 0 and fails if there is none", "fe_sqrt")
def _sqrt(t: Terms, a: Element) -> tuple[Element, int]:
    return (t.field.zero, -1) if (root := root_of(t, a)) is None else (root, 0)


@theorem("<- fe -> word", "gives the trace", procedure="fe_trace")
def _trace(t: Terms, a: Element) -> tuple[int]:
    return (t.numbers.trace(t.path, a),)


@theorem("fe <- fe", "gives the square root", procedure="fe_sqrt_vartime")
def _public_root(t: Terms, a: Element) -> tuple[Element | None]:
    return (root_of(t, a),)


def solution_of(t: Terms, c: Element) -> Element | None:
    """Of z^2 + z = c. Either may be the one that the code has found."""
    found = t.path.witnesses.get(("solution", c))
    return None if t.numbers.trace(t.path, c) else found if isinstance(found, Element) else t.numbers.solution(c)


@theorem("fe <- fe", "solves r^2 + r = c, if the trace of c is 0", procedure="fe_solve_quadratic")
def _solve(t: Terms, c: Element) -> tuple[Element]:
    t.path.witnesses["solution", c] = t.numbers.solution(c) + t.field.integer(t.path.choice("adds 1"))
    return (solution_of(t, c) or t.field.anything(),)
