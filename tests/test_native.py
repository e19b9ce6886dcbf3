"""`--language rust` and `--language go`, as far as that needs neither toolchain."""

import json
import re

import pytest

from curvesmith import api
from curvesmith.errors import InputError, SpecError
from curvesmith.matrix.expansion import load_matrix
from native_support import DISPATCH, SPECS, both_languages, native_files
from support import contents, curvesmith

FIELD = SPECS["field"]


def spec_in(folder, text=FIELD):
    (path := folder / "mine.yaml").write_text(text)
    return path


@both_languages
@pytest.mark.slow
def test_a_folder_has_no_c_and_its_banner_generates_it_again(tmp_path, language):
    out = tmp_path / "out"
    result = curvesmith("generate", spec_in(tmp_path), "-t", DISPATCH, "--language", language, "-o", out, PATH="")
    assert result.returncode == 0, result.stderr
    files = contents(out)
    assert not [each for each in files if each.endswith((".c", ".h", ".S"))]
    assert json.loads(files["manifest.json"])["language"] == language
    command = re.search(r"curvesmith (generate .* -o \.)", files["README.md"].decode())[1]
    assert curvesmith(*command.split(), "--check", cwd=out).returncode == 0

    for command in ("test", "verify", "bench"):
        result = curvesmith(command, out, PATH="")
        assert result.returncode == 2
        assert re.search(r"(rustc|go) is not installed; install ", result.stderr)


def test_a_folder_can_change_its_language(tmp_path):
    spec, out = spec_in(tmp_path), tmp_path / "out"
    api.generate(api.load(spec, target="portable64"), out, bindings=["rust"])
    for language in ("rust", "go", "c"):
        api.generate(library := api.load(spec, target="portable64", language=language), out)
        api.generate(library, tmp_path / language)
        assert contents(out) == contents(tmp_path / language)


@pytest.mark.parametrize(
    ("language", "target", "settings", "message"),
    [
        ("rust", "avr", [], "avr is a target for C alone"),
        ("go", "cortex-m4", [], "cortex-m4 is a target for C alone"),
        ("rust", "portable64", ["prefix=Crate"], "cannot name a crate in Rust"),
        ("rust", "portable64", ["prefix=ff"], "cannot name a crate in Rust"),
        ("go", "portable64", ["prefix=func"], "cannot name a package in Go"),
        ("go", "portable64", ["prefix=crypto"], "cannot name a package in Go"),
        ("go", "portable64", ['module=a"b'], "the path of a Go module"),
        ("go", "portable64", ["module=example.com/../x"], "the path of a Go module"),
        ("go", "portable64", ["module=math/bits"], "Go reserves a part of it"),
        ("go", "portable64", ["module=example.com/vendor/c"], "Go reserves a part of it"),
        ("zig", "portable64", [], "choose from c, rust, go"),
    ],
)
def test_what_a_language_cannot_have_is_refused(tmp_path, language, target, settings, message):
    with pytest.raises(InputError, match=message):
        api.load(spec_in(tmp_path), target=target, settings=settings, language=language)


def test_only_c_has_bindings(tmp_path):
    with pytest.raises(InputError, match="bindings wrap the library in C"):
        api.generate(api.load(spec_in(tmp_path), language="go"), tmp_path / "out", bindings=["python"])


def test_the_key_module_names_the_module_and_stays_in_the_resolved_spec():
    files = native_files(f"{FIELD}module: example.com/team/f127\n", "portable64", "go")
    assert b"\nmodule example.com/team/f127\n" in files["go.mod"]
    assert b'"example.com/team/f127/low"' in files["field.go"]
    assert native_files(files["cs_test.spec.yaml"].decode(), "portable64", "go") == files
    assert b"\nmodule cs_test\n" in native_files(FIELD, "portable64", "go")["go.mod"]


@pytest.mark.parametrize("name", ["prime", "edwards"])
def test_the_harness_has_cases_for_each_export(name):
    files = native_files(SPECS[name], "portable64", "go")
    called = {*re.findall(r'testedExports\["(\w+)"\]', files["low/harness_test.go"].decode())}
    assert len(called) > 40
    assert called <= {line.partition(" ")[0] for line in files["low/testdata/exports.txt"].decode().splitlines()}


def test_a_portable_crate_is_unsafe_only_in_its_runtime():
    files = native_files(SPECS["binary"], "portable64", "rust")
    unsafe = {path for path, data in files.items() if re.match(r"src/(?!harness)", path) and b"unsafe {" in data}
    assert unsafe == {"src/memory.rs", "src/runtime/cpu.rs", "src/runtime/wipe.rs"}
    assert b"#![no_std]\n#![deny(unsafe_code)]" in files["src/lib.rs"]


def test_a_matrix_has_a_cell_for_each_language(tmp_path):
    spec_in(tmp_path)
    start, file = "specs: mine.yaml\ntargets: portable64\nlanguages: [C, rust, go]\n", tmp_path / "matrix.yaml"
    file.write_text(f"{start}compilers: [gcc, clang]\noutput: out/{{language}}\n")
    cells = [(each.language, each.output.name, len(each.compilers)) for each in load_matrix(file)]
    assert cells == [("c", "c", 2), ("rust", "rust", 0), ("go", "go", 0)]
    for text, message in (
        (f"{start}output: out\n", "tell them apart with {language}"),
        (start.replace("portable64", "avr"), "a target for C alone"),
        (start.replace("rust", "java"), "no language 'java'"),
    ):
        file.write_text(text)
        with pytest.raises(SpecError, match=re.escape(message)):
            load_matrix(file)
