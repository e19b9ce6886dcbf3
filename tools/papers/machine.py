"""Names the hardware and the compiler behind the results."""

import platform
import re
import shlex
import subprocess
from pathlib import Path

from curvesmith.host import compiler
from papers.page import paragraph
from papers.table import Bench


def describe_machine(bench: Bench) -> str:
    version = subprocess.check_output([*shlex.split(compiler()), "--version"], text=True).splitlines()[0]
    timing = f"Each time is from {bench.rounds} batches." if bench.rounds else "Nothing was timed in this run."
    return paragraph(f"CPU: {_cpu()}. Usable cores: {bench.cores}. Compiler: {version}. {timing}")


def _cpu() -> str:
    listing = Path("/proc/cpuinfo")
    text = listing.read_text(encoding="utf-8") if listing.exists() else ""
    facts = dict(re.findall(r"^(model name|cpu family|model)\s*: (.+)$", text, re.MULTILINE))
    name = facts.get("model name") or platform.processor() or platform.machine()
    # A virtual machine often hides the generation from the name.
    return f"{name} (family {facts['cpu family']}, model {facts['model']})" if "cpu family" in facts else name
