"""The harness's cases for the pairing. The reference model works out one pairing, and the others follow from it."""

from collections.abc import Iterator, Sequence
from functools import cache
from random import Random
from typing import TYPE_CHECKING

from curvesmith.components.harness import Answer
from curvesmith_verify.reference.pairing import Pairing

if TYPE_CHECKING:
    from curvesmith.components.pairing import Pairing as Component

_DISTINCT_PAIRS = 3


def _logarithms(model: Pairing) -> tuple[list[int], list[int]]:
    """Of the points in each group. The first is the identity."""
    rng = Random(9)
    first, second = ([0, 1, -1, *(rng.randrange(model.g1.order) for _ in range(_DISTINCT_PAIRS))] for _ in range(2))
    return [*first, -first[-1] * second[-1]], second


def _points(model: Pairing) -> list[list[bytes]]:
    return [
        [group.encode(group.mul(group.generator, k)) for k in own]
        for group, own in zip((model.g1, model.g2), _logarithms(model), strict=True)
    ]


def _value(model: Pairing, pairs: Sequence[tuple[int, int]]) -> bytes:
    first, second = _logarithms(model)
    return model.encode(model.generator ** (sum(first[i] * second[j] for i, j in pairs) % model.g1.order))


def pairing_answers(model: Pairing, own: "Component") -> Iterator[Answer]:
    """With identities, with products that cancel, and on both sides of the most pairs that share a loop.

    A prepared point stands as its encoding. The first half of a pairing stands as the two points that it is of, or as a
    result, as what the second half makes of it.
    """
    (first, second), rng, most = _points(model), Random(10), int(own.most_pairs)
    value = cache(lambda *pairs: _value(model, pairs))
    for i, j in ((0, 0), (0, 3), (3, 0), (1, 1), (2, 1), (1, 2), (3, 4)):
        yield Answer(own.pairing, (first[i], second[j]), (value((i, j)),))
    yield Answer(own.final_exponentiation, (first[3] + second[4],), (value((3, 4)),))
    yield Answer(own.miller_mul, (first[3] + second[4], first[1] + second[3]), (value((3, 4), (1, 3)),))

    cancelling = [(len(first) - 2, len(second) - 1), (len(first) - 1, 1)]
    mixed = [(rng.randrange(len(first)), rng.randrange(len(second))) for _ in range(2 * most + 1)]
    lists = [[], [(0, 0)], [(1, 1)], [(3, 0), (0, 3)], [(1, 3), (2, 3)], [(1, 3), (1, 3)], [(3, 3), (0, 4), (4, 0)]]
    lists += [mixed, [cancelling[0], *[(3, 1), (3, 2)] * (most // 2), cancelling[1]], mixed[:most], cancelling]
    for pairs in lists:
        points, status = ([first[i] for i, _ in pairs], [second[j] for _, j in pairs]), -(value(*pairs) != value())
        yield from (Answer(each, points, (value(*pairs),)) for each in (own.pairing_product, own.miller_loop))
        yield from (Answer(each, points, (), status) for each in (own.pairing_verify, own.pairing_prepared_verify))


def outsiders(model: Pairing) -> Iterator[bytes]:
    """Encodings of no element of GT: 0, -1, a coefficient past the prime, and elements of ever closer groups."""
    field, size = model.field, model.field.coefficient_bytes
    yield from map(model.encode, (field(0), field(-1), any_element := field.random(Random(11))))
    yield (field.p + 1).to_bytes(size) + model.encode(field(1))[size:]
    conjugate = any_element
    for _ in range(6):
        conjugate = conjugate.frobenius()
    yield model.encode(unitary := conjugate / any_element)
    yield model.encode(cyclotomic := unitary.frobenius().frobenius() * unitary)
    yield model.encode(cyclotomic**model.g1.order)
