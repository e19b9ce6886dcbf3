"""Programs of every modelled instruction of AArch64, and their driver for qemu-user."""

from curvesmith_verify.linked.cpus.aarch64 import Aarch64
from curvesmith_verify.linked.cpus.arm import CONDITIONS
from emulated_cpus import Emulated, run_tool
from support import need_program

# {d}, {n} and {m} are registers of one width, and {z} may be its zero. {X}, {Y}, {Z} have 64 bits, and {U}, {W} 32.
# x27 and sp point into the data. x26 is made an index, or another pointer, before it is used.
_GENERAL = """
    <add adds sub subs> {d}, <{z},~{m},~{shift} {n},~{z} {n},~{n} {n},~{small} {n},~{small},~lsl~12 {n},~{W},~{extend}>
    <cmp cmn> {n}, <{m} {n} {small} {m},~{shift} {W},~{extend}> | <neg negs mvn> {d}, {m}<_ ,~{shift}>
    <adc adcs sbc sbcs> {d}, {n}, <{z} {n}> | <ngc ngcs> {d}, {z} | <ccmp ccmn> {n}, <{m} {bit}%32>, {nibble}, {cc}
    <and ands orr eor> {d}, {n}, {mask} | tst {n}, <{mask} {m}> | add {X}, sp, <{small} {Y}> | mov {X}, sp
    <and ands orr eor bic bics orn eon> {d}, {n}, <{z} {m},~{shift} {m},~ror~{bit}> | mov x26, sp; and sp, x26, -32
    mov {d}, <{z} {mask} -{small}> | <movz movn movk> {d}, <0 {half}>, lsl {bit}/16*16 | <adr adrp> {X}, <data finish>
    <lsl lsr asr ror> {d}, {n}, <{m} {bit} {bit}/8*8> | extr {d}, {n}, {z}, <0 {bit}> | <uxtb uxth> {U}, {W}
    <sxtb sxth> {d}, {W} | sxtw {X}, {W} | <ubfx sbfx bfxil ubfiz sbfiz bfi> {d}, {n}, {bit}, {width}
    bfi {d}, {zero}, {bit}, {width} | <clz rbit rev rev16> {d}, {n} | rev32 {X}, {Y} | <madd msub> {d}, {n}, {m}, {z}
    <mul mneg udiv sdiv> {d}, {n}, {m} | <u s><mull mnegl> {X}, {U}, {W} | <u s>m<add sub>l {X}, {U}, {W}, {Y}
    <umulh smulh> {X}, {Y}, {Z} | <csel csinc csinv csneg> {d}, {z}, {m}, {cc} | <cinc cinv cneg> {d}, {n}, {cc}
    <csinc csinv csneg> {X}, {Y}, x25, {cc}
    <cset csetm> {d}, {cc} | mrs {X}, nzcv | msr nzcv, {X} | <nop bti~c isb dmb~ish> | paci<a b>sp | auti<a b>sp
    and x26, {X}, 3; <ldr str> <{d} b{a} h{a} s{a} d{a} q{a}>, <[x27] [sp,~16] {place} [x27,~x26] [x27,~w26,~sxtw]>
    and x26, {X}, 3; <ldr str> <{X},~[x27,~x26,~lsl~3] q{a},~[x27,~w26,~uxtw~4] {d},~[x27,~-3] q{a},~[x27,~-3]>
    <ldrb ldrh strb strh> {W}, <[x27,~6] [x27,~-3] {place}> | ldrs<b h> {d}, <[x27,~6] [x27,~-3] {place}>
    ldrsw {X}, <[x27,~8] [x27,~-3] {place} finish> | ldr <{d} q{a}>, finish | ldpsw {X}, x25, {place}
    <ldp stp> <{X},~x25 {W},~w25 s{a},~s9 d{a},~d9 q{a},~q9>, <[sp,~-16] {place}> | <prfm prfum> <pldl1keep 7>, [x27, 8]
    <ldar stlr ldxr> {d}, [x27] | <ldarb stlrb> {W}, [x27] | ld<_ a>xr {X}, [x27]; st<_ l>xr w25, {Y}, [x27]
    <_ ldr~{d},~[x27];~>casal {d}, {n}, [x27] | ldaddal {d}, {n}, [x27]
    <_ cmp~{n},~{m};~>b.<eq ne hs lo mi pl vs vc hi ls ge lt gt le al> 1f; mvn {d}, {d}; 1:
    <cbz~{n} cbnz~{n} tbz~{n},~{bit} tbnz~{n},~{bit}>, 1f; mvn {d}, {d}; 1:
    adr {X}, 1f; <br blr ret> {X}; <brk udf> 1; 1: | bl 1f; b 2f; 1: ret; 2:
"""
# {T} is any arrangement, {S} one below 64 bits and {B} one of bytes. {L} has lanes twice as wide as {H}, which is
# half of {F} or, where the mnemonic takes a 2, all of it. {e} is the letter of a lane of {T}, and {i}, {j} are places.
_NEON = """
    movi v{a}.<{B} 4h,~{byte},~lsl~8;~movi~v9.2s 4s,~{byte},~msl~16;~movi~v9.8h>, {byte} | movi <v{a}.2d d{a}>, {bytes}
    <mvni orr bic> v{a}.<4h 8h 2s 4s>, {byte}, lsl <0 8> | mvni v{a}.2s, {byte}, msl 8
    <mov mvn cnt> v{a}.{B}, v{b}.{B}
    mov v{a}.{e}[{i}], <v{b}.{e}[{j}] {lane}> | mov {e}{a}, v{b}.{e}[{i}] | umov {lane}, v{b}.{e}[{i}]
    umov {W}, v{b}.h[5] | smov {d}, v{b}.<b[11] h[2]> | dup v{a}.{T}, <{lane} v{b}.{e}[{i}]>
    fmov <d{a},~d{b} s{a},~s{b} d{a},~{X} {X},~d{a} s{a},~{W} {W},~s{a} v{a}.d[1],~{X} {X},~v{a}.d[1]>
    <and orr eor bic orn bsl bit bif> v{a}.{B}, v{b}.{B}, v{c}.{B} | <neg abs> <v{a}.{T},~v{b}.{T} d{a},~d{b}>
    <add sub ushl sshl cmeq cmtst cmhi cmhs cmgt cmge> <v{a}.{T},~v{b}.{T},~v{c}.{T} d{a},~d{b},~d{c}>
    cm<eq gt ge lt le> <v{a}.{T},~v{b}.{T} d{a},~d{b}>, 0 | <mul mla mls> v{a}.4s, v{b}.4s, v{c}.s[3]
    fneg v{a}.2d, v{b}.2d
    <mul mla mls umax umin smax smin umaxp uminp smaxp sminp> v{a}.{S}, v{b}.{S}, v{c}.{S}
    <shl sli> <v{a}.{T},~v{b}.{T},~{count} d{a},~d{b},~{bit}>
    <ushr sshr usra ssra sri> <v{a}.{T},~v{b}.{T},~{count}+1 d{a},~d{b},~{bit}+1 d{a},~d{b},~64>
    <u s><addl subl mull mlal mlsl><~v{a}.{L},~v{b}.{H},~v{c}.{H} 2~v{a}.{L},~v{b}.{F},~v{c}.{F}>
    <u s><addw subw><~v{a}.{L},~v{b}.{L},~v{c}.{H} 2~v{a}.{L},~v{b}.{L},~v{c}.{F}>
    <u s><mull mlal><~v{a}.2d,~v{b}.2s 2~v{a}.2d,~v{b}.4s>, v{c}.s[1]
    <u s>shll<~v{a}.{L},~v{b}.{H} 2~v{a}.{L},~v{b}.{F}>, <0 {count}%8> | shll<~v{a}.2d,~v{b}.2s 2~v{a}.2d,~v{b}.4s>, 32
    pmull v{a}.<1q,~v{b}.1d,~v{c}.1d 8h,~v{b}.8b,~v{c}.8b> | pmull2 v{a}.<1q,~v{b}.2d,~v{c}.2d 8h,~v{b}.16b,~v{c}.16b>
    xtn<~v{a}.{H} 2~v{a}.{F}>, v{b}.{L} | shrn<~v{a}.{H} 2~v{a}.{F}>, v{b}.{L}, {count}%8+1
    <add sub>hn<~v{a}.{H} 2~v{a}.{F}>, v{b}.{L}, v{c}.{L} | addp d{a}, v{b}.2d | <u s>addlp v{a}.{L}, v{b}.{F}
    <addv umaxv uminv smaxv sminv> <b{a},~v{b}.{B} s{a},~v{b}.4s> | <u s>addlv <h{a},~v{b}.{B} d{a},~v{b}.4s>
    <addp zip1 zip2 uzp1 uzp2 trn1 trn2> v{a}.{T}, v{b}.{T}, v{c}.{T} | rev64 v{a}.{S}, v{b}.{S}
    ext v{a}.<16b,~v{b}.16b,~v{c}.16b,~{nibble} 8b,~v{b}.8b,~v{c}.8b,~{nibble}/2> | rev<16 32> v{a}.{B}, v{b}.{B}
    <tbl tbx> v{a}.{B}, {{v0.16b<_ -v1.16b -v3.16b>}}, v{c}.{B} | ld1r {{v{a}.{T}}}, [x27]
    <ld st><1~{{v{a}.{T} 1~{{v0.{T}-v2.{T} 2~{{v31.{T},~v0.{T} 3~{{v0.{T}-v2.{T} 4~{{v0.{T}-v3.{T}>}}, [x27]
    <ld st><1~{{v{a}.{e} 2~{{v0.{e},~v1.{e}>}}[{i}], [x27] | <ld st>1 {{v{a}.2d}}, [x27], 16
    and x26, {X}, 16; <ld st>2 {{v0.{T}, v1.{T}}}, [x27], x26
"""
_DRIVER = """
.arch armv8.2-a+crypto
.macro each general, vector
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \\vector q\\i, [x28, 16 * \\i]
.if \\i != 28 && \\i != 31
    \\general x\\i, [x28, 512 + 8 * (\\i - \\i / 29)]
.endif
.endr
.endm
.macro transfer file, call
    mov x0, \\file; ldr x1, =data; mov x2, end - data; mov x8, \\call; svc 0
.endm
.data
.balign 64
data: .space 320
state: .space 776
end:
.text
.globl _start
.balign 8
finish:
    ldr x28, =state; each str, str
    mov x0, sp; str x0, [x28, 752]; mrs x0, nzcv; str x0, [x28, 760]
    transfer 1, 64
_start:
    transfer 0, 63
    cbnz x0, 1f; mov x8, 93; svc 0
1:  ldr x28, =state; ldr x0, [x28, 752]; mov sp, x0; ldr x0, [x28, 760]; msr nzcv, x0
    each ldr, ldr
    ldr x28, [x28, 768]; br x28
.ltorg
"""


class EmulatedAarch64(Emulated):
    reserved = ("x28",)
    cpu, forms, driver, word, flags_end, leave = Aarch64, _GENERAL + _NEON, _DRIVER, 8, 32, "b finish"
    layout = (
        *(f"v{i}.{half}" for i in range(32) for half in ("low", "high")),
        *(f"x{i}" for i in range(31) if i != 28),
        "sp",
        tuple("NZCV"),
    )

    def pointers(self, data):
        return {"x27": data + 128, "sp": data + 192}

    def build(self, folder):
        need_program("qemu-aarch64", "qemu-user")
        run_tool(folder, "aarch64-linux-gnu-gcc", "-nostdlib", "-static", "program.s", "-o", "program")
        return ["qemu-aarch64", "-cpu", "neoverse-n1", "program"]  # which has atomics, and signs no pointers

    def fields(self, rng):
        pick, (letter, bits) = rng.choice, rng.choice((("w", 32), ("x", 64)))
        numbers, vectors = rng.sample([*range(25), 29, 30], 4), (0, 1, 2, 3, 16, 31)
        bit, ones = rng.randrange(bits), (1 << rng.randrange(1, bits)) - 1
        size, narrow = rng.randrange(4), rng.randrange(3)
        return {
            **{name: f"{letter}{pick(numbers)}" for name in "dnm"},
            **{name: f"x{pick(numbers)}" for name in "XYZ"},
            **{name: f"w{pick(numbers)}" for name in "UW"},
            **{name: pick(vectors) for name in "abc"},
            **{name: rng.randrange(16 >> size) for name in "ij"},
            "z": f"{letter}{pick([*numbers, 'zr'])}",
            "zero": f"{letter}zr",
            "bit": bit,
            "width": rng.randint(1, bits - bit),
            "shift": f"{pick(('lsl', 'lsr', 'asr'))} {pick((bit, bit & -8))}",
            "extend": f"{pick('us')}xt{pick('bhw')} {rng.randrange(5)}",
            "mask": hex((ones << bit | ones >> bits - bit) % 2**bits),
            "small": pick((0, 1, 4095, rng.getrandbits(12))),
            "half": rng.getrandbits(16),
            "byte": rng.getrandbits(8),
            "nibble": rng.getrandbits(4),
            "bytes": "0x" + "".join(rng.choices(("00", "ff"), k=8)),
            "cc": pick(CONDITIONS[:-1]),
            "place": pick(("[x27, 32]!", "[x27], -16", "[sp, -32]!", "[sp], 16")),
            "T": _arrangement(size, size == 3 or pick((0, 1))),
            "S": _arrangement(narrow, pick((0, 1))),
            "B": _arrangement(0, pick((0, 1))),
            "L": _arrangement(narrow + 1, 1),
            "H": _arrangement(narrow, 0),
            "F": _arrangement(narrow, 1),
            "e": "bhsd"[size],
            "lane": f"{'wwwx'[size]}{pick(numbers)}",
            "count": rng.randrange(8 << size),
        }


def _arrangement(size, is_full):
    return f"{8 << is_full >> size}{'bhsd'[size]}"
