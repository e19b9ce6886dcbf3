"""The harness's cases for signatures. The reference model signs, and a signature is valid exactly if it is that one."""

from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from typing import TYPE_CHECKING, Any

from curvesmith.components.bls.forms import malformed
from curvesmith.components.component import Library
from curvesmith.components.harness import Answer
from curvesmith_verify.reference import bls
from curvesmith_verify.reference.curves import Point
from curvesmith_verify.reference.stated import read_stated

if TYPE_CHECKING:
    from curvesmith.components.bls.signatures import BlsSignatures

_DST, _OTHER_DST = b"a scheme", b"another scheme"
_FIRST, _SECOND = b"", b"a message"


class SignatureCases:
    def __init__(self, library: Library) -> None:
        self._g1, self._g2, suite = (
            library.g1.reference,
            library.reference,
            read_stated(library.plan.request.resolved_spec).suite,
        )
        assert suite
        rng = Random(9)
        self._a, self._b = (rng.randrange(1, self._g1.order) for _ in range(2))
        self._hashed = cache(lambda message: bls.hashed_point(self._g2, suite, message, _DST))

    def _key(self, k: int) -> bytes:
        return bls.encode(self._g1, self._g1.mul(self._g1.generator, k))

    def _signature(self, *signed: tuple[int, bytes]) -> bytes:
        """The aggregate, for these secrets and messages."""
        total: Point = None
        for k, message in signed:
            total = self._g2.curve.add(total, self._g2.mul(self._hashed(message), k))
        return bls.encode(self._g2, total)

    def answers(self, own: "BlsSignatures") -> Iterator[Answer]:
        yield from self._signing(own)
        yield from self._verifying(own)
        yield from self._aggregates(own)

    def _signing(self, own: "BlsSignatures") -> Iterator[Answer]:
        a, n, size, nothing = self._a, self._g2.order, self._g2.scalar_bytes, bytes(own.form.size)
        for function, start, given in (
            (own.bls_sign, b"", (_SECOND,)),
            (own.bls_augmented_sign, self._key(a), (_SECOND,)),
            (own.bls_prove_possession, self._key(a), ()),
        ):
            for k, dst in ((0, _DST), (n, _DST), (a, b"")):
                yield Answer(function, (k.to_bytes(size), *given, dst), (nothing,), -1)
            yield Answer(function, (a.to_bytes(size), *given, _DST), (self._signature((a, b"".join((start, *given)))),))

    def _verifying(self, own: "BlsSignatures") -> Iterator[Answer]:
        a, key, identity = self._a, self._key(self._a), self._signature()
        sig, augmented, proof = (self._signature((a, each)) for each in (_SECOND, key + _SECOND, key))
        wrong = [
            (each, key, _SECOND, _DST) for each in (identity, self._signature((-a, _SECOND)), *malformed(self._g2))
        ]
        wrong += [(sig, each, _SECOND, _DST) for each in (self._key(self._b), *malformed(self._g1))]
        wrong += [(identity, self._key(0), _SECOND, _DST), (sig, key, _FIRST, _DST), (sig, key, _SECOND, _OTHER_DST)]
        yield from (Answer(own.bls_verify, each, (), -1) for each in (*wrong, (sig, key, _SECOND, b"")))
        yield Answer(own.bls_verify, (sig, key, _SECOND, _DST))
        yield from (
            Answer(own.bls_augmented_verify, (x, key, _SECOND, _DST), (), -(x == sig)) for x in (sig, augmented)
        )
        yield from (Answer(own.bls_possession_verify, (x, key, _DST), (), -(x == sig)) for x in (sig, proof))

    def _aggregates(self, own: "BlsSignatures") -> Iterator[Answer]:
        a, b, nothing, identity = self._a, self._b, bytes(own.form.size), self._signature()
        first, second, opposite, no_key = map(self._key, (a, b, -a, 0))
        parts = [self._signature(each) for each in ((a, _FIRST), (b, _SECOND), (b, _FIRST))]
        distinct, same = (self._signature((a, _FIRST), (b, each)) for each in (_SECOND, _FIRST))
        yield from (
            Answer(own.bls_aggregate, (x,), (nothing,), -1) for x in ([], *([same, y] for y in malformed(self._g2)))
        )
        yield Answer(own.bls_aggregate, ([identity],), (identity,))
        yield Answer(own.bls_aggregate, (parts[:2],), (distinct,))

        # With the status of the scheme that has proofs, and of the basic one.
        listed = [
            (identity, [], [], -1, -1),
            (identity, [first, opposite], [_FIRST, _FIRST], -1, -1),
            (parts[0], [first, no_key], [_FIRST, _SECOND], -1, -1),
            (parts[0], [first, no_key], [_FIRST, _FIRST], -1, -1),
            (distinct, [second, first], [_FIRST, _SECOND], -1, -1),
            (self._signature((a + b, _FIRST), (b, _SECOND)), [first, second, second], [_FIRST, _SECOND, _FIRST], 0, -1),
            (distinct, [first, second], [_FIRST, _SECOND], 0, 0),
        ]
        for sig, keys, messages, with_proofs, basic in listed:
            yield Answer(own.bls_aggregate_verify, (sig, keys, messages, _DST), (), with_proofs)
            yield Answer(own.bls_basic_aggregate_verify, (sig, keys, messages, _DST), (), basic)
        of_one_message = [(identity, [], -1), (identity, [a, -a], -1), (parts[0], [a, 0], -1), (same, [a], -1)]
        for sig, secrets, status in (*of_one_message, (same, [a, b], 0)):
            points = [self._g1.encode(self._g1.mul(self._g1.generator, each)) for each in secrets]
            yield Answer(own.bls_fast_aggregate_verify, (sig, [*map(self._key, secrets)], _FIRST, _DST), (), status)
            yield Answer(own.bls_decoded_verify, (sig, points, _FIRST, _DST), (), status)
        augmented = self._signature((2 * a, first + _SECOND), (b, second + _SECOND))
        for keys in ([first, second, second], [first, second, first]):
            status = -(keys[-1] == second)
            yield Answer(own.bls_augmented_aggregate_verify, (augmented, keys, [_SECOND] * 3, _DST), (), status)

    def batch_answers(self, verify: Callable[..., Any]) -> Iterator[Answer]:
        """The errors of the forged pair cancel, unless the two get different weights."""
        a, b, messages = self._a, self._b, [_FIRST, _SECOND]
        keys, sigs = (
            [self._key(a), self._key(b)],
            [self._signature(each) for each in zip((a, b), messages, strict=True)],
        )
        forged = [self._signature((a + 1, _FIRST)), self._signature((b, _SECOND), (-1, _FIRST))]
        yield Answer(verify, ([], [], [], _DST), (), -1)
        yield Answer(verify, ([sigs[0], self._signature()], [keys[0], self._key(0)], messages, _DST), (), -1)
        for wrong in (forged, sigs[::-1], [sigs[0], next(malformed(self._g2))]):
            yield Answer(verify, (wrong, keys, messages, _DST), (), -1)
        yield Answer(verify, (sigs, keys, messages, _DST))
