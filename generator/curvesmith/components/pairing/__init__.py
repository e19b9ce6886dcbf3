"""The optimal ate pairing. It is a component of G2's module, and calls G1 as an application would."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from curvesmith.algorithms.encodings.points import PointEncoding
from curvesmith.algorithms.lane_routines import LaneRoutines
from curvesmith.algorithms.values import Point
from curvesmith.components.component import CurveComponent, Facts, Library
from curvesmith.components.harness import Answer
from curvesmith.components.pairing.cases import pairing_answers
from curvesmith.components.pairing.choice import PairingChoice, choose_pairing
from curvesmith.components.pairing.miller import MillerLoop, Operands, PreparedG2
from curvesmith.components.pairing.powers import FixedPowers
from curvesmith.components.pairing.products import G1Point, Products
from curvesmith.components.pairing.tower import Gt, ScalarFp12, ScalarXy, Tower
from curvesmith.components.points import Points
from curvesmith.language import (
    Constant,
    Flag,
    Int,
    Secret,
    Size,
    Slice,
    Struct,
    Unit,
    array,
    blank,
    export,
    procedure,
    shared,
)
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan
from curvesmith.plan.reference import reference_pairing
from curvesmith_verify.reference import pairing as reference

_MOST_PAIRS, _MOST_PAIRS_IF_SMALL = 16, 2
COEFFICIENTS = tuple((f"c{k}",) for k in (0, 2, 4, 1, 3, 5))
"""Of an element of F_p^12, in the order of its encoding."""


class Miller(Struct):
    """A product of pairings before the final exponentiation. Until then, equal products may differ."""

    is_public = True
    value: ScalarFp12


class Pairing(CurveComponent):
    topic, is_lifted = "The pairing", True
    unit = Unit("pairing", "The pairing, for applications.")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        choice, encoding = self.plan[Pairing], library[Points].encoding
        assert isinstance(encoding, PointEncoding)
        self.t, self.g1, self.line_count = Tower(self.f.routines), library.g1_exports, len(choice.steps)
        is_frugal = self.plan.target.is_small or self.plan.preferences.optimize == "memory"
        doc = "That share one loop, and so its squarings."
        self.most_pairs = Constant("MOST_PAIRS", _MOST_PAIRS_IF_SMALL if is_frugal else _MOST_PAIRS, doc)
        self.towers = [self.t]
        if packed := choice.in_lanes:
            code = packed.code
            self.towers.append(Tower(LaneRoutines(packed.lanes, self.f.routines, code.formulas, code.constants, {})))
        self._loops = [MillerLoop(self.f, each, choice, self.most_pairs) for each in self.towers]
        self.powers = [FixedPowers(self.f, each, choice) for each in self.towers]
        self.products = Products(self.g, self.t, self.g1, encoding, self.most_pairs, self.loop_here)

    @classmethod
    def choose(cls, plan: CurvePlan) -> PairingChoice | None:
        return choose_pairing(plan, plan.request.pairing) if plan.request.pairing and plan.request.g1 else None

    @property
    def in_lanes(self) -> Callable[[], int]:
        """Whether the last of the towers is to be used now."""
        return self.library.paths.has_vectors if self.towers[1:] else lambda: False

    def declare(self, module: Module) -> None:
        element, line = (self.f.routines.types[each] for each in ("fp12", "line"))
        element.is_public = line.is_public = True
        kinds = (module.records.resolve(each, self).type for each in (Gt, Miller, PreparedG2))
        module.publish(element, line, *kinds, self.pairing, self.pairing_product, self.pairing_verify)
        module.publish(self.pairing_prepare, self.pairing_prepared_verify)
        module.publish(self.miller_loop, self.miller_mul, self.final_exponentiation)

    @cached_property
    def model(self) -> reference.Pairing:
        return reference_pairing(self.library.g1.reference, self.reference, self.plan[Pairing].groups.xi)

    def answers(self) -> Iterator[Answer]:
        return pairing_answers(self.model, self)

    def timed_lengths(self) -> Sequence[int]:
        return (0, 1, 2)

    @property
    def tower_text(self) -> str:
        return f"{self.f.numbers.modulus_text} = 0, w^6 = {self.f.numbers.text(self.plan[Pairing].groups.xi)}"

    def facts(self) -> Facts:
        choice = self.plan[Pairing]
        groups, lanes = choice.groups, choice.in_lanes
        return [
            ("Family", f"{groups.family.name}, with x = {groups.family.x:#x}"),
            ("Tower", f"{self.tower_text}; a twist of type {groups.twist}"),
            ("Pairing", f"optimal ate, to the power {self.powers[0].power}; {len(choice.steps)} lines"),
            *([("Pairing in lanes", str(lanes.lanes))] if lanes else []),
        ]

    def description(self) -> Mapping[str, object]:
        """For programs."""
        groups = self.plan[Pairing].groups
        xi = [*map(hex, self.f.numbers.coefficients(groups.xi))]
        family = {"family": groups.family.name, "x": hex(groups.family.x), "power": hex(groups.family.power)}
        return {**family, "xi": xi, "twist": groups.twist}

    @procedure()
    def loop_here(self, pairs: Secret[Slice[Operands]], count: Size) -> Secret[ScalarFp12]:
        if self.in_lanes():
            return self._loops[-1].product(pairs, count)
        return self._loops[0].product(pairs, count)

    @shared()
    def final_power_here(self, a: Secret[ScalarFp12]) -> Secret[ScalarFp12]:
        if self.in_lanes():
            return self.powers[-1].final_power(a)
        return self.powers[0].final_power(a)

    @shared(name="fp12_equal")
    def are_equal(self, a: Secret[ScalarFp12], b: Secret[ScalarFp12]) -> Secret[Flag]:
        """Returns 1 if a = b, else 0."""
        are_equal: Flag = 1
        for member in COEFFICIENTS:
            are_equal &= self.f.is_zero(a[member] - b[member])
        return are_equal

    @shared(name="pairing_status")
    def status(self, miller: ScalarFp12) -> Int:
        """Returns 0 if the final exponentiation gives 1, else -1."""
        return Int(self.are_equal(self.final_power_here(miller), self.t.one())) - 1

    @procedure()
    def of_points(self, p: Secret[Slice[G1Point]], q: Secret[Slice[Point]], count: Size) -> Secret[ScalarFp12]:
        product = self.products.start()
        for i in range(count):
            self.products.include(product, p[i], q[i])
        return self.products.finish(product)

    @procedure()
    def of_prepared(self, p: Secret[Slice[G1Point]], q: Secret[Slice[PreparedG2]], count: Size) -> Secret[ScalarFp12]:
        value, places = self.t.one(), array(ScalarXy, self.most_pairs)
        for start in range(0, count, self.most_pairs):
            taken = min(count - start, self.most_pairs)
            for j in range(taken):
                places[j] = self.products.place(p[start + j], Flag(q[start + j].is_identity))
            if self.in_lanes():
                value *= self._loops[-1].prepared_product(places, q[start:], taken)
            else:
                value *= self._loops[0].prepared_product(places, q[start:], taken)
        return value

    @export()
    def pairing(self, p: Secret[G1Point], q: Secret[Point]) -> Secret[Gt]:
        """r = e(p, q), which is 1 if either is the identity.

        e is the optimal ate pairing to the power {self.powers[0].power}, as in the usual libraries.
        """
        product = self.products.start()
        self.products.include(product, p, q)
        return Gt(value=self.final_power_here(self.products.finish(product)))

    @export()
    def pairing_product(self, p: Secret[Slice[G1Point]], q: Secret[Slice[Point]]) -> Secret[Gt]:
        """r = the product of e(p[i], q[i]) for i < count, which is much quicker than that many pairings.
        If count is 0, r = 1 and the pointers may be NULL.
        """
        return Gt(value=self.final_power_here(self.of_points(p, q, len(q))))

    @export()
    def pairing_verify(self, p: Slice[G1Point], q: Slice[Point]) -> Int:
        """Returns 0 if that product is 1. So a count of 0 is accepted."""
        return self.status(self.of_points(p, q, len(q)))

    @export()
    def pairing_prepare(self, q: Secret[Point]) -> Secret[PreparedG2]:
        """Does the part of a pairing that depends only on q, for a point that is paired many times."""
        pair, prepared = blank(Operands), blank(PreparedG2)
        pair.q, prepared.is_identity = self.products.twisted(q)
        pair.p.x, pair.p.y = self.f.one(), self.f.one()
        self._loops[0].prepare(prepared, pair)
        return prepared

    @export()
    def pairing_prepared_verify(self, p: Slice[G1Point], q: Slice[PreparedG2]) -> Int:
        """As P_pairing_verify, for prepared points."""
        return self.status(self.of_prepared(p, q, len(q)))

    @export()
    def miller_loop(self, p: Secret[Slice[G1Point]], q: Secret[Slice[PreparedG2]]) -> Secret[Miller]:
        """The first half of P_pairing_product, for prepared points. Threads may each take a part of a long product."""
        return Miller(value=self.of_prepared(p, q, len(q)))

    @export()
    def miller_mul(self, a: Secret[Miller], b: Secret[Miller]) -> Secret[Miller]:
        """r = the product of two such parts."""
        return Miller(value=a.value * b.value)

    @export()
    def final_exponentiation(self, a: Secret[Miller]) -> Secret[Gt]:
        """The second half of P_pairing_product."""
        return Gt(value=self.final_power_here(a.value))
