"""Names the values of a routine, for a language in which it is a list of calls to kernels."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import count

from curvesmith.ir.field import Cell, Claim, Routine, Step, Value
from curvesmith.ir.word import Code, Kernel, Op, Word, to_words, word_count
from curvesmith.targets.c_kernels import operand_name

LANE_BITS = 128  # of the words of a binary field
SHUFFLES = ("lows", "middle", "outer", "highs")
_RESULT_NAMES = {Code.ADD: ("s", "c"), Code.SUB: ("d", "w"), Code.MUL: ("lo", "hi"), Code.TOP: ("t", "c")}


class Shared:
    """The kernels and constants of one file, named in the order of their first use."""

    def __init__(self) -> None:
        self.kernels: dict[Kernel, tuple[str, Claim]] = {}
        self.constants: dict[tuple[int, ...], int] = {}
        self._stems: Counter[str] = Counter()

    def kernel(self, step: Step) -> str:
        if step.kernel not in self.kernels:
            stem = f"{step.kernel.name}_{'x'.join(str(len(words)) for words in step.kernel.inputs[:3])}"
            self._stems[stem] += 1
            self.kernels[step.kernel] = stem + f"_v{self._stems[stem]}" * (self._stems[stem] > 1), step.claim
        return self.kernels[step.kernel][0]

    def constant(self, value: Value, word_bits: int) -> int:
        words = to_words(value.max, word_count(value.max, word_bits), word_bits)
        return self.constants.setdefault(words, len(self.constants))


def named_steps(
    routine: Routine, spell: Callable[[str], str], reserved: Collection[str]
) -> Iterator[tuple[str, list[tuple[str, Step]]]]:
    """Each line's comment, and its steps with the names of their results."""
    taken, temporaries = {*reserved, *(spell(x.name) for x in routine.parameters)}, (f"t{i}" for i in count())
    for line in (each for each in routine.lines if each.steps):
        stem, named = line.name.replace(".", "_"), list[tuple[str, Step]]()
        results = [each.variables for each in line.coefficients] or [[line.steps[-1].result.number]]
        for step in line.steps:
            if [step.result.number] not in results:
                name = next(temporaries)
            else:
                name = spell(f"{stem}_{results.index([step.result.number])}" if any(results[1:]) else stem)
            while name in taken:
                name += "_"
            taken.add(name)
            named.append((name, step))
        yield line.comment, named


def cell_text(cell: Cell, parameter: str) -> str:
    member = cell.variable.partition(".")[2].lower()
    return ".".join(filter(None, (parameter, member, f"limbs[{cell.index}]")))


@dataclass(frozen=True)
class NamedOp:
    op: Op
    results: list[str]  # "_" for one that nothing reads
    arguments: list[str]


def named_ops(kernel: Kernel, literal: Callable[[int], str]) -> tuple[list[str], list[NamedOp], list[str]]:
    """The inputs, of which "_" is one that is not read; the operations; and the words of the output."""
    read, ops = kernel.read_vars(), list[NamedOp]()
    inputs = ["_" if read.isdisjoint(words) else operand_name(i) for i, words in enumerate(kernel.inputs)]
    names: dict[Word, str] = {
        var: f"{name}[{j}]" for name, words in zip(inputs, kernel.inputs, strict=True) for j, var in enumerate(words)
    }

    def text(word: Word) -> str:
        return literal(word) if isinstance(word, int) else names[word]

    for position, op in enumerate(kernel.ops):
        stems = zip(op.results, _RESULT_NAMES.get(op.code, ("t",)), strict=True)
        names |= {var: f"{stem}{position}" if var in read else "_" for var, stem in stems}
        ops.append(NamedOp(op, [*map(text, op.results)], [*map(text, op.args)]))
    return inputs, ops, [*map(text, kernel.output)]
