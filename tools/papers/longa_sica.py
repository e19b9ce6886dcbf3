"""Longa and Sica, "Four-Dimensional Gallant-Lambert-Vanstone Scalar Multiplication", Tables 1 to 3 and section 6.1."""

from papers.counts import Count, Counts, CountTable, Reason
from papers.figures import FigureTable, steps
from papers.table import Paper, Run, to_affine
from papers.timings import Ratio, Timed, TimingTable, over
from variants import SCALAR, Variant


def interleaved(spec: str, width: int, **options: str | int) -> Variant:
    return Variant.of(spec, SCALAR, vartime_method="wnaf", vartime_window=width, **options)


# The paper's points are in all: 2^(width - 2) for each sub-scalar. Its regular w = 5 is our window of 4.
E1 = interleaved("w127-j0-glv4", 5, coordinates="jacobian", method="regular", window=4)
RELAY = interleaved("w127-j0-glv4", 5, coordinates="jacobian", parallel_method="doubling")
E1_PLAIN = interleaved("w127-j0-glv4", 5, coordinates="jacobian", endomorphisms="none")
E2 = interleaved("w256-j0-glv2", 5, coordinates="jacobian")
E3 = interleaved("w127-d8-glv4", 4, coordinates="jacobian")
ET3 = interleaved("ted127-glv4", 4, coordinates="extended", method="regular", window=4)
E4 = interleaved("w256-d8-glv2", 5, coordinates="jacobian")

PARALLEL = "mul_parallel_vartime"

QUADRATIC = {"I": 66, "M": 1, "S": 0.76, "A": 0.18}
PRIME = {"I": 290, "M": 1, "S": 0.85, "A": 0.18}


def protected(look_up: float, points: int) -> Counts:
    """A look-up scans the points of one of four tables."""
    return {"I": 79, "M": 1, "S": 0.81, "A": 0.17, "scanned": look_up / (points // 4)}


def row(label: str, run: Run, weights: Counts, total: int, *counts: int, reason: Reason | None = None) -> Count:
    return Count(label, run, weights, total, dict(zip(weights, counts, strict=True)), reason)


E4_TABLE_ADDITIONS = 2 * 7
MIXED_SAVING = 4 * PRIME["M"] + PRIME["S"]  # 8M + 3S in place of 12M + 4S
E4_REASON = Reason(
    "On E4, each of our doublings has a full product by a = -15/2, and the paper's has none. And since a ≠ 0, we make "
    "the tables affine by a second inversion, which weighs more than the 4M + S that each addition then saves.",
    lambda ours: ours["DBL"] + (ours["I"] - 1) * PRIME["I"] - (ours["ADD"] - E4_TABLE_ADDITIONS) * MIXED_SAVING,
)

E1_ONE = row("E'1, 4-GLV, 32 points", to_affine(E1, "mul_vartime"), QUADRATIC, 1209, 2, 617, 404, 847)
E1_FOUR = row(
    "E'1, 4-GLV, 32 points, 4 cores", to_affine(E1, "mul_parallel_vartime/4"), QUADRATIC, 850, 2, 371, 316, 593
)
E1_SAFE = row("E'1, protected, 36 points", to_affine(E1, "mul"), protected(0.83, 36), 1630, 2, 849, 489, 1001, 68 * 9)
E1_SAFE_FOUR = row(
    "E'1, protected, 36 points, 4 cores",
    to_affine(E1, "mul_parallel/4"),
    protected(0.83, 36),
    977,
    2,
    425,
    335,
    637,
    17 * 9,
)
E1_NO_GLV = row("E'1, no GLV, 8 points", to_affine(E1_PLAIN, "mul_vartime"), QUADRATIC, 2575, 2, 1169, 1169, 2141)
E2_ONE = row("E2, 2-GLV, 16 points", to_affine(E2, "mul_vartime"), PRIME, 2004, 1, 904, 690, 1240)
E2_TWO = row("E2, 2-GLV, 16 points, 2 cores", to_affine(E2, "mul_parallel_vartime/2"), PRIME, 1692, 1, 681, 615, 1103)
E3_ONE = row("E'3, 4-GLV, 16 points", to_affine(E3, "mul_vartime"), QUADRATIC, 1468, 2, 678, 581, 1200)
ET3_ONE = row("E'T3, 4-GLV, 16 points", to_affine(ET3, "mul_vartime"), QUADRATIC, 1117, 1, 742, 225, 767)
ET3_FOUR = row(
    "E'T3, 4-GLV, 16 points, 4 cores", to_affine(ET3, "mul_parallel_vartime/4"), QUADRATIC, 724, 1, 420, 198, 484
)
ET3_SAFE = row(
    "E'T3, protected, 36 points", to_affine(ET3, "mul"), protected(1.28, 36), 1525, 1, 1014, 217, 997, 68 * 9
)
ET3_SAFE_FOUR = row(
    "E'T3, protected, 20 points, 4 cores",
    to_affine(ET3, "mul_parallel/4"),
    protected(0.78, 20),
    848,
    1,
    503,
    196,
    532,
    22 * 5,
)
E4_ONE = row("E4, 2-GLV, 16 points", to_affine(E4, "mul_vartime"), PRIME, 2416, 1, 950, 970, 1953, reason=E4_REASON)


def timed(count: Count, cycles: int) -> Timed:
    return Timed(count.label, cycles, count.run)


PAPER = Paper(
    "Longa and Sica",
    [
        CountTable(
            "Table 1, counts",
            "Over F_p², I = 66, S = 0.76 and A = 0.18 products. Over F_p (E2 and E4), I = 290, S = 0.85 and A = 0.18.",
            [E1_ONE, E2_ONE, ET3_ONE, E3_ONE, E4_ONE],
        ),
        TimingTable(
            "Table 1, times",
            "Each curve over F_p² against its counterpart over F_p. The paper's processor is a Core i7-2600.",
            [
                *over(timed(E2_ONE, 151_000), timed(E1_ONE, 99_000)),
                *over(timed(E4_ONE, 184_000), timed(ET3_ONE, 91_000), timed(E3_ONE, 121_000)),
            ],
        ),
        CountTable(
            "Table 2, counts",
            "Protected rows have I = 79, S = 0.81 and A = 0.17. The paper's look-up weighs 0.83 on E'1, and 1.28 or "
            "0.78 on E'T3; here that is spread over the 9 or 5 entries that it scans.",
            [
                ET3_ONE,
                ET3_SAFE,
                ET3_FOUR,
                ET3_SAFE_FOUR,
                E1_ONE,
                E1_SAFE,
                E1_FOUR,
                E1_SAFE_FOUR,
                E1_NO_GLV,
                E2_ONE,
                E2_TWO,
            ],
        ),
        TimingTable(
            "Table 3, times",
            "The paper's processor is a Core i7-2600.",
            over(
                timed(E1_ONE, 99_000),
                timed(E1_SAFE, 145_000),
                timed(E1_FOUR, 70_000),
                timed(E1_SAFE_FOUR, 89_000),
                timed(E1_NO_GLV, 201_000),
                timed(ET3_ONE, 91_000),
                timed(ET3_SAFE, 137_000),
                timed(ET3_FOUR, 61_000),
                timed(ET3_SAFE_FOUR, 78_000),
                timed(E2_ONE, 151_000),
                timed(E2_TWO, 127_000),
            ),
        ),
        FigureTable(
            "Section 6.1, steps when one core doubles",
            "On the longest path, for E'1 with 4-GLV. The paper estimates the main loop, with regular digits of width "
            "5. Ours is in variable time, and includes the additions that join the cores' sums. Of each round of 16 "
            "columns, the longest task counts.",
            [
                steps("A sub-scalar to each of 4 cores", "64 doublings, 16 additions", Run(E1, (f"{PARALLEL}/4",))),
                steps("One core doubles and two add", "64 doublings, 16 additions", Run(RELAY, (f"{PARALLEL}/4",))),
                steps("One core doubles and one adds", "none", Run(RELAY, (f"{PARALLEL}/2",))),
            ],
        ),
        TimingTable(
            "Section 6.1, times",
            "Over the time of E'1 on one core. The paper has no times, and expects the doubling core to be somewhat "
            "slower than sub-scalars.",
            [
                Ratio("Two sub-scalars to each of 2 cores", (), (to_affine(E1, f"{PARALLEL}/2"), E1_ONE.run)),
                Ratio("One core doubles and one adds", (), (to_affine(RELAY, f"{PARALLEL}/2"), E1_ONE.run)),
                Ratio("One core doubles and two add", (), (to_affine(RELAY, f"{PARALLEL}/3"), E1_ONE.run)),
            ],
            (),
        ),
    ],
)
