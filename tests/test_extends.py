"""`extends` and --set."""

import pytest

from curvesmith import api, pipeline
from curvesmith.errors import InputError, SpecError
from curvesmith.spec.document import load_spec, read_spec
from curvesmith.spec.layers import standalone
from support import curvesmith, spec_text

TOY = "toy-w-glv2"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    return write


def test_a_spec_that_extends_one_is_the_same_as_its_edited_copy(write):
    child, copy = write("a/x.yaml", f"extends: {TOY}\nwindow: 3"), write("b/x.yaml", spec_text(TOY) + "window: 3")
    copy.write_text(copy.read_text().replace(f"name: {TOY}", ""))
    resolved = [pipeline.plan_spec(each, "portable64").request.resolved_spec for each in (child, copy)]
    assert resolved[0] == resolved[1] and "window: 3" in resolved[0] and "extends" not in resolved[0]


def test_maps_merge_and_other_values_are_replaced(write):
    write("parts/base.yaml", f"extends: {TOY}\nname: base\nprefix: base\nfeatures: [ecdsa, msm]\nwindow: 2")
    spec = load_spec(
        write("top.yaml", "extends: parts/base.yaml\ncurve: {b: 5, order: }\nfeatures: [eac]\nwindow:")
    ).spec
    assert (spec.curve.model, spec.curve.b, spec.curve.order) == ("weierstrass", "5", None)
    assert (spec.features, spec.window, spec.name, spec.prefix) == (["eac"], "auto", None, None)


@pytest.mark.parametrize(
    ("more", "is_inherited"),
    [("", True), ("window: 4", True), ("curve: {b: 5}", False), ("endomorphisms: none", False), ("curve:", False)],
)
def test_the_tuning_is_inherited_while_the_group_stays(write, more, is_inherited):
    tuning = load_spec("secp256k1").tuning if is_inherited else None
    assert load_spec("secp256k1").tuning
    assert load_spec(write("mine.yaml", f"extends: secp256k1\n{more}")).tuning == tuning
    assert load_spec("secp256k1", [more.replace(":", "=", 1)] * bool(more)).tuning == tuning


@pytest.mark.parametrize(
    ("parent", "message"),
    [
        (
            "\nextends: top.yaml",
            r"parent.yaml:2:1: extends: a spec cannot extend itself: top.yaml -> parent.yaml -> top",
        ),
        ("\nextends: gone.yaml", r"parent.yaml:2:1: extends: .*gone.yaml is not a file"),
        (f"extends: {TOY}\nwindwo: 3", r"parent.yaml:2:1: windwo: unknown key; did you mean `window`"),
        (f"extends: {TOY}\ncurve:\n  b: 0", r"parent.yaml:2:1: curve: these coefficients give a singular"),
        (f"extends: {TOY}\n\nwindow: 9", r"parent.yaml:3:1: window: expected auto or a window"),
        (f"extends: {TOY}\ncurve:\n  ordre:", r"parent.yaml:3:3: curve.ordre: unknown key; did you mean `order`"),
        ("extends: [a, b]", r"parent.yaml:1:1: extends: expected one"),
    ],
)
def test_a_fault_is_placed_in_its_own_file(write, parent, message):
    write("parent.yaml", parent)
    with pytest.raises(SpecError, match=message):
        pipeline.plan_spec(write("top.yaml", "extends: parent.yaml"), "portable64")


def test_a_long_chain_is_refused(write):
    for number in range(30):
        top = write(f"{number + 1}.yaml", f"extends: {number}.yaml")
    with pytest.raises(SpecError, match="limit of 16"):
        load_spec(top)


def test_settings_count_as_if_the_spec_said_so():
    settings = ["window=2", "Vartime-Method = wnaf", "features=[ecdsa]", "curve.generator.y=-2", "window=3"]
    spec = load_spec(TOY, settings).spec
    assert (spec.window, spec.vartime_method, spec.features) == (3, "wnaf", ["ecdsa"])
    assert (spec.curve.generator.x, spec.curve.generator.y) == ("1", "-2")
    assert api.load("P-256", settings=["curve="]).order == 0


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("window", "expected KEY=VALUE"),
        ("windwo=3", "--set: windwo: unknown key; did you mean `window`"),
        ("windwo=", "--set: windwo: unknown key"),
        ("features=[rsa]", r"--set: features\[0\]: 'rsa' is not one of"),
        ("features=[ecdsa", "--set: features: not valid YAML"),
        ("window=3\nmethod: sac", "expected one value"),
    ],
)
def test_a_bad_setting_is_refused(setting, message):
    with pytest.raises(InputError, match=message):
        pipeline.plan_spec(TOY, "portable64", None, [setting])


@pytest.mark.slow
def test_the_resolved_spec_records_a_setting(tmp_path):
    assert curvesmith("generate", TOY, "--set", "window=2", "--set", "prefix=mine", "-o", tmp_path).returncode == 0
    assert pipeline.plan_library(tmp_path).preferences.window == 2
    assert curvesmith("generate", tmp_path / "mine.spec.yaml", "--check", "-o", tmp_path).returncode == 0


def test_a_matrix_sees_a_change_to_an_extended_file(write):
    write("parent.yaml", f"extends: {TOY}")
    before, _ = standalone(top := write("top.yaml", "extends: parent.yaml"))
    write("parent.yaml", f"extends: {TOY}\nwindow: 2")
    after, _ = standalone(top)
    assert before != after
    assert read_spec(after.decode(), "top.yaml").spec == load_spec(top).spec.model_copy(update={"extends": None})
