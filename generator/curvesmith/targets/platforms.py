"""How each target's code is compiled, and how it is run on another CPU. The packages are Debian's."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Platform:
    architectures: tuple[str, ...] = ()  # that run it directly, as `uname -m` names them; empty for all or none
    compiler: str = ""  # elsewhere
    archiver: str = "ar"
    triple: str = ""  # for Clang
    flags: str = ""
    gcc_flags: str = ""
    libc_flags: str = ""  # for a GCC that finds no C library by itself. Only the Makefile passes them
    link_flags: str = ""  # of programs
    emulator: str = ""
    compiler_packages: str = ""
    emulator_package: str = ""
    is_hosted: bool = True  # whether it has shared libraries, threads and a clock
    support: str = ""  # the file in test/ that lets a program print and end
    is_simulated: bool = False  # whether test/simulate.c runs its programs, each of which has one part of the harness
    ram_bytes: int = 0  # if it is known, and so small that a library may not fit
    flash_bytes: int = 0  # if constants lie in an address space of their own
    table_reach: int = 0  # the bytes of that which C can read
    pointer_bytes: int = 8  # at most
    frame_bytes: tuple[int, int] = (128, 192)  # of a C function besides its arrays, with optimisation and without
    has_lean_frames: bool = False  # whether its compilers add no guard to a frame, and the wipe needs none
    measured_compilers: str = "GCC 12, Clang 14 and Clang 19 for x86-64"  # where the tests hold the stack's bounds

    @property
    def has_flash(self) -> bool:
        return self.flash_bytes > 0

    @property
    def is_bare_metal(self) -> bool:
        return bool(self.support)

    @property
    def may_be_bare_metal(self) -> bool:
        """Whether the compiler alone decides what the code runs on."""
        return not (self.architectures or self.compiler)

    @property
    def may_use_qemu(self) -> bool:
        return self.may_be_bare_metal or self.emulator.startswith("qemu")


HOST = Platform()
X86_64 = Platform(("x86_64", "amd64"), triple="x86_64-linux-gnu")
AARCH64 = Platform(
    ("aarch64", "arm64"),
    compiler="aarch64-linux-gnu-gcc",
    triple="aarch64-linux-gnu",
    flags="-mbranch-protection=standard",
    link_flags="-static",
    emulator="qemu-aarch64",
    compiler_packages="gcc-aarch64-linux-gnu libc6-dev-arm64-cross",
    emulator_package="qemu-user",
    measured_compilers="GCC 12",
)
# qemu-user cannot be an M-profile CPU, but its default one runs the same instructions.
CORTEX_M4 = Platform(
    compiler="arm-none-eabi-gcc",
    archiver="arm-none-eabi-ar",
    triple="thumbv7em-none-eabi",
    flags="-mcpu=cortex-m4 -mthumb -ffunction-sections -fdata-sections",
    link_flags="-nostartfiles -Wl,--gc-sections,-Ttext-segment=0x100000",
    emulator="qemu-arm",
    compiler_packages="gcc-arm-none-eabi libnewlib-arm-none-eabi",
    emulator_package="qemu-user",
    is_hosted=False,
    support="linux_calls.c",
    pointer_bytes=4,
    frame_bytes=(48, 96),
    has_lean_frames=True,
    measured_compilers="GCC 12",
)
CORTEX_M0 = replace(
    CORTEX_M4,
    triple="thumbv6m-none-eabi",
    flags="-mcpu=cortex-m0 -mthumb -ffunction-sections -fdata-sections",
)
RISCV32 = replace(
    CORTEX_M4,
    compiler="riscv64-unknown-elf-gcc",
    archiver="riscv64-unknown-elf-ar",
    triple="riscv32-unknown-elf",
    flags="-march=rv32imac -mabi=ilp32 -ffunction-sections -fdata-sections",
    # picolibc's linker script has 64 KB of flash and 32 KB of RAM, which the harness does not fit.
    libc_flags="--specs=picolibc.specs -Wl,--defsym=__flash_size=64M,--defsym=__ram_size=64M",
    link_flags="-nostartfiles -Wl,--gc-sections",
    emulator="qemu-riscv32",
    support="riscv_calls.c",
    compiler_packages="gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
    frame_bytes=(80, 112),  # A function may save 13 registers.
)
RISCV64 = replace(
    RISCV32,
    triple="riscv64-unknown-elf",
    flags="-march=rv64imac -mabi=lp64 -mcmodel=medany -ffunction-sections -fdata-sections",
    emulator="qemu-riscv64",
    pointer_bytes=8,
    frame_bytes=(144, 192),
)
AVR = Platform(
    compiler="avr-gcc",
    archiver="avr-ar",
    triple="avr",
    flags="-std=gnu11 -mmcu=atmega1281 -ffunction-sections -fdata-sections",
    gcc_flags="-fno-peephole",  # one in avr-gcc 5 makes a branch that is too short for its loop
    link_flags="-Wl,--gc-sections",
    emulator="obj/simulate",
    compiler_packages="gcc-avr avr-libc",
    emulator_package="libsimavr-dev libelf-dev",
    is_hosted=False,
    support="console.c",
    is_simulated=True,
    ram_bytes=8192,
    flash_bytes=128 << 10,
    table_reach=(64 << 10) - 256,  # after the vectors of interrupts
    pointer_bytes=2,
    frame_bytes=(32, 64),
    measured_compilers="GCC 5",
)
WASM32 = Platform(
    compiler="clang",
    archiver="llvm-ar",
    triple="wasm32-wasi",
    link_flags="-Wl,-z,stack-size=4194304",
    emulator="wasmtime",
    compiler_packages="clang lld llvm wasi-libc libclang-rt-dev-wasm32",
    emulator_package="wasmtime",
    is_hosted=False,
    pointer_bytes=4,
    measured_compilers="Clang 14",
)
