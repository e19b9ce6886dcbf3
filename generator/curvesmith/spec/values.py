"""The kinds of value that a key can have, and the spellings of each that are accepted."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

from curvesmith.spec.limits import MAX_BUDGET_BYTES, MAX_NAME_LENGTH, MAX_OID_ARCS, MAX_TABLE_BYTES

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


def list_or(*keywords: str) -> Callable[[object], object]:
    def check(value: object) -> object:
        if isinstance(value, list):
            return value
        if _keyword(value) not in keywords:
            raise ValueError(f"expected {', '.join(keywords)} or a list")
        return _keyword(value)

    return check


def keys_or(*keywords: str) -> Callable[[object], object]:
    def check(value: object) -> object:
        if not isinstance(value, dict) and _keyword(value) not in keywords:
            raise ValueError(f"expected {', '.join(keywords)} or keys, each as `key: value` on an indented line")
        return _keyword(value)

    return check


def hash_name(value: object) -> object:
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


def one_or_list(value: object) -> object:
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
ObjectIdentifier = Annotated[
    str, AfterValidator(_object_identifier), WithJsonSchema({"type": "string", "pattern": f"^{_OID_PATTERN}$"})
]
ModulePath = Annotated[
    str, AfterValidator(_module_path), WithJsonSchema({"type": "string", "pattern": f"^{_MODULE_PATTERN}$"})
]
FunctionName = Annotated[str, AfterValidator(_function_name)]
Word = Annotated[str, Keyword]
"""One that the planner checks, since only the components know them all."""
Feature = Annotated[Word, AfterValidator(lambda word: word.replace("-", "_"))]
