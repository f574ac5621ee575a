import pytest

from copperhead.design.merging.snapshot import Snapshot, Wiring
from copperhead.design.merging.three_way import merge

PARTS, NETS = "R1 R2 R3 R4", "A=R1.1,R2.1,R3.1 B=R2.2,R3.2,R4.2 =R1.2,R4.1"


def circuit(parts=PARTS, nets=NETS):
    """A part is REF or REF=VALUE, and a net NAME=PINS."""
    values = dict(word.partition("=")[::2] for word in parts.split())
    wiring = (word.partition("=") for word in nets.split())
    return Snapshot(
        {ref: {"symbol": "R", "value": value or "1k"} for ref, value in values.items()},
        frozenset(Wiring(name, frozenset(pins.split(","))) for name, _, pins in wiring),
    )


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [
        (circuit("R1=2k R2 R3 R4"), circuit("R1=2k R2=3k R3 R4"), circuit("R1=2k R2=3k R3 R4")),
        (
            circuit(nets=NETS.replace("A=", "IN=")),
            circuit(f"{PARTS} R5", NETS.replace("A=", "A=R5.1,")),
            circuit(f"{PARTS} R5", NETS.replace("A=", "IN=R5.1,")),
        ),
        (
            circuit("R1 R2 R3", "A=R1.1,R2.1,R3.1 B=R2.2,R3.2"),
            circuit("R2 R3", "A=R2.1,R3.1 B=R2.2,R3.2"),
            circuit("R2 R3", "A=R2.1,R3.1 B=R2.2,R3.2"),
        ),
    ],
)
def test_changes_to_different_things_are_both_kept(one, other, both):
    for sides in ((one, other), (other, one)):
        merged = merge(circuit(), *sides)
        assert (merged.circuit, merged.conflicts) == (both, [])


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (circuit("R1=2k R2 R3 R4"), circuit("R1=3k R2 R3 R4"), "R1's value"),
        (circuit(f"{PARTS} R5=1"), circuit(f"{PARTS} R5=2"), "R5 was added"),
        (
            circuit("R1 R2 R4", "A=R1.1,R2.1 B=R2.2,R4.2 =R1.2,R4.1"),
            circuit("R1 R2 R3=2k R4"),
            "R3 was removed",
        ),
        (circuit(nets=NETS.replace("A=", "X=")), circuit(nets=NETS.replace("A=", "Y=")), "name of net A"),
        (circuit(nets=NETS.replace("A=", "X=")), circuit(nets=NETS.replace("B=", "X=")), "the name X"),
        (
            circuit(nets="A=R1.1,R2.1 B=R2.2,R3.2,R4.2,R3.1 =R1.2,R4.1"),
            circuit(nets="A=R1.1,R2.1 B=R2.2,R3.2,R4.2 =R1.2,R4.1,R3.1"),
            "R3.1 is on",
        ),
        (
            circuit(nets="B=R1.1,R2.1,R3.1,R2.2,R3.2,R4.2 =R1.2,R4.1"),
            circuit(f"{PARTS} R5", NETS.replace("A=", "A=R5.1,")),
            "R5.1 on net A",
        ),
    ],
)
def test_changes_to_one_thing_are_a_conflict(one, other, words):
    for sides in ((one, other), (other, one)):
        (conflict,) = merge(circuit(), *sides).conflicts
        assert words in conflict
