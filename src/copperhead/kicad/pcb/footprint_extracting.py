"""Makes a footprint that is on a board into a library's again."""

from __future__ import annotations

from pathlib import Path

from copperhead.kicad.library.footprints import Footprint
from copperhead.kicad.pcb.dialect import Dialect
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.footprint_writing import build_footprint_node
from copperhead.kicad.pcb.items import Board, Pose
from copperhead.kicad.sexpr import Node, dump

_OF_THE_CIRCUIT = ("net", "net_name", "pinfunction", "pintype", "filled_polygon", "component_classes")


def extract_footprint(board: Board, fp_id: str, path: Path) -> Footprint | None:
    """Gives it on the front and upright, without its part's nets and fields. `path` is the board's."""
    if not (fp_id and (alike := [part for part in board.footprints if part.fp_id == fp_id])):
        return None
    upright = move_footprint(min(alike, key=lambda part: part.pose.back), Pose())
    source = build_footprint_node(upright, Dialect.of(board.source)).without(*_OF_THE_CIRCUIT)
    plain = Node(word for word in source.map_children(_strip) if word != "locked")
    return Footprint(fp_id, path, dump(plain) + "\n")


def _strip(item: Node) -> Node | None:
    if item.atom(0) == "property":  # another part's order number would get that part fitted
        return item if item.atom(1) in ("Reference", "Value") else None
    return item.without(*_OF_THE_CIRCUIT) if item.atom(0) in ("pad", "zone") else item
