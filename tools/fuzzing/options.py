"""For atheris: the standards' keys in a spec give a plan, or an error that is meant for users."""

import sys
from importlib import import_module

atheris = import_module("atheris")

with atheris.instrument_imports(include=["curvesmith.spec", "curvesmith.derive.hashing"]):
    from curvesmith.errors import InputError
    from curvesmith.pipeline import plan_document
    from curvesmith.spec.document import read_spec
    from fuzzing.option_lines import spec_and_settings


def resolved(text: str, settings: list[str]) -> str:
    return plan_document(read_spec(text, "fuzzed.yaml", settings=settings), "portable64").request.resolved_spec


def plan(data: bytes) -> None:
    """Users' data depends on the suite, so the resolved spec must give the same one again."""
    try:
        first = resolved(*spec_and_settings(data))
    except InputError:
        return
    assert resolved(first, []) == first


atheris.Setup(sys.argv, plan)
atheris.Fuzz()
