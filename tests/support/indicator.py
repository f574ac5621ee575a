"""A three-part power indicator: the smallest design that takes every stage up to the schematic."""

import json
import subprocess
from copy import deepcopy

from click.testing import CliRunner
from support.projects import write_files

from copperhead.cli import main

HEADER = "Connector_PinHeader_2.54mm:PinHeader_1x02_P2.54mm_Vertical"
RESISTOR = "Resistor_SMD:R_0603_1608Metric"
LED = "LED_SMD:LED_0603_1608Metric"

BRIEF = "# Power indicator\nA green light that shows when 5 V is present on a two-pin header.\n"
DOCS = {
    "docs/SPEC.md": "# Indicator\n\n## Budgets\n\n- Supply: 5 V\n- Current: 3 mA (ASSUMED)\n",
    "docs/SUBSYSTEMS.md": (
        "# Subsystems\n\n## Input\n\nA header brings in 5 V.\n\n## Indicator\n\nAn LED and its resistor.\n"
    ),
    "docs/BOM.md": (
        "| Refdes | Value | Footprint | MPN | Symbol | Rationale |\n|---|---|---|---|---|---|\n"
        f"| J1 | 5V IN | {HEADER} | UNVERIFIED | Connector_Generic:Conn_01x02 | The supply. |\n"
        f"| R1 | 1k | {RESISTOR} | RC0603FR-071KL | Device:R | Sets 3 mA. |\n"
        f"| D1 | Green | {LED} | UNVERIFIED | Device:LED | The light. |\n"
    ),
    "docs/PINOUT.md": "| Refdes | Pin | Net |\n|---|---|---|\n| J1 | 1 | +5V |\n| J1 | 2 | GND |\n",
}
_INTENT = {
    "version": 1,
    "parts": [
        {
            "ref": "J1",
            "libId": "Connector_Generic:Conn_01x02",
            "value": "5V IN",
            "footprint": HEADER,
            "group": "Input",
        },
        {"ref": "R1", "libId": "Device:R", "value": "1k", "footprint": RESISTOR, "group": "Indicator"},
        {"ref": "D1", "libId": "Device:LED", "value": "Green", "footprint": LED, "group": "Indicator"},
    ],
    "nets": [
        {"name": "+5V", "kind": "power", "pins": ["J1.1", "R1.1"]},
        {"name": "LAMP", "pins": ["R1.2", "D1.A"]},
        {"name": "GND", "kind": "ground", "pins": ["J1.2", "D1.K"]},
    ],
}
AUTHORED_STAGES = ["spec-seed", "architecture", "part-selection"]


def intent(**hints):
    return deepcopy(_INTENT) | ({"hints": hints} if hints else {})


def start(folder, *, docs=4, with_intent=False, **config):
    """A project with its brief and the first few documents."""
    contents = {"brief.md": BRIEF, **dict(list(DOCS.items())[:docs])}
    if with_intent:
        contents["schematic.intent.json"] = json.dumps(intent())
    if config:
        contents[".copperhead/config.json"] = json.dumps(config)
    write_files(folder, contents)
    return folder


def copperhead(folder, *words):
    return CliRunner().invoke(main, ["--repo", str(folder), *map(str, words)])


def git(folder, *words):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@localhost")
    return subprocess.run(
        ["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def events(result, kind):
    lines = result.summary.with_name("transcript.jsonl").read_text().splitlines()
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def conditions(result):
    return [item.condition for item in result.halted.unmet]
