"""Proves the procedures that are linear over GF(2). Such a map is known by its value at each bit of its operand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate

from curvesmith.ir.field import Routine
from curvesmith_verify.linked.binary.forms import ATOM_BITS, Form, joined
from curvesmith_verify.linked.binary.routines import evaluated
from curvesmith_verify.linked.binary.running import FormPath, FormStepper
from curvesmith_verify.linked.binary.storage import Storage, span_of
from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.entry import enter, new_object, require_restored
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.path import Value, unknown
from curvesmith_verify.linked.functions.runs import Runs
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.timing.values import stack_residues
from curvesmith_verify.reference.field import Element

ROUTINES = ("fe_add", "fe_mul", "fe_frobenius")
"""Those that the maps may call."""


def _traces(basis: Sequence[Element]) -> list[int]:
    """By Newton's identities. Over a base field of odd degree, the trace of a0 + a1 u is that of a1."""
    field = basis[0].field
    lags = [field.bits - i for i in range(field.bits) if field.p >> i & 1]
    sums = [field.bits % 2]
    for i in range(1, field.bits):
        sums.append(sum(i if lag == i else sums[i - lag] for lag in lags if lag <= i) % 2)
    mask = sum(each << i for i, each in enumerate(sums))
    return [(each.coefficients[-1] & mask).bit_count() % 2 for each in basis]


def _are_roots(basis: Sequence[Element], found: Sequence[Element]) -> bool:
    return [each * each for each in found] == [*basis]


def _are_solutions(basis: Sequence[Element], found: Sequence[Element]) -> bool:
    """r^2 + r + c is linear in c. If it is a fixed element times the trace of c, it is 0 wherever that is."""
    errors = {(trace, r * r + r + c) for trace, c, r in zip(_traces(basis), basis, found, strict=True)}
    return len(errors) <= 2 and not any(error for trace, error in errors if not trace) and sum(x for x, _ in errors) < 2


@dataclass(frozen=True)
class LinearMap:
    is_right: Callable[[Sequence[Element], Sequence[Element]], bool] | None  # None for the trace, which is returned
    returned: int | None = None


MAPS = {
    "fe_trace": LinearMap(None),
    "fe_sqrt": LinearMap(_are_roots, returned=1),
    "fe_sqrt_vartime": LinearMap(_are_roots),
    "fe_solve_quadratic": LinearMap(_are_solutions),
}


def prove_map(data: bytes, library: Library, name: str, routines: Sequence[Routine]) -> None:
    code, wanted, storage, prefix = load_code(data), MAPS[name], library.storage, library.symbol("")
    run = _Run(code, storage, storage.field.degree)
    rules: dict[str, Rule] = {each.name: (len(each.parameters), partial(run.call_routine, each)) for each in routines}
    rules["base_apply_table"] = 3, partial(run.call_table, library)
    run.rules = {code.symbol(prefix + x): rule for x, rule in rules.items() if prefix + x in code.program.symbols}
    for result, returned in run.outcomes(code.symbol(prefix + name), [], has_output=bool(wanted.is_right)):
        if wanted.is_right:
            images = [storage.element(each, storage.field.degree) for each in run.images(result)]
            is_right = wanted.is_right(run.basis, images) and wanted.returned in (None, returned.constant)
        else:
            is_right = run.images(returned) == _traces(run.basis)
        if not is_right:
            raise unknown("it is another map")


def _rows(call: Call, library: Library, name: str) -> list[int]:
    """What the routine makes of each bit of a coefficient, with the call's table."""
    if not isinstance(table := call.arguments[1], int):
        raise unknown("its table is not one of the program's")
    code = call.path.code
    first, *others = (_rows_at(code, code.symbol(x), table, library.storage) for x in library.versions(name))
    if any(each != first for each in others):
        raise unknown("it is another map on another path")
    return first


@lru_cache(maxsize=64)
def _rows_at(code: Code, address: int, table: int, storage: Storage) -> list[int]:
    run = _Run(code, storage, 1)
    first, *others = (run.images(result) for result, _ in run.outcomes(address, [table], has_output=True))
    if any(each != first for each in others):
        raise unknown("it is another map in place")
    return first


def squarings_by(call: Call, library: Library) -> int:
    """How many squarings a call of the matrix routine makes."""
    storage = library.storage
    field, rows = storage.field, [storage.element(each, 1) for each in _rows(call, library, "base_apply_matrix")]
    powers = accumulate(range(field.bits - 1), lambda x, _: x * x, initial=field(2))
    count = next((i for i, each in enumerate(powers) if each == rows[1]), None)
    if count is None or rows != [field(1), *(each * rows[1] for each in rows[:-1])]:
        raise unknown("its matrix is not that of any squarings")
    return count


class _Run:
    def __init__(self, code: Code, storage: Storage, degree: int) -> None:
        self._code, self._storage, self._degree, self._stepper = code, storage, degree, FormStepper()
        self.rules: Mapping[int, Rule] = {}
        places = [8 * storage.size * i + j for i in range(degree) for j in range(storage.mask.bit_length())]
        self.flags = [self._stepper.algebra.number(each) for each in places]
        self.basis = [storage.element(1 << each, degree) for each in places]
        self._operand = joined((Form.of(1 << x, y) for x, y in zip(places, self.flags, strict=True)), 0)

    def images(self, result: Form) -> list[int]:
        if (found := result.images(self.flags)) is None:
            raise unknown("its result is not shown to be linear in its operand")
        return found

    def outcomes(self, start: int, tables: Sequence[Value], has_output: bool) -> list[tuple[Form, Form]]:
        """What it stores and returns, on each path, apart and in place. The operand is its last argument."""
        code, stepper, size, found = self._code, self._stepper, self._degree * self._storage.size, []
        for is_in_place in (False, True)[: 1 + has_output]:
            for residue in stack_residues(stepper.moduli, code.cpu.stack_alignment):
                path = FormPath(code, stepper)
                operand = new_object(path, "its input", stepper.bytes(self._operand, size), size, is_in_place)
                result = operand if is_in_place else new_object(path, "its output", [], size, is_written=True)
                kept = enter(path, stepper, start, [*[result] * has_output, *tables, operand], residue)
                for ended in Runs(self.rules, ATOM_BITS, stepper=stepper).ends(path):
                    require_restored(ended, kept)
                    held = ended.read(result, size), ended.register(code.cpu.result_register)
                    found.append((stepper.form(held[0]), stepper.form(held[1])))
        return [*dict.fromkeys(found)]

    def call_table(self, library: Library, call: Call) -> None:
        (result, _, operand), size = call.arguments, self._storage.size
        rows, given = _rows(call, library, "base_apply_table"), call.read(operand, size, "base")
        if (form := self._stepper.form(given)).support & ~self._storage.mask:
            raise unknown("an operand may have more bits than an element")
        total = joined((form.part(i, 1).repeated(row) for i, row in enumerate(rows)), 0)
        call.write(result, self._stepper.bytes(total, size), "base")

    def call_routine(self, routine: Routine, call: Call) -> None:
        size, stepper = self._degree * self._storage.size, self._stepper
        names = (each.name for each in routine.parameters[1:])
        given = {x: stepper.form(call.read(y, size, "fe")) for x, y in zip(names, call.arguments[1:], strict=True)}
        loaded = {cell: given[cell.parameter].part(*(8 * each for each in span_of(cell))) for cell, _ in routine.loads}
        if any(form.support & ~cell.max for cell, form in loaded.items()):
            raise unknown("an operand may have more bits than an element")
        values = evaluated(stepper.algebra, routine, loaded)
        result = joined((values[value] << 8 * span_of(cell)[0] for cell, value in routine.stores), 0)
        call.write(call.arguments[0], stepper.bytes(result, size), "fe")
