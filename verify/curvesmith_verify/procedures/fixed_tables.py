"""Checks a table of the generator's multiples against the reference model."""

from collections.abc import Sequence
from functools import cache

from curvesmith_verify.linked.functions.diagrams import Diagrams
from curvesmith_verify.linked.functions.numbers import Numbers
from curvesmith_verify.procedures.memory import Memory, Ref, each, size
from curvesmith_verify.procedures.terms import term
from curvesmith_verify.procedures.theory import Theory, in_tables
from curvesmith_verify.reference.curves import Curve
from curvesmith_verify.reference.models import make_group


def check_table(t: Theory, name: str, factors: Sequence[int]) -> int:
    """That it has the odd multiples of the generator times each factor, which is then assumed. Returns how many."""
    rows = Ref(t.table(name), Memory(t.session))
    entries = _entries(t, name, tuple(factors))
    t.session.assume(
        each(rows, 0, size(rows), lambda k: t.holds(rows[k], in_tables([*map(term, factors)], entries, k)))
    )
    return entries


@cache
def _entries(t: Theory, name: str, factors: tuple[int, ...]) -> int:
    assert t.library.group
    facts, numbers, rows = t.library.group, Numbers(t.library, Diagrams()), t.program.tables[name].value
    field, layout, entries = (
        numbers.field.numbers,
        facts.layouts.get("affine", facts.layouts["entry"]),
        len(rows) // len(factors),
    )
    curve = make_group(facts.inner.model, {name: field(*value) for name, value in facts.inner.coefficients.items()})
    assert isinstance(curve, Curve)
    wanted, generator = [], tuple(field(*each) for each in facts.inner.generator)
    for factor in factors:
        point = curve.multiply(factor % facts.order, generator)
        twice = curve.add(point, point)
        for _ in range(entries):
            wanted.append(point and t.lemmas.affine_members(layout, point))
            point = curve.add(point, twice)

    def stored(words: Sequence[int]) -> int:
        return sum(each << t.library.word_bits * i for i, each in enumerate(words))

    if [tuple(numbers.constant([*map(stored, limbs)]) for (limbs,) in row) for row in rows] != wanted:
        raise t.session.failure(f"{name} does not have the multiples of the generator that it should")
    return entries
