"""Programs written against a release keep working, and what users stored with it opens whole.

tools/release made each folder of fixtures/released with the generator of that commit. They are never made again.
"""

import json
import shlex
import shutil
from functools import cache

import pytest
import yaml

from curvesmith import api, pipeline
from curvesmith.components.mul import Multiplication
from curvesmith.emit.manifest import require_manifest
from curvesmith.emit.sources import source_files
from release.answers import Compiled, answers, refused
from release.derived import derived_digest, matrix_cells
from release.interfaces import generator_interface, library_interface
from support import ROOT, TOY_CURVES, contents, curvesmith, long

RELEASES = sorted((ROOT / "tests/fixtures/released").iterdir())
SPECS = [spec for release in RELEASES for spec in sorted(release.glob("*/*.spec.yaml"))]

every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda each: each.name)


def lost(fixture, lines):
    stored = fixture.read_text().splitlines()
    assert len(stored) > 30
    return sorted({*stored} - {*lines})


@cache
def digests(release):
    return json.loads((release / "derived.json").read_text())


@every_release
def test_commands_keys_and_the_api_stay(release):
    assert lost(release / "interface.txt", generator_interface()) == []


@pytest.mark.parametrize("spec", SPECS, ids=lambda each: "-".join(each.parts[-3:-1]))
def test_a_resolved_spec_gives_the_same_declarations_keys_and_signatures(spec, tmp_path):
    plan = pipeline.plan_spec(spec, "portable64")
    before, now = (yaml.safe_load(each) for each in (spec.read_text(), plan.request.resolved_spec))
    assert before.items() <= now.items()  # A later feature adds its own keys.
    sources = source_files(plan)
    assert [x for x in lost(spec.with_name("interface.txt"), library_interface(sources)) if "include/" in x] == []
    library, stored = (
        Compiled(sources, plan.prefix, tmp_path),
        json.loads(spec.with_name("answers.json").read_text()),
    )
    assert stored.items() <= answers(library).items()
    assert refused(library, stored) == []
    damaged = stored | {"schnorr": stored["schnorr"][:-2] + f"{int(stored['schnorr'][-2:], 16) ^ 1:02x}"}
    assert refused(library, damaged) == ["schnorr"]


@every_release
def test_a_folder_is_generated_again_with_its_tuning_and_bindings(release, tmp_path):
    (stored,) = (each.parent for each in release.glob("*/manifest.json"))
    folder = shutil.copytree(stored, tmp_path / "library")
    before, (tuning,) = require_manifest(folder), stored.glob("*.tuning.json")
    plan, (choices,) = pipeline.plan_library(folder), json.loads(tuning.read_text())["targets"].values()
    assert choices.items() <= plan.choices.model_dump().items()
    assert (plan.model.name, plan[Multiplication].chosen.window, plan.field.gcd) == (
        choices["coordinates"],
        choices["window"],
        None,
    )

    assert api.generate(api.load(folder / before.spec, target=before.target), folder) == {}
    after = require_manifest(folder)
    assert (after.name, after.prefix, after.spec, after.bindings) == (
        before.name,
        before.prefix,
        before.spec,
        before.bindings,
    )
    assert json.loads((folder / tuning.name).read_text()) == json.loads(tuning.read_text())
    files = {path: data.decode() for path, data in contents(folder).items()}
    assert lost(stored / "interface.txt", library_interface(files)) == []


@pytest.mark.parametrize(
    ("release", "name"),
    [
        (release, name) if name in (*TOY_CURVES, "ted127-glv4", "w256-j0-glv2", "gls254") else long(release, name)
        for release in RELEASES
        for name in digests(release)
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_derived_generators_and_maps_stay(release, name):
    assert derived_digest(name) == digests(release)[name]


@every_release
def test_a_matrix_file_has_the_same_cells(release):
    assert matrix_cells(release / "matrix.yaml") == (release / "cells.txt").read_text().splitlines()


@every_release
def test_a_search_goes_on_from_its_record(release, tmp_path):
    (record,) = release.glob("search/.*.json")
    stored = json.loads(record.read_text())
    # With its hits in another order, a search that started afresh would be noticed.
    (tmp_path / record.name).write_text(json.dumps(stored | {"hits": stored["hits"][1::-1]}))
    result = curvesmith(*shlex.split(stored["command"])[1:], "--count", 2, "--jobs", 1, "-o", tmp_path)
    assert result.returncode == 0, result.stderr
    ours, theirs = ([*map(derived_digest, sorted(each.glob("*.yaml")))] for each in (tmp_path, record.parent))
    assert len(theirs) == 2 and ours == theirs[::-1]
