"""Euclidean addition chains, after Dosso, Herbaut, Meloni and Veron."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from random import Random
from typing import Any

from curvesmith.algorithms.routines import byte_table
from curvesmith.algorithms.values import FieldBytes, Layout, Point, ScalarBytes
from curvesmith.algorithms.words import bit_of, bytes_from_words, clear_if, take_limbs_if
from curvesmith.components.chains.choice import ChainShape, choose_chains
from curvesmith.components.component import CurveComponent, Facts, Library
from curvesmith.components.ecdh import Ecdh
from curvesmith.components.exceptions import claim, relations
from curvesmith.components.harness import Answer, HarnessPart
from curvesmith.components.mul import Multiplication
from curvesmith.ir.sizes import bytes_for
from curvesmith.language import Bytes, Constant, Flag, Int, Secret, Unit, blank, export, procedure, select, shared
from curvesmith.language.module import Module
from curvesmith.language.tree import Table
from curvesmith.language.types import Array
from curvesmith.methods.chains import DOUBLE, PAIR, pair_factor
from curvesmith.plan import CurvePlan, Wish
from curvesmith_verify.smt.exceptions import ChainFacts
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Premises

_EXPLANATION = """Euclidean addition chains, after Dosso, Herbaut, Meloni and Veron.

From (U, V) = (P, {second}), the bit 1 is a small step to (U, U + V), and the bit 0 a big step to (V, U + V). \
The result is the sum of the last pair. Within this length, U and V are never equal, opposite or the identity, \
since {reason}."""
_REASONS = ("their coefficients are shorter than any vector of the lattice", "they rise, and stay below the order")
_MOST_BITS_TO_EXHAUST = 16


class Pair(Layout):
    """The points U and V, with one Z."""


def chain_facts(plan: CurvePlan, premises: Premises) -> ChainFacts:
    chains = plan[Chains].chains
    factor = {PAIR: pair_factor(chains.bits), DOUBLE: 2}.get(chains.start) or premises.eigenvalues[chains.start]
    return ChainFacts(chains.bits, relations(premises, (1, factor)), chains.collide)


class Chains(CurveComponent):
    topic, feature = "Addition chains", "eac"

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._choice = choice = self.plan[Chains].chains
        self.unit, routines = (
            Unit("eac", _EXPLANATION.format(second=choice.second_point, reason=_REASONS[choice.collide])),
            self.g.routines,
        )
        kind = "string" if choice.collide else "secret key"
        doc = (
            f"Euclidean addition chains from (P, {choice.second_point}). A chain is a {kind} "
            "of random bits: its first step is the top bit of chain[0], and spare bits of the last byte are ignored. "
        )
        level = f"about {choice.security_bits} bits of security{': TOO FEW FOR NEW USES' * choice.is_weak}"
        doc += (
            "MANY GIVE ONE POINT: NEVER USE ONE AS A KEY."
            if choice.collide
            else f"All chains give different points, for {level}."
        )
        self._bits, self._x_power = Constant("EAC_CHAIN_BITS", choice.bits, doc, is_public=True), choice.x_power
        self._ecdh, self._step = library[Ecdh], routines.get("pair_step")
        self._map = self.second_of_pair if choice.start == PAIR else routines[f"point_{choice.start}"]
        self._factor = byte_table("PAIR_FACTOR", choice.eigenvalue.to_bytes(self.g.scalar_bytes))
        self._scalar_step = routines[choice.contract.step.name]
        self._first = routines.constant("FIRST_RESIDUES", routines.types["residues"], (1, choice.eigenvalue))

    @classmethod
    def choose(cls, plan: CurvePlan) -> ChainShape | None:
        key = "chain_bits" if plan.preferences.chain_bits != "auto" else "chain_start"
        return choose_chains(plan, Wish.of(plan.preferences, cls.feature, key))

    def declare(self, module: Module) -> None:
        module.publish(
            self._bits, Constant("EAC_CHAIN_BYTES", bytes_for(int(self._bits)), is_public=True), self.eac_mul
        )
        module.publish(
            *[self.eac_mul_x] * bool(self._x_power), *[self.eac_ecdh] * (not self._choice.collide), self.eac_scalar
        )
        module.publish(*[self.eac_mul_base] * (self._choice.start == PAIR))

    def answers(self) -> Iterator[Answer]:
        """All big steps, all small ones, and mixtures, some with the spare bits set."""
        library, choice, rng, size = self.reference, self._choice, Random(5), bytes_for(self._choice.bits)
        start, zeros = library.mul(library.generator, rng.randrange(1, library.order)), bytes(self.f.bytes)
        peer, identity = library.encode(start), library.encode(None)
        yield Answer(self.eac_mul, (identity, bytes(size)), (identity,))
        yield from [Answer(self.eac_ecdh, (bytes(size), peer[:-1]), (zeros,), -1)] * (not choice.collide)
        yield from [Answer(self.eac_mul_x, (identity, bytes(size)), (zeros,), -1)] * bool(self._x_power)
        for chain in dict.fromkeys([bytes(size), b"\xff" * size, b"\x80".ljust(size, b"\0"), rng.randbytes(size)]):
            k = library.chain_scalar(chain, choice.bits, choice.eigenvalue)
            point = library.mul(start, k)
            assert point is not None, "Proposition 4 keeps a chain from the identity"
            secret = library.encode(library.mul(point, library.cofactor))[1:][: len(zeros)]
            yield Answer(self.eac_scalar, (chain,), (k.to_bytes(library.scalar_bytes),))
            yield Answer(self.eac_mul, (peer, chain), (library.encode(point),))
            if not choice.collide:
                yield Answer(self.eac_ecdh, (chain, peer), (secret,))
            if choice.start == PAIR:
                yield Answer(self.eac_mul_base, (chain,), (library.encode(library.mul(library.generator, k)),))
            if self._x_power:
                yield Answer(self.eac_mul_x, (peer, chain), ((point[0] ** self._x_power).encode(),))

    def harness(self) -> Iterator[HarnessPart]:
        if self._bits <= _MOST_BITS_TO_EXHAUST:
            yield HarnessPart("every_chain", lambda: self._choice)

    def claims(self, premises: Premises) -> Iterator[Obligation]:
        facts, text = chain_facts(self.plan, premises), f"no step of a chain of {self._choice.bits} is exceptional"
        yield claim(text + ", and all give different points" * (not facts.collide), facts.prove)

    def facts(self) -> Facts:
        chains = self._choice
        level = "for counts only" if chains.collide else f"about {chains.security_bits} bits of security"
        return [("Chains", f"{chains.bits} steps from (P, {chains.second_point}), {level}")]

    def summary(self) -> Mapping[str, object]:
        chains = self._choice
        return {
            "chains": {
                "bits": chains.bits,
                "map": chains.start,
                "security_bits": chains.security_bits * (not chains.collide),
            }
        }

    @property
    def _x_result(self) -> str:
        if self._x_power == 1:
            return "out = x of the chain's result from p, with one product fewer in each step."
        return (
            f"out = x^{self._x_power} of the chain's result from p, with one product fewer in each step. Without Z, "
            "this curve's automorphisms leave x itself open. Two parties get the same value, so it serves as a "
            "shared secret."
        )

    @cached_property
    def _fixed(self) -> Any:
        model = self.plan.model
        point = model.form.shape.group.multiply(self._choice.eigenvalue, model.generator_on_group)
        return Table("SECOND_OF_PAIR", Array(self.g.affine, 1), self.g.stored([point]), "For P = G.", is_rom=True)

    @procedure()
    def second_of_pair(self, p: Secret[Point]) -> Secret[Point]:
        return self.library[Multiplication].point_mul(p, self._factor)

    @procedure()
    def second_of_generator(self, p: Secret[Point]) -> Secret[Point]:
        return self.g.from_affine(self._fixed[0], 0)

    @export(chain="k")
    def eac_mul_base(self, chain: Secret[Bytes]) -> Secret[Point]:
        """As P_eac_mul of the generator, whose pair is stored."""
        return self.from_pair(self.second_of_generator, self.g.generator(), chain)

    @procedure(keeps_frame=True)
    def start_pair(self, second: Any, p: Secret[Point]) -> tuple[Secret[Pair], Secret[Flag]]:
        """Returns 1 if the generator stands in for the identity. The stack holds one point."""
        is_identity = self.g.is_identity(p)
        u = self.g.generator()
        u = select(is_identity, u, p)
        state = Pair(UX=u.X, UY=u.Y, Z=u.Z)
        u = second(u)
        state.VX, state.VY = u.X, u.Y

        # Each point is scaled by the other's Z, whose square u.X now holds.
        u.X = u.Z**2
        state.UX *= u.X
        state.UY = state.UY * u.X * u.Z
        u.X = state.Z**2
        state.VX *= u.X
        state.VY = state.VY * u.X * state.Z
        state.Z *= u.Z
        return state, is_identity

    @shared(keeps_frame=True)
    def point_chain(self, p: Secret[Point], chain: Secret[Bytes]) -> Secret[Point]:
        return self.from_pair(self._map, p, chain)

    @procedure()
    def from_pair(self, second: Any, p: Secret[Point], chain: Secret[Bytes]) -> Secret[Point]:
        g = self.g
        if self._step:
            state, is_identity = self.start_pair(second, p)
            for i in range(self._bits):
                state = self._step(state, bit_of(chain, i))
            state = self._step(state, 1)
            take_limbs_if(is_identity, state.VX, p.X)
            take_limbs_if(is_identity, state.VY, p.Y)
            take_limbs_if(is_identity, state.Z, p.Z)
            return Point(X=state.VX, Y=state.VY, Z=state.Z)
        u, is_identity = g.admit(p)
        v = second(u)
        for i in range(self._bits):
            u, v = select(bit_of(chain, i), u, v), g.add(u, v)
        v = g.add(u, v)
        return select(is_identity, p, v)

    @export(chain="k")
    def eac_mul(self, p: Secret[Point], chain: Secret[Bytes]) -> Secret[Point]:
        """r = the chain's result from p."""
        return self.point_chain(p, chain)

    @export(chain="k")
    def eac_mul_x(self, p: Secret[Point], chain: Secret[Bytes]) -> tuple[Secret[FieldBytes], Secret[Int]]:
        """{self._x_result} Fails, with out set to zeros, if p is the identity."""
        state, is_identity = self.start_pair(self._map, p)
        for i in range(self._bits):
            state = self.g.routines["pair_step_x"](state, bit_of(chain, i))
        top, bottom = self.g.routines["pair_sum_x"](state)
        bottom = self.f.invert(bottom)
        top *= bottom
        out = self.f.encode(top)
        clear_if(is_identity, out)
        return out, -Int(is_identity)

    @export(chain="k")
    def eac_ecdh(self, chain: Secret[Bytes], peer: Bytes) -> tuple[Secret[FieldBytes], Secret[Int]]:
        """As P_ecdh, with a chain as the key. Its public key is P_eac_mul of the generator."""
        return self._ecdh.key_agreement(self.point_chain, chain, peer)

    @export(results=("k",), chain="k")
    def eac_scalar(self, chain: Secret[Bytes]) -> Secret[ScalarBytes]:
        """k = the integer, below the order, by which the chain multiplies."""
        # The same steps on the integers (1, eigenvalue) modulo the order.
        state = self._first
        for i in range(self._bits):
            state = self._scalar_step(state, bit_of(chain, i))
        state = self._scalar_step(state, 1)
        k = blank(ScalarBytes)
        bytes_from_words(k, state.limbs[1])
        return k
