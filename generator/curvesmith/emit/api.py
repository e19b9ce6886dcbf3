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

    @staticmethod
    def of(program: Program, is_native: bool = False) -> "Api":
        plan, names = program.plan, [each.name for each in program.library.module.exports]
        constants = {x.name: int(x) for x in public_items(program.linking) if isinstance(x, Constant)}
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
        )


def _after(start: str, names: Collection[str]) -> list[str]:
    return [each.removeprefix(start) for each in names if each.startswith(start)]
