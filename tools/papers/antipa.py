"""Galbraith, Lin and Scott, section 7.5 and open problem 1: four ways to verify a signature."""

from papers.figures import FigureTable, steps
from papers.table import Run, Table
from papers.timings import Ratio, TimingTable
from variants import SCALAR, Variant

_PLAIN = Variant.of("gls1271", SCALAR, endomorphisms="none", verify_method="antipa-enlarged")
_GLV = Variant.of("gls1271")
_WAYS = {
    "Plain": ("2 scalars of full length", Run(_PLAIN, ("mul2_vartime",))),
    "Antipa": ("4 of half the length", Run(_PLAIN, ("mul2_verify",))),
    "GLV": ("4 of half the length", Run(_GLV, ("mul2_vartime",))),
    "Antipa, enlarged key": ("6 of a third", Run(_PLAIN, ("mul2_enlarged_verify",))),
    "GLV, prepared key": ("8 of a quarter", Run(_GLV, ("mul2_prepared_vartime",))),
}


def _signature(label: str, spec: str, function: str) -> Ratio:
    antipa, plain = (Run(Variant.of(spec, SCALAR, verify_method=x), (function,)) for x in ("antipa", "plain"))
    return Ratio(f"{label}: Antipa over plain", (), (antipa, plain))


VERIFICATION: list[Table] = [
    FigureTable(
        "Section 7.5, steps of verification",
        "[a]G + [b]Q = R on `gls1271`, without its map except in the GLV rows. The paper gives the number of scalars "
        "and their length. Our prepared key holds the tables of Q and of the paper's second point.",
        [steps(label, paper, run) for label, (paper, run) in _WAYS.items()],
    ),
    TimingTable(
        "Section 9, open problem 1",
        "The paper asks for these times and has none. The first rows are the equation alone, over the plain one. The "
        "last two are whole verifications, with the hash and with what they decode.",
        [
            *(Ratio(label, (), (run, _WAYS["Plain"][1])) for label, (_, run) in _WAYS.items()),
            _signature("Schnorr on P-256", "P-256", "schnorr_verify"),
            _signature("EdDSA on Ed25519", "Ed25519", "eddsa_verify"),
        ],
        (),
    ),
]
