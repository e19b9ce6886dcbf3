"""The harness's cases for the pairing. The reference model works out one pairing, and the others follow from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from curvesmith.components.harness import Answer
from curvesmith_verify.reference.pairing import Pairing

_DISTINCT_PAIRS = 3


@dataclass(frozen=True)
class PairingCases:
    g1_points: list[bytes]
    g2_points: list[bytes]
    products: list[tuple[list[tuple[int, int]], bytes, bool]]  # indices of points, the product, and whether that is 1
    longest_product: int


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


def _value(model: Pairing, pairs: list[tuple[int, int]]) -> bytes:
    first, second = _logarithms(model)
    return model.encode(model.generator ** (sum(first[i] * second[j] for i, j in pairs) % model.g1.order))


def pairing_answers(model: Pairing, pairing: Callable[..., Any]) -> Iterator[Answer]:
    first, second = _points(model)
    for i, j in ((0, 0), (0, 3), (3, 0), (1, 1), (2, 1), (1, 2), (3, 4)):
        yield Answer(pairing, (first[i], second[j]), (_value(model, [(i, j)]),))


def pairing_cases(model: Pairing, most_pairs: int) -> PairingCases:
    """With identities, with products that cancel, and on both sides of the most pairs that share a loop."""
    (first, second), rng, one = _points(model), Random(10), model.encode(model.field(1))
    cancelling = [(len(first) - 2, len(second) - 1), (len(first) - 1, 1)]
    mixed = [(rng.randrange(len(first)), rng.randrange(len(second))) for _ in range(2 * most_pairs + 1)]
    lists = [[], [(0, 0)], [(1, 1)], [(3, 0), (0, 3)], [(1, 3), (2, 3)], [(1, 3), (1, 3)], [(3, 3), (0, 4), (4, 0)]]
    lists += [mixed[:most_pairs], mixed, [cancelling[0], *[(3, 1), (3, 2)] * (most_pairs // 2), cancelling[1]], cancelling]
    products = [(each, value := _value(model, each), value == one) for each in lists]
    return PairingCases(first, second, products, max(map(len, lists)))


def outsiders(model: Pairing) -> Iterator[bytes]:
    """Encodings that are not of GT: 0, -1, a coefficient past the prime, and elements of ever smaller groups around it."""
    field, size = model.field, model.field.coefficient_bytes
    yield from map(model.encode, (field(0), field(-1), any_element := field.random(Random(11))))
    yield (field.p + 1).to_bytes(size) + model.encode(field(1))[size:]
    conjugate = any_element
    for _ in range(6):
        conjugate = conjugate.frobenius()
    yield model.encode(unitary := conjugate / any_element)
    yield model.encode(cyclotomic := unitary.frobenius().frobenius() * unitary)
    yield model.encode(cyclotomic**model.g1.order)
