"""The parts to order and their cost: by the schematic or, before the first draft, by the intent."""

from __future__ import annotations

from dataclasses import replace

from copperhead.design.circuit import Circuit, Part
from copperhead.design.operating.point import OperatingPoint
from copperhead.errors import SetupError
from copperhead.kicad.netlist import Netlist, NetlistPart
from copperhead.parts.cost import Cost, compute_cost
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.circuit import build_intent_circuit
from copperhead.project.loading.intent import read_intent
from copperhead.project.loading.purchases import PurchaseList, build_purchase_list, read_design_parts
from copperhead.project.loading.statement import load_operating_points, load_part_files, load_statement
from copperhead.project.project import Project
from copperhead.project.state.parts_lock import read_parts_lock


def require_circuit(project: Project) -> None:
    """Raises SetupError unless the project has a schematic or an intent."""
    if not project.schematic.is_file() and not project.intent.is_file():
        raise SetupError(
            f"There is no schematic at {project.schematic}, and no {project.intent.name}. Parts are "
            "chosen by their circuit: write the intent first, or run copperhead init."
        )


class Order:
    def __init__(self, project: Project) -> None:
        require_circuit(project)
        self._project = project
        self._intended: Circuit | None = None
        netlist = kicad_cache.get_netlist(project.schematic) if project.schematic.is_file() else None
        if netlist is None or (not netlist.parts and project.intent.is_file()):
            intent = read_intent(project)
            self._intended = build_intent_circuit(project, intent, ProjectLibraries(project))
            netlist = Netlist({part.ref: _as_symbol(part) for part in self._intended.parts}, ())
        self.symbols = netlist.parts
        design, self.cells, unfitted, cautions = read_design_parts(project, netlist)
        self.purchases: PurchaseList = build_purchase_list(design, self.cells, unfitted, cautions)

    def load_points(self) -> list[OperatingPoint]:
        """Works out the circuit in the general mode, and then in each named one, with no order's ratings."""
        if not self._intended:
            return list(load_operating_points(self._project, as_ordered=False).values())
        circuit = replace(self._intended, parts=tuple(map(self._with_cells, self._intended.parts)))
        statement, libraries = load_statement(self._project), [load_part_files(self._project)]
        return [
            OperatingPoint(circuit, statement, libraries, mode, locked=None)
            for mode in ("", *statement.conditions.modes)
        ]

    def _with_cells(self, part: Part) -> Part:
        listed = {name: text for row in self.cells.get(part.ref, ()) for name, text in row.items()}
        return replace(part, fields=tuple(sorted((listed | dict(part.fields)).items())))


def compute_project_cost(project: Project, boards: int) -> Cost:
    """Prices the parts by the lock. A part has a price only under the number that would be ordered."""
    listings = [each.listing for each in read_parts_lock(project)]
    by_lcsc = {each.lcsc.upper(): each for each in listings if each.lcsc}
    by_mpn = {each.mpn.upper(): each for each in listings if each.mpn}
    found = {
        part.ref: by_lcsc.get(lcsc) if (lcsc := part.sourcing.lcsc) else by_mpn.get(part.sourcing.mpn.upper())
        for part in Order(project).purchases.parts
    }
    return compute_cost(found, boards)


def _as_symbol(part: Part) -> NetlistPart:
    numbers = {name: text for name, text in (("MPN", part.mpn), ("LCSC", part.lcsc)) if text}
    return NetlistPart(
        *(part.ref, part.value, part.footprint, part.symbol.lib_id),
        fields=dict(part.fields) | numbers,
        dnp=part.dnp,
        in_bom=part.in_bom is not False,
    )
