"""What the templates of an API in Python, Rust or Go know, beyond the names of the exports."""

from collections.abc import Collection
from dataclasses import dataclass

from curvesmith.backends.c.files import public_items
from curvesmith.components.hashing import HASHES
from curvesmith.emit.program import Program
from curvesmith.language.constants import Constant
from curvesmith.plan import CurvePlan

_SCHEMES = {
    "schnorr": ("SCHNORR_BYTES", "COMPRESSED_BYTES"),
    "bip340": ("64", "32"),
    "eddsa": ("EDDSA_BYTES", "EDDSA_KEY_BYTES"),
    "eddsa_zip215": ("EDDSA_BYTES", "EDDSA_KEY_BYTES"),
}


@dataclass(frozen=True)
class Api:
    is_native: bool  # whether the library is in that language too, and not in C
    subject: str
    order: int  # 0 without a group
    sizes: dict[str, int]  # the header's macros that count bytes or bits, without their prefix
    cpu_paths: dict[str, int]
    digest_bytes: dict[str, int]  # of each hash; 0 if its output has any length
    point_writers: list[str]  # what follows `point_encode_`, in the forms of other libraries
    point_readers: list[str]
    batch_schemes: dict[str, tuple[str, str]]  # the sizes of a signature and of a key
    key_size: str  # of the keys in DER, if they are bytes and not points and scalars
    is_g2: bool  # whether this is the second group of a library with a pairing
    home: str  # the group's module, as Rust names it
    lifted: list[str]  # the exports of G2's module that belong to the whole library, such as the pairing
    library_exports: frozenset[str]  # of this group, and of G2 within it

    @staticmethod
    def of(program: Program, is_native: bool = False) -> "Api":
        plan, names = program.plan, [each.name for each in program.library.module.exports]
        constants, last = _constants(program), program.groups[-1].library.module
        return Api(
            is_native=is_native,
            subject=f"the {'elliptic curve' if isinstance(plan, CurvePlan) else 'finite field'} {plan.name}",
            order=plan.curve.order if isinstance(plan, CurvePlan) else 0,
            sizes={name: value for name, value in constants.items() if name.endswith(("_BYTES", "_BITS"))},
            cpu_paths={name: constants[f"PATH_{name}"] for name in _after("PATH_", constants)},
            digest_bytes={name: int(each.hash.size) for name, each in HASHES.items() if name in names},
            point_writers=[each for each in _after("point_encode_", names) if each != "compressed"],
            point_readers=_after("point_decode_", names),
            batch_schemes={name: sizes for name, sizes in _SCHEMES.items() if f"{name}_batch_verify" in names},
            key_size="" if "SEC1_BYTES" in constants else "EDDSA_KEY_BYTES" if "eddsa_key" in names else "FIELD_BYTES",
            is_g2=bool(plan.request.g1),
            home=f"crate::{plan.folder}".removesuffix("/").removesuffix("::"),
            lifted=[each.name for each in last.exports if each in last.lifted],
            library_exports=frozenset(name for each in program.groups for name in each.stacks),
        )


def _constants(program: Program) -> dict[str, int]:
    """Those that have the group's prefix."""
    return {
        item.name: int(item)
        for each in program.groups
        for item in public_items(each.linking)
        if isinstance(item, Constant) and each.library.module.prefix_of(item) == program.plan.prefix
    }


def _after(start: str, names: Collection[str]) -> list[str]:
    return [each.removeprefix(start) for each in names if each.startswith(start)]
