"""Oliveira, López, Aranha and Rodríguez-Henríquez, "Two is the fastest prime", Tables 4 to 8."""

from papers.figures import Figure, FigureTable, operations
from papers.longa_sica import ET3, ET3_FOUR, ET3_ONE, ET3_SAFE, interleaved
from papers.memory import measure_memory
from papers.probes import Probe
from papers.table import Bench, Paper, Run, to_affine
from papers.timings import Timed, TimingTable, over
from variants import Variant

# The paper's regular w = 5 is our window of 4.
LAMBDA = interleaved("gls254", 4, coordinates="lambda", method="regular", window=4, parallel_method="halving")
LOPEZ_DAHAB = interleaved("gls254", 4, coordinates="lopez-dahab")
HALVING = Variant.of("gls254", coordinates="lambda", vartime_method="halving", vartime_window=4)

NO_GLV = interleaved("gls254", 4, coordinates="lambda", endomorphisms="none")
K_233, K_283 = (Variant.of(each, vartime_method="tau") for each in ("K-233", "K-283"))

LAMBDA_ONLY = "a halving gives (x, λ), so López-Dahab would only add a conversion"
OTHER_LIBRARY = "another library"

PRODUCTS = {"I": 1, "M": 1, "S": 1}
ENTRIES, ACCUMULATORS = "DIMENSION * ODD_ENTRIES * sizeof(entry)", "ODD_ENTRIES * sizeof(point)"
SPLIT = "scalar s; scalar_from_bytes(&s, k); subscalars_vartime t; scalar_split_{}(&t, &s); "
RECODE = "for (size_t i = 0; i < DIMENSION; i++) recode_odd(result, t.limbs[i])"


def step(label: str, cycles: int, source: str, statement: str, variant: Variant = HALVING, repeats: int = 64) -> Timed:
    return Timed(label, cycles, Run(variant, (), Probe(source, statement, repeats)))


def product(label: str, cycles: int, variant: Variant) -> Timed:
    return step(label, cycles, "group", "fe_mul(result, result, given)", variant)


def memory(label: str, paper: str, has_halving: bool, points: str, function: str = "mul_vartime") -> Figure:
    def ours(_: Bench) -> str:
        def size(variant: Variant, source: str, expression: str) -> int:
            return int(measure_memory(variant, function, source, expression)[1])

        tables = size(HALVING, "power", "3 * sizeof SQUARINGS_63")
        tables += has_halving * size(HALVING, "linear", "sizeof HALF_TRACE + sizeof SQUARE_ROOT")
        return f"{tables:,} + {size(LAMBDA, 'mul' if function == 'mul' else 'vartime', points)}"

    return Figure(label, paper, ours, [HALVING, LAMBDA])


PAPER = Paper(
    "Oliveira, López, Aranha and Rodríguez-Henríquez",
    [
        FigureTable(
            "Table 4, counts",
            "With NAFs of width 4 and two dimensions. The paper evaluates the table's formulas for the main loop "
            "alone. Ours are whole calls, with the tables and the sum of the accumulators.",
            [
                operations("López-Dahab, double-and-add", "872M + 889S", Run(LOPEZ_DAHAB, ("mul_vartime",)), PRODUCTS),
                operations("Lambda, double-and-add", "823M + 610S", Run(LAMBDA, ("mul_vartime",)), PRODUCTS),
                Figure("López-Dahab, halve-and-add", "772M + 255S", LAMBDA_ONLY),
                operations("Lambda, halve-and-add", "721M + 101S", Run(HALVING, ("mul_vartime",)), PRODUCTS),
            ],
        ),
        TimingTable(
            "Table 5, times of single steps",
            "Over a product in F_2^254. Each step waits for the one before. Our inversion and multi-squaring are "
            "constant-time, and read every row of their matrices. Recoding includes the split.",
            over(
                product("F_2^254: product", 94, HALVING),
                Timed("F_2^254: reduction", 11, "it is fused with each product, and has no time of its own"),
                step("F_2^254: square root", 15, "linear", "fe_sqrt_vartime(result, result)"),
                step("F_2^254: square", 13, "group", "fe_square(result, result)"),
                step("F_2^254: inversion", 969, "power", "fe_invert(result, result)"),
                step(
                    "F_2^254: half-trace",
                    60,
                    "linear",
                    "fe_solve_quadratic(result, result); fe_add(result, result, given)",
                ),
                step("F_2^127: product", 42, "power", "base_mul(result, result, given)"),
                step("F_2^127: square root", 8, "linear", "base_apply_table(result, SQUARE_ROOT, result)"),
                step("F_2^127: square", 9, "power", "base_square(result, result)"),
                step("F_2^127: multi-squaring", 55, "power", "base_apply_matrix(result, SQUARINGS_63, result)"),
                step("F_2^127: inversion", 765, "power", "base_invert(result, result)"),
                step("F_2^127: half-trace", 42, "linear", "base_apply_table(result, HALF_TRACE, result)"),
                step("Doubling", 450, "group", "point_double(result, result)"),
                step("Full addition", 1102, "group", "point_add_distinct(result, result, given)"),
                step("Mixed addition", 812, "group", "point_add_entry(result, result, given, 0)"),
                step("Doubling and addition", 1063, "group", "point_double_add_entry(result, result, given, 0)"),
                step("Halving", 233, "halving", "halve(result, result)"),
                step("4-NAF without GLV", 1540, "vartime", SPLIT.format("vartime") + RECODE, NO_GLV, 1),
                step("4-NAF with GLV", 918, "vartime", SPLIT.format("vartime") + RECODE, LAMBDA, 1),
                step(
                    "Reverse recoding",
                    396,
                    "vartime",
                    SPLIT.format("halving") + "*(subscalars_vartime *)result = t",
                    repeats=1,
                ),
            ),
        ),
        TimingTable(
            "Table 6, times",
            "The table has no counts. The paper's processors are Sandy Bridge, and Ivy Bridge for Bos et al. Its "
            "results stay in λ-affine form, and ours are encoded as (x, y). On two cores it halves for 72 columns, and "
            "our planner chooses that number. The rows of K-233 and K-283 run our τ-adic method.",
            over(
                Timed("Lambda, double-and-add", 92_800, to_affine(LAMBDA, "mul_vartime")),
                Timed("López-Dahab, double-and-add", 116_700, to_affine(LOPEZ_DAHAB, "mul_vartime")),
                Timed("Lambda, halve-and-add", 69_500, to_affine(HALVING, "mul_vartime")),
                Timed("López-Dahab, halve-and-add", 82_800, LAMBDA_ONLY),
                Timed("Lambda, 2 cores", 47_900, to_affine(LAMBDA, "mul_parallel_vartime/2")),
                Timed("Lambda, protected", 114_800, to_affine(LAMBDA, "mul")),
                Timed("Longa and Sica, E'T3", 91_000, ET3_ONE.run),
                Timed("Longa and Sica, E'T3, 4 cores", 61_000, ET3_FOUR.run),
                Timed("Longa and Sica, E'T3, protected", 137_000, ET3_SAFE.run),
                Timed("Faz-Hernández et al., 4-GLV", 87_000, OTHER_LIBRARY),
                Timed("Faz-Hernández et al., 4-GLV, protected", 96_000, OTHER_LIBRARY),
                Timed("Taverne et al., K-233", 67_800, to_affine(K_233, "mul_vartime")),
                Timed("Taverne et al., K-233, 2 cores", 46_500, OTHER_LIBRARY),
                Timed("Aranha et al., K-283", 99_200, to_affine(K_283, "mul_vartime")),
                Timed("Taverne et al., Curve2251, protected", 225_000, OTHER_LIBRARY),
                Timed("Bernstein, Curve25519, protected", 194_000, OTHER_LIBRARY),
                Timed("Hamburg, Montgomery curve, protected", 153_000, OTHER_LIBRARY),
                Timed("Bos et al., 4-GLV", 156_000, OTHER_LIBRARY),
                Timed("Bos et al., Kummer, protected", 117_000, OTHER_LIBRARY),
            ),
        ),
        FigureTable(
            "Table 7, counts",
            "The paper estimates the products before and after the main loop, and those in it. Ours are whole calls.",
            [
                operations("K-233, τ-adic", "92M + 638M", to_affine(K_233, "mul_vartime"), PRODUCTS),
                operations("K-283, τ-adic", "100M + 572M", to_affine(K_283, "mul_vartime"), PRODUCTS),
                operations("Longa and Sica, E'T3", "113M + 1004M", ET3_ONE.run, PRODUCTS),
                operations("GLS254, halve-and-add", "86M + 752M", to_affine(HALVING, "mul_vartime"), PRODUCTS),
            ],
        ),
        TimingTable(
            "Table 7, times of a product",
            "In each row's field.",
            over(
                product("F_2^254", 94, HALVING),
                product("F_2^233", 100, K_233),
                product("F_2^283", 142, K_283),
                product("F_p²", 80, ET3),
            ),
        ),
        TimingTable(
            "Table 8, times",
            "As Table 6. The paper's processor is a Haswell.",
            over(
                Timed("Double-and-add", 46_700, to_affine(LAMBDA, "mul_vartime")),
                Timed("Halve-and-add", 42_100, to_affine(HALVING, "mul_vartime")),
                Timed("2 cores", 27_300, to_affine(LAMBDA, "mul_parallel_vartime/2")),
                Timed("Protected", 60_000, to_affine(LAMBDA, "mul")),
            ),
        ),
        FigureTable(
            "Table 8, memory",
            "In bytes: fixed tables of the field, and points. Our matrices for inversion are in every row. We keep a "
            "table for each image of the point, where the paper applies ψ as it goes.",
            [
                memory("Double-and-add", "32,768 + 256", False, ENTRIES),
                memory("Halve-and-add", "98,304 + 384", True, ACCUMULATORS),
                memory("2 cores", "98,304 + 640", True, f"{ENTRIES} + {ACCUMULATORS}"),
                memory("Protected", "0 + 512", False, "TERMS * TABLE_ENTRIES * sizeof(entry)", "mul"),
            ],
        ),
    ],
)
