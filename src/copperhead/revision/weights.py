"""The tuned costs of a revision. As in the schematic engine, a step is 1.27 mm and costs 10 as a wire."""

from dataclasses import dataclass

from copperhead.schematic.weights import DEFAULT_WEIGHTS as DRAFTING
from copperhead.schematic.weights import SchematicWeights


@dataclass(frozen=True, eq=False)
class RevisionWeights:
    drafting: SchematicWeights = DRAFTING  # wires, bends and crossings cost what they cost in a draft

    # Joining two pieces of a net.
    max_wire: int = 1100  # cost: a wire, against a label at each end
    max_wire_to_label: int = 750  # cost: a wire, against repeating a label that the net has
    max_wire_to_rail: int = 70  # cost: a wire, against one more power symbol
    at_pin_tip: int = 90  # cost: a stub before a bend, a junction or a label, against less room
    vertical_label: int = 400  # cost: a horizontal label, against a longer stub
    max_stub: int = 1500  # cost: a long way out to a name, against smaller text
    label_on_wire: int = 30  # cost: a label at a wire's end, against one along it
    label_overhang: int = 400  # cost: wire under all of a label, against a longer stub
    sideways_power_symbol: int = 210  # cost: an upright power symbol, against a longer stub
    reversed_power_symbol: int = 450  # cost: likewise, against one upside down
    text_aside: int = 25  # cost: a power symbol's name where its sheet has it, against a longer stub
    small_part_pins: int = 3  # pins: moving a part that is boxed in, against a name that touches

    # Placing new parts.
    label: int = 500  # cost: a wire to what a part serves, against a label
    signal_distance: int = 8  # cost per step: a labelled part near its net, against free space
    rail_distance: int = 6  # cost per step: a part on rails alone near the pin that it serves
    group_distance: int = 2  # cost per step: a part near others of its group
    max_wired_ends: int = 8  # nets: a new circuit placed for short wires, against the time to find them
    crowded: int = 120  # cost: a free step all round a part, against shorter wires
    new_box: int = 2500  # cost: a part in its group's box, against a box of its own

    # Clearances, in mm.
    part_clearance: float = 0.9
    roomy_clearance: float = 2.2
    text_clearance: float = 0.25
    reach: float = 25.4  # how far round its ends a wire or a stub may run


DEFAULT_WEIGHTS = RevisionWeights()
