"""Edits to an imported intent, and what they do to the sheets."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

from support.demos import demo

from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.intent.validation import build_circuit
from copperhead.gates.schematic.legibility import assess_legibility
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.operations.schematic.import_ import import_schematic
from copperhead.operations.schematic.revise import plan_revision
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project

_COLLISIONS = ("symbol-overlap", "text-collision", "wire-through-symbol", "out-of-frame", "group-overlap")
RESISTOR = {"libId": "Device:R", "value": "1k", "footprint": "Resistor_SMD:R_0603_1608Metric"}
LED = {"libId": "Device:LED", "value": "green", "footprint": "LED_SMD:LED_0603_1608Metric"}


def copy_schematic(root: Path, folder: Path) -> Path:
    """Copies a project without its board, and gives its root sheet."""
    heavy = ("*.kicad_pcb", "*.pretty", "*.3dshapes", "*.step", "*.wrl", "*.pdf", "*.zip")
    shutil.copytree(root.parent, folder, ignore=shutil.ignore_patterns(*heavy))
    return folder / root.name


class Editor:
    """An imported project. A change to a sheet that is used several times is made in every use."""

    def __init__(self, root: Path):
        import_schematic(Project(root.parent), root, force=True)
        self.project = Project(root.parent)
        self.intent = json.loads(self.project.intent.read_text())

    @property
    def sheets(self):
        return kicad_cache.get_sheets(self.project.schematic)

    @property
    def netlist(self):
        return kicad_cache.get_netlist(self.project.schematic)

    def read(self):
        return {sheet.file: sheet.file.read_bytes() for sheet in self.sheets}

    def apply(self):
        libraries = ProjectLibraries(self.project)
        circuit = build_circuit(parse_intent(json.dumps(self.intent)), libraries, title="")
        planned = plan_revision(self.project, circuit)
        for path, text in planned.writes.items():
            path.write_bytes(text.encode())
        return planned

    def part(self, ref):
        return next(part for part in self.intent["parts"] if part["ref"] == ref)

    def net_of(self, pin):
        return next((net for net in self.intent["nets"] if pin in net["pins"]), None)

    def net(self, name):
        return next(net for net in self.intent["nets"] if net.get("name") == name)

    def twins(self, ref):
        """The part's references in all uses of its sheet."""
        homes = {(sheet.file, part.uuid) for sheet in self.sheets for part in sheet.parts if part.ref == ref}
        found = (
            part.ref for sheet in self.sheets for part in sheet.parts if (sheet.file, part.uuid) in homes
        )
        return list(dict.fromkeys(found))

    def new_ref(self, letters):
        taken = {part["ref"] for part in self.intent["parts"]}
        return next(ref for number in range(900, 9999) if (ref := f"{letters}{number}") not in taken)

    def add(self, letters, part, group, nets):
        """Adds a part. `nets` has, for each pin, another pin to join, or None to leave it open."""
        ref = self.new_ref(letters)
        self.intent["parts"].append({"ref": ref, "group": group, **part})
        for number, other in nets.items():
            self.intent["noConnect"].append(f"{ref}.{number}")
            self.move(f"{ref}.{number}", other)
        return ref

    def add_led(self, pin, ground):
        """Adds an LED with its resistor from one pin to another."""
        group = self.part(pin.partition(".")[0])["group"]
        resistor = self.add("R", RESISTOR, group, {"1": pin, "2": None})
        return resistor, self.add("D", LED, group, {"1": ground, "2": f"{resistor}.2"})

    def move(self, pin, other):
        """Puts a pin on the net of another, or with None leaves it open."""
        self._release(lambda each: each == pin)
        if other is None:
            self.intent["noConnect"].append(pin)
        elif net := self.net_of(other):
            net["pins"].append(pin)
            net.pop("stub", None)
        else:
            self.intent["noConnect"].remove(other)
            self.intent["nets"].append({"pins": [other, pin]})

    def remove(self, ref):
        self.intent["parts"].remove(self.part(ref))
        self._release(lambda pin: pin.partition(".")[0] == ref)

    def _release(self, is_gone):
        open_pins = self.intent["noConnect"] = [pin for pin in self.intent["noConnect"] if not is_gone(pin)]
        for net in [net for net in self.intent["nets"] if any(map(is_gone, net["pins"]))]:
            net["pins"] = [pin for pin in net["pins"] if not is_gone(pin)]
            if len(net["pins"]) == 1 and net.get("kind"):
                net["stub"] = True
            elif len(net["pins"]) < 2:
                open_pins += net["pins"]
                self.intent["nets"].remove(net)


def list_connections(netlist):
    """The parts and what is joined, whatever the nets are called."""
    parts = {ref: (part.value, part.footprint, part.dnp) for ref, part in netlist.parts.items()}
    return parts, {frozenset(map(str, net.pins)) for net in netlist.nets if len(net.pins) > 1}


def count_lost_lines(before, after):
    """Counts the lines that the files had and no longer have."""
    lines = (Counter(before[path].splitlines()) - Counter(after[path].splitlines()) for path in before)
    return sum(each.total() for each in lines)


def count_collisions(editor):
    """Counts what the legibility checker finds touching, by kind."""
    errors = assess_legibility(editor.project).by_kind["error"]
    return Counter({kind: errors.get(kind, 0) for kind in _COLLISIONS})


def count_loose_ends(editor):
    """Counts ERC's findings about wires, labels and flags that lead nowhere."""
    found = kicad_cache.get_erc_report(editor.project.schematic).violations
    return Counter(
        each.type for each in found if re.search("dangling|connect|hier_label|endpoint", each.type)
    )


def edit_demo(name, folder):
    return Editor(copy_schematic(demo(name), folder / "demo"))


def edit_draft(intent, folder):
    """Drafts an intent, and takes the sheets over as a person's."""
    project = Project(folder)
    project.intent.write_text(json.dumps(intent))
    draft_schematic(project)
    return Editor(project.schematic)
