"""Dosso, Herbaut, Méloni and Véron, "Euclidean addition chains scalar multiplication on curves with efficient
endomorphism", Tables 1 to 11."""

from dataclasses import replace
from math import log2

from curvesmith.methods.chains import order_bound
from papers.counts import Count, CountTable, Reason
from papers.figures import Figure, FigureTable, operations
from papers.managed.tables import BigIntegerChains, BigIntegerSteps, Rival
from papers.memory import Memory, MemoryTable
from papers.probes import Probe
from papers.table import Bench, Paper, Run, to_affine
from papers.timings import Ratio, TimingTable
from variants import SCALAR, Variant

WEIGHTS = {"M": 1, "S": 1}
WITH_ADDITIONS = {**WEIGHTS, "A": 1}


def other_curve(prime: str, coefficients: str = "") -> dict[str, str]:
    """Empty keys have the rest derived again."""
    curve = f"{{order: , cofactor: , generator: , {coefficients}}}"
    return {"field": f"{{prime: {prime}}}", "curve": curve, "endomorphisms": "auto"}


def weierstrass(prime: str, b: int) -> dict[str, str]:
    return other_curve(prime, f"b: {b}")


# By security level. The paper has curves for 128 bits only. The others are of the same families and of its field
# sizes, with orders that are prime, or 8 times a prime for Edwards.
CHAINS = {
    level: Variant.of("eac358", SCALAR, chain_bits=2 * level, **curve)
    for level, curve in {96: weierstrass("2^269 - 23401", 3), 128: {}, 192: weierstrass("2^536 - 74685", 2)}.items()
}
JACOBIAN = {
    level: Variant.of(
        "w256-1539", SCALAR, coordinates="jacobian", method="sac", window=1, vartime_method="jsf", **curve
    )
    for level, curve in {96: weierstrass("2^192 - 2625", 7), 128: {}, 192: weierstrass("2^384 - 3819", 2)}.items()
}
EDWARDS = {
    level: Variant.of("ted256-glv2", SCALAR, coordinates="extended", method="sac", window=1, **curve)
    for level, curve in {96: other_curve("2^192 - 3083"), 128: {}, 192: other_curve("2^384 - 265299")}.items()
}

PAIR = Variant.of("eac358", SCALAR, chain_bits=256, chain_start="pair")
DOUBLE = Variant.of("eac358", SCALAR, chain_bits=256, chain_start="double", insecure="true")
SPLITS = {
    "mul": Probe("mul", "signs s; recode_with_signs(result, &s, k)", 1),
    "mul_vartime": Probe(
        "vartime",
        "scalar s; scalar_from_bytes(&s, k); subscalars_vartime t; scalar_split_vartime(&t, &s); "
        "recode_joint(result, t.limbs[0], t.limbs[1])",
        1,
    ),
}

ENTRY_REASON = Reason(
    "The paper's two table points are affine, and it does not count the inversion that makes them so. Ours keep their "
    "Z, which saves that inversion and costs one product in each addition.",
    lambda ours: ours["ADD"],
)


def rows(
    name: str, variants: dict[int, Variant], function: str, *figures: tuple[int, int], reason: Reason | None = None
) -> list[Count]:
    return [
        Count(f"{name}, {level}-bit security", Run(variant, (function,)), WEIGHTS, m + s, {"M": m, "S": s}, reason)
        for (level, variant), (m, s) in zip(variants.items(), figures, strict=True)
    ]


def ratios(name: str, variant: Variant, function: str, *figures: tuple[str, str]) -> list[Ratio]:
    """The figures are without and with the scalar's split, and then the same for x only."""
    whole = Run(CHAINS[128], ("eac_mul",)), Run(variant, (function,))
    x_only = Run(CHAINS[128], ("eac_mul_x",)), to_affine(variant, function)
    return [
        Ratio(f"EAC over {name}, without the split", figures[0], (whole[0], replace(whole[1], less=SPLITS[function]))),
        Ratio(f"EAC over {name}", figures[1], whole),
        Ratio(
            f"x-only EAC over {name}, without the split",
            figures[2],
            (x_only[0], replace(x_only[1], less=SPLITS[function])),
        ),
        Ratio(f"x-only EAC over {name}", figures[3], x_only),
    ]


def least_bits(level: int, paper: int) -> Figure:
    def ours(_: Bench) -> str:
        return ", ".join(f"{log2(order_bound((s, r, 1), 2 * level)):.2f}" for r, s in ((0, 1), (1, 1), (-1, 2)))

    return Figure(f"{level}-bit security", str(paper), ours)


CHAIN_ROWS = rows("EAC", CHAINS, "eac_mul", (965, 386), (1285, 514), (1925, 770))
PLATFORMS = ("Paper, Android", "Paper, x64 with GMP")
TABLE_AND_SUM = "TERMS * TABLE_ENTRIES * sizeof(entry) + sizeof(point)"

PAPER = Paper(
    "Dosso, Herbaut, Méloni and Véron",
    [
        CountTable(
            "Algorithm 1 and Corollary 1, counts",
            "Chains of 256 steps that need no endomorphism, in the field of 358 bits.",
            [
                Count("From (P, 2P)", Run(DOUBLE, ("eac_mul",)), WEIGHTS, 1799, {"M": 1285, "S": 514}),
                Count("From a fixed pair", Run(PAIR, ("eac_mul_base",)), WEIGHTS, 1799, {"M": 1285, "S": 514}),
            ],
        ),
        FigureTable(
            "Table 1, field sizes",
            "The paper's bits of the field, and log2 of the bound that we require of the order, for φ² + rφ + s = 0 "
            "with (r, s) = (0, 1), (1, 1) and (-1, 2).",
            [least_bits(96, 269), least_bits(128, 358), least_bits(192, 536)],
        ),
        CountTable(
            "Tables 2 and 3, counts",
            "Table 2 has the formulas behind the paper's counts. S = M, and nothing else has weight. The paper counts "
            "the main loop alone; ours include the map and the table. Neither has a final inversion. Chains run in "
            "fields of 269, 358 and 536 bits, and GLV in fields of 192, 256 and 384.",
            [
                *CHAIN_ROWS,
                *rows("W-GLV", JACOBIAN, "mul_vartime", (528, 672), (704, 896), (1056, 1344)),
                *rows("W-GLV-SAC", JACOBIAN, "mul", (864, 864), (1152, 1152), (1728, 1728)),
            ],
        ),
        BigIntegerSteps(),
        TimingTable(
            "Table 6, times",
            "At 128-bit security. The paper uses general big-integer libraries. Our ratio is from this CPU, with "
            "arithmetic for each prime. `eac_mul_x` ends with an inversion, so in its rows GLV does too. Without the "
            "split, the time of the split and the recoding is taken off.",
            [
                *ratios(
                    "W-GLV",
                    JACOBIAN[128],
                    "mul_vartime",
                    ("1.03", "1.38"),
                    ("0.98", "1.32"),
                    ("0.91", "1.23"),
                    ("0.87", "1.18"),
                ),
                *ratios(
                    "W-GLV-SAC",
                    JACOBIAN[128],
                    "mul",
                    ("0.75", "0.98"),
                    ("0.73", "0.96"),
                    ("0.69", "0.88"),
                    ("0.67", "0.86"),
                ),
            ],
            PLATFORMS,
        ),
        CountTable(
            "Tables 7 and 8, counts",
            "As Tables 2 and 3, against extended twisted Edwards coordinates.",
            [
                *CHAIN_ROWS,
                *rows("TED-GLV-SAC", EDWARDS, "mul", (960, 384), (1280, 512), (1920, 768), reason=ENTRY_REASON),
            ],
        ),
        TimingTable(
            "Table 9, times",
            "As Table 6, and likewise from this CPU.",
            ratios(
                "TED-GLV-SAC",
                EDWARDS[128],
                "mul",
                ("0.95", "1.41"),
                ("0.93", "1.39"),
                ("0.84", "1.21"),
                ("0.82", "1.19"),
            ),
            PLATFORMS,
        ),
        BigIntegerChains(
            CHAINS[128],
            [
                Rival("W-GLV", JACOBIAN[128], "mul_vartime", ("1.03", "1.38"), ("0.91", "1.23")),
                Rival("W-GLV-SAC", JACOBIAN[128], "mul", ("0.75", "0.98"), ("0.69", "0.88")),
                Rival("TED-GLV-SAC", EDWARDS[128], "mul", ("0.95", "1.41"), ("0.84", "1.21")),
            ],
        ),
        FigureTable(
            "Table 10, counts with additions",
            "At 128-bit security. The paper's doublings and negations of field elements are counted as additions.",
            [
                operations("EAC", "1799M + 1799A", Run(CHAINS[128], ("eac_mul",)), WITH_ADDITIONS),
                operations("TED-GLV-SAC", "1792M + 2432A", Run(EDWARDS[128], ("mul",)), WITH_ADDITIONS),
            ],
        ),
        MemoryTable(
            "Table 11, memory",
            "At 128-bit security. A register is a field element. The paper's bytes are its point registers and 2 or 4 "
            "temporaries, packed to the bit. Our points are the `sizeof` of the chain's pair, or of the table and the "
            "running sum, in whole words. Our x-only pair keeps room for Z, and our Edwards entries keep theirs. The "
            "whole stack is the depth that one call writes on a painted stack, with the temporaries, the digits and "
            "the wiping of secrets.",
            [
                Memory("EAC", 5, 314, CHAINS[128], "eac_mul", "eac", "sizeof(pair)"),
                Memory("x-only EAC", 4, 269, CHAINS[128], "eac_mul_x", "eac", "sizeof(pair)"),
                Memory(
                    "GLV",
                    11,
                    480,
                    JACOBIAN[128],
                    "mul_vartime",
                    "vartime",
                    "ODD_ENTRIES * sizeof(entry) + sizeof(point)",
                ),
                Memory("GLV-SAC", 7, 352, JACOBIAN[128], "mul", "mul", TABLE_AND_SUM),
                Memory("TED-GLV-SAC", 10, 384, EDWARDS[128], "mul", "mul", TABLE_AND_SUM),
            ],
        ),
    ],
)
