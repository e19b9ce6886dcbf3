"""What a crate needs for the traits of other crates."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from flint import fmpz

from curvesmith.backends.rust.declarations import Declarations
from curvesmith.components.ecdsa import Ecdsa
from curvesmith.components.scalars import Scalars
from curvesmith.derive.field import is_prime
from curvesmith.emit.program import Program
from curvesmith.ir.sizes import bytes_for
from curvesmith.ir.word import to_words, word_count
from curvesmith.language.tree import Table
from curvesmith.plan import CurvePlan

_ARK_MODELS = {"weierstrass": "short_weierstrass", "twisted-edwards": "twisted_edwards"}
_FACTOR_BITS = 32  # of the factors of p - 1 that are looked for


@dataclass(frozen=True)
class PrimeField:
    name: str
    prime: int
    size: int  # in bytes
    twos: int  # p - 1 = 2^twos t
    half_odd_part: list[str]  # (t - 1) / 2, in words of 64 bits
    generator: int
    is_generator_proved: bool
    constants: dict[str, str]

    @staticmethod
    def of(name: str, prime: int, written: Callable[[int], str]) -> "PrimeField":
        """A generator is what `ff` asks for. That can be proved only if p - 1 can be factored."""
        twos, factors = ((prime - 1) & (1 - prime)).bit_length() - 1, fmpz(prime - 1).factor_smooth(_FACTOR_BITS)
        exponents, half = [(prime - 1) // int(each) for each, _ in factors], prime >> twos + 1
        generator = next(g for g in count(2) if all(pow(g, each, prime) != 1 for each in exponents))
        root = pow(generator, 2 * half + 1, prime)
        constants = {
            "ZERO": 0,
            "ONE": 1,
            "TWO_INV": pow(2, -1, prime),
            "MULTIPLICATIVE_GENERATOR": generator,
            "ROOT_OF_UNITY": root,
            "ROOT_OF_UNITY_INV": pow(root, -1, prime),
            "DELTA": pow(generator, 1 << twos, prime),
        }
        words = [f"{each:#x}_u64" for each in to_words(half, word_count(half, 64), 64)]
        is_proved, texts = all(is_prime(int(x)) for x, _ in factors), {x: written(y) for x, y in constants.items()}
        return PrimeField(name, prime, bytes_for(prime.bit_length()), twos, words, generator, is_proved, texts)


@dataclass(frozen=True)
class Traits:
    trait_files: list[str]
    prime_fields: list[PrimeField]
    coefficient_bytes: int
    spare_bits: int  # in the top byte of a coefficient
    ecdsa_hash: str
    ark_model: str

    @staticmethod
    def of(program: Program, declarations: Declarations) -> "Traits":
        plan, f, numbers = program.plan, program.library.f, program.plan.field.numbers
        curve, fields = plan.curve if isinstance(plan, CurvePlan) else None, list[PrimeField]()

        def written(table: Table) -> str:
            return f"procedures::{declarations.initialiser(table.type, table.value)}"

        if curve and plan.find(Scalars) and not plan.request.g1:
            kind = f.routines.types["residue"]
            fields.append(PrimeField.of("Fr", curve.order, lambda x: written(f.routines.constant("", kind, [x]))))
        if numbers.degree == 1 and numbers.prime > 2:
            fields.append(PrimeField.of("FieldElement", numbers.prime, lambda x: written(f.constant("", (x,)))))
        modules = (each.library.module for each in program.groups)
        exports = [x.name for each in modules for x in each.exports if each.prefix_of(x) == plan.prefix]
        files = {
            "for_arkworks": numbers.prime > 2,
            "for_ff": bool(fields),
            "for_group": bool(curve),
            "for_pairing": bool(program.g2),
            "for_rand_core": True,
            "for_serde": True,
            "for_signature": any(each.endswith("_sign") for each in exports),
            "for_subtle": True,
            "for_zeroize": True,
            "support": bool(fields),
        }
        ecdsa = curve and plan.find(Ecdsa)
        return Traits(
            trait_files=[name for name, is_present in files.items() if is_present],
            prime_fields=fields,
            coefficient_bytes=bytes_for(numbers.coefficient_bits),
            spare_bits=-numbers.coefficient_bits % 8,
            ecdsa_hash=ecdsa.hashing.hash.name if ecdsa else "",
            ark_model=_ARK_MODELS.get(curve.shape.model, "") if curve else "",
        )
