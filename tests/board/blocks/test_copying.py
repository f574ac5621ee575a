from support.stamped import dividers
from support.stock_boards import R0402, RULES, part
from support.unplaced import constraints_of

from copperhead.board.blocks.notes import explain_instances
from copperhead.board.copper import lay_copper
from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.job import BoardJob
from copperhead.kicad.pcb.items import Pose


def test_twins_share_their_tracks_unless_something_is_in_the_way():
    poses = Pose((5.03, 5.07)), Pose((20.11, 12.02), 90), Pose((5, 20))
    board, circuit = dividers(*poses, others=[part("R9", R0402, (7.5, 21), "X Y", angle=90)])
    routed = lay_copper(board, BoardJob(circuit, constraints_of(), RULES, lambda _: None))
    assert not find_open_connections(routed)
    assert list(explain_instances(routed, circuit, constraints_of(), RULES, {"R101"})) == [
        "CH1 and CH2 share one placement and one routing.",
        "CH3 is placed like CH1, but differs in the tracks of M3.",
    ]
