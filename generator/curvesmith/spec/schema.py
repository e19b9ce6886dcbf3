"""The keys of a spec. Values stay text here; `document` parses the expressions among them."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from curvesmith.spec.limits import MAX_MAPS, MAX_STEPS
from curvesmith.spec.values import (
    ByteCount,
    CurveName,
    Feature,
    FunctionName,
    Keyword,
    Limit,
    ModulePath,
    ObjectIdentifier,
    Prefix,
    SmallNumber,
    Text,
    Word,
    hash_name,
    keys_or,
    list_or,
    model_keyword,
    one_or_list,
)


def _key(description: str, default: Any = ..., **constraints: Any) -> Any:
    return Field(default, description=description, **constraints)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class FieldSection(Section):
    model_config = ConfigDict(json_schema_extra={"oneOf": [{"required": ["prime"]}, {"required": ["polynomial"]}]})

    prime: Text | None = _key("The characteristic, an odd prime.", None)
    polynomial: Text | None = _key("For GF(2^m) instead: an irreducible trinomial or pentanomial.", None)
    extension: Text | None = _key("An irreducible polynomial, whose variable names the generator.", None)

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if (self.prime is None) == (self.polynomial is None):
            raise ValueError("a field has either `prime` or, for GF(2^m), `polynomial`")
        return self


class PointSection(Section):
    x: Text = _key("The x-coordinate.")
    y: Text = _key("The y-coordinate.")


class GeneratorSection(Section):
    model_config = ConfigDict(json_schema_extra={"oneOf": [{"required": ["x", "y"]}, {"required": ["u", "v"]}]})

    x: Text | None = _key("The x-coordinate.", None)
    y: Text | None = _key("The y-coordinate.", None)
    u: list[Text] | None = _key("In genus 2: Mumford's u, as [u0, u1, 1].", None, min_length=1, max_length=3)
    v: list[Text] | None = _key("Mumford's v, as [v0, v1].", None, min_length=1, max_length=2)


class CurveSection(Section):
    model: Annotated[
        Literal["weierstrass", "twisted-edwards", "edwards", "montgomery", "binary-weierstrass", "genus2"],
        BeforeValidator(model_keyword),
    ] = _key("The form of the equation, and of encoded points.")
    a: Text | None = _key("The coefficient a.", None)
    b: Text | None = _key("The coefficient b of a Weierstrass or Montgomery curve.", None)
    c: Text | None = _key("The coefficient c of an Edwards curve. Default: 1.", None)
    d: Text | None = _key("The coefficient d of an Edwards or twisted Edwards curve.", None)
    a1: Text | None = _key("Instead of a and b: the coefficient of x*y in a long Weierstrass equation.", None)
    a2: Text | None = _key("That of x^2. Those that are left out are 0.", None)
    a3: Text | None = _key("That of y.", None)
    a4: Text | None = _key("That of x.", None)
    a6: Text | None = _key("The constant term.", None)
    f: Annotated[Text | list[Text], BeforeValidator(one_or_list)] | None = _key(
        "In genus 2: a monic quintic in x, or its coefficients from the lowest degree.", None
    )
    order: Text | None = _key("The prime order of the subgroup.", None)
    cofactor: Text | None = _key("The number of points divided by the order.", None)
    generator: GeneratorSection | None = _key("A point of that order.", None)


class MapSection(Section):
    x: Text | None = _key("The image's x, as a rational expression in x, y and frob(...).", None)
    y: Text | None = _key("The image's y.", None)
    steps: list[PointSection] | None = _key("A chain of maps.", None, min_length=1, max_length=MAX_STEPS)
    eigenvalue: Text | None = _key("The multiplier that the map is on the subgroup.", None)


class IsogenySection(Section):
    a: Text = _key("Of the curve that the map lands on, which is a Montgomery curve for elligator2.")
    b: Text = _key("Its other coefficient.")
    x: Text = _key("The x on the spec's curve, as a rational expression in the x and y of that one.")
    y: Text = _key("The y on the spec's curve.")


class SuiteSection(Section):
    hash: Annotated[
        Literal["auto", "sha256", "sha384", "sha512", "shake128", "shake256"], BeforeValidator(hash_name)
    ] = _key("That expands the message.", "auto")
    k: SmallNumber = _key("The security level in bits.", "auto")
    map: Annotated[Literal["auto", "sswu", "svdw", "elligator2"], Keyword] = _key("From the field.", "auto")
    z: Text = _key("The map's constant Z.", "auto")
    isogeny: Annotated[IsogenySection | Literal["auto", "none"], BeforeValidator(keys_or("auto", "none"))] = _key(
        "From the curve that the map lands on.", "auto"
    )
    cofactor: Text = _key("The multiplier that brings a point into the subgroup, h_eff.", "auto")


class EcdsaSection(Section):
    hash: Annotated[Literal["sha256", "sha384", "sha512"], BeforeValidator(hash_name)] = _key(
        "Of the nonces of RFC 6979.", "sha256"
    )
    low_s: Annotated[bool, Keyword] = _key("Whether s must be in the lower half.", False)


class PairingSection(Section):
    extension: Text = _key("The quadratic polynomial of F_p^2, whose variable the keys below may use.", "auto")
    xi: Text = _key("The element of F_p^2 of which F_p^12 has a sixth root.", "auto")
    generator: PointSection | None = _key("Of G2, on the twist.", None)
    hash_to_curve: Annotated[SuiteSection | Literal["auto"], BeforeValidator(keys_or("auto"))] = _key(
        "The suite of RFC 9380 for G2.", "auto"
    )


class Subject(Section):
    extends: str | None = _key("A shipped spec or a file, whose keys count unless this one replaces them.", None)
    name: CurveName | None = _key("Default: the file's stem.", None)
    prefix: Prefix | None = _key("Of every C name and file. Default: cs_ and the name.", None)
    description: str = _key("Free text for the library's README.", "")
    field: FieldSection = _key("The finite field.")
    constants: dict[str, Text] = _key("Names for use in the expressions below.", {})
    curve: CurveSection | None = _key("The equation and its subgroup. Without it, the library is the field's.", None)
    endomorphisms: Annotated[
        Annotated[list[MapSection], Field(max_length=MAX_MAPS)] | Literal["auto", "none"],
        BeforeValidator(list_or("auto", "none")),
    ] = _key("The maps that split a scalar.", "auto")
    formulas: str | None = _key("A file of routines that replace ours, or else its lines.", None)
    hash_to_curve: Annotated[SuiteSection | Literal["auto"], BeforeValidator(keys_or("auto"))] = _key(
        "The suite of RFC 9380.", "auto"
    )
    pairing: Annotated[PairingSection | Literal["auto", "none"], BeforeValidator(keys_or("auto", "none"))] = _key(
        "On the G1 of a BN or BLS12 curve: adds G2, GT and the pairing.", "none"
    )


class Preferences(Section):
    """All of a spec that the planner sees."""

    coordinates: Word = _key("The coordinate system.", "auto")
    method: Word = _key("Of mul.", "auto")
    vartime_method: Annotated[Literal["auto", "wnaf", "sliding", "jsf", "halving", "tau"], Keyword] = _key(
        "Of mul_vartime.", "auto"
    )
    window: SmallNumber = _key("Bits of each sub-scalar that one step of mul consumes.", "auto")
    vartime_window: SmallNumber = _key("The width of mul_vartime's windows.", "auto")
    vartime_points: SmallNumber = _key("Instead of a width: the points in each table of sliding windows.", "auto")
    base_table: ByteCount = _key("The most bytes for the table of mul_base. 0 is none.", "auto")
    wide_table: ByteCount = _key("The most bytes for the generator's tables in mul2_vartime.", "auto")
    chain_bits: SmallNumber = _key("The steps of a Euclidean addition chain.", "auto")
    parallel_method: Annotated[Literal["auto", "subscalars", "halving", "doubling"], Keyword] = _key(
        "Of mul_parallel_vartime.", "auto"
    )
    chain_start: Annotated[Literal["auto", "map", "pair", "double"], Keyword] = _key(
        "The two points that a Euclidean addition chain starts from.", "auto"
    )
    verify_method: Annotated[Literal["auto", "plain", "antipa", "antipa-enlarged"], Keyword] = _key(
        "Of mul2_verify, and so of Schnorr and EdDSA signatures.", "auto"
    )
    optimize: Annotated[Literal["speed", "size", "memory"], Keyword] = _key("What to favour.", "speed")
    flash: Limit = _key("On a microcontroller: the most bytes of code and tables that `exports` may link.", None)
    stack: Limit = _key("On a microcontroller: the most bytes of stack that each of `exports` may take.", None)
    exports: Annotated[list[FunctionName] | Literal["all"], BeforeValidator(list_or("all"))] = _key(
        "The functions that `flash` and `stack` cover, without the prefix.", "all"
    )
    insecure: Annotated[bool, Keyword] = _key("Allows a group below 64 bits of security.", False)
    features: Annotated[list[Feature] | Literal["all"], BeforeValidator(list_or("all"))] = _key(
        "The optional parts of the library.", "all"
    )
    ecdsa: EcdsaSection = _key("The options of ECDSA.", EcdsaSection())
    encodings: list[Annotated[Literal["rfc8032", "zcash", "arkworks", "gnark", "pasta", "evm"], Keyword]] = _key(
        "Other libraries' encodings of points, beside our own.", []
    )
    oid: ObjectIdentifier | None = _key("The curve's object identifier, for keys in DER.", None)
    module: ModulePath | None = _key("The path of the module in Go. By default it is the prefix.", None)


class Spec(Preferences, Subject):
    """A curve or a field, and how curvesmith is to implement it."""

    @property
    def preferences(self) -> Preferences:
        return Preferences.model_construct(**{key: getattr(self, key) for key in Preferences.model_fields})


FIELD_KEYS = (
    "extends",
    "name",
    "prefix",
    "description",
    "field",
    "constants",
    "optimize",
    "module",
    "flash",
    "stack",
    "exports",
)
"""Those that mean something without a curve."""
