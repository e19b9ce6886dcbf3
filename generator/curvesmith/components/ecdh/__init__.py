"""Cofactor Diffie-Hellman."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any, TypeVar

from curvesmith.algorithms.values import FieldBytes, Point, ScalarBytes
from curvesmith.algorithms.words import are_zero
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.ecdh.cases import InputCases, input_cases
from curvesmith.components.harness import Answer, HarnessPart
from curvesmith.components.mul import Multiplication
from curvesmith.components.points import API, Points
from curvesmith.language import Bytes, Flag, Int, Secret, export, procedure, shared, zeros
from curvesmith.language.module import Module
from curvesmith.notation import integer

Key = TypeVar("Key")


class Ecdh(CurveComponent):
    topic = "Key exchange"
    unit = API

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.encoding, self._subgroup = library[Points].encoding, library[Points].subgroup
        self._mul = library[Multiplication].point_mul
        self._result = (
            f"the {'u0' if self.plan.curve.genus > 1 else 'x'} of [{integer(self.plan.curve.cofactor)} * k]peer"
        )

    def declare(self, module: Module) -> None:
        module.publish(self.ecdh, self.ecdh_plain)

    def harness(self) -> Iterator[HarnessPart]:
        yield HarnessPart("inputs", lambda: InputCases(input_cases(self.reference)))

    def answers(self) -> Iterator[Answer]:
        library, zeros = self.reference, bytes(self.f.bytes)
        k, peer = Random(9).randrange(1, library.order), library.mul(library.generator, 2)

        def answer(k: int, peer: bytes, shared: bytes | None) -> Answer:
            return Answer(self.ecdh_plain, (k.to_bytes(library.scalar_bytes), peer), (shared or zeros,), -(not shared))

        for refused in (b"", library.encode(None), *map(library.encode, library.outside_subgroup())):
            yield answer(k, refused, None)
        yield answer(library.order, library.encode(peer), None)
        product = library.mul(peer, k)
        yield from (
            answer(k, each(peer), product[0].encode() if product else None)
            for each in (library.encode, library.compress)
        )

    @shared()
    def decode_peer(self, peer: Bytes) -> tuple[Point, Flag]:
        """r = the cofactor times an encoded point. Returns 0 if it is not on the curve, or if r is the identity."""
        p, is_valid = self.encoding.decode(peer, 0)
        if not self._subgroup:
            return p, is_valid
        if not is_valid:
            return p, 0
        p = self._subgroup.clear_cofactor(p)
        return p, not self.g.is_identity(p)

    @procedure()
    def key_agreement(
        self, multiply: Callable[[Point, Any], Point], secret: Secret[Key], peer: Bytes
    ) -> tuple[Secret[FieldBytes], Secret[Int]]:
        p, is_valid = self.decode_peer(peer)
        if not is_valid:
            return zeros(FieldBytes), -1
        return self.shared_secret(multiply(p, secret))

    @procedure()
    def shared_secret(self, p: Secret[Point]) -> tuple[Secret[FieldBytes], Secret[Int]]:
        encoding, _ = self.encoding.encode(p)
        return encoding[1:], -Int(are_zero(encoding[:1]))

    @export()
    def ecdh(self, k: Secret[ScalarBytes], peer: Bytes) -> tuple[Secret[FieldBytes], Secret[Int]]:
        """Cofactor Diffie-Hellman: out = {self._result}, where peer is any encoded point of the curve. Fails, with
        out set to zeros, if peer is not one or the result is the identity. Hash the result before using it as a key.
        """
        return self.key_agreement(self._mul, k, peer)

    @export()
    def ecdh_plain(self, k: Secret[ScalarBytes], peer: Bytes) -> tuple[Secret[FieldBytes], Secret[Int]]:
        """As P_ecdh, but of [k]peer, which is what OpenSSL derives by default. It also fails for a peer outside the
        subgroup.{" On this curve the two are the same." * (self.plan.curve.cofactor == 1)}
        """
        if self.plan.curve.cofactor == 1:
            return self.key_agreement(self._mul, k, peer)
        p, is_valid = self.encoding.decode(peer, 1)
        if not is_valid:
            return zeros(FieldBytes), -1
        return self.shared_secret(self._mul(p, k))
