"""Seeded programs of every form of instruction that the x86-64 lifter models."""

import re
from itertools import product
from typing import NamedTuple

from curvesmith_verify.linked.cpus.x86 import UNITS
from curvesmith_verify.linked.cpus.x86_operands import GENERAL

CONDITIONS = "(o,no,b,ae,e,ne,be,a,s,ns,l,ge,le,g)"
# A line has mnemonics, sizes and lists of operands. Brackets stand for each of their choices.
# r is a general register, v a vector, k a mask, m memory, i an immediate of that size and n one of a byte.
# R and V are also memory, and B a broadcast too. A number is another size, and /2 is half. Only AVX has s, a vector.
ON_GENERAL = f"""
    add adc sub sbb cmp and or xor mov : 8 16 32 64 : R r | r m | R i
    test xchg xadd : 8 16 32 64 : R r
    test : 8 16 32 64 : R i
    inc dec neg not mul imul : 8 16 32 64 : R
    lock_(add,sub,xadd,cmpxchg) cmpxchg : 8 16 32 64 : m r
    shl shr sar rol ror : 8 16 32 64 : R n | R cl | R 1 | R 8 | R 0
    shld shrd : 32 64 : R r n | R r cl | R r 1 | R r 0
    imul bsf bsr tzcnt lzcnt popcnt cmov{CONDITIONS} : 16 32 64 : r R
    imul : 16 32 64 : r R i
    bt bts btr btc : 16 32 64 : r r | R n
    adcx adox blsi blsr blsmsk : 32 64 : r R
    andn mulx : 32 64 : r r R
    bzhi bextr shlx shrx sarx : 32 64 : r R r
    rorx : 32 64 : r R n
    movzx movsx : 16 32 64 : r R8
    movzx movsx : 32 64 : r R16
    movsxd : 64 : r R32
    movbe : 16 32 64 : r m | m r
    bswap : 32 64 : r
    push pop : 64 : R
    push : 64 : i
    set{CONDITIONS} : 8 : R
"""
# SSE's form, and AVX's for each size. AVX-512 has them too, unless listed below.
ON_VECTORS = """
    padd(b,w,d,q) psub(b,w,d,q) p(add,sub)us(b,w) p(min,max)(u,s)(b,w,d) pmull(w,d) pmul(u,)dq : 128 256 512 : v s B
    p(and,andn,or,xor) (and,andn,or,xor)p(s,d) pcmp(eq,gt)(b,w,d,q) pshufb pack(s,u)s(wb,dw) : 128 256 512 : v s B
    punpck(l,h)(bw,wd,dq,qdq) unpck(l,h)p(s,d) : 128 256 512 : v s B
    ps(ll,rl)(w,d,q) psra(w,d) : 128 256 512 : v s n | v s V128
    ps(l,r)ldq : 128 256 512 : v s n
    mov(a,u)p(s,d) movdq(a,u) : 128 256 512 : v V | m v
    movs(l,h)dup ptest : 128 256 512 : v V
    movddup : 128 : v v | v m64
    pshuf(d,lw,hw) : 128 256 512 : v B n
    shufp(s,d) palignr pblendw blendp(s,d) : 128 256 512 : v s B n
    pclmulqdq : 128 : v s V n
    pmov(s,z)x(bw,wd,dq) : 128 256 512 : v V/2
    pmov(s,z)x(bd,wq) : 128 256 512 : v V/4
    pmov(s,z)xbq : 128 256 512 : v V/8
    pmovmskb movmskp(s,d) : 128 256 : r32 v
    movd : 128 : v R32 | R32 v
    movq : 128 : v R64 | R64 v | v v
    movss : 128 : v s v | v m32 | m32 v
    movsd : 128 : v s v | v m64 | m64 v
    mov(l,h)p(s,d) : 128 : v s m64 | m64 v
    mov(lh,hl)ps : 128 : v s v
    pinsrb : 128 : v s r32 n | v s m8 n
    pinsrw : 128 : v s r32 n | v s m16 n
    pinsrd : 128 : v s R32 n
    pinsrq : 128 : v s R64 n
    pextrb : 128 : r32 v n | m8 v n
    pextrw : 128 : r32 v n | m16 v n
    pextrd extractps : 128 : R32 v n
    pextrq : 128 : R64 v n
    insertps : 128 : v s v n | v s m32 n
"""
ONLY_IN_SSE = "pblendvb blendvp(s,d) : 128 : v V xmm0"
FROM_AVX_ON = """
    vpblendvb vblendvp(s,d) : 128 256 : v v V v
    vpblendd : 128 256 : v v V n
    vps(ll,rl)v(d,q) vpsravd : 128 256 512 : v v B
    vpermilp(s,d) : 128 256 512 : v B n
    vperm(q,pd) : 256 512 : v B n
    vperm(d,ps) : 256 512 : v v B
    vperm2(i,f)128 : 256 : v v V n
    vinsert(i,f)128 : 256 : v v V128 n
    vextract(i,f)128 : 256 : V128 v n
    vbroadcast(i,f)128 : 256 : v m128
    vpbroadcastb : 128 256 512 : v v128 | v m8
    vpbroadcastw : 128 256 512 : v v128 | v m16
    vpbroadcastd vbroadcastss : 128 256 512 : v v128 | v m32
    vpbroadcastq : 128 256 512 : v v128 | v m64
    vbroadcastsd : 256 512 : v v128 | v m64
    vmovddup : 256 512 : v V
    vpmaskmov(d,q) : 128 256 : v v m | m v v
"""
NOT_IN_AVX_512 = r"v(p(and|andn|or|xor|cmp...|test|maskmov.)|movdq.|.*(blend|msk|128).*)"
ONLY_IN_AVX_512 = """
    vp(and,andn,or,xor,blendm,ermt2,ermi2)(d,q) vpmullq vpsravq vpmadd52(l,h)uq : 128 256 512 : v v B
    vpternlog(d,q) valign(d,q) vpclmulqdq : 128 256 512 : v v B n
    vps(ll,rl,ra)(w,d,q) vpro(l,r)(d,q) vps(l,r)ldq : 128 256 512 : v B n
    vpsraq : 128 256 512 : v v V128
    vmovdq(a32,a64,u8,u16,u32,u64) : 128 256 512 : v V | m v
    vpcmp(eq,gt)(b,w,d,q) vp(cmpneq,testm,testnm)(d,q) : 128 256 512 : k v B
    vperm(q,pd) : 256 512 : v v B
    vshuf(i,f)(32x4,64x2) : 256 512 : v v B n
    vinsert(i,f)(32x4,64x2) : 256 512 : v v V128 n
    vinsert(i,f)(32x8,64x4) : 512 : v v V256 n
    vextract(i,f)(32x4,64x2) : 256 512 : V128 v n
    vextract(i,f)(32x8,64x4) : 512 : V256 v n
    vbroadcast(i,f)(32x4,64x2) : 256 512 : v m128
    vbroadcast(i,f)(32x8,64x4) : 512 : v m256
    vpbroadcast(b,w,d) : 128 256 512 : v r32
    vpbroadcastq : 128 256 512 : v r64
    vpmovm2(d,q) : 128 256 512 : v k
"""
# These need a processor with AVX-512, but have the encoding of AVX.
BESIDE_AVX_512 = """
    k(and,andn,or,xor,xnor)(b,w,d,q) : 64 : k k k
    k(mov,not)(b,w,d,q) : 64 : k k
    kmov(b,w,d) : 32 : k r | r k
    kmovq : 64 : k R | R k
    kmovb : 8 : k m | m k
    kmovw : 16 : k m | m k
    kmovd : 32 : k m | m k
    vpclmulqdq : 256 : v v V n
"""
_ARRAYS = "lea rsi, [rip + middle]; lea rdi, [rsi + (-40,-1,1,3,64)]; and ecx, 7"
_GATHER = "lea rax, [rip + middle]; (vpsrad ymm1, ymm1, 28; vpgatherdd|vpsrlq ymm1, ymm1, 60; vpgatherqq)"
AS_WRITTEN = f"""
    (cbw,cwde,cdqe,cwd,cdq,cqo,clc,stc,cmc,nop,endbr64,pause,lfence,mfence,sfence,vzeroupper,vzeroall)
    prefetch(t0,t1,t2,nta,w) [rax]
    (nop word ptr cs:[rax + rax]|xchg eax, eax|xchg r8d, eax|movabs rdx, 0x8000000000000001|movabs eax, [memory])
    (add,xchg,mov,sbb) (ah,bl), (ch,al,ah)
    (movzx,movsx) ecx, (ah,dh)
    lea (rax,eax,ax), [(rbx,rbx + rax - 3,8 * rcx + 5,r13 + 4 * r12 - 0x80000000,rsp + 8,rip - 9)]
    (push rsp|push [rsp + 8]|pop [rsp + 8]|lea rbp, [rsp + 24]; leave|mov rax, [rsp - 8])
    j{CONDITIONS} 1f; not rax; 1:
    (jmp,bnd jmp) 1f; (ud2,hlt,int3); 1:
    lea rax, [rip + 1f]; mov [rsp], rax; (jmp,notrack jmp,call) (rax,[rsp]); ud2; 1:
    call 1f; jmp 2f; 1: (ret,rep ret,bnd ret); 2:
    {_ARRAYS}; (,rep )(movs,stos)(b,w,d,q)
    (shr ah, 1; or bl, -128; div bl|shr dx, 1; bts bx, 15; div bx|shr edx, 1; bts ebx, 31; div ebx)
    (shr rdx, 1; bts rbx, 63|xor edx, edx; or rbx, 1); mov [rsp], rbx; div (rbx,qword ptr [rsp])
    or rbx, 2; and rbx, -2; (cbw; idiv bl|cwd; idiv bx|cdq; idiv ebx|cqo; idiv rbx)
    sar rdx, 3; sar rbx, 2; btc rbx, 62; idiv rbx
    mov rax, [rsp]; lock cmpxchg [rsp], (bl,bx,ebx,rbx)
    {_GATHER} (xmm0, [rax + 4 * xmm1 + 8], xmm2|ymm3, [rax + ymm1], ymm9)
"""
_WORDS = {8: "byte", 16: "word", 32: "dword", 64: "qword", 128: "xmmword", 256: "ymmword", 512: "zmmword"}
_COUNTS = (0, 1, 2, 3, 7, 8, 15, 16, 17, 24, 31, 32, 33, 56, 63, 64, 65, 255)


def choices(text):
    """Of the first brackets, and so of all. Bars part choices that have commas."""
    if not (found := re.search(r"\((.*?)\)", text)):
        return [text]
    options = found[1].split("|" if "|" in found[1] else ",")
    return [text[: found.start()] + x + rest for x in options for rest in choices(text[found.end() :])]


class Form(NamedTuple):
    mnemonic: str
    bits: int = 0
    operands: tuple = ()
    is_evex: bool = False
    is_masked: bool = False


def _forms(table, is_evex=False):
    for line in table.strip().splitlines():
        names, sizes, lists = line.split(" : ")
        mnemonics = [x.replace("_", " ") for each in names.split() for x in choices(each)]
        for mnemonic, bits, operands in product(mnemonics, sizes.split(), lists.split("|")):
            yield Form(mnemonic, int(bits), tuple(operands.split()), is_evex)


def _variants(form):
    has_unit = form.is_evex and form.mnemonic in UNITS
    kinds = {"R": "rm", "V": "vm", "B": "vmb" if has_unit else "vm", "s": "v"}
    for operands in product(*([kind + x[1:] for kind in kinds.get(x[0], x[0])] for x in form.operands)):
        yield from (form._replace(operands=operands, is_masked=x) for x in (False, True)[: 1 + has_unit])


def all_forms(has_avx_512):
    """Either those that need it, or the others."""
    in_avx = [x._replace(mnemonic="v" + x.mnemonic) for x in _forms(ON_VECTORS)] + [*_forms(FROM_AVX_ON)]
    if has_avx_512:
        forms = [x._replace(is_evex=True) for x in in_avx if not re.fullmatch(NOT_IN_AVX_512, x.mnemonic)]
        forms += [*_forms(ONLY_IN_AVX_512, is_evex=True), *_forms(BESIDE_AVX_512)]
        # Only here can it be seen what these do to the highest lanes.
        forms += [*map(Form, ("vzeroupper", "vzeroall", "pxor xmm1, xmm2", "vpxor ymm1, ymm2, ymm3"))]
    else:
        in_sse = (x for x in _forms(ON_VECTORS) if x.bits == 128)
        forms = [x._replace(operands=tuple(y for y in x.operands if y != "s")) for x in in_sse]
        forms += [*_forms(ONLY_IN_SSE), *_forms(ON_GENERAL), *(x for x in in_avx if x.bits < 512)]
        forms += [Form(x) for line in AS_WRITTEN.strip().splitlines() for x in choices(line.strip())]
    return [variant for each in forms for variant in _variants(each)]


def _part(name, bits):
    if name[1].isdigit():
        return name + {8: "b", 16: "w", 32: "d", 64: ""}[bits]
    return {8: name[1:].rstrip("x") + "l", 16: name[1:], 32: "e" + name[1:], 64: name}[bits]


class Program:
    """Keeps to a few registers, so that operands coincide and results are used again."""

    def __init__(self, rng, forms):
        self.rng, self.lines, self.places = rng, [], []
        self.generals = rng.sample([each for each in GENERAL if each != "rsp"], 3)
        self.vectors, self.upper = rng.sample(range(16), 3), rng.sample(range(16, 32), 2)
        for form in forms:
            operands = [self.operand(form, each) for each in form.operands]
            if form.is_masked:
                may_clear = form.operands[0][0] == "v"
                operands[0] += f"{{k{rng.randrange(1, 8)}}}" + "{z}" * (may_clear and rng.random() < 0.5)
            self.lines.append("{evex} " * form.is_evex + f"{form.mnemonic} {', '.join(operands)}")
        self.text = "\n".join(self.lines)
        self.is_single = len(forms) == 1
        is_whole = self.is_single and not re.search(r"\{k|maskmov|push|pop ", self.text)
        self.accessed = self.places[0] if self.places and is_whole else None

    def operand(self, form, text):
        if not (found := re.fullmatch(r"([rvkmbin])(\d*)(?:/(\d))?", text)):
            return text
        rng, bits = self.rng, int(found[2] or form.bits) // int(found[3] or 1)
        match found[1]:
            case "r":
                return _part(rng.choice(self.generals), bits)
            case "v":
                return f"{'xyz'[bits // 256]}mm{rng.choice(self.vectors + self.upper * form.is_evex)}"
            case "k":
                return f"k{rng.randrange(8)}"
            case "m":
                return self.memory(bits)
            case "b":
                return self.memory(UNITS[form.mnemonic]) + f"{{1to{bits // UNITS[form.mnemonic]}}}"
            case "i":
                half = 1 << min(bits, 32) - 1
                return str(rng.choice((0, 1, -1, 127, -128, half - 1, -half, rng.randrange(-half, half))))
        return str(rng.choice(_COUNTS) if rng.random() < 0.5 else rng.getrandbits(8))

    def memory(self, bits):
        """AVX-512 scales a displacement of one byte, so most are small multiples of the size."""
        rng, size = self.rng, bits // 8
        offset, (base, index) = size * rng.randrange(512 // size), rng.sample(self.generals, 2)
        displacement, scale = rng.choice((size, size, size, 1, 4096)) * rng.randrange(-128, 128), 1 << rng.randrange(4)
        self.places.append(range(offset, offset + size))
        three = f"movzx {index}, byte ptr [rip + three]"
        setting, address = rng.choice(
            [
                ([], f"rip + memory + {offset}"),
                ([three], f"{scale} * {index} + memory + {offset - 3 * scale}"),
                *[([f"lea {base}, [memory + {offset - displacement}]"], f"{base} + {displacement}")] * 4,
                (
                    [three, f"lea {base}, [memory + {offset - displacement - 3 * scale}]"],
                    f"{base} + {scale} * {index} + {displacement}",
                ),
            ]
        )
        self.lines += setting
        return f"{_WORDS[bits]} ptr [{address}]"


def some_programs(rng, has_avx_512):
    """Each form alone, and then runs of a few."""
    forms = all_forms(has_avx_512)
    return [Program(rng, x) for x in (*zip(forms), *(rng.choices(forms, k=5) for _ in range(200)))]


def some_word(rng):
    bits = rng.choice((8, 16, 32, 64, 64, 64))
    top = 1 << bits - 1
    parts = (rng.choice((0, 1, top - 1, top, 2 * top - 1, rng.choice(_COUNTS))) for _ in range(64 // bits))
    return sum(x << i * bits for i, x in enumerate(parts)) if rng.random() < 0.6 else rng.getrandbits(64)
