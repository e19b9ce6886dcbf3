"""The JSON Schema of a spec, which editors use to complete and check one."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from curvesmith.spec.schema import CurveSection, FieldSection, PairingSection, Spec


class _EditorSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        """A title would only repeat the key."""
        return False


def json_schema(words: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Describes the usual spelling of each key and keyword. The reader accepts more."""
    schema = Spec.model_json_schema(schema_generator=_EditorSchema)
    for key, known in words.items():
        described = schema["properties"][key]
        (described["anyOf"][0]["items"] if "anyOf" in described else described)["enum"] = [*known]
    # A spec that extends another may leave out any key.
    field, curve = (schema["$defs"][each.__name__] for each in (FieldSection, CurveSection))
    whole = {
        "required": schema.pop("required"),
        "properties": {"field": {"oneOf": field.pop("oneOf")}, "curve": {"required": curve.pop("required")}},
    }
    schema["anyOf"] = [{"required": ["extends"]}, whole]
    # The reader turns a pair into keys before it validates.
    pairs = [{"type": "array", "minItems": 2, "maxItems": 2}, {"type": "string", "pattern": r"^\(.*,.*\)$"}]
    for section in (curve, schema["$defs"][PairingSection.__name__]):
        section["properties"]["generator"]["anyOf"] += pairs
    return {"$schema": _EditorSchema.schema_dialect, **schema, "title": "curvesmith spec"}
