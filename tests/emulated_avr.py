"""Programs of every modelled instruction of the AVR, and their driver for simavr."""

from curvesmith_verify.linked.cpus.avr import Avr
from emulated_cpus import Emulated, run_tool
from support import need_to_link

# {d}, {n}, {m} and {o} are any registers, {h} and {g} high ones, and {p} and {q} start pairs. They often coincide.
# X, Y, Z and sp point into the data. simavr takes some adiw and sbiw for two words, so none is skipped.
_FORMS = """
    <add adc sub sbc cp cpc and or eor mov mul> {d}, <{n} {d}> | <subi sbci cpi andi ori ldi> {h}, {byte}
    <com neg swap inc dec asr lsr ror push pop> {d} | <muls mulsu> {h}, {g} | movw {p}, {q} | <adiw sbiw> r24, {six}
    <adiw sbiw> r<26 28 30>, {bit} | <bset bclr> {bit} | <bst bld> {d}, {bit} | nop | rcall .+0
    <add~{d},~{n} sub~{d},~{n} cp~{d},~{n} subi~{h},~{byte} cpi~{h},~{byte}>; <_ ldi~{g},~{byte};~>{second}
    add {d}, {n}; <_ ldi~{g},~{byte};~>adc {m}, {o} | <sub cp> {d}, {n}; <sbc cpc> {m}, {o} | add r2, r2; adc r3, r3
    mov {d}, {n}; <_ movw~{p},~{q};~><sub cp> {d}, {n}; <sbc cpc> {p}+1, {q}+1
    cpi {h}, {byte}; ldi {g}, 1; cpc {m}, {g}
    subi {h}, {byte}; <sbci~{g},~{six} sbc~{m},~{o} ldi~{h},~1;~sbc~r3,~r2>
    ldi r16, 0; ldi r17, 0; add r16, r17; adc {m}, {o}
    in {d}, <0x3b 0x3d 0x3e 0x3f> | out 0x3f, {d} | out 0x3e, r29; out 0x3d, r28
    ld {d}, <X X+ -X Y Y+ -Y Z Z+ -Z> | st <X X+ -X Y Y+ -Y Z Z+ -Z>, {d} | ldd {d}, <Y Z>+{six} | std <Y Z>+{six}, {d}
    lds {d}, data+{byte} | sts data+{byte}, {d} | lpm<_ ~{d},~Z ~{d},~Z+> | elpm {d}, Z<_ +>
    movw r8, r30; ldi r30, 255; ldi r31, 255; elpm {d}, Z+; in {d}, 0x3b; ldi r30, 0; out 0x3b, r30; movw r30, r8
    <_ cp~{d},~{n};~>brb<s c> {bit}, 1f; com {d}; 1: | rjmp 2f; 1: rjmp 3f; 2: brb<s c> {bit}, 1b; com {d}; 3:
    <sbrc~{d},~{bit} sbrs~{d},~{bit} cpse~{d},~{n}>; <com~{m} lds~{m},~data jmp~1f subi~{h},~1;~sbc~r3,~r2>; inc {o}; 1:
    <rcall call> 1f; <rjmp jmp> 2f; 1: ret; 2:
    movw r8, r30; ldi r30, lo8(gs(1f)); ldi r31, hi8(gs(1f)); i<jmp call>; com {d}; 1: movw r30, r8
"""
_DRIVER = """
.data
.space 128
data: .space 320
.text
finish: .rept 512
.word (. - finish) * 12345 & 0xffff
.endr
"""
_SIMULATOR = """
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>

#define DATA 0x280
#define RAMPZ 0x5b

int main(void)
{
    static elf_firmware_t firmware;
    struct { uint8_t data[320]; uint16_t registers[32], rampz, sp, flags, address[4]; } s;
    FILE *out = fdopen(dup(1), "w");
    dup2(2, 1); /* for what simavr prints */
    avr_t *chip = avr_make_mcu_by_name("atmega1281");
    elf_read_firmware("program", &firmware);
    avr_init(chip);
    avr_load_firmware(chip, &firmware);
    while (fread(&s, sizeof s, 1, stdin)) {
        memcpy(chip->data + DATA, s.data, sizeof s.data);
        for (int i = 0; i < 32; i++) chip->data[i] = s.registers[i];
        for (int i = 0; i < 8; i++) chip->sreg[i] = s.flags >> i & 1;
        chip->data[RAMPZ] = s.rampz, chip->data[R_SPL] = s.sp, chip->data[R_SPH] = s.sp >> 8;
        chip->pc = s.address[0] | s.address[1] << 16;
        while (chip->pc != 0) { /* finish */
            if (avr_run(chip) != cpu_Running) return 1;
        }
        memcpy(s.data, chip->data + DATA, sizeof s.data);
        for (int i = 0; i < 32; i++) s.registers[i] = chip->data[i];
        s.rampz = chip->data[RAMPZ], s.sp = chip->data[R_SPL] | chip->data[R_SPH] << 8, s.flags = 0;
        for (int i = 0; i < 8; i++) s.flags |= !!chip->sreg[i] << i;
        fwrite(&s, sizeof s, 1, out);
    }
    return 0;
}
"""


class EmulatedAvr(Emulated):
    cpu, forms, driver, word, flags_end, leave = Avr, _FORMS, _DRIVER, 2, 8, "jmp finish"
    layout = (*(f"r{i}" for i in range(32)), "rampz", "sp", tuple("ITHSVNZC"))

    def pointers(self, data):
        """Each is near the end of a page of 256 bytes, or at its start."""
        x, y, z = data + 127, data + 128, data + 129
        pairs = {f"r{26 + 2 * i + high}": each >> 8 * high & 255 for i, each in enumerate((x, y, z)) for high in (0, 1)}
        return pairs | {"sp": data + 128, "rampz": 0}

    def build(self, folder):
        need_to_link("cc", ["-lsimavr"], "#include <simavr/sim_avr.h>\nint main(void) {}", "libsimavr-dev")
        run_tool(folder, "avr-gcc", "-mmcu=atmega1281", "-nostdlib", "program.s", "-o", "program")
        (folder / "simulator.c").write_text(_SIMULATOR)
        run_tool(folder, "cc", "simulator.c", "-o", "simulator", "-lsimavr", "-lelf")
        return ["./simulator"]

    def fields(self, rng):
        high = rng.sample(range(16, 24), 2)
        numbers = [*high, rng.randrange(8), rng.randrange(10, 16), 25]
        byte = rng.choice((0, 1, 128, 255, *rng.randbytes(4)))
        m, o, g = rng.choice(numbers), rng.choice(numbers), rng.choice(high)
        return {
            **{name: rng.choice(numbers) for name in "dnmo"},
            **{name: rng.choice(high) for name in "hg"},
            **{name: rng.choice(numbers) & 30 for name in "pq"},
            "second": rng.choice((f"adc {m}, {o}", f"sbc {m}, {o}", f"cpc {m}, {o}", f"sbci {g}, {byte ^ 1}")),
            "byte": byte,
            "six": rng.getrandbits(6),
            "bit": rng.randrange(8),
        }
