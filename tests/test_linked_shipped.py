"""Each shipped spec is proved as a user first builds it: for this CPU, with the claims about its linked functions."""

import json

import pytest

from curvesmith.spec.document import shipped_specs
from linked_support import X86, need_linker_for
from support import curvesmith

pytestmark = [pytest.mark.long, pytest.mark.slow]


@pytest.mark.parametrize("name", shipped_specs())
def test_all_is_proved(tmp_path, name):
    need_linker_for(X86)
    assert (generated := curvesmith("generate", name, "-o", tmp_path / "library")).returncode == 0, generated.stderr
    result = curvesmith("verify", tmp_path / "library", "--linked", "--json")
    assert result.returncode == 0, result.stderr
    claims = {(x["kind"], x["claim"].split()[0], x["level"]) for x in json.loads(result.stdout)["claims"]}
    assert ("constant-time", "mul", "object code") in claims
