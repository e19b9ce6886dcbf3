"""expand_message of RFC 9380, section 5.3: any number of uniform bytes from a message and a tag."""

from typing import Annotated

from curvesmith.algorithms.routines import byte_table
from curvesmith.components.hashing import Digest, Hash, HashState
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Out,
    Secret,
    Sized,
    Slice,
    array,
    blank,
    fill,
    procedure,
    zeros,
)

LONGEST_TAG = Constant("LONGEST_TAG", 255, "A longer one is hashed first.")
_OVERSIZE = byte_table("OVERSIZE", b"H2C-OVERSIZE-DST-", '"H2C-OVERSIZE-DST-"')

ShortTag = Annotated[Slice[Byte], Sized(lambda owner: owner.short_tag_bytes)]


class Expansion:
    def __init__(self, chosen: Hash, k: int) -> None:
        self.hash, self.short_tag_bytes = chosen, chosen.size or -(-k // 4)
        self.most_bytes = 255 * int(chosen.size) or 0xFFFF

    @procedure()
    def shorten(self, dst: Bytes) -> ShortTag:
        state, short = self.hash.start(), blank(ShortTag)
        self.hash.add(state, _OVERSIZE)
        self.hash.add(state, dst)
        if self.hash.size:
            return self.hash.finish(state)
        self.hash.squeeze(short, state)
        return short

    @procedure()
    def add_tag(self, state: Out[Secret[HashState]], dst: Bytes, shortened: ShortTag) -> None:
        if len(dst) > LONGEST_TAG:
            self.hash.add(state, shortened)
            self.hash.add_byte(state, self.short_tag_bytes)
        else:
            self.hash.add(state, dst)
            self.hash.add_byte(state, Byte(len(dst)))

    @procedure(name="start_expanding")
    def start(self) -> HashState:
        """The message is to be added next."""
        state = self.hash.start()
        if self.hash.size:
            padding = array(Byte, self.hash.block)
            fill(padding, 0)
            self.hash.add(state, padding)
        return state

    @procedure()
    def expand(self, out: Out[Secret[Bytes]], message: Secret[Bytes], dst: Bytes) -> None:
        state = self.start()
        self.hash.add(state, message)
        self.finish(out, state, dst)

    @procedure(name="finish_expanding")
    def finish(self, out: Out[Secret[Bytes]], state: Out[Secret[HashState]], dst: Bytes) -> None:
        """For at most {self.most_bytes} bytes, which do not overlap dst."""
        h, shortened = self.hash, zeros(ShortTag)
        if len(dst) > LONGEST_TAG:
            shortened = self.shorten(dst)
        h.add_byte(state, Byte(len(out) >> 8))
        h.add_byte(state, Byte(len(out)))
        if not h.size:
            self.add_tag(state, dst, shortened)
            h.squeeze(out, state)
            return
        h.add_byte(state, 0)
        self.add_tag(state, dst, shortened)
        first, block = h.finish(state), zeros(Digest)
        for done in range(0, len(out), h.size):
            for i in range(h.size):
                block[i] ^= first[i]
            state = h.start()
            h.add(state, block)
            h.add_byte(state, Byte(done // h.size + 1))
            self.add_tag(state, dst, shortened)
            block = h.finish(state)
            for i in range(h.size):
                if done + i < len(out):
                    out[done + i] = block[i]
