"""Nothing is written for one curve, a feature has one home, and a newcomer can add one as the manual says."""

import ast
import importlib.util
import re
import sys
from dataclasses import fields

import pytest
from jinja2 import Environment, meta, nodes

from curvesmith import pipeline, rendering
from curvesmith.claims.plan import plan_obligations
from curvesmith.components import registry
from curvesmith.derive.stated_shape import SHAPES
from curvesmith.emit.manifest import Language
from curvesmith.plan.coordinates import MODELS
from curvesmith.spec.document import shipped_specs
from curvesmith.targets.registry import TARGETS
from native_support import native_files
from support import ROOT, assert_harness_passes, make, plan_of, replace_once, spec_text, write_library

CURVES = {name.lower() for name in shipped_specs()}
NAMES = CURVES | {*SHAPES, *TARGETS, *(model.name for model in MODELS)}


def curve_names_in_python(source):
    constants = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    return [value for value in constants if isinstance(value, str) and value.lower() in CURVES]


def names_in_template(source):
    constants = (node.value for node in Environment().parse(source).find_all(nodes.Const))
    return [value for value in constants if isinstance(value, str) and value.lower() in NAMES]


def test_python_never_names_a_curve():
    assert curve_names_in_python("if name == 'secp256k1': pass")
    for path in (*ROOT.glob("generator/**/*.py"), *ROOT.glob("verify/**/*.py")):
        assert not curve_names_in_python(path.read_text()), path


def test_a_template_never_tests_a_name():
    assert names_in_template("{% if model.name == 'jacobian' %}{% endif %}")
    for path in ROOT.glob("templates/**/*.j2"):
        assert not names_in_template(path.read_text()), path


def test_the_planner_never_sees_the_document():
    for folder in ("plan", "components", "algorithms"):
        for path in ROOT.glob(f"generator/curvesmith/{folder}/**/*.py"):
            assert "spec.document" not in path.read_text(), path


@pytest.mark.slow
def test_a_template_reads_only_the_members_of_its_views(monkeypatch):
    """In every branch, and not only in those that these libraries take."""
    environment, members = rendering._environment(), {}
    load = environment.get_template

    def get_template(name, *rest):
        if not rest:
            views = sys._getframe(1).f_locals["views"]
            members.setdefault(name, set()).update(each.name for view in views for each in fields(view))
        return load(name, *rest)

    monkeypatch.setattr(environment, "get_template", get_template)
    pipeline.render_library(plan_of(spec_text("toy-w-glv2"), "x86_64-dispatch"), [*Language])
    pipeline.render_library(plan_of(spec_text("toy-w-glv2"), "avr"))
    for language in ("rust", "go"):
        native_files.__wrapped__(spec_text("toy-w-glv2"), "x86_64-dispatch", language)
    assert len(members) > 50
    for name, known in members.items():
        tree = environment.parse((ROOT / "templates" / name).read_text())
        assigned = {each.name for each in tree.find_all(nodes.Name) if each.ctx == "store"}
        assert meta.find_undeclared_variables(tree) <= known | assigned, name


@pytest.fixture
def add_from_the_manual(tmp_path, monkeypatch):
    """Writes the file that docs/architecture.md shows, and lists its class."""

    def add(name):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)
        (path := tmp_path / f"{name}.py").write_text(next(each for each in blocks if f"class {name}(" in each))
        module = importlib.util.module_from_spec(spec := importlib.util.spec_from_file_location(name, path))
        spec.loader.exec_module(module)
        monkeypatch.setattr(registry, "COMPONENTS", [*registry.COMPONENTS, getattr(module, name)])

    return add


@pytest.mark.slow
def test_a_method_takes_one_component_and_one_line(tmp_path, add_from_the_manual):
    add_from_the_manual("DoubleAndAdd")
    plan = plan_of(spec_text("toy-ted-glv2") + "method: double-and-add\nfeatures: [ecdsa, batch]")
    folder = write_library(plan, tmp_path / "library")
    assert "double-and-add: 16 steps" in (folder / "README.md").read_text()
    assert "whatever the bit" in (folder / "src/cs_test_mul.c").read_text()
    assert_harness_passes(folder)
    assert all(each.attempt().passes for each in plan_obligations(plan))


@pytest.mark.slow
def test_a_protocol_takes_one_component_and_one_line(tmp_path, add_from_the_manual):
    add_from_the_manual("Pedersen")
    folder = write_library(plan_of(spec_text("toy-w-glv2") + "features: [pedersen]"), tmp_path / "library")
    for name in ("include/cs_test.h", "README.md", "test/answers.c", "test/secret_calls.h"):
        assert "pedersen_commit" in (folder / name).read_text()
    assert_harness_passes(folder, flags="-O0")
    assert make(folder, "CFLAGS=-O0 -Werror", "wiping").returncode == 0
    for language, path, name in (
        ("rust", "src/low.rs", b"fn pedersen_commit("),
        ("go", "low/exports.go", b"PedersenCommit("),
    ):
        assert name in native_files(spec_text("toy-w-glv2") + "features: [pedersen]", "portable64", language)[path]
    replace_once(folder / "src/cs_test_pedersen.c", "h, blind)", "h, value)")
    assert "FAILED: pedersen_commit" in make(folder, "CFLAGS=-O0", "test").stdout
