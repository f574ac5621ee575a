import jsonschema
import pytest

from copperhead.agent.tools import registry
from copperhead.mcp_server import guidance

TOOLS = {tool.name: tool for tool in (*registry.TOOLS, *guidance.TOOLS)}


def parts(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), schema.get("items")]
    for child in filter(None, inner):
        yield from parts(child)


def test_every_schema_is_one_that_strict_clients_take():
    for name, tool in TOOLS.items():
        assert tool.schema["type"] == "object" and "properties" in tool.schema, name
        for part in parts(tool.schema):
            assert not {"$ref", "$defs"} & set(part), name
            assert part.get("type") not in (None, "null") or "anyOf" in part, name
            assert all(part.get("enum", [])), name
            if "default" in part:
                jsonschema.validate(part["default"], part)


def test_a_nested_argument_keeps_its_rules():
    schema = TOOLS["draft_schematic"].schema
    assert schema["properties"]["patch"]["type"] == "object"
    jsonschema.validate({"patch": {"nets": [{"name": "EN", "pins": ["R1.1"]}]}}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"patch": {"nets": [{"pins": "R1.1"}]}}, schema)
