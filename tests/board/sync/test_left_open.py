from dataclasses import replace

from support.stock_boards import R0805, RULES, board, part

from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.routing.router import route
from copperhead.board.sync.left_open import find_left_open, route_change


def test_a_new_pad_and_a_moved_one_are_routed_and_what_was_open_stays_so():
    old = [part(f"R{n}", R0805, (5 * n, 5), "A B") for n in (1, 2, 3)]
    before = board(*old)
    after = replace(
        before, footprints=(part("R1", R0805, (5, 5), "A C"), *old[1:], part("R4", R0805, (15, 10), "A C"))
    )
    routed = route_change(after, find_left_open(before, after), RULES, route)
    assert [pad.net for pad in routed.pads] == [pad.net for pad in after.pads]
    assert {track.net for track in routed.tracks} == {"A", "C"}
    left = sorted((link.net, *sorted(link.ends)) for link in find_open_connections(routed))
    assert left == [("A", "R1.1", "R2.1"), ("A", "R2.1", "R3.1"), ("B", "R2.2", "R3.2")]
