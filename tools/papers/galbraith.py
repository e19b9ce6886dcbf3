"""Galbraith, Lin and Scott, "Endomorphisms for Faster Elliptic Curve Cryptography on a Large Class of Curves"."""

from dataclasses import dataclass

from papers.antipa import VERIFICATION
from papers.counts import Count, Counts, CountTable, Reason
from papers.open_problems import OpenProblems
from papers.table import Paper, Run, to_affine
from papers.timings import Ratio, Timed, TimingTable, over
from variants import SCALAR, Variant

WIDTH_5, WIDTH_4 = 11, 5  # the points of sliding windows over a NAF
# The paper's 21 multiples of G are between our sizes, so we take the smaller. The budget covers two halves.
WIDE_TABLE_BYTES = 2 * 16 * 64


@dataclass(frozen=True)
class Weights:
    """In operations of F_p. An inversion in F_p itself is in neither count."""

    products: Counts
    additions: Counts


PRIME = Weights({"M": 1, "S": 1}, {"M": 0, "A": 1})
QUADRATIC = Weights({"I": 4, "M": 3, "S": 2}, {"I": 2, "M": 5, "S": 3, "A": 2})


@dataclass(frozen=True)
class Method:
    label: str
    run: Run
    weights: Weights = QUADRATIC

    def counts(self, products: int, additions: int, reason: Reason | None = None) -> list[Count]:
        return [
            Count(f"{self.label}: products", self.run, self.weights.products, products, reason=reason),
            Count(f"{self.label}: additions", self.run, self.weights.additions, additions),
        ]

    def timed(self, figure: float) -> Timed:
        return Timed(self.label, figure, self.run)


class Methods:
    """The paper's methods in one model."""

    def __init__(self, spec: str, prime_spec: str, coordinates: str) -> None:
        def variant(name: str, **options: str | int) -> Variant:
            return Variant.of(name, SCALAR, coordinates=coordinates, **options)

        prime = variant(prime_spec, vartime_points=WIDTH_5)
        plain = variant(spec, endomorphisms="none", vartime_points=WIDTH_5, wide_table=WIDE_TABLE_BYTES)
        verifying = variant(spec, vartime_points=WIDTH_4, wide_table=2 * WIDE_TABLE_BYTES)
        self.prime = Method("256-bit p, SSW", to_affine(prime, "mul_vartime"), PRIME)
        self.plain = Method("F_p², SSW", to_affine(plain, "mul_vartime"))
        self.joint = Method("F_p², GLV + JSF", to_affine(variant(spec, vartime_method="jsf"), "mul_vartime"))
        self.split = Method("F_p², GLV + INT", to_affine(variant(spec, vartime_points=WIDTH_5), "mul_vartime"))
        self.verify_plain = Method("INT", to_affine(plain, "mul2_vartime"))
        self.verify_split = Method("GLV + INT", to_affine(verifying, "mul2_vartime"))

    def times(self, plain: float, joint: float, split: float, *others: Timed) -> list[Ratio]:
        return over(self.plain.timed(plain), self.joint.timed(joint), self.split.timed(split), *others)


EDWARDS = Methods("gls1271", "numsp256t1", "inverted")
JACOBIAN = Methods("w1271-gls2", "numsp256d1", "jacobian")

DOUBLING_REASON = Reason(
    "Our twist has a = -3u², for which we use the general doubling of 3M + 6S, or 21 products in F_p. The paper's "
    "SSW and INT rows differ by about 20 for each doubling saved, which fits 4M + 4S, as for a = -3.",
    lambda ours: ours["DBL"],
)

MPFQ = Timed("Curve25519, Montgomery ladder", 386_000, "another library")
COMPRESSED = Timed(
    "F_p², GLV + INT, compressed point",
    320_000,
    Run(EDWARDS.split.run.variant, ("point_decode_compressed", *EDWARDS.split.run.functions)),
)
CORE_2 = "The paper's processor is a Core 2."
AVR = (
    "The paper's processor is an 8-bit ATmega1281. Our ratios are from this CPU; performance.md has cycles on that one."
)
SECONDS = ("Paper's seconds", "Paper's ratio")

PAPER = Paper(
    "Galbraith, Lin and Scott",
    [
        CountTable(
            "Table 1, counts in inverted Edwards coordinates",
            "The paper counts products and additions in F_p, and each is compared by itself. In F_p², M is 3 products "
            "and 5 additions, as in the paper. We take S as 2 and 3, A as 0 and 2, and I as 4 and 2 besides its "
            "inversion in F_p. A product by a small constant is one A, so our additions are a lower bound. The paper "
            "gives only the prime of its 256-bit curve, and `numsp256t1` has that prime.",
            [
                *EDWARDS.prime.counts(2277, 2125),
                *EDWARDS.plain.counts(5640, 15601),
                *EDWARDS.joint.counts(3890, 10467),
                *EDWARDS.split.counts(3557, 9554),
            ],
        ),
        TimingTable("Table 2, 8-bit times", AVR, EDWARDS.times(5.63, 3.98, 3.57, EDWARDS.prime.timed(5.10)), SECONDS),
        TimingTable("Table 3, times", CORE_2, EDWARDS.times(430_000, 326_000, 293_000, COMPRESSED, MPFQ)),
        CountTable(
            "Table 4, counts of verification",
            "[a]G + [b]Q. Q has the paper's windows: width 4 with GLV, and 5 without. For each image of G the paper "
            "has 21 points and we have 16, since our fixed tables hold a power of two.",
            [*EDWARDS.verify_split.counts(4419, 11710), *EDWARDS.verify_plain.counts(6547, 17882)],
        ),
        TimingTable(
            "Table 4, times", CORE_2, over(EDWARDS.verify_plain.timed(542_000), EDWARDS.verify_split.timed(398_000))
        ),
        CountTable(
            "Table 5, counts in Jacobian coordinates",
            "The weights are those of Table 1. The paper names neither curve; ours are `numsp256d1` and `w1271-gls2`, "
            "over its primes.",
            [
                *JACOBIAN.prime.counts(2600, 3775),
                *JACOBIAN.plain.counts(6641, 16997),
                *JACOBIAN.joint.counts(4423, 10785, DOUBLING_REASON),
                *JACOBIAN.split.counts(4109, 10112),
            ],
        ),
        TimingTable("Table 6, 8-bit times", AVR, JACOBIAN.times(6.20, 4.21, 3.87, JACOBIAN.prime.timed(5.49)), SECONDS),
        TimingTable("Table 7, times", CORE_2, JACOBIAN.times(490_000, 359_000, 326_000, MPFQ)),
        CountTable(
            "Table 8, counts of verification",
            "As Table 4, in Jacobian coordinates.",
            [*JACOBIAN.verify_split.counts(5174, 12352), *JACOBIAN.verify_plain.counts(7638, 19046)],
        ),
        TimingTable(
            "Table 8, times", CORE_2, over(JACOBIAN.verify_plain.timed(581_000), JACOBIAN.verify_split.timed(425_000))
        ),
        *VERIFICATION,
        OpenProblems(),
    ],
)
