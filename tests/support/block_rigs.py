"""Puts a shipped block on a board of its own, with its ports on headers, under its example's conditions."""

import json
from itertools import product

from support.projects import EXAMPLES

from copperhead.design.blocks.expansion import expand
from copperhead.design.blocks.resolution import read_block
from copperhead.design.blocks.schema import SUFFIX
from copperhead.design.blocks.shelf import SHIPPED, BlockFile, Shelf

_HEADER_PINS = 19  # and a ground


def shipped(name):
    return BlockFile(name + SUFFIX, (SHIPPED / (name + SUFFIX)).read_text(encoding="utf-8"))


def expand_in(folder, intent):
    return expand(intent, Shelf(folder, lambda path: path.read_text(encoding="utf-8")), {})


def flat_example(name):
    """An example's intent as it would be written with no blocks."""
    intent = json.loads((EXAMPLES / name / "schematic.intent.json").read_bytes())
    return {key: each for key, each in expand_in(EXAMPLES / name, intent).data.items() if key != "instances"}


def list_corners(name):
    """The defaults, and then every combination of the parameters' ends and choices."""
    declared = json.loads(shipped(name).text).get("parameters", {})
    ends = {
        key: each.get("choices") or [each["min"], each["max"]]
        for key, each in declared.items()
        if "choices" in each or "min" in each
    }
    corners = [dict(zip(ends, values, strict=True)) for values in product(*ends.values())]
    return [{}, *(corner for corner in corners if corner != {key: declared[key]["default"] for key in ends})]


def build_rig(name, parameters):
    """The intent. The ports that are fed have one header, and the others share as many as they need."""
    block = read_block(shipped(name), parameters)[1]
    conditions = block.example.conditions
    fed = [each["pin"] for each in conditions.get("sources", []) if each["pin"] in block.ports]
    rest = [port for port in block.ports if port not in (*fed, "GND")]
    rows = [fed, *(rest[start : start + _HEADER_PINS] for start in range(0, len(rest), _HEADER_PINS))]
    parts, pins = [], {}
    for number, row in enumerate(filter(None, rows), 1):
        parts.append(_header(f"J{number}", len(row) + 1))
        for pin, port in enumerate([*row, "GND"], 1):
            pins.setdefault(port, []).append(f"J{number}.{pin}")

    def locate(entry):
        """A pin of the block's own part is found among the first instance's references, such as J101."""
        named = {key: entry[key] for key in ("pin", "returns") if key in entry}
        return entry | {
            key: pins[text][0] if text in pins else text.replace("J", "J10") for key, text in named.items()
        }

    nets = {port: port for port in block.ports}
    return {
        "version": 1,
        "parts": parts,
        "nets": [{"name": port, "pins": own} for port, own in pins.items()],
        "instances": [{"name": "Block", "block": name, "with": parameters, "nets": nets}],
        "conditions": {"ambient": 40} | {key: list(map(locate, each)) for key, each in conditions.items()},
    }


def _header(ref, size):
    return {
        "ref": ref,
        "libId": f"Connector_Generic:Conn_01x{size:02}",
        "value": "Header",
        "footprint": f"Connector_PinHeader_2.54mm:PinHeader_1x{size:02}_P2.54mm_Vertical",
        "group": "Headers",
    }
