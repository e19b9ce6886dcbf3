"""Euclidean addition chains, after Dosso, Herbaut, Meloni and Veron."""

from collections.abc import Iterator, Mapping
from functools import partial
from random import Random

from curvesmith.algorithms.values import FieldBytes, Layout, Point, ScalarBytes
from curvesmith.algorithms.words import bit_of, bytes_from_words, clear_if, take_limbs_if
from curvesmith.components.chains.choice import ChainShape, choose_chains
from curvesmith.components.component import CurveComponent, Facts, Library
from curvesmith.components.ecdh import Ecdh
from curvesmith.components.exceptions import claim, relations
from curvesmith.components.harness import Answer, HarnessPart
from curvesmith.ir.sizes import bytes_for
from curvesmith.language import Bytes, Constant, Flag, Int, Secret, Unit, blank, export, procedure, select, shared
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan, Wish
from curvesmith_verify.smt.exceptions import prove_chains
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Premises

_EXPLANATION = """Euclidean addition chains, after Dosso, Herbaut, Meloni and Veron.

From (U, V) = (P, {map}(P)), the bit 1 is a small step to (U, U + V), and the bit 0 a big step to (V, U + V). \
The result is the sum of the last pair. Within this length, U and V are never equal, opposite or the identity, \
since their coefficients are shorter than any vector of the lattice."""
_MOST_BITS_TO_EXHAUST = 16


class Pair(Layout):
    """The points U and V, with one Z."""


class Chains(CurveComponent):
    topic, feature = "Addition chains", "eac"

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._choice = choice = self.plan[Chains].chains
        self.unit, routines = Unit("eac", _EXPLANATION.format(map=choice.map)), self.g.routines
        doc = (
            f"Euclidean addition chains from (P, {choice.map}(P)). A chain is a secret key of random bits: its first "
            "step is the top bit of chain[0], and spare bits of the last byte are ignored. All chains give different "
            f"points, for about {choice.security_bits} bits of security{': TOO FEW FOR NEW USES' * choice.is_weak}."
        )
        self._bits, self._x_power = Constant("EAC_CHAIN_BITS", choice.bits, doc, is_public=True), choice.x_power
        self._ecdh, self._map, self._step = library[Ecdh], routines[f"point_{choice.map}"], routines.get("pair_step")
        self._scalar_step = routines[choice.contract.step.name]
        self._first = routines.constant("FIRST_RESIDUES", routines.types["residues"], (1, choice.eigenvalue))

    @classmethod
    def choose(cls, plan: CurvePlan) -> ChainShape | None:
        return choose_chains(plan, Wish.of(plan.preferences, cls.feature, "chain_bits"))

    def declare(self, module: Module) -> None:
        module.publish(
            self._bits, Constant("EAC_CHAIN_BYTES", bytes_for(int(self._bits)), is_public=True), self.eac_mul
        )
        module.publish(*[self.eac_mul_x] * bool(self._x_power), self.eac_ecdh, self.eac_scalar)

    def answers(self) -> Iterator[Answer]:
        """All big steps, all small ones, and mixtures, some with the spare bits set."""
        library, choice, rng, size = self.reference, self._choice, Random(5), bytes_for(self._choice.bits)
        start, zeros = library.mul(library.generator, rng.randrange(1, library.order)), bytes(self.f.bytes)
        peer, identity = library.encode(start), library.encode(None)
        yield Answer(self.eac_mul, (identity, bytes(size)), (identity,))
        yield Answer(self.eac_ecdh, (bytes(size), peer[:-1]), (zeros,), -1)
        yield from [Answer(self.eac_mul_x, (identity, bytes(size)), (zeros,), -1)] * bool(self._x_power)
        for chain in dict.fromkeys([bytes(size), b"\xff" * size, b"\x80".ljust(size, b"\0"), rng.randbytes(size)]):
            k = library.chain_scalar(chain, choice.bits, choice.eigenvalue)
            point = library.mul(start, k)
            assert point is not None, "Proposition 4 keeps a chain from the identity"
            secret = library.encode(library.mul(point, library.cofactor))[1:][: len(zeros)]
            yield Answer(self.eac_scalar, (chain,), (k.to_bytes(library.scalar_bytes),))
            yield Answer(self.eac_mul, (peer, chain), (library.encode(point),))
            yield Answer(self.eac_ecdh, (chain, peer), (secret,))
            if self._x_power:
                yield Answer(self.eac_mul_x, (peer, chain), ((point[0] ** self._x_power).encode(),))

    def harness(self) -> Iterator[HarnessPart]:
        if self._bits <= _MOST_BITS_TO_EXHAUST:
            yield HarnessPart("every_chain", lambda: self._choice)

    def claims(self, premises: Premises) -> Iterator[Obligation]:
        bits = self._choice.bits
        proof = partial(prove_chains, relations(premises, (1, premises.eigenvalues[self._choice.map])), bits)
        yield claim(f"no step of a chain of {bits} is exceptional, and all give different points", proof)

    def facts(self) -> Facts:
        chains = self._choice
        return [
            ("Chains", f"{chains.bits} steps from (P, {chains.map}(P)), about {chains.security_bits} bits of security")
        ]

    def summary(self) -> Mapping[str, object]:
        chains = self._choice
        return {"chains": {"bits": chains.bits, "map": chains.map, "security_bits": chains.security_bits}}

    @property
    def _x_result(self) -> str:
        if self._x_power == 1:
            return "out = x of the chain's result from p, with one product fewer in each step."
        return (
            f"out = x^{self._x_power} of the chain's result from p, with one product fewer in each step. Without Z, "
            "this curve's automorphisms leave x itself open. Two parties get the same value, so it serves as a "
            "shared secret."
        )

    @procedure(keeps_frame=True)
    def start_pair(self, p: Secret[Point]) -> tuple[Secret[Pair], Secret[Flag]]:
        """Returns 1 if the generator stands in for the identity. The stack holds one point."""
        is_identity = self.g.is_identity(p)
        u = self.g.generator()
        u = select(is_identity, u, p)
        state = Pair(UX=u.X, UY=u.Y, Z=u.Z)
        u = self._map(u)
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
        g = self.g
        if self._step:
            state, is_identity = self.start_pair(p)
            for i in range(self._bits):
                state = self._step(state, bit_of(chain, i))
            state = self._step(state, 1)
            take_limbs_if(is_identity, state.VX, p.X)
            take_limbs_if(is_identity, state.VY, p.Y)
            take_limbs_if(is_identity, state.Z, p.Z)
            return Point(X=state.VX, Y=state.VY, Z=state.Z)
        u, is_identity = g.admit(p)
        v = self._map(u)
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
        state, is_identity = self.start_pair(p)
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
