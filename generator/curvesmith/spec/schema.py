"""The keys of a spec. Values stay text here; `document` parses the expressions among them."""

import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.json_schema import GenerateJsonSchema

from curvesmith.spec.limits import MAX_BUDGET_BYTES, MAX_MAPS, MAX_NAME_LENGTH, MAX_OID_ARCS, MAX_STEPS, MAX_TABLE_BYTES

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._+-]*"
PREFIX_PATTERN = r"[A-Za-z][A-Za-z0-9_]*"
DEFAULT_PREFIX_START = "cs_"
_BYTE_COUNT_PATTERN = r"(0[xX][0-9a-fA-F]{1,10}|[0-9]{1,12}(?:\.[0-9]{1,3})?)\s*(?:([kKmM])i?[bB]?|B|bytes)?"
_OID_PATTERN = rf"[012](\.(0|[1-9][0-9]{{0,38}})){{1,{MAX_OID_ARCS - 1}}}"
_MODULE_PART = r"[A-Za-z0-9_]([A-Za-z0-9_.~-]{0,98}[A-Za-z0-9_])?"
_MODULE_PATTERN = rf"{_MODULE_PART}(/{_MODULE_PART}){{0,15}}"
# As a prefix, these would clash with the library's short internal names, or hide a header of the C library.
_RESERVED_PREFIXES = re.compile(
    "fe|base|point|entry|affine|plain|mumford|pair|pool|scalar|table|word|test|run|harness|counting|std[a-z]*|strings?|time"
    "|features|assert|limits|alloca|pthread|sched|endian|errno|float|inttypes|math|ctype|locale|signal|unistd|[a-z0-9]*intrin|mm_malloc",
    re.IGNORECASE,
)


def _unreserved(prefix: str) -> str:
    if _RESERVED_PREFIXES.fullmatch(prefix):
        raise ValueError(f"{prefix!r} is a name that C or the generated code uses itself; choose another")
    return prefix


def _keyword(value: object) -> object:
    return re.sub(r"[\s_\u2010-\u2015]+", "-", value.strip().lower()) if isinstance(value, str) else value


def model_keyword(value: object) -> object:
    keyword = _keyword(value)
    if isinstance(keyword, str) and (genus := re.fullmatch(r"genus-?([0-9]{1,3})", keyword)):
        if int(genus[1]) > 2:
            raise ValueError(f"genus {genus[1]} is not supported; the highest is `genus2`")
        return f"genus{genus[1]}"
    return "weierstrass" if keyword in ("short-weierstrass", "long-weierstrass") else keyword


def _small_number(value: object) -> object:
    keyword = _keyword(value)
    if isinstance(keyword, str) and re.fullmatch(r"[0-9]{1,4}", keyword):
        return int(keyword)
    if keyword != "auto":
        raise ValueError("expected auto or a small whole number")
    return keyword


def _byte_count(value: object) -> object:
    return "auto" if _keyword(value) == "auto" else _bytes(value, "auto", MAX_TABLE_BYTES)


def _limit(value: object) -> object:
    return None if _keyword(value) == "none" else _bytes(value, "none", MAX_BUDGET_BYTES)


def _bytes(value: object, keyword: str, most: int) -> int:
    size = isinstance(value, str) and re.fullmatch(_BYTE_COUNT_PATTERN, value.strip(), re.IGNORECASE)
    if not size:
        raise ValueError(f"expected {keyword} or a size such as 4096, 32 KB or 1 MB")
    number = Fraction(int(size[1], 16) if "x" in size[1].lower() else size[1])
    if "." in size[1] and (not size[2] or len(size[1].partition(".")[2]) > 2):  # It may mark the thousands.
        raise ValueError("write a whole number of bytes, or a fraction such as 7.5 KB")
    count = int(number * 2 ** {"": 0, "k": 10, "m": 20}[(size[2] or "").lower()])
    if count > most:
        raise ValueError(f"passes the limit of {most >> 20} MB")
    return count


def _function_name(text: str) -> str:
    name = text.strip().removesuffix("()").replace("-", "_")
    if not re.fullmatch(PREFIX_PATTERN, name) or len(name) > 2 * MAX_NAME_LENGTH:
        raise ValueError("expected the name of a function, such as ecdsa_verify")
    return name


def _list_or(*keywords: str) -> Callable[[object], object]:
    def check(value: object) -> object:
        if isinstance(value, list):
            return value
        if _keyword(value) not in keywords:
            raise ValueError(f"expected {', '.join(keywords)} or a list")
        return _keyword(value)

    return check


def _keys_or(*keywords: str) -> Callable[[object], object]:
    def check(value: object) -> object:
        if not isinstance(value, dict) and _keyword(value) not in keywords:
            raise ValueError(f"expected {', '.join(keywords)} or keys, each as `key: value` on an indented line")
        return _keyword(value)

    return check


def _hash_name(value: object) -> object:
    """SHA-256 and SHA2-256 are sha256."""
    keyword = _keyword(value)
    return keyword.replace("sha2-", "sha").replace("-", "") if isinstance(keyword, str) else keyword


def is_object_identifier(text: str) -> bool:
    arcs = [*map(int, text.split("."))] if re.fullmatch(_OID_PATTERN, text) else []
    return bool(arcs) and (arcs[0] == 2 or arcs[1] < 40)


def _object_identifier(text: str) -> str:
    if not is_object_identifier(text):
        raise ValueError(f"expected an object identifier of up to {MAX_OID_ARCS} numbers, such as 1.3.132.0.34")
    return text


def _module_path(text: str) -> str:
    if not re.fullmatch(_MODULE_PATTERN, text):
        raise ValueError("expected the path of a Go module, such as example.com/team/curve")
    return text


def _one_or_list(value: object) -> object:
    if not all(isinstance(each, str) for each in (value if isinstance(value, list) else [value])):
        raise ValueError("expected a polynomial, such as x^5 + 3")
    return value


def _matching(pattern: str, rule: str, uncounted_start: str = "") -> Callable[[str], str]:
    def check(value: str) -> str:
        if len(value.removeprefix(uncounted_start)) > MAX_NAME_LENGTH:
            raise ValueError(f"passes the limit of {MAX_NAME_LENGTH} characters")
        if not re.fullmatch(pattern, value) or ".." in value:
            raise ValueError(f"{value!r} is not allowed: {rule}")
        return value

    return check


Keyword = BeforeValidator(_keyword)
Text = Annotated[str, WithJsonSchema({"type": ["string", "integer"]})]
CurveName = Annotated[
    str,
    AfterValidator(_matching(NAME_PATTERN, "use letters, digits and . _ + -, starting with a letter or digit")),
    WithJsonSchema({"type": "string", "pattern": f"^{NAME_PATTERN}$", "maxLength": MAX_NAME_LENGTH}),
]
Prefix = Annotated[
    str,
    AfterValidator(
        _matching(PREFIX_PATTERN, "use letters, digits and _, starting with a letter", DEFAULT_PREFIX_START)
    ),
    AfterValidator(_unreserved),
    WithJsonSchema(
        {"type": "string", "pattern": f"^{PREFIX_PATTERN}$", "maxLength": len(DEFAULT_PREFIX_START) + MAX_NAME_LENGTH}
    ),
]
SmallNumber = Annotated[int | Literal["auto"], BeforeValidator(_small_number)]
ByteCount = Annotated[
    int | Literal["auto"],
    BeforeValidator(_byte_count),
    WithJsonSchema({"type": ["integer", "string"], "pattern": f"^(auto|{_BYTE_COUNT_PATTERN})$", "minimum": 0}),
]
Limit = Annotated[
    int | None,
    BeforeValidator(_limit),
    WithJsonSchema({"type": ["integer", "string"], "pattern": f"^(none|{_BYTE_COUNT_PATTERN})$", "minimum": 0}),
]
FunctionName = Annotated[str, AfterValidator(_function_name)]
Word = Annotated[str, Keyword]
"""One that the planner checks, since only the components know them all."""
Feature = Annotated[Word, AfterValidator(lambda word: word.replace("-", "_"))]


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
    f: Annotated[Text | list[Text], BeforeValidator(_one_or_list)] | None = _key(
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
        Literal["auto", "sha256", "sha384", "sha512", "shake128", "shake256"], BeforeValidator(_hash_name)
    ] = _key("That expands the message.", "auto")
    k: SmallNumber = _key("The security level in bits.", "auto")
    map: Annotated[Literal["auto", "sswu", "svdw", "elligator2"], Keyword] = _key("From the field.", "auto")
    z: Text = _key("The map's constant Z.", "auto")
    isogeny: Annotated[IsogenySection | Literal["auto", "none"], BeforeValidator(_keys_or("auto", "none"))] = _key(
        "From the curve that the map lands on.", "auto"
    )
    cofactor: Text = _key("The multiplier that brings a point into the subgroup, h_eff.", "auto")


class EcdsaSection(Section):
    hash: Annotated[Literal["sha256", "sha384", "sha512"], BeforeValidator(_hash_name)] = _key(
        "Of the nonces of RFC 6979.", "sha256"
    )
    low_s: Annotated[bool, Keyword] = _key("Whether s must be in the lower half.", False)


class PairingSection(Section):
    extension: Text = _key("The quadratic polynomial of F_p^2, whose variable the keys below may use.", "auto")
    xi: Text = _key("The element of F_p^2 of which F_p^12 has a sixth root.", "auto")
    generator: PointSection | None = _key("Of G2, on the twist.", None)
    hash_to_curve: Annotated[SuiteSection | Literal["auto"], BeforeValidator(_keys_or("auto"))] = _key(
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
        BeforeValidator(_list_or("auto", "none")),
    ] = _key("The maps that split a scalar.", "auto")
    formulas: str | None = _key("A file of routines that replace ours, or else its lines.", None)
    hash_to_curve: Annotated[SuiteSection | Literal["auto"], BeforeValidator(_keys_or("auto"))] = _key(
        "The suite of RFC 9380.", "auto"
    )
    pairing: Annotated[PairingSection | Literal["auto", "none"], BeforeValidator(_keys_or("auto", "none"))] = _key(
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
    exports: Annotated[list[FunctionName] | Literal["all"], BeforeValidator(_list_or("all"))] = _key(
        "The functions that `flash` and `stack` cover, without the prefix.", "all"
    )
    insecure: Annotated[bool, Keyword] = _key("Allows a group below 64 bits of security.", False)
    features: Annotated[list[Feature] | Literal["all"], BeforeValidator(_list_or("all"))] = _key(
        "The optional parts of the library.", "all"
    )
    ecdsa: EcdsaSection = _key("The options of ECDSA.", EcdsaSection())
    encodings: list[Annotated[Literal["rfc8032", "zcash", "arkworks", "gnark", "pasta", "evm"], Keyword]] = _key(
        "Other libraries' encodings of points, beside our own.", []
    )
    oid: (
        Annotated[
            str, AfterValidator(_object_identifier), WithJsonSchema({"type": "string", "pattern": f"^{_OID_PATTERN}$"})
        ]
        | None
    ) = _key("The curve's object identifier, for keys in DER.", None)
    module: (
        Annotated[
            str, AfterValidator(_module_path), WithJsonSchema({"type": "string", "pattern": f"^{_MODULE_PATTERN}$"})
        ]
        | None
    ) = _key("The path of the module in Go. By default it is the prefix.", None)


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


class _EditorSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        """A title would only repeat the key."""
        return False


def json_schema(words: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Describes the usual spelling of each key and keyword. The reader accepts more."""
    schema = Spec.model_json_schema(schema_generator=_EditorSchema)
    for key, known in words.items():
        described = schema["properties"][key]
        (described["anyOf"][0]["items"] if "anyOf" in described else described)["enum"] = [*known]
    # A spec that extends another may leave out any key.
    field, curve = (schema["$defs"][each.__name__] for each in (FieldSection, CurveSection))
    whole = {
        "required": schema.pop("required"),
        "properties": {"field": {"oneOf": field.pop("oneOf")}, "curve": {"required": curve.pop("required")}},
    }
    schema["anyOf"] = [{"required": ["extends"]}, whole]
    # The reader turns a pair into keys before it validates.
    pairs = [{"type": "array", "minItems": 2, "maxItems": 2}, {"type": "string", "pattern": r"^\(.*,.*\)$"}]
    for section in (curve, schema["$defs"][PairingSection.__name__]):
        section["properties"]["generator"]["anyOf"] += pairs
    return {"$schema": _EditorSchema.schema_dialect, **schema, "title": "curvesmith spec"}
