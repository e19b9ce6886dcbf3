"""A spec that has been read: its values, and the means to blame one of its keys."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from curvesmith.errors import RefusalError, SpecError
from curvesmith.ir.expression import MAX_OPERATORS, Expression, ExpressionError, names_in, parse
from curvesmith.spec.hints import digits_of, slip_of
from curvesmith.spec.layers import locate_spec as locate_spec
from curvesmith.spec.layers import read_layers
from curvesmith.spec.limits import MAX_EXPRESSION_CHARACTERS, MAX_FILE_BYTES, MAX_NAME_LENGTH
from curvesmith.spec.numerals import normalise
from curvesmith.spec.schema import CurveSection, Spec
from curvesmith.spec.shipped import shipped_specs as shipped_specs
from curvesmith.spec.text import decode, read_limited
from curvesmith.spec.tree import Places
from curvesmith.spec.validation import validate
from curvesmith.spec.values import DEFAULT_PREFIX_START

FROBENIUS, ROOT = "frob", "sqrt"


@dataclass(frozen=True)
class Document:
    spec: Spec
    places: Places
    name: str
    tuning: Path | None  # beside it, or inherited
    remarks: tuple[str, ...] = ()

    @property
    def prefix(self) -> str:
        return self.spec.prefix or DEFAULT_PREFIX_START + re.sub(r"[^a-z0-9]", "_", self.name.lower())

    @property
    def curve(self) -> CurveSection:
        if self.spec.curve is None:
            raise self.error("this key is required here", "curve")
        return self.spec.curve

    def with_keys(self, **values: object) -> "Document":
        return replace(self, spec=self.spec.model_copy(update=values))

    def error(self, problem: str, *path: str | int) -> SpecError:
        return SpecError(self.places.of(*path), problem)

    @contextmanager
    def placing_refusals(self) -> Iterator[None]:
        try:
            yield
        except RefusalError as refusal:
            raise self.error(refusal.problem, *refusal.key) from None

    @contextmanager
    def blaming(self, *path: str | int) -> Iterator[None]:
        """Reports a faulty expression, or a division by zero in one, against this key."""
        try:
            yield
        except ExpressionError as error:
            raise self.error(str(error), *path) from None
        except ZeroDivisionError:
            raise self.error("division by zero", *path) from None


def parse_value(text: str, declared: Collection[str], allowance: int = 1) -> Expression:
    """The limits on its length are multiplied by the `allowance`."""
    plain = normalise(text, {*declared, FROBENIUS, ROOT}, allowance * MAX_EXPRESSION_CHARACTERS)
    # A spec may have a constant of that name.
    tree = parse(plain, [FROBENIUS, *[ROOT] * (ROOT not in declared)], allowance * MAX_OPERATORS)
    for name in names_in(tree):
        if name not in declared:
            meant = slip_of(name, (each for each in declared if digits_of(each) == digits_of(name)))
            hint = f"did you mean `{meant}`?" if meant else "declare it under `constants`"
            if re.fullmatch("[0-9a-fA-F]+", name):
                hint += " (or write 0x before a hexadecimal number)"
            raise ExpressionError(f"unknown name `{name[:40]}`; {hint}")
    return tree


def read_spec(text: str, file: str, path: Path | None = None, settings: Sequence[str] = ()) -> Document:
    """`file` is how messages name the text. `path` is where it lies, if that differs."""
    whole = read_layers(text, file, path or Path(file), settings)
    spec = validate(whole.keys, whole.places)
    stem = re.sub(r"[^A-Za-z0-9._+-]+|\.{2,}", "-", Path(file).stem)[:MAX_NAME_LENGTH].strip("._+-")
    return Document(spec, whole.places, spec.name or stem or "curve", whole.tuning, whole.remarks)


def load_spec(file_or_name: str | Path, settings: Sequence[str] = ()) -> Document:
    """Each setting is KEY=VALUE, and counts as if the spec said so."""
    path = locate_spec(file_or_name)
    shown = str(path) if path == Path(file_or_name) else path.name
    return read_spec(decode(read_limited(path, MAX_FILE_BYTES)), shown, path, settings)
