"""A divider with a layout, and boards of its instances."""

from dataclasses import replace

from support.stock_boards import R0805, board, part

from copperhead.board.blocks.stamps import carry_pose
from copperhead.design.circuit import BlockInstance, Circuit, Endpoint, Net, TitleBlock
from copperhead.kicad.pcb.footprint_placing import Move
from copperhead.kicad.pcb.items import Pose

PLACES = {"R1": Pose((0, 0)), "R2": Pose((5, 2))}


def track(start, end, net="MID", width=0.4, layer="F.Cu"):
    return {"net": net, "layer": layer, "width": width, "start": start, "end": end}


def layout(**more):
    return {
        "parts": {ref: {"footprint": R0805, "at": pose.at} for ref, pose in PLACES.items()},
        "tracks": [track((0.9125, 0), (2.0875, 0)), track((2.0875, 0), (4.0875, 2), net="R2.1")],
        **more,
    }


def dividers(*poses, laid=None, others=()):
    """One instance at each pose, from In to Mn to On. Returns the board and the circuit."""
    parts, instances = [], []
    for n, pose in enumerate(poses, 1):
        refs = {"R1": f"R{n}01", "R2": f"R{n}02"}
        for own, nets in (("R1", f"I{n} M{n}"), ("R2", f"M{n} O{n}")):
            at = carry_pose(PLACES[own], Move(Pose(), pose))
            parts.append(part(refs[own], R0805, at.at, nets, at.angle))
        instances.append(BlockInstance(f"CH{n}", "divider", "", refs, {}, {"MID": f"M{n}"}, laid))
    nets = (
        Net(f"M{n}", True, "signal", False, (Endpoint(f"R{n}01", "2"), Endpoint(f"R{n}02", "1")))
        for n in range(1, len(poses) + 1)
    )
    circuit = replace(Circuit((), tuple(nets), (), TitleBlock("")), instances=tuple(instances))
    return board(*parts, *others, size=(40, 30)), circuit
