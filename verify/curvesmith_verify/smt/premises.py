"""The facts that all claims start from. Each comes from the resolved spec, or is a witness that a claim checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from flint import fmpz, fmpz_mod_poly_ctx

from curvesmith.ir.field import FieldMeaning
from curvesmith.ir.formula import Element
from curvesmith.ir.gcd_contract import GcdContract
from curvesmith.ir.residue_contract import ResidueContract
from curvesmith.ir.scalar_contract import ChainContract, ScalarContract
from curvesmith_verify.reference.stated import Stated, StatedField
from curvesmith_verify.smt.verdict import require

TAU_SPLIT = "scalar_split_tau"
Contract = ScalarContract | ChainContract | GcdContract | ResidueContract


@dataclass(frozen=True)
class FieldPremises:
    stated: StatedField
    radix: int  # a witness: the conversions from and to integers are proved with it
    constants: dict[str, Element]  # witnesses: a routine and its law are proved with the same

    @property
    def meaning(self) -> FieldMeaning:
        stated = self.stated
        return FieldMeaning(stated.prime, stated.modulus, self.radix, self.constants, stated.polynomial)

    @property
    def supplied(self) -> Mapping[str, int]:
        """The largest value of each type that the C around the routines may make by itself."""
        return {**dict.fromkeys(("fe", "coefficient"), self.stated.field.base_size - 1), "flag": 1}

    def restate(self, contract: Contract, halvings: int = 0) -> Contract:
        """With the spec's numbers for the generator's. A split may be of the scalar times 2^halvings."""
        assert isinstance(contract, GcdContract)
        return replace(contract, prime=self.stated.prime, radix=self.radix)


@dataclass(frozen=True)
class Premises(FieldPremises):
    stated: Stated
    map_names: tuple[str, ...]  # in the spec's order
    images: tuple[tuple[str, int], ...]  # after the point itself: a map, and the earlier image that it is applied to
    tau: int = 0  # a witness: the eigenvalue of the formulas for tau, if there are any, which their `law` claims check

    @property
    def eigenvalues(self) -> dict[str, int]:
        """The `law` claims show that each map has its own."""
        return dict(zip(self.map_names, self.stated.eigenvalues, strict=True))

    @property
    def image_eigenvalues(self) -> tuple[int, ...]:
        values = [1]
        for name, source in self.images:
            values.append(values[source] * self.eigenvalues[name] % self.stated.order)
        return tuple(values)

    @property
    def supplied(self) -> Mapping[str, int]:
        residues = dict.fromkeys(("residue", "residues"), self.stated.order - 1)
        return {**super().supplied, "scalar": 256**self.stated.scalar_bytes - 1, **residues}

    def restate(self, contract: Contract, halvings: int = 0) -> Contract:
        order = self.stated.order
        if isinstance(contract, GcdContract):
            is_of_order = contract.start.parameters[-1].type == "residue"
            return replace(contract, prime=order, radix=1) if is_of_order else super().restate(contract)
        if isinstance(contract, ScalarContract):
            images: Sequence[int] = self.image_eigenvalues[: len(contract.split.stores)]
            images = (1, -self.tau) if contract.split.name == TAU_SPLIT else images
            eigenvalues = tuple(each * pow(2, -halvings, order) % order for each in images)
            return replace(contract, order=order, eigenvalues=eigenvalues)
        return replace(contract, order=order)


def prove_field(stated: StatedField) -> None:
    def is_irreducible(prime: int, coefficients: Sequence[int]) -> bool:
        return coefficients[-1] == 1 and bool(fmpz_mod_poly_ctx(prime)([*coefficients]).is_irreducible())

    if stated.is_binary:
        degree = stated.field.bits
        require(
            is_irreducible(2, [stated.polynomial >> i & 1 for i in range(degree + 1)]), "the polynomial has a factor"
        )
        require(stated.modulus == (0, 1) or (stated.modulus == (1, 1, 1) and degree % 2), "the tower is no field")
    else:
        require(stated.prime > 3 and fmpz(stated.prime).is_prime(), "p is not a prime above 3")
        require(is_irreducible(stated.prime, stated.modulus), "the extension's polynomial has a factor")


def prove_subgroup(stated: Stated) -> None:
    group, generator = stated.group, stated.base_point
    require(stated.order > 2 and fmpz(stated.order).is_prime(), "the order is not an odd prime")
    require(group.contains(generator) and not group.is_identity(generator), "the generator is not on the curve")
    require(group.multiply(stated.order, generator) is None, "the generator has another order")
    trace = stated.field.size + 1 - stated.order * stated.cofactor
    require(stated.model == "genus2" or trace**2 <= 4 * stated.field.size, "the cofactor breaks Hasse's bound")
