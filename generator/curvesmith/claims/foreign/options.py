"""Turns the options for one routine into contracts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.scope import Scope
from curvesmith.derive.values import integer_value
from curvesmith.errors import InputError, SpecError
from curvesmith.ir.expression import ExpressionError
from curvesmith.spec.document import Document, load_spec, locate_spec, parse_value, read_spec
from curvesmith_verify.foreign.contract import CONSTANTS, OPERATIONS, Contract, Elements, Layout, operands_of
from curvesmith_verify.foreign.layouts import MOST_LIMBS, Given, whatever_fits

_WORD_SIZES = (16, 32, 64)
_EXPRESSION = re.compile(r"(?i)\s*(\(|\d|[a-z]\s*(\^|\*\*|[\u00b2\u00b3\u00b9\u2070-\u2079]))")
_SPEC_FILE = re.compile(r"(?i)\.(ya?ml|json)$")


@dataclass(frozen=True)
class Options:
    """As typed. None stands for the default."""

    file: Path
    symbol: str
    field: str
    operation: str
    member: str | None = None
    limbs: int | None = None
    limb_bits: str | None = None
    word_bits: int | None = None
    signed: bool | None = None
    montgomery: bool | None = None
    packed: bool | None = None
    input_max: str | None = None
    output_max: str | None = None
    arguments: str | None = None
    in_place: bool = False
    infer: bool = False
    constant_time: bool = False
    settings: Sequence[str] = ()
    folder: Path = Path()  # where the path of a spec starts


def given_by(options: Options) -> Given:
    operation = options.operation.lower()
    if operation not in OPERATIONS:
        raise InputError(f"--op is {operation!r}; choose from {', '.join(OPERATIONS)}")
    field = Scope(_document(options)).field
    if field.degree > 1:
        raise InputError(
            "--field must be a prime field or a binary one; for an extension, check the routines of its base field"
        )
    is_binary = isinstance(field, BinaryField)
    modulus = field.base_polynomial if isinstance(field, BinaryField) else field.prime
    if options.word_bits not in (None, *_WORD_SIZES):
        raise InputError("--word-bits must be 16, 32 or 64")
    if options.limbs is not None and not 0 < options.limbs <= MOST_LIMBS:
        raise InputError(f"--limbs must be from 1 to {MOST_LIMBS}")
    order = None if options.arguments is None else _order(options.arguments, operation)
    if is_binary and (options.montgomery or options.signed or set(order or ()) & {"n0", "&n0"}):
        raise InputError("a binary field has no Montgomery form and no signed limbs")
    if is_binary and options.limb_bits:
        raise InputError("the limbs of a binary field are whole words: leave out --limb-bits")
    return Given(
        operation,
        modulus,
        is_binary,
        options.word_bits,
        options.limbs,
        _widths(options),
        options.signed,
        options.montgomery,
        options.packed,
        order,
        options.in_place,
    )


def _document(options: Options) -> Document:
    """A spec wins over an expression of the same text."""
    text = options.field
    try:
        return load_spec(locate_spec(text, options.folder), options.settings)
    except SpecError:
        raise
    except InputError:
        if not _EXPRESSION.match(text) or _SPEC_FILE.search(text):
            raise
    variable = re.match(r"\s*([a-zA-Z])", text)
    key = "polynomial" if variable else "prime"
    quoted = "'" + " ".join(text.split()).replace("'", "''") + "'"
    try:
        document = read_spec(f"field: {{{key}: {quoted}}}", "field", settings=options.settings)
        Scope(document)
    except SpecError as error:
        raise InputError(f"--field: {error.problem}") from None
    return document


def _widths(options: Options) -> tuple[int, ...] | None:
    if options.limb_bits is None:
        return None
    parts, most = options.limb_bits.replace(",", " ").split(), options.word_bits or 64
    if not parts or not all(re.fullmatch(r"\+?[0-9]{1,3}", each) and 1 <= int(each) <= most for each in parts):
        raise InputError(f"--limb-bits must be from 1 to {most}, or a list of such numbers")
    return tuple(map(int, parts))


def _order(text: str, operation: str) -> tuple[str, ...]:
    order, needed = tuple(re.sub(r"\s*=\s*", "=", text).replace(",", " ").split()), ("r", *operands_of(operation))
    names = [x for each in order for x in {"r=a": "ra", "return": "r"}.get(each, [each])]
    if sorted(x for x in names if x not in CONSTANTS) != sorted(needed) or len(set(names)) < len(names):
        raise InputError(f"--arguments must be {', '.join(needed)} in some order, with any of {', '.join(CONSTANTS)}")
    if "return" in order[1:] or {"n0", "&n0"} <= set(order):
        raise InputError("in --arguments, `return` comes first, and n0 stands once")
    return order


def stated_contracts(options: Options, given: Given, native_bits: int) -> list[Contract]:
    """With each choice of default bounds, the widest first. It is enough that one holds."""
    word_bits = given.word_bits or max(native_bits, 64 * (max(given.widths or [0]) > 32))
    pattern = given.widths or (word_bits,)
    widths = pattern * MOST_LIMBS
    least = next((i for i in range(1, len(widths) + 1) if sum(widths[:i]) >= given.bits), MOST_LIMBS + 1)
    count = given.limbs or max(least, len(pattern))
    if not least <= count <= MOST_LIMBS:
        sizes = ",".join(map(str, pattern))
        raise InputError(f"the modulus needs {least} limbs of {sizes} bits, and the limit is {MOST_LIMBS}")
    if count < len(pattern):
        raise InputError(f"--limb-bits lists {len(pattern)} limbs, and --limbs is {count}")
    layout = Layout(word_bits, widths[:count], bool(options.signed))
    if layout.is_signed and max(pattern) == word_bits:
        raise InputError("--signed needs limbs that are shorter than a word: give --limb-bits")
    start = given.contract(layout, given.order or ("r", *operands_of(given.operation)), bool(options.packed))
    inputs, outputs = stated_bounds(options, start)
    return [
        replace(start, inputs=x, outputs=y) for x, y in _with_defaults(start, inputs, outputs, bool(options.montgomery))
    ]


def stated_bounds(options: Options, contract: Contract) -> tuple[Elements | None, Elements | None]:
    """`normalize` has to give the least residue."""
    inputs = _bound("--input-max", options.input_max, contract, contract.inputs.layout)
    outputs = _bound("--output-max", options.output_max, contract, contract.outputs.layout)
    return inputs, outputs or (_canonical(contract) if contract.operation == "normalize" else None)


def _canonical(contract: Contract) -> Elements:
    return Elements.up_to(contract.outputs.layout, contract.top)


def _with_defaults(
    start: Contract, inputs: Elements | None, outputs: Elements | None, is_montgomery: bool
) -> list[tuple[Elements, Elements]]:
    """A bound that is not given lets a product be an operand."""
    layout, operation, result = start.inputs.layout, start.operation, start.outputs.layout
    is_sum, is_alike = operation in ("add", "sub", "negate"), layout == result and operation != "normalize"
    if not layout.is_saturated:
        # A short limb mostly keeps a carry, and so one more bit.
        if outputs:
            usual = _widened(layout, 0)
            wider = (
                Elements(layout, tuple(map(max, usual.maxima, outputs.maxima))) if is_alike and not is_sum else usual
            )
            choices = [_widened(layout, 1), usual] if operation == "normalize" else [wider]
            return [(each, outputs) for each in ([inputs] if inputs else choices)]
        if is_sum or not is_alike:
            loose = (
                whatever_fits(result) if result.is_saturated or (inputs and is_sum) else _widened(result, 1 + is_sum)
            )
            return [(inputs or _widened(layout, 0), loose)]
        return [(each, each) for each in ([inputs] if inputs else [_widened(layout, 1), _widened(layout, 0)])]
    if start.is_binary or is_sum or is_montgomery:
        usual, usual_result = start.inputs, _canonical(start)
        if is_montgomery and operation == "reduce":
            usual = Elements.up_to(layout, (start.modulus << start.radix_bits) - 1)
        if start.is_binary and operation == "normalize":
            usual = whatever_fits(layout)
    else:
        usual, usual_result = whatever_fits(layout), whatever_fits(result)
    if outputs:
        return [(inputs or (outputs if is_alike and not is_sum and usual.are_among(outputs) else usual), outputs)]
    inputs = inputs or usual
    return [(inputs, inputs if is_alike and inputs.are_among(usual_result) else usual_result)]


def _widened(layout: Layout, bits: int) -> Elements:
    fitting = whatever_fits(layout).maxima[0]
    return Elements(layout, tuple(min(fitting, (1 << each + bits) - 1) for each in layout.widths))


def _bound(option: str, text: str | None, contract: Contract, layout: Layout) -> Elements | None:
    """Of the value, or of each short limb. A bound of the value is told by its size."""
    if text is None:
        return None
    try:
        values = [integer_value(parse_value(x, ["p"]), {"p": contract.modulus}) for x in _items(text, layout)]
    except (ExpressionError, ZeroDivisionError) as error:
        raise InputError(f"{option}: {error}") from None
    fitting = whatever_fits(layout)
    is_value = len(values) == 1 and (layout.is_saturated or "p" in text)
    most = layout.value(Elements.up_to(layout, 1 << 4096).maxima) if is_value else fitting.maxima[0]
    if not all(0 < each <= most for each in values):
        raise InputError(f"{option} must be positive and below 2^{most.bit_length()}")
    if contract.is_binary and values[0] & values[0] + 1:
        raise InputError(f"{option} must be 2^k - 1 in a binary field, for the polynomials of degree below k")
    if is_value and (layout.is_saturated or values[0] > fitting.maxima[0]):
        return Elements.up_to(layout, values[0])
    if len(values) > len(layout.widths):
        raise InputError(f"{option} lists {len(values)} bounds for {len(layout.widths)} limbs")
    return Elements(layout, tuple((values * len(layout.widths))[: len(layout.widths)]))


def _items(text: str, layout: Layout) -> list[str]:
    return [text] if layout.is_saturated else text.split(",")
