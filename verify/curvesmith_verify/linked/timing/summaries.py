"""Runs a call that has only one path once, and repeats its effect wherever it finds the same values again.

The callee runs on views: regions of its own that start where the pointers that it uses point. So its summary fits
other addresses too, as long as what it writes through one view is not seen through another. It fits other
callers too, if it only uses its return address to return.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, groupby
from types import NoneType

from curvesmith_verify.linked.blocks import Exit
from curvesmith_verify.linked.contents import Contents
from curvesmith_verify.linked.timing.arithmetic import low_bits, rebased
from curvesmith_verify.linked.timing.state import State
from curvesmith_verify.linked.timing.values import (
    PLAIN,
    SECRET,
    Byte,
    Initial,
    Piece,
    Pointer,
    Region,
    Value,
    bytes_of,
    from_bytes,
    is_plain,
)
from curvesmith_verify.smt.verdict import NotProvedError

_Bases = dict[Region, Pointer]
_Noted = Contents[Byte | None]
_ARE_PLAIN = {**dict.fromkeys(PLAIN, True), Piece: False, Initial: False, NoneType: None}
_MOST_SUMMARIES = 64  # for one call instruction
_BLIND_AFTER = 2
_MOST_BLOCKS = 10**7
_PUSHED = "the return address"
"""Where a call pushes that, it is in a register of this name as well while the call begins."""
_PUSHED_BYTES = {"EM_X86_64": 8}


class _HasNoSummaryError(Exception):
    pass


@dataclass(frozen=True)
class _Run:
    view: Region
    offsets: range
    parts: list[Byte]
    is_plain: bool  # whether it means the same to the caller


class _Callee(State):
    """It keeps what it has written apart from the memory of the caller. What it takes from there is noted."""

    def __init__(self, caller: State, is_blind: bool) -> None:
        """A blind one takes all that its arguments point to as secret, so that its summary fits any contents."""
        super().__init__(caller.world)
        self.caller, self.is_blind = caller, is_blind
        self.bases: _Bases = {}
        self.given: dict[str, Value] = {}
        self.written: dict[Region, _Noted] = defaultdict(lambda: Contents(None))
        self.found: dict[Region, _Noted] = defaultdict(lambda: Contents(None))
        self.residues: dict[tuple[Region, int], int | None] = {}

    def register(self, name: str) -> Value:
        value = self.registers.get(name)
        return self.given.get(name, Initial(name)) if value is None else value

    def resolved(self, value: Value) -> Value:
        if isinstance(value, Initial):
            if (name := value.register) not in self.given:
                self.given[name] = self._viewed(self.caller.resolved(self.caller.register(name)))
            return self.given[name]
        if isinstance(value, Piece) and isinstance(value.whole, Initial):
            return bytes_of(self.resolved(value.whole), value.size)[value.index]
        return from_bytes([*map(self.resolved, value)]) if isinstance(value, tuple) else value  # type: ignore[list-item]

    def _viewed(self, value: Value) -> Value:
        if isinstance(value, Piece) and value.index and isinstance(whole := value.whole, Pointer) and not whole.spread:
            # Code that adds 256 to a pointer keeps its old low byte, so both must be seen through one view.
            for near, base in reversed(self.bases.items()):
                if base.terms == whole.terms and (whole.offset - base.offset) % 256 == 0:
                    return Piece(Pointer(near.terms, whole.offset - base.offset), value.index, value.size)
        if isinstance(value, Pointer):
            if value.spread or not value.region:
                raise _HasNoSummaryError
            view = next((x for x, base in self.bases.items() if base == value), None) or Region(value.region.name)
            self.bases[view] = value
            return Pointer(view.terms, 0)
        if isinstance(value, Piece):
            return Piece(self._viewed(value.whole), value.index, value.size)  # type: ignore[arg-type]
        return tuple(map(self._viewed, value)) if isinstance(value, tuple) else value  # type: ignore[arg-type]

    def is_blind_to(self, view: Region) -> bool:
        """The first is the stack, which has the return address."""
        return self.is_blind and view is not next(iter(self.bases))

    def residue(self, region: Region, modulus: int) -> int | None:
        return self.residues.setdefault((region, modulus), low_bits(self.bases[region], modulus, self.caller.residue))

    def read(self, region: Region, offsets: range) -> list[Byte]:
        parts: list[Byte | None] = [None] * len(offsets)
        if region in self.written:
            parts = self.written[region].read(offsets)
        if NoneType not in (kinds := {*map(type, parts)}):
            return parts  # type: ignore[return-value]
        is_blind = self.is_blind_to(region)
        theirs: list[Byte] = [SECRET] * len(offsets) if is_blind else _read(self.caller, self.bases[region], offsets)
        if len(kinds) == 1 and PLAIN.issuperset(map(type, theirs)):
            self.found[region].write(offsets.start, theirs)
            return theirs
        for i, part in enumerate(theirs):
            if parts[i] is None:
                parts[i] = part if type(part) in PLAIN else self._viewed(self.caller.resolved(part))  # type: ignore[assignment]
                self.found[region].write(offsets[i], parts[i : i + 1])
        return parts  # type: ignore[return-value]

    def write(self, region: Region, offsets: range, parts: Sequence[Byte]) -> None:
        assert len(offsets) == len(parts)
        self.written[region].write(offsets.start, parts)


def _read(state: State, base: Pointer, offsets: range) -> list[Byte]:
    return state.read(base.terms[0][0], range(base.offset + offsets.start, base.offset + offsets.stop))


class _Summary:
    def __init__(self, callee: _Callee, following: int | Initial) -> None:
        self._following, self._given, self._residues = following, callee.given, callee.residues
        top = callee.resolved(callee.register(callee.world.code.cpu.stack_pointer))
        if not isinstance(top, Pointer) or not top.region:
            raise _HasNoSummaryError
        if top.region in callee.written:
            frame = callee.written[top.region]
            lowest = next((each.offsets.start for each in _runs(top.region, frame)), top.offset)
            frame.write(lowest, [SECRET] * (top.offset - lowest))
        # A view's base is in a register, or in an earlier view.
        self._found = [x for view in callee.bases for x in _runs(view, callee.found[view])]
        self._written = [x for view, parts in callee.written.items() for x in _runs(view, parts)]
        changed = {x: y for x, y in callee.registers.items() if y != Initial(x)}
        self._plain = {x: y for x, y in changed.items() if is_plain(y)}
        self._registers = {x: y for x, y in changed.items() if x not in self._plain}
        self._unseen = {x for x in callee.bases if callee.is_blind_to(x)}
        self.gives_only_secrets = all({*run.parts} == {SECRET} for run in self._written)
        self._pairs = [
            (x, y)
            for x, y in combinations([*_hulls(self._written), *_hulls(self._found)], 2)
            if x.view is not y.view and x.view in callee.written
        ]

    @property
    def fits_any_caller(self) -> bool:
        return isinstance(self._following, Initial) and self._following.register not in self._given

    def following(self, state: State) -> Value:
        """Before it is applied."""
        own = self._following
        return state.resolved(state.register(own.register)) if isinstance(own, Initial) else own

    def bases_in(self, state: State) -> _Bases | None:
        """None if the callee would find other values."""
        bases: _Bases = {}
        if not all(_fits(x, state.resolved(state.register(name)), bases) for name, x in self._given.items()):
            return None
        for run in (each for each in self._found if each.view not in self._unseen):
            parts = _read(state, bases[run.view], run.offsets)
            is_same = run.is_plain and parts == run.parts
            if not is_same and not all(
                _fits(x, state.resolved(y), bases) for x, y in zip(run.parts, parts, strict=True)
            ):
                return None
        unseen = [_read(state, bases[x.view], x.offsets) for x in self._found if x.view in self._unseen]
        if unseen and not any(SECRET in each for each in unseen):
            return None  # It would be right, but would make secrets of what may be needed as public.
        is_aligned = all(low_bits(bases[x], size, state.residue) == low for (x, size), low in self._residues.items())
        return bases if is_aligned else None

    def is_apart(self, bases: _Bases) -> bool:
        for x, y in self._pairs:
            first, second = bases[x.view], bases[y.view]
            own, other, distance = first.terms[0][0], second.terms[0][0], second.offset - first.offset
            overlaps = x.offsets.start < y.offsets.stop + distance and y.offsets.start + distance < x.offsets.stop
            if (own is other and overlaps) or other in own.aliases:
                return False
        return True

    def apply(self, state: State, bases: _Bases) -> None:
        outside = _Outside(state, bases)
        for run in self._written:
            base, parts = bases[run.view], run.parts if run.is_plain else [*map(outside, run.parts)]
            offsets = range(base.offset + run.offsets.start, base.offset + run.offsets.stop)
            state.write(base.terms[0][0], offsets, parts)  # type: ignore[arg-type]
        state.registers.update({name: outside(value) for name, value in self._registers.items()}, **self._plain)


class _Outside:
    """What a value of the callee is to the caller."""

    def __init__(self, caller: State, bases: _Bases) -> None:
        self._caller, self._bases = caller, bases
        self._spelt: dict[tuple[Pointer | Initial, int], Sequence[Byte]] = {}

    def __call__(self, value: Value) -> Value:
        if isinstance(value, Initial):
            return self._caller.register(value.register)
        if isinstance(value, Pointer):
            return rebased(value, self._bases, self._caller.world.code.cpu.pointer_bits)
        if isinstance(value, Piece):
            if (parts := self._spelt.get(key := (value.whole, value.size))) is None:
                parts = self._spelt[key] = bytes_of(self(value.whole), value.size)
            return parts[value.index]
        return from_bytes([*map(self, value)]) if isinstance(value, tuple) else value  # type: ignore[list-item]


def _runs(view: Region, noted: _Noted) -> Iterator[_Run]:
    for start, parts in noted.stretches():
        done = 0
        for are_plain, own in groupby(map(_ARE_PLAIN.__getitem__, map(type, parts))):
            first, done = done, done + len([*own])
            if are_plain is not None:
                yield _Run(view, range(start + first, start + done), parts[first:done], are_plain)  # type: ignore[arg-type]


def _hulls(runs: Sequence[_Run]) -> Iterator[_Run]:
    for view, each in groupby(runs, lambda run: run.view):
        own = [*each]
        yield _Run(view, range(own[0].offsets.start, own[-1].offsets.stop), [], True)


def _fits(noted: Value, value: Value, bases: _Bases) -> bool:
    if isinstance(noted, Pointer):
        if not isinstance(value, Pointer) or not value.region or value.spread:
            return False
        base = Pointer(value.terms, value.offset - noted.offset) if noted.offset else value
        return bases.setdefault(noted.terms[0][0], base) == base
    if isinstance(noted, Piece):
        return isinstance(value, Piece) and noted.index == value.index and _fits(noted.whole, value.whole, bases)
    if isinstance(noted, tuple):
        return isinstance(value, tuple) and all(_fits(x, y, bases) for x, y in zip(noted, value, strict=True))
    return noted == value


class Summaries:
    """For one program, with one choice of its settings."""

    def __init__(self, may_blind: bool = True) -> None:
        self._may_blind = may_blind
        self._known: dict[tuple[int, int], list[_Summary] | None] = {}
        self._shared: dict[tuple[int, bool], list[_Summary]] = {}  # by the callee, and whether they are blind
        self._blinded: set[tuple[int, int]] = set()

    @property
    def has_blind_ones(self) -> bool:
        return bool(self._blinded)

    def call(self, state: State, site: int, target: int) -> int | None:
        """Makes the call that has just begun, and returns where it comes back. None if it must be followed instead."""
        cpu = state.world.code.cpu
        if size := _PUSHED_BYTES.get(cpu.machine):
            top = state.register(cpu.stack_pointer)
            if not isinstance(top, Pointer) or not top.region or top.spread:
                return None
            state.registers[_PUSHED] = from_bytes(_read(state, top, range(size)))
        try:
            return self._call(state, site, target)
        finally:
            state.registers.pop(_PUSHED, None)

    def _call(self, state: State, site: int, target: int) -> int | None:
        if (known := self._known.setdefault((site, target), [])) is None:
            return None
        summary, bases = next(((x, y) for x in reversed(known) if (y := x.bases_in(state)) is not None), (None, {}))
        if not summary:
            try:
                summary, bases = self._summary(state, target)
            except (_HasNoSummaryError, NotProvedError):  # Following it tells whether the fault is real.
                self._known[site, target] = None
                if isinstance(state, _Callee):
                    raise _HasNoSummaryError from None
                return None
            known[:] = [*known[-_MOST_SUMMARIES:], summary]
            is_due = self._may_blind and len(known) > _BLIND_AFTER
            if is_due and summary.gives_only_secrets and (site, target) not in self._blinded:
                self._blinded.add((site, target))
                with suppress(_HasNoSummaryError, NotProvedError):
                    known.append(self._summary(state, target, is_blind=True)[0])
        if not summary.is_apart(bases) or not isinstance(following := summary.following(state), int):
            return None
        try:
            summary.apply(state, bases)
        except NotProvedError as failure:
            raise state.world.code.failure(site, failure.detail, failure.status) from None
        return following

    def _summary(self, caller: State, address: int, is_blind: bool = False) -> tuple[_Summary, _Bases]:
        """One that was made for another call instruction, or else a new one."""
        shared = self._shared.setdefault((address, is_blind), [])
        for each in shared:
            if (bases := each.bases_in(caller)) is not None and each.is_apart(bases):
                shared.remove(each)
                shared.insert(0, each)
                return each, bases
        summary, bases = self._summarise(caller, address, is_blind)
        if summary.fits_any_caller:
            shared[:] = [summary, *shared[:_MOST_SUMMARIES]]
        return summary, bases

    def _summarise(self, caller: State, address: int, is_blind: bool) -> tuple[_Summary, _Bases]:
        callee, depth, cpu = _Callee(caller, is_blind), 0, caller.world.code.cpu
        top = callee.resolved(Initial(cpu.stack_pointer))
        if size := _PUSHED_BYTES.get(cpu.machine):
            assert isinstance(top, Pointer)
            callee.write(top.terms[0][0], range(size), bytes_of(Initial(_PUSHED), size))
        for _ in range(_MOST_BLOCKS):
            if address in (caller.world.declassifier, caller.world.pool):
                break
            block = caller.world.code.block(address)
            values = callee.values_of(block)
            is_last = depth == 0 and block.exit is Exit.RETURN and values[block.condition] == 1
            if is_last and isinstance(given := values[block.target], Initial):
                return _Summary(callee, given), callee.bases
            condition, target = callee.exit_of(block, values)
            if condition == 0:
                address = block.following
            elif condition != 1 or not isinstance(target, int) or block.exit is Exit.STOP:
                break
            elif block.exit is Exit.CALL and (following := self.call(callee, block.last, target)) is not None:
                address = following
            else:
                address, depth = target, depth + (block.exit is Exit.CALL) - (block.exit is Exit.RETURN)
                if depth < 0:
                    return _Summary(callee, address), callee.bases
        raise _HasNoSummaryError
