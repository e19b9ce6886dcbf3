"""Runs a static x86-64 Linux program on Bochs, which unlike qemu and Valgrind has AVX-512."""

import os
import shlex
import subprocess

from elftools.elf.elffile import ELFFile

from support import ROOT, make

FIXTURES = ROOT / "tests/fixtures/bochs"
MEGABYTES = 256
# Debian's build has no display that shows nothing, and the one for a terminal opens neither a window nor a port.
SETTINGS = f"""
cpu: model=tigerlake, ips=100000000, reset_on_triple_fault=0
memory: guest={MEGABYTES}, host={MEGABYTES}
romimage: file=rom.bin
display_library: term
plugin_ctrl: speaker=0, serial=0, parallel=0
sound: driver=dummy
port_e9_hack: enabled=1
log: bochs.log
panic: action=fatal
"""


def build_for_bochs(folder, prefix, *programs):
    """Of a generated library. The firmware has no threads."""
    flags = f"CPPFLAGS=-D{prefix.upper()}_WITHOUT_THREADS -include {shlex.quote(str(FIXTURES / 'adox.h'))}"
    result = make(folder, flags, "LDFLAGS=-static", *programs)
    assert result.returncode == 0, result.stderr


def write_rom(program, folder):
    with program.open("rb") as file:
        elf = ELFFile(file)
        segments = [(each["p_vaddr"], each["p_memsz"], each.data()) for each in elf.iter_segments("PT_LOAD")]
    start, image = segments[0][0], b""
    for address, _, data in segments:
        image = image.ljust(address - start, b"\0") + data
    (folder / "program.bin").write_bytes(image)
    end = max(address + size for address, size, _ in segments)
    values = {"START": start, "ENTRY": elf["e_entry"], "END": end + -end % 4096, "MEGABYTES": MEGABYTES}
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run(["gcc", "-c", *definitions, FIXTURES / "firmware.S", "-o", "rom.o"], cwd=folder, check=True)
    subprocess.run(["objcopy", "-O", "binary", "-j", ".text", "rom.o", "rom.bin"], cwd=folder, check=True)


def run_on_bochs(program, seconds=600):
    """What it printed. It must succeed."""
    folder = program.with_name(f"{program.name}.bochs")
    folder.mkdir(exist_ok=True)
    write_rom(program, folder)
    (folder / "bochsrc").write_text(SETTINGS)
    result = subprocess.run(
        ["bochs", "-q", "-f", "bochsrc"],
        input="continue\n",  # for the debugger, if it has one
        cwd=folder,
        env=os.environ | {"TERM": "dumb"},
        capture_output=True,
        text=True,
        timeout=seconds,
    )
    parts = result.stdout.split("\0")
    assert len(parts) == 3, result.stdout[-2000:] + result.stderr + (folder / "bochs.log").read_text()[-4000:]
    assert parts[2][0] == "0", parts[1]
    return parts[1]
