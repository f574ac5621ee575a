"""Drafts an intent, and measures the sheets that were written."""

import heapq
import json
import math
from collections import defaultdict
from functools import cache, cached_property

from support.breadboard import stock
from support.projects import EXAMPLES

from copperhead.design.importing.grouping import find_group_tag
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.intent.validation import build_circuit
from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.schematic.reader import load_sheets
from copperhead.legibility.check import assess
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.project.project import Project
from copperhead.schematic.engine import draft

# Those that use no blocks, and so can be drawn with no project around them.
EXAMPLE_NAMES = sorted(
    path.parent.name
    for path in EXAMPLES.glob("*/schematic.intent.json")
    if b'"instances"' not in path.read_bytes()
)


def circuit_of(intent):
    return build_circuit(parse_intent(json.dumps(intent)), stock(), title="board")


def sheet_texts(intent):
    return draft(circuit_of(intent), "board").sheets


@cache
def example_intent(name):
    return json.loads((EXAMPLES / name / "schematic.intent.json").read_text(encoding="utf-8"))


def draw(folder, intent):
    """The engine alone, which is quick: KiCad is not asked."""
    circuit = circuit_of(intent)
    folder.mkdir(exist_ok=True)
    for name, text in draft(circuit, "board").sheets.items():
        (folder / name).write_text(text, encoding="utf-8")
    return Drawing(folder / "board.kicad_sch", circuit)


def draw_project(folder, intent):
    """A whole project with its libraries. Raises unless KiCad's netlist equals the intent."""
    (folder / ".copperhead").mkdir(parents=True, exist_ok=True)
    (folder / ".copperhead/config.json").write_text('{"schematic": "board.kicad_sch"}')
    report = draft_schematic(Project(folder), intent_text=json.dumps(intent))
    return Drawing(folder / "board.kicad_sch", report.drawing.circuit)


class Drawing:
    def __init__(self, root, circuit):
        self.root, self.circuit = root, circuit
        self.sheets = load_sheets(root)
        self.sheet_of = {unit: sheet for sheet in self.sheets for unit in sheet.parts}

    def units(self, ref):
        return sorted((unit for unit in self.sheet_of if unit.ref == ref), key=lambda unit: unit.unit)

    def at(self, endpoint):
        """Where a pin such as `R1.2` ends."""
        return self._pin(endpoint)[1].at

    def outward(self, endpoint):
        return self._pin(endpoint)[1].outward

    def wire_length(self, start, *ends):
        """The shortest way along wires from one pin to any of the others; infinite if there is none."""
        sheet, pin = self._pin(start)
        goals = {end.at for page, end in map(self._pin, ends) if page is sheet}
        queue, seen = [(0.0, pin.at)], set()
        while queue:
            length, point = heapq.heappop(queue)
            if point in goals:
                return length
            if point not in seen:
                seen.add(point)
                for other in self._neighbours[sheet, point]:
                    heapq.heappush(queue, (length + math.dist(point, other), other))
        return math.inf

    def boxes(self):
        """Each group box as its caption, its sheet and its outline."""
        for sheet in self.sheets:
            for box in sheet.rectangles:
                inside = (text for text in sheet.texts if box.holds(text.at))
                yield unescape_text(max(inside, key=lambda text: text.style.height).text), sheet, box

    def legibility_errors(self):
        findings = assess(self.root).findings
        return [f"{found.kind}: {found.detail}" for found in findings if found.severity == "error"]

    def erc_findings(self):
        return [f"{found.type}: {found}" for found in kicad_cli.run_erc(self.root).violations]

    def erc_findings_of_the_drawing(self):
        """Leaves out what any drawing of an unsound circuit would get."""
        found = kicad_cli.run_erc(self.root).violations
        return [f"{each.type}: {each}" for each in found if not self._is_the_circuits(each)]

    def wires_out_of_their_box(self):
        return [
            wire
            for sheet in self.sheets
            if sheet.parts
            for wire in sheet.wires
            if not any(all(map(box.grown(-0.5).holds, wire)) for box in sheet.rectangles)
        ]

    def misplaced_units(self):
        """Units missing, drawn twice or outside their box. One of several may join another group."""
        part = self.circuit.part
        found = [
            (unit.ref, unit.unit)
            for caption, sheet, box in self.boxes()
            for tag in [find_group_tag(sheet, box)]
            for unit in sheet.parts
            if box.holds(unit.at)
            if (unescape_text(tag.text) if tag else caption).startswith(part[unit.ref].group)
            or len(unit.symbol.units) > 1
            or len(self.circuit.groups) == 1  # its blocks do not name it
        ]
        wanted = [(ref, unit) for ref in part for unit in part[ref].symbol.units]
        return [unit for unit in wanted if found.count(unit) != 1]

    def _is_the_circuits(self, violation):
        if violation.type == "pin_not_driven":  # an input with nothing but inputs for company
            return True
        if violation.type != "pin_to_pin":
            return False
        flags = [item for item in violation.items if "#FLG" in item.description]
        driven = any("Power output" in item.description for item in violation.items if item not in flags)
        # A supply pin that hangs on a signal's output has a finding with a flag, and another without.
        return len(flags) < 2 and not (flags and driven)

    def _pin(self, endpoint):
        ref, _, number = str(endpoint).partition(".")
        pins = ((unit, pin) for unit in self.units(ref) for pin in unit.pins if pin.pin.number == number)
        unit, pin = next(pins)
        return self.sheet_of[unit], pin

    @cached_property
    def _neighbours(self):
        neighbours = defaultdict(list)
        for sheet in self.sheets:
            for a, b in sheet.wires:
                neighbours[sheet, a].append(b)
                neighbours[sheet, b].append(a)
        return neighbours
