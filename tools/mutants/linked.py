"""Changes one bit of an instruction, or one byte of a table, in a linked shared object.

The bytes are those that the proofs of object code reach, with the routines that they call. That leaves out the
functions that are proved as procedures, such as those in variable time, and SHA-256.

A mutant that stays proved must pass the harness. That calls hidden routines, so it is linked into the same file.
"""

import signal
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from random import Random
from typing import Any
from unittest.mock import patch

from elftools.elf.elffile import ELFFile

from curvesmith import pipeline
from curvesmith.claims.code import code_obligations
from curvesmith.claims.coverage import proved_exports
from curvesmith.claims.functions import function_claims
from curvesmith.emit.program import Program
from curvesmith.plan import Plan
from curvesmith.toolchain import Workshop, workshop
from curvesmith_verify.code.objects import Image
from curvesmith_verify.linked.binary.routines import prove_linked_routine
from curvesmith_verify.linked.blocks import Block
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.operations import Op
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Level
from mutants.outcome import EQUIVALENT, MISSED, Outcome

CURVES, TARGET = ("secp256k1", "P-256", "Ed25519", "fourq", "gls254"), "x86_64-adx"
PROCEDURE, ROUTINE, TABLE = "linked: procedure", "linked: routine", "linked: table"
_SHARES = {PROCEDURE: 3, ROUTINE: 1, TABLE: 1}  # Most bytes are the routines', which `code.py` changes too.
_HARNESS_SECONDS = 60
_FILE, _RUNNER = "libmutant.so", "runner"
_MAKEFILE = f"""include Makefile
{_RUNNER}: $(OBJECTS) $(TESTS:%=obj/%.o)
\t$(LINK) -shared -Wl,-soname,{_FILE} -o {_FILE} $^
\t$(LINK) -Wl,-rpath,'$$ORIGIN' -o $@ {_FILE}
"""


class _OutOfTime(BaseException):
    """The prover catches every Exception."""


@dataclass(frozen=True)
class _Claim:
    obligation: Obligation
    seconds: float  # for the file as it was linked


def _with_file(proof: Any, old: bytes, new: bytes) -> Any:
    """Listing the claims again for each mutant would take longer than most take to fail."""
    if isinstance(proof, partial):
        return partial(proof.func, *(_with_file(each, old, new) for each in proof.args), **proof.keywords)
    return new if proof is old else proof


def _symbol_read(proof: Any, binary: bytes) -> str | None:
    """The routine that a `code` claim reads from the file."""
    readers = (each for each in getattr(proof, "args", ()) if isinstance(each, partial))
    return next((each.args[1] for each in readers if each.args[0] is binary), None)


def _stop(*_: object) -> None:
    raise _OutOfTime


class Subject:
    """A linked library, with the claims that reach each of its bytes."""

    def __init__(self, plan: Plan, shop: Workshop, exports: list[str] | None = None) -> None:
        files, module = pipeline.render_library(plan), Program.of(plan).library.module
        shop.add({**files, "mutant.mk": _MAKEFILE.encode()})
        shop.make("-f", "mutant.mk", _RUNNER)
        self._folder, self._name, self.binary = shop.folder, plan.prefix, (shop.folder / _FILE).read_bytes()
        self._code, self._elf = load_code(self.binary), ELFFile(BytesIO(self.binary))
        self._claims: dict[int, list[_Claim]] = defaultdict(list)
        self._kinds: dict[int, str] = {}
        self._called: set[int] = set()
        if not self.passes_harness(self.binary):
            raise RuntimeError(f"{plan.prefix} fails its harness before any change")
        exports = exports or proved_exports(plan, module, self._code.program.machine)
        for each in function_claims(plan, module, exports, self.binary):
            if each.level is Level.OBJECT:
                self._trace_function(each, PROCEDURE)
        table: Any = self._elf.get_section_by_name(".symtab")
        starts = {x.name: (self._code.program.bias + x["st_value"], x["st_size"]) for x in table.iter_symbols()}
        extents = {name: range(start, start + size) for name, (start, size) in starts.items()}
        for each in code_obligations(plan, files, files, self.binary):
            if getattr(each.proof, "func", None) is prove_linked_routine:
                if extents[each.proof.args[1]].start in self._called:  # type: ignore[attr-defined]
                    self._trace_function(each, ROUTINE)
            elif (symbol := _symbol_read(each.proof, self.binary)) and extents[symbol].start in self._called:
                self._trace_routine(each, extents[symbol])
        self.places = {kind: sorted(x for x, y in self._kinds.items() if y == kind) for kind in _SHARES}

    def _trace_function(self, claim: Obligation, kind: str) -> None:
        code, reached = self._code, dict[range, str]()
        lift, read = code.block, code.program.constant

        def block(address: int) -> Block:
            found = lift(address)
            if address not in code.outside:
                reached[range(address, found.following)] = kind
            if (target := found.steps[found.target]).op is Op.CONSTANT:
                self._called.add(target.number)
            return found

        def constant(address: int, size: int, is_flash: bool = False) -> bytes | None:
            segment = code.program.segment_at(address, size)
            if segment and not is_flash and not segment.is_writable:  # The loader overwrites the other constants.
                reached[range(address, address + size)] = TABLE
            return read(address, size, is_flash)

        with patch.object(code, "block", block), patch.object(code.program, "constant", constant):
            self._note(claim, reached)

    def _trace_routine(self, claim: Obligation, extent: range) -> None:
        reached, read = {extent: ROUTINE}, Image.bytes_at

        def bytes_at(image: Image, address: int, most: int) -> bytes:
            found = read(image, address, most)
            if (start := self._code.program.bias + address) not in extent:
                reached[range(start, start + len(found))] = TABLE
            return found

        with patch.object(Image, "bytes_at", bytes_at):
            self._note(claim, reached)

    def _note(self, claim: Obligation, reached: dict[range, str]) -> None:
        """The attempt fills `reached`."""
        if not (verdict := claim.attempt()).passes:
            raise RuntimeError(f"before any change to {self._name}, {verdict.claim}: {verdict.detail}")
        kinds = {address: kind for extent, kind in reached.items() for address in extent}
        self._kinds |= kinds
        timed = _Claim(claim, verdict.seconds)
        for address in kinds:
            self._claims[address].append(timed)

    def passes_harness(self, binary: bytes) -> bool:
        (self._folder / _FILE).write_bytes(binary)
        try:
            run = subprocess.run([self._folder / _RUNNER], capture_output=True, timeout=_HARNESS_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            return False
        return run.returncode == 0 and run.stdout.endswith(b" passed, 0 failed\n")

    def _refusal(self, address: int, mutant: bytes) -> str | None:
        """The quickest claims are first. A loop that has lost its end would keep the prover for minutes."""
        handler = signal.signal(signal.SIGPROF, _stop)
        try:
            for claim in sorted(self._claims[address], key=lambda each: each.seconds):
                signal.setitimer(signal.ITIMER_PROF, 5 + 3 * claim.seconds)
                proof = _with_file(claim.obligation.proof, self.binary, mutant)
                if not (verdict := replace(claim.obligation, proof=proof).attempt()).passes:
                    return "the prover failed" if "the prover failed" in verdict.detail else str(verdict.status)
        except _OutOfTime:
            return "out of time"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, handler)
        return None

    def changed(self, address: int, mask: int) -> bytes:
        data = bytearray(self.binary)
        data[next(self._elf.address_offsets(address - self._code.program.bias))] ^= mask
        return bytes(data)

    def outcome(self, address: int, mask: int) -> Outcome:
        mutant, kind = self.changed(address, mask), self._kinds[address]
        result = self._refusal(address, mutant) or (EQUIVALENT if self.passes_harness(mutant) else MISSED)
        place = f"{address - self._code.program.bias:#x}" if kind == TABLE else self._code.program.place(address)
        return Outcome(kind, result, f"{self._name}: the byte at {place} ^ {mask:#04x}")

    def sample(self, seeds: range) -> Iterator[Outcome]:
        for seed in seeds:
            rng = Random(f"{self._name} {seed}")
            [kind] = rng.choices([*_SHARES], [*_SHARES.values()])
            mask = rng.randrange(1, 256) if kind == TABLE else 1 << rng.randrange(8)
            yield self.outcome(rng.choice(self.places[kind]), mask)


def run_linked(curve: str, seeds: range) -> list[Outcome]:
    """All of a curve's at once, since finding what its claims reach takes a whole proof."""
    plan = pipeline.plan_spec(curve, TARGET)
    with workshop({}, plan.target) as shop:
        return [*Subject(plan, shop).sample(seeds)]
