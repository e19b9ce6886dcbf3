"""Plants faults in routines that are proved: a carry flag that is read as clear, or one bit of a constant.

A mutant that is proved has to be equivalent. It is then also tried on inputs that its proof has not seen.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from random import Random
from unittest.mock import patch

from curvesmith.claims.foreign.checking import prepare
from curvesmith.claims.foreign.listing import Entry
from curvesmith_verify.foreign.contract import Contract
from curvesmith_verify.foreign.files.loading import Source, load_routine
from curvesmith_verify.foreign.proof import aliasings, distinct_runs, obligations
from curvesmith_verify.foreign.searching import THOROUGH, candidates
from curvesmith_verify.foreign.testing import Tester
from curvesmith_verify.linked.blocks import Builder
from curvesmith_verify.linked.code import Code
from curvesmith_verify.smt.verdict import Status
from mutants.outcome import EQUIVALENT, MISSED

Fault = tuple[str, Callable[[], AbstractContextManager[object]]]

# The flag that each reads, and its value where there is no carry or no borrow.
_X86_CARRIES = {r"adcx?|sbb|setb": ("cf", 0), "adox|seto": ("of", 0)}
_ARM_CARRIES = {r"adcs?(\.w)?|(cset|cinc) .*hs": ("C", 0), r"sbcs?(\.w)?|(csetm?|cinc) .*lo": ("C", 1)}
_NUMBER = re.compile(r"(?<=, )(?:(?:ls[lr]|asr) )?#?-?(?:0x[0-9a-f]+|\d+)$")


def try_mutants(entries: Sequence[Entry], count: int) -> bool:
    tally = Counter[str]()
    for entry in entries:
        options, findings = entry.options, prepare(entry.options).findings
        assert findings
        source = Source(options.file.read_bytes(), options.symbol, options.member)
        carries, constants = faults(source, findings.contracts[0], rng := Random(entry.name))
        chosen = rng.sample(carries, min(len(carries), (count + 1) // 2))
        for description, planted in chosen + rng.sample(constants, min(len(constants), count - len(chosen))):
            with planted():
                outcomes = (outcome(source, each) for each in findings.contracts)
                result = next((each for each in outcomes if each != EQUIVALENT), EQUIVALENT)
            tally[result] += 1
            print(f"{result:<12}{entry.name}: {description}", flush=True)
    print(f"{tally.total()} mutants: {', '.join(f'{y} {x}' for x, y in sorted(tally.items()))}")
    return bool(tally) and not tally[MISSED]


def outcome(source: Source, contract: Contract) -> str:
    if (status := obligations(source, contract)[0].attempt().status) is not Status.PROVED:
        return str(status)
    for run, _ in distinct_runs(source, contract, next(aliasings(contract))):
        tester = Tester(run)
        if tester.first_fault(contract, candidates(tester, contract, THOROUGH // 4)):
            return MISSED
    return EQUIVALENT


def faults(source: Source, contract: Contract, rng: Random) -> tuple[list[Fault], list[Fault]]:
    """In the instructions that are run, and in the constants that they read."""
    code, sizes, read = load_routine(source).code, dict[int, int](), dict[int, int]()
    lift, constant = code.cpu.lift, code.program.constant

    def noting_lift(b: Builder, text: bytes) -> int:
        address = b.address
        sizes[address] = lift(b, text)
        return sizes[address]

    def noting_read(address: int, size: int, is_flash: bool = False) -> bytes | None:
        found = constant(address, size, is_flash)
        read.update({address: size} if found and not is_flash else {})
        return found

    with patch.object(code.cpu, "lift", noting_lift), patch.object(code.program, "constant", noting_read):
        [*distinct_runs(source, contract, next(aliasings(contract)))]
    carries, constants = list[Fault](), list[Fault]()
    for address, size in sizes.items():
        text, place = code.cpu.text(code.program.code(address, size), address), code.describe(address)
        for pattern, (flag, value) in (_X86_CARRIES if "cf" in code.cpu.registers else _ARM_CARRIES).items():
            if re.match(rf"({pattern})\b", text):
                carries.append((f"no carry into {place}", partial(_without_carry, code, address, flag, value)))
        has_constant = _NUMBER.search(text) and not re.search(r"\b[re]?sp\b|^[ct]bn?z|^adr", text)
        if has_constant and (bits := [*_bits_of_number(code, address, size, text)]):
            constants.append((f"another constant in {place}", partial(_flipped, code, address, rng.choice(bits))))
    for address, size in read.items():
        bit = rng.randrange(8 * size)
        constants.append((f"bit {bit} of {code.program.place(address)}", partial(_flipped, code, address, bit)))
    return carries, constants


def _bits_of_number(code: Code, address: int, size: int, text: str) -> Iterator[int]:
    """Those that change the instruction's last operand, and nothing else."""
    old = int.from_bytes(code.program.code(address, size), "little")
    for bit in range(8 * size):
        new = code.cpu.text((old ^ 1 << bit).to_bytes(size, "little"), address)
        if new != text and _NUMBER.sub("", new) == _NUMBER.sub("", text):
            yield bit


@contextmanager
def _flipped(code: Code, address: int, bit: int) -> Iterator[None]:
    segment = code.program.segment_at(address, 1)
    assert segment
    place, mask = address - segment.start + bit // 8, 1 << bit % 8
    segment.data[place] ^= mask
    try:
        yield
    finally:
        segment.data[place] ^= mask


def _without_carry(code: Code, address: int, flag: str, value: int) -> AbstractContextManager[object]:
    lift = code.cpu.lift

    def changed(b: Builder, text: bytes) -> int:
        if b.address == address:
            b[flag] = value
        return lift(b, text)

    return patch.object(code.cpu, "lift", changed)
