"""What the tests share: plans, compiled libraries, and the command line."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from curvesmith import pipeline, toolchain, wasm_runner
from curvesmith.derive.curve import derive
from curvesmith.emit.folder import install
from curvesmith.emit.sources import source_files
from curvesmith.errors import InputError
from curvesmith.host import require_tools
from curvesmith.spec.document import read_spec, shipped_specs
from curvesmith.spec.tuning import Tuning, TuningFile
from curvesmith.targets.registry import find_target, scalar_target, why_not_runnable

ROOT = Path(__file__).resolve().parents[1]
CPU_LACKS = "this computer cannot run the target"
# `native` without the lanes, which have tests of their own. So a test checks the same code on each x86-64.
HOST = scalar_target("native", is_binary=True)
MAIN_CURVES = ("ted127-glv4", "secp256k1", "w256-j0-glv2")
HIGHER_DIMENSIONS = ("w79-fp4-gls4", "g2-127-glv4", "g2-85-fp2-glv8")
TOY_CURVES = tuple(name for name in shipped_specs() if name.startswith("toy-"))
KNOWN_ANSWERS = json.loads((ROOT / "tests/fixtures/known_answers.json").read_text())

# For a prime field, the target with paired carry-less products prints the same code as the one without.
every_target = pytest.mark.parametrize("target", ["x86_64-adx", "portable64"])
every_binary_target = pytest.mark.parametrize("target", ["x86_64-vpclmul", "x86_64-adx", "portable64"])

# One for each kind of field: several words long on any CPU, and still quick under an emulator.
_SMALL = "insecure: true\nfeatures: []\nbase_table: 512\nwide_table: 1 KB\n"
SMALL_CURVES = {
    "folding": _SMALL + "field: {prime: 2^89 - 1}\ncurve: {model: weierstrass, a: 0, b: 7}\n",
    "Montgomery": _SMALL + "field: {prime: 0xb5ad4eceda1ce2db37}\ncurve: {model: weierstrass, a: 0, b: 2}\n",
    "extension": _SMALL + "field: {prime: 2^31 - 1, extension: i^2 + 1}\ncurve: {model: weierstrass, a: 0, b: 3 + i}\n",
    "binary": _SMALL + "field: {polynomial: z^41 + z^3 + 1}\ncurve: {model: binary-weierstrass, a: 0, b: 1}\n",
}
# Its order is prime and a is not 0, so that it stays in Weierstrass form, with the general formulas.
GENERAL_CURVE = (
    _SMALL + "field: {prime: 707806240747649886571}\n"
    "curve: {model: weierstrass, a: 0xc7f279d6d1a93a169, b: 0xd106e09f24443580f}\n"
)
# By cofactor. Each can have EdDSA and RFC 9496, and is large enough for the theorems on points.
EDWARDS_CURVES = {
    8: "field: {prime: 2^87 - 67}\ncurve: {model: twisted-edwards, a: -1, d: 93, order: 0xfffffffffff6afdbb4d33}\n",
    4: "field: {prime: 2^87 - 129}\ncurve: {model: twisted-edwards, a: 1, d: 454, order: 0x1ffffffffffd4e50881557}\n",
}
SMALL_TABLES = "insecure: true\nbase_table: 512\nwide_table: 1 KB\n"


def grouped(name, *marks):
    """The tests of one curve run in one process, which keeps its generated files."""
    return pytest.param(name, marks=[pytest.mark.xdist_group(name), *marks])


def long(*values):
    """A case that only `make test-long` runs."""
    return pytest.param(*values, marks=pytest.mark.long)


# The third main curve differs from secp256k1 in its constants alone.
DISTINCT_CURVES = (*map(grouped, MAIN_CURVES[:2]), grouped(MAIN_CURVES[2], pytest.mark.long))


def need_program(program, package=None):
    if not shutil.which(program):
        pytest.skip(f"needs the package {package or program}")


def need_cpu_for(target):
    if reason := why_not_runnable(find_target(target)):
        pytest.skip(f"{CPU_LACKS} {target}: {reason}")


def need_tools_for(target):
    need_cpu_for(target)
    try:
        require_tools(find_target(target))
    except InputError as error:
        pytest.skip(str(error))


def need_to_link(compiler, options, source, package):
    command = [compiler, *options, "-x", "c", "-", "-o", os.devnull]
    if subprocess.run(command, input=source, text=True, capture_output=True).returncode:
        pytest.skip(f"needs the package {package}")


@cache
def newlib_headers():
    listed = subprocess.check_output(["arm-none-eabi-gcc", "-M", "-xc", "-"], input="#include <newlib.h>", text=True)
    return re.search(r"(\S+)/newlib\.h", listed)[1]


def spec_text(name):
    return shipped_specs()[name].read_text()


def curve_of(text):
    return derive(read_spec(text, "test.yaml"))


def plan_of(text, target="portable64", **choices):
    """The choices are those of a tuning file."""
    tuning = choices and {"format": 1, "curve": curve_of(text).digest, "targets": {target: choices}}
    file = TuningFile(Path("test.tuning.json"), Tuning.model_validate(tuning)) if choices else None
    return pipeline.plan_document(read_spec(text, "test.yaml"), target, file)


shipped_plan = cache(pipeline.plan_spec)


@cache
def shipped_files(name, target):
    return pipeline.render_library(shipped_plan(name, target))


def write_library(plan, folder):
    install(folder, pipeline.render_library(plan))
    return folder


def compile_sources(plan, folder):
    """The shared library alone. Working out the harness's answers is most of the time that generation takes."""
    paths = []
    for path, text in source_files(plan).items():
        paths.append(folder / Path(path).name)
        paths[-1].write_text(text)
    compiled = [path for path in paths if path.suffix != ".h"]
    options = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *options, *compiled, "-o", folder / f"lib{plan.prefix}.so"], check=True)


def make(folder, *arguments):
    environment = {key: value for key, value in os.environ.items() if key not in ("MAKEFLAGS", "MFLAGS")}
    command = ["make", "-s", "-C", str(folder), *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def runner_settings(target):
    """For `make`. The Makefile's own runner for WebAssembly is a program that `make tools` does not install."""
    return [f"RUN={sys.executable} {wasm_runner.__file__}"] * (target == "wasm32")


def assert_harness_passes(folder, *arguments, flags="-O1"):
    """Returns the number of checks. Warnings are errors."""
    result = make(folder, f"CFLAGS={flags} -Werror", *arguments, "test")
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stderr == ""
    assert re.fullmatch(r"(\d+ passed, 0 failed\n)+", result.stdout)  # a line for each group
    return sum(int(line.split()[0]) for line in result.stdout.splitlines())


def contents(folder, pattern="*"):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob(pattern) if path.is_file()}


def replace_once(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def curvesmith(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "curvesmith", *map(str, arguments)]
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # Compiling the package again for each run would double its time.
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)


class SharedLibrary:
    """A compiled library, called as a user's program would."""

    def __init__(self, folder, plan):
        self._prefix = plan.prefix
        self._library = ctypes.CDLL(str(folder / f"lib{self._prefix}.so"))
        self._coefficient_bytes = (plan.curve.field.coefficient_bits + 7) // 8
        self.field_bytes = self._coefficient_bytes * plan.curve.field.degree
        self._scalar_bytes = (plan.curve.order.bit_length() + 7) // 8

    def encoding(self, point):
        """Of a point as the known answers write it."""
        parts = [
            [each] if isinstance(each, str) else each
            for each in (point["u"][:2] + point["v"] if "u" in point else point.values())
        ]
        return b"\x04" + b"".join(int(c, 16).to_bytes(self._coefficient_bytes) for part in parts for c in part)

    def decodes(self, encoded):
        return self.call("point_decode", (ctypes.c_uint64 * 256)(), encoded, ctypes.c_size_t(len(encoded))) == 0

    def decode(self, encoded):
        point = (ctypes.c_uint64 * 256)()
        assert self.call("point_decode", point, encoded, ctypes.c_size_t(len(encoded))) == 0
        return point

    def combine(self, function, *points):
        """The encoded result of a function of decoded points."""
        result = (ctypes.c_uint64 * 256)()
        self.call(function, result, *points)
        return self.encoded(result)

    def mul(self, encoded, k, function="mul"):
        return self.apply(function, encoded, k.to_bytes(self._scalar_bytes))

    def mul_base(self, k):
        point = (ctypes.c_uint64 * 256)()
        self.call("mul_base", point, k.to_bytes(self._scalar_bytes))
        return self.encoded(point)

    def apply(self, function, encoded, secret):
        point = self.decode(encoded)
        self.call(function, point, point, secret)
        return self.encoded(point)

    def ecdh(self, k, peer):
        out = ctypes.create_string_buffer(self.field_bytes)
        status = self.call("ecdh", out, k.to_bytes(self._scalar_bytes), peer, ctypes.c_size_t(len(peer)))
        return out.raw if status == 0 else None

    def encoded(self, point, function="point_encode"):
        out = ctypes.create_string_buffer(1 + 4 * self.field_bytes)
        length = self.call(function, out, point)
        return out.raw[:length]

    def call(self, name, *arguments):
        return getattr(self._library, f"{self._prefix}_{name}")(*arguments)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except ValueError:
        return ValueError


def assert_known_answers(folder, plan, name):
    library, known = SharedLibrary(folder, plan), KNOWN_ANSWERS[name]
    order, cofactor = int(known["order"], 16), int(known["cofactor"], 16)
    assert len(known["products"]) >= 10
    for base, k, product in known["products"]:
        point, expected = library.encoding(known["points"][base]), library.encoding(product)
        assert library.mul(point, int(k, 16)) == expected
        assert library.mul(point, int(k, 16), "mul_vartime") == expected
        assert base != "G" or library.mul_base(int(k, 16)) == expected
        x = expected[1 : 1 + library.field_bytes]
        assert library.ecdh(int(k, 16) * pow(cofactor, -1, order) % order, point) == x


def assemble_for_elf(text, target="x86_64-avx512"):
    with toolchain.workshop({"code.S": text.encode()}, find_target(target)) as shop:
        return shop.assemble("code.S")
