"""Proves that a compiled routine of a binary field computes its word IR."""

from collections.abc import Mapping
from itertools import product

from curvesmith.ir import word as ir
from curvesmith.ir.field import Cell, Routine, Value
from curvesmith_verify.linked.binary.forms import ATOM_BITS, ZERO, Algebra, Form, joined
from curvesmith_verify.linked.binary.running import FormPath, FormStepper
from curvesmith_verify.linked.binary.storage import WORD_BITS, span_of
from curvesmith_verify.linked.functions.entry import enter, new_object, require_restored, size_of
from curvesmith_verify.linked.functions.path import Value as Held
from curvesmith_verify.linked.functions.path import unknown
from curvesmith_verify.linked.functions.runs import Runs
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.operations import Op
from curvesmith_verify.linked.timing.values import Pointer, stack_residues

_HALVES = (0, ATOM_BITS)
_BITWISE = {ir.Code.XOR: Op.XOR, ir.Code.AND: Op.AND, ir.Code.OR: Op.OR}

_Halves = list[Form]


def _operation(algebra: Algebra, op: ir.Op, args: list[_Halves]) -> _Halves:
    def half(operation: Op, *operands: Form) -> Form:
        return algebra.computed(operation, ATOM_BITS, 0, *operands)

    first, last = args[0], args[-1]
    match op.code:
        case ir.Code.CLMUL:
            whole = algebra.computed(Op.CLMUL, WORD_BITS, 0, first[op.amount % 2], last[op.amount // 2])
            return [whole.part(low, ATOM_BITS) for low in _HALVES]
        case ir.Code.SHUFFLE:
            return [first[op.amount % 2], last[op.amount // 2]]
        case ir.Code.SHL | ir.Code.SHR:
            return [half(Op[op.code.name], each, Form.of(op.amount)) for each in first]
        case ir.Code.SELECT:
            return [half(Op.SELECT, first[0].part(0, 1), a, b) for a, b in zip(args[1], last, strict=True)]
        case ir.Code.ZERO:
            flags = (algebra.computed(Op.EQUAL, 1, 0, each, ZERO) for each in first)
            return [half(Op.AND, *flags), ZERO]
    return [half(_BITWISE[op.code], a, b) for a, b in zip(first, last, strict=True)]


def evaluated(algebra: Algebra, routine: Routine, loaded: Mapping[Cell, Form]) -> dict[Value, Form]:
    """What the routine stores and returns."""
    assert routine.word_bits == WORD_BITS

    def words(form: Form, count: int) -> list[_Halves]:
        return [[form.part(i * WORD_BITS + low, ATOM_BITS) for low in _HALVES] for i in range(count)]

    values = {value: words(loaded[cell], cell.words) for cell, value in routine.loads}

    def words_of(value: Value) -> list[_Halves]:
        return words(Form.of(value.max), ir.word_count(value.max, WORD_BITS)) if value.is_constant else values[value]

    for step in routine.steps():
        known: dict[ir.Word, _Halves] = {}
        for formal, operand in zip(step.kernel.inputs, step.operands, strict=True):
            known.update(zip(formal, words_of(operand), strict=False))
        mentioned = (*step.kernel.output, *(each for op in step.kernel.ops for each in op.args))
        known |= {each: words(Form.of(each), 1)[0] for each in mentioned if isinstance(each, int)}
        for op in step.kernel.ops:
            known[op.results[0]] = _operation(algebra, op, [known[each] for each in op.args])
        values[step.result] = [known[each] for each in step.kernel.output]
    results = [*(value for _, value in routine.stores), *filter(None, [routine.returns])]
    return {value: joined((half for word in words_of(value) for half in word), ATOM_BITS) for value in results}


def prove_linked_routine(data: bytes, symbol: str, routine: Routine) -> None:
    """An input is an object of its own, or any output of its type."""
    outputs = [each for each in routine.parameters if each.is_output]
    options = [[x, *(y for y in outputs if y.type == x.type and not x.is_output)] for x in routine.parameters]
    for owners in product(*options):
        proof = _Proof(routine, {x.name: y.name for x, y in zip(routine.parameters, owners, strict=True)})
        if not proof.follow(data, symbol) and owners == tuple(routine.parameters):
            return


class _Proof:
    def __init__(self, routine: Routine, owners: Mapping[str, str]) -> None:
        self._routine, self._owners, self._stepper = routine, owners, FormStepper()
        self._types, algebra = {each.name: each.type for each in routine.parameters}, self._stepper.algebra

        def operand(cell: Cell) -> Form:
            name = owners[cell.parameter], cell.offset
            if self._types[cell.parameter] == "flag":
                return Form.of(1, algebra.number(name))
            return algebra.unknown(name, cell.words * WORD_BITS) & Form.of(cell.max)

        self._loaded = {cell: operand(cell) for cell, _ in routine.loads}
        self._wanted = evaluated(algebra, routine, self._loaded)

    def follow(self, data: bytes, symbol: str) -> bool:
        """Returns whether it reads a part of an input after it has written that part of an output of the same type."""
        code, stepper, rereads = load_code(data), self._stepper, False
        for residue in stack_residues(stepper.moduli, code.cpu.stack_alignment):
            path = FormPath(code, stepper)
            objects = self._objects(path)
            kept = enter(path, stepper, code.symbol(symbol), [objects[each] for each in self._owners.values()], residue)
            for ended in Runs({}, ATOM_BITS, stepper=stepper).ends(path):
                rereads |= self._rereads(path, objects)
                require_restored(ended, kept)
                for cell, value in self._routine.stores:
                    start, size = span_of(cell)
                    if stepper.form(ended.read(objects[cell.parameter], start + size)[start:]) != self._wanted[value]:
                        raise unknown(f"{cell.variable} is not computed as the proved IR computes it")
                result = stepper.form(ended.register(code.cpu.result_register))
                if self._routine.returns and result != self._wanted[self._routine.returns]:
                    raise unknown("its result is not computed as the proved IR computes it")
        return rereads

    def _objects(self, path: FormPath) -> dict[str, Held]:
        routine, sizes = self._routine, dict[str, int]()
        for index, owner in enumerate(self._owners.values()):
            sizes[owner] = max(size_of(routine, index), sizes.get(owner, 0))
        owners = (each for each in routine.parameters if each.name in sizes)
        objects: dict[str, Held] = {x.name: new_object(path, x.name, [], sizes[x.name], x.is_output) for x in owners}
        for cell, form in self._loaded.items():
            name, (start, size) = self._owners[cell.parameter], span_of(cell)
            if self._types[name] == "flag":
                objects[name] = self._stepper.value(form, ATOM_BITS)
            else:
                path.contents(path.place(objects[name], 0)[0]).write(start, self._stepper.bytes(form, size))
        return objects

    def _rereads(self, path: FormPath, objects: Mapping[str, Held]) -> bool:
        types = {x.region: self._types[name] for name, x in objects.items() if isinstance(x, Pointer)}
        written: set[tuple[str, int]] = set()
        for region, offsets, is_write in (each for each in path.history if each.region in types):
            places = {(types[region], each) for each in offsets}
            if not is_write and places & written:
                return True
            written |= places if is_write else set()
        return False
