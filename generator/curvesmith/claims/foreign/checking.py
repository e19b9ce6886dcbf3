"""The claims about one routine, from its options."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from curvesmith.claims.foreign.options import Options, given_by, stated_bounds, stated_contracts
from curvesmith.errors import InputError
from curvesmith.spec.text import read_limited
from curvesmith_verify.foreign.contract import Contract
from curvesmith_verify.foreign.files.loading import NoSuchRoutineError, Routine, Source, load_routine
from curvesmith_verify.foreign.layouts import find_layout
from curvesmith_verify.foreign.proof import aliasings, obligations, timing_obligation
from curvesmith_verify.foreign.running.calling import with_its_data
from curvesmith_verify.foreign.running.machine import TooLargeError
from curvesmith_verify.foreign.widening import Findings, Widening
from curvesmith_verify.linked.program import NotAProgramError
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Level, NotProvedError, Status

_MOST_FILE_BYTES = 64 << 20

Claim = tuple[Obligation, Contract | None]


@dataclass(frozen=True)
class Check:
    options: Options
    routine: Routine
    choices: list[list[Claim]]  # It is enough that all the claims of one hold.
    findings: Findings | None = None


def prepare(options: Options) -> Check:
    given = given_by(options)
    source = Source(read_limited(options.file, _MOST_FILE_BYTES), options.symbol, options.member)
    with _refusing(options):
        routine = load_routine(source)
        if not options.infer:
            contracts = stated_contracts(options, given, routine.code.cpu.pointer_bits)
            with suppress(NotProvedError):  # which the claim will report
                unchanged = with_its_data(routine, contracts[0], next(aliasings(contracts[0]))).unchanged
                contracts = [replace(each, unchanged=unchanged) for each in contracts]
            return Check(options, routine, [_claims(options, source, [each]) for each in contracts])
        try:
            start = find_layout(routine, given)
            inputs, outputs = stated_bounds(options, start)
            widening = Widening(source, replace(start, inputs=inputs or start.inputs), outputs)
        except NotProvedError as failure:
            claim = f"{options.symbol}: its layout can be found"
            return Check(
                options, routine, [[(Obligation("foreign", claim, partial(_fail, failure.detail), Level.OBJECT), None)]]
            )
        findings = widening.findings(may_widen=inputs is None)
        return Check(options, routine, [_claims(options, source, findings.contracts)], findings)


def _claims(options: Options, source: Source, contracts: list[Contract]) -> list[Claim]:
    claims: list[Claim] = [(each, contract) for contract in contracts for each in obligations(source, contract)]
    return claims + [(timing_obligation(source, contracts[0]), None)] * options.constant_time


def _fail(problem: str) -> None:
    raise NotProvedError(Status.UNKNOWN, problem)


@contextmanager
def _refusing(options: Options) -> Iterator[None]:
    try:
        yield
    except (NotAProgramError, NoSuchRoutineError) as error:
        raise InputError(f"cannot use {options.file}: {error}") from None
    except TooLargeError as error:
        raise InputError(f"cannot use {options.symbol!r} of {options.file}: {error}") from None


def layout_options(contract: Contract) -> str:
    """Those that state this layout."""
    layout = contract.limb_layout
    patterns = (layout.widths[:size] for size in (1, 2))
    widths = next(
        (x for x in patterns if (x * len(layout.widths))[: len(layout.widths)] == layout.widths), layout.widths
    )
    words = ["--word-bits", str(layout.word_bits), "--limbs", str(len(layout.widths))]
    words += ["--limb-bits", ",".join(map(str, widths))] * (not layout.is_saturated)
    words += ["--signed"] * layout.is_signed + ["--packed"] * (contract.outputs.layout != layout)
    words += ["--montgomery"] * bool(contract.radix_bits)
    return shlex.join([*words, "--arguments", ",".join(contract.order)])
