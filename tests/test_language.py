"""The rules of the language: what the checker refuses, where results go, and that C and the interpreter agree."""

import ctypes
import inspect
import re
import subprocess
from types import SimpleNamespace
from typing import Annotated

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvesmith.algorithms.words import declassify, mask_of
from curvesmith.backends.c import files
from curvesmith.backends.c.functions import Wipes
from curvesmith.backends.c.linking import Linking
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Flag,
    Int,
    Out,
    Public,
    Secret,
    Size,
    Sized,
    Slice,
    Struct,
    Unit,
    Word,
    array,
    blank,
    export,
    procedure,
    require,
    zeros,
)
from curvesmith.language.interpreter import Interpreter, RunError
from curvesmith.language.module import Module
from curvesmith.language.stack import Depth, stack_depths
from curvesmith.language.tree import LanguageError
from curvesmith.language.types import Sizes
from support import ROOT

SIZES = Sizes(64, 8)
Block = Annotated[Slice[Byte], Sized(lambda _: 4)]


class Counted(Struct):
    value: Word
    count: Public[Size]


class Borrowing(Struct):
    words: Out[Slice[Word]]


@procedure()
def doubled(x: Secret[Word]) -> Secret[Word]:
    return x << 1


@procedure()
def is_small(x: Word) -> Flag:
    return x < 10


@procedure()
def put(r: Out[Secret[Slice[Word]]], x: Secret[Word]) -> None:
    r[0] = x


@procedure()
def put_and_read(r: Out[Secret[Slice[Word]]], x: Secret[Word], public: Slice[Word]) -> Flag:
    r[0] = x
    return public[0] < 10


class Refused:
    """Each has a comment on the line that must be named, with the message."""

    @procedure()
    def branch(self, k: Secret[Flag]) -> Word:
        if k:  # this branch depends on a secret
            return 1
        return 0

    @procedure()
    def choice(self, k: Secret[Flag]) -> Secret[Int]:
        return 5 if k else 7  # this branch depends on a secret

    @procedure()
    def short_circuit(self, k: Secret[Flag], other: Flag) -> Secret[Flag]:
        return k and other  # a branch of `and`

    @procedure()
    def comparison(self, k: Secret[Word]) -> Secret[Flag]:
        return k == 0  # a branch of `==`

    @procedure()
    def bound(self, r: Out[Bytes], k: Secret[Size]) -> None:
        for i in range(k):  # this loop's bound depends on a secret
            r[i] = 0

    @procedure()
    def condition(self, k: Secret[Word]) -> None:
        while k:  # this loop's bound depends on a secret
            k >>= 1

    @procedure()
    def index(self, table: Bytes, k: Secret[Size]) -> Secret[Byte]:
        return table[k]  # this index depends on a secret

    @procedure()
    def index_of_a_write(self, table: Out[Secret[Bytes]], k: Secret[Size]) -> None:
        table[k] = 0  # this index depends on a secret

    @procedure()
    def view(self, table: Bytes, k: Secret[Size]) -> Secret[Byte]:
        rest = table[k:]  # this index depends on a secret
        return rest[0]

    @procedure()
    def shift(self, x: Word, k: Secret[Size]) -> Secret[Word]:
        return x >> k  # the count of this shift

    @procedure()
    def division(self, k: Secret[Size]) -> Secret[Size]:
        return k % 3  # the time of `%`

    @procedure()
    def through_a_call(self, table: Bytes, k: Secret[Word]) -> Secret[Byte]:
        return table[Size(doubled(k))]  # this index depends on a secret

    @procedure()
    def through_an_out_parameter(self, k: Secret[Word]) -> None:
        words = array(Word, 2)
        put(words[1:], k)
        while words[1]:  # this loop's bound depends on a secret
            break

    @procedure()
    def through_a_view(self, k: Secret[Word]) -> None:
        words = array(Word, 2)
        rest = words[1:]
        rest[0] = k
        while words[1]:  # this loop's bound depends on a secret
            break

    @procedure()
    def through_a_record(self, k: Secret[Word]) -> None:
        words = array(Word, 2)
        holder = Borrowing(words=words)
        holder.words[0] = k
        while words[0]:  # this loop's bound depends on a secret
            break

    @procedure()
    def from_the_pass_before(self, table: Bytes, k: Secret[Size]) -> Secret[Byte]:
        place: Size = 0
        found: Byte = 0
        for _ in range(2):
            found = table[place]  # this index depends on a secret
            place = k
        return found

    @procedure()
    def from_one_branch(self, table: Bytes, k: Secret[Size], which: Flag) -> Secret[Byte]:
        place: Size = 0
        if which:
            place = k
        return table[place]  # this index depends on a secret

    @procedure()
    def past_a_break(self, table: Bytes, k: Secret[Size], which: Flag) -> Secret[Byte]:
        place: Size = 0
        for i in range(2):
            if which:
                place = k
                if i:
                    break
                return 0
        return table[place]  # this index depends on a secret

    @procedure()
    def past_a_continue(self, k: Secret[Size], which: Flag) -> Flag:
        place: Size = 0
        for i in range(3):
            if place:  # this branch depends on a secret
                return 1
            if which:
                place = k
                if i:
                    continue
                return 0
        return 0

    @procedure()
    def through_a_copied_record(self, k: Secret[Word]) -> None:
        words = array(Word, 2)
        holder = Borrowing(words=words)
        copy = holder
        words[0] = k
        while copy.words[0]:  # this loop's bound depends on a secret
            break

    @procedure()
    def through_one_array_passed_twice(self, k: Secret[Word]) -> Flag:
        words = array(Word, 2)
        return put_and_read(words, k, words)  # public of put_and_read must be public

    @procedure()
    def negative_step(self, r: Out[Bytes]) -> None:
        for i in range(7, -1, -1):  # use reversed
            r[i] = 0

    @procedure()
    def signed_step(self, r: Out[Bytes], step: Int) -> None:
        for _ in range(0, 7, step):  # step must be positive
            r[0] = 0

    @procedure()
    def leaving_an_unrolled_loop(self, x: Word) -> Word:
        for each in (1, 2):
            if x > 100:
                break  # an unrolled loop has no break
            x += each
        return x

    @procedure()
    def default_by_or(self, x: Word) -> Word:
        return x or 5  # joins only flags

    @procedure()
    def true_division(self, x: Word) -> Word:
        return x / 2  # no operator Div

    @procedure()
    def named_argument(self, x: Word) -> Word:
        return doubled(x=x)  # without names

    @procedure()
    def mistyped(self, x: Word) -> Word:
        return x + self.nothing  # has no attribute 'nothing'

    @procedure()
    def set_in_a_comment(self, x: Word) -> Word:
        return x  # {0, 1} as it stands

    @procedure()
    def to_a_public_parameter(self, k: Secret[Word]) -> Flag:
        return is_small(k)  # x of is_small must be public

    @procedure()
    def to_a_public_member(self, r: Out[Secret[Counted]], k: Secret[Size]) -> None:
        r.count = k  # into a Public member

    @procedure()
    def to_a_public_result(self, k: Secret[Word]) -> Word:
        return mask_of(k & 1)  # the signature does not say so

    @procedure()
    def to_a_public_output(self, r: Out[Slice[Word]], k: Secret[Word]) -> None:
        put(r, k)  # the signature does not say so

    @procedure()
    def narrowing(self, r: Out[Bytes], x: Word) -> None:
        r[0] = x  # must be converted to byte

    @procedure()
    def writing_an_input(self, data: Bytes) -> None:
        data[0] = 1  # declare the parameter Out

    @procedure()
    def naming_slices_of_slices(self, peers: Slice[Bytes]) -> Size:
        rest = peers[1:]  # can only be passed on
        return len(rest[0])

    @procedure()
    def changing_a_bound(self, count: Size) -> None:
        for _ in range(count):
            count -= 1  # the loop's counter or its bounds

    @procedure()
    def changing_a_static(self, count: Size) -> Size:
        total = 0
        for _ in range(count):
            total += 1  # give it a type
        return total

    @procedure()
    def recursion(self, count: Size) -> Size:
        return self.recursion(count)  # calls itself


@pytest.mark.parametrize("name", [each for each in vars(Refused) if not each.startswith("_")])
def test_a_fault_is_refused_with_its_line(name):
    lines, first = inspect.getsourcelines(getattr(Refused, name))
    ((number, message),) = ((first + i, x.partition("  # ")[2].strip()) for i, x in enumerate(lines) if "  # " in x)
    with pytest.raises(LanguageError, match=rf"test_language.py:{number}: .*{re.escape(message)}"):
        Module(SIZES).function(getattr(Refused(), name))


ROUNDS = Constant("ROUNDS", 3, "A few.")


class Accepted:
    unit = Unit("sample", "Small cases.")
    is_verbose = False

    @export()
    def reversed_block(self, data: Block) -> Block:
        backwards = blank(Block)
        for i in range(4):
            backwards[i] = data[3 - i]
        return backwards

    @export()
    def filled_block(self, byte: Byte) -> Block:
        block = zeros(Block)
        # Those in {{0, 1, 2}}.
        for i in reversed(range(ROUNDS)):
            block[i] = byte
        if self.is_verbose:
            block[3] = 99
        while self.is_verbose:
            block[3] = 7
        return block

    @export()
    def mixed(self, a: Word, b: Word, small: Byte) -> Word:
        """Each conversion and precedence here differs between Python and C."""
        a, b = b - (a < b), -Word(small > 7) ^ a
        widened = Word(small) << 56 | Word(Byte(~small)) << 8
        return (a & 6 == 2) + (b >> 3 ^ widened) - (a - (b - ~Word(small & 1))) + Word(Size(small) // 3 * 2)

    @procedure()
    def public_use_of_a_secret_procedure(self, table: Bytes, r: Secret[Counted], k: Secret[Flag]) -> Byte:
        if declassify(k):
            return table[r.count]
        return table[Size(doubled(1))]

    @procedure()
    def last_fibonacci(self, count: Size) -> Size:
        terms = array(Size, 9)
        answer: Size = 0
        for i in range(count):
            terms[i] = 1 if i < 2 else terms[i - 1] + terms[i - 2]
            answer = terms[i]
        return answer

    @procedure()
    def careless(self, data: Bytes, place: Size, fault: Size) -> Size:
        unset = array(Size, 1)
        require(fault != 0)
        if fault == 1:
            return place - 9
        return unset[0] if fault == 2 else data[place]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    module, owner, folder = Module(SIZES), Accepted(), tmp_path_factory.mktemp("sample")
    module.publish(owner.reversed_block, owner.filled_block, owner.mixed)
    module.prefix = "p"
    text = files.unit_text(Linking(module), "sample", Wipes({}, {}))
    runtime = (ROOT / "templates/runtime/freestanding.j2").read_text()
    header = "#include <stdint.h>\n#include <string.h>\ntypedef uint64_t word;\n"
    (folder / "p_procedures.h").write_text(header + runtime)
    (folder / "sample.c").write_text(text)
    subprocess.run(
        ["cc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "sample.c", "-o", "s.so"], cwd=folder, check=True
    )
    functions = {each.name: each for each in module.exports}
    return SimpleNamespace(module=module, text=text, compiled=ctypes.CDLL(str(folder / "s.so")), **functions)


def test_the_c_keeps_names_and_comments_and_drops_what_the_plan_rules_out(sample):
    assert "/* A few. */\n#define ROUNDS 3" in sample.text and "99" not in sample.text
    assert "for (;;)" not in sample.text
    assert (
        "    /* Those in {0, 1, 2}. */\n    for (size_t i = ROUNDS; i-- > 0;) {\n        out[i] = byte;" in sample.text
    )


def test_a_result_is_built_in_place_only_where_it_may_replace_an_input(sample):
    block = ctypes.create_string_buffer(b"abcd", 4)
    sample.compiled.p_reversed_block(block, block)
    assert block.raw == b"dcba" == Interpreter(SIZES).run(sample.reversed_block, b"abcd")
    depths = stack_depths(sample.module, Depth(0, 0), lambda _: Depth(0, 0))
    assert depths[sample.filled_block].optimised == 0 < depths[sample.reversed_block].optimised


@given(st.integers(0, 2**64 - 1), st.integers(0, 2**64 - 1), st.integers(0, 255))
def test_c_and_the_interpreter_agree_with_python(sample, a, b, small):
    function, size = sample.compiled.p_mixed, 2**64
    function.restype, function.argtypes = ctypes.c_uint64, (ctypes.c_uint64, ctypes.c_uint64, ctypes.c_uint8)
    x, y = (b - (a < b)) % size, (-(small > 7) % size) ^ a
    expected = (x & 6 == 2) + (y >> 3 ^ (small << 56 | (255 - small) << 8)) - (x - (y - ~(small & 1))) + small // 3 * 2
    assert function(a, b, small) == Interpreter(SIZES).run(sample.mixed, a, b, small) == expected % size


def test_a_secret_procedure_gives_public_results_for_public_arguments():
    function = Module(SIZES).function(Accepted().public_use_of_a_secret_procedure)
    assert [Interpreter(SIZES).run(function, b"abc", [9, 1], k) for k in (0, 1)] == [*b"cb"]


@pytest.mark.parametrize(("fault", "message"), [*enumerate(["precondition", "does not fit", "blank", "not below 3"])])
def test_the_interpreter_finds_what_c_would_let_pass(fault, message):
    function = Module(SIZES).function(Accepted().careless)
    with pytest.raises(RunError, match=rf"test_language.py:\d+: .*{message}"):
        Interpreter(SIZES).run(function, b"abc", 3, fault)


def test_an_array_from_before_a_loop_lasts_through_it():
    assert Interpreter(SIZES).run(Module(SIZES).function(Accepted().last_fibonacci), 7) == 13
