"""How each net is to be drawn, decided once for the whole circuit.

Ensures: every net has a text that no other net's label or power symbol uses, in any letter case.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.parts.roles import Role, infer_role
from copperhead.design.analysis.parts.values import parse_ohms
from copperhead.design.analysis.voltages import is_main_rail_name, is_negative
from copperhead.design.circuit import Circuit, Endpoint, Net
from copperhead.kicad.library.symbols import Pin
from copperhead.schematic.nets.made_up_names import find_links, make_up_names
from copperhead.schematic.nets.unit_groups import choose_group
from copperhead.schematic.weights import SchematicWeights

_DRIVING = ("output", "power_out")


@dataclass(frozen=True, eq=False)
class DrawnNet:
    name: str
    text: str  # what its labels and power symbols say
    named: bool  # the text has to appear even where wires alone would do
    is_rail: bool  # named by power symbols, not by labels
    is_local_supply: bool  # a rail whose pins are wired like a signal's
    is_ground: bool
    is_bias: bool  # a signal by its kind, but a steady voltage that resistors are returned to
    level: int  # of a rail: 1 positive, 0 ground, -1 negative
    groups: frozenset[str]
    driver_groups: frozenset[str]  # where an output pin drives it
    flag_group: str | None  # where its power flag stands, if it needs one
    listener_groups: frozenset[str] = frozenset()  # where an input pin is on it, or it arrives by label
    is_passing: bool = False  # the stretch from a connector to a part that the line passes through

    @property
    def is_local(self) -> bool:
        return len(self.groups) == 1 or self.is_passing

    @property
    def is_wired(self) -> bool:
        return self.is_local_supply or not self.is_rail


def classify_nets(circuit: Circuit, weights: SchematicWeights) -> dict[Endpoint, DrawnNet]:
    """Decides how each net is drawn, and gives that for each of its pins."""
    pins = {Endpoint(part.ref, pin.number): pin for part in circuit.parts for pin in part.symbol.pins}
    roles = {part.ref: infer_role(part) for part in circuit.parts}
    groups_of: dict[Endpoint, set[str]] = defaultdict(set)
    for part in circuit.parts:
        for unit in part.symbol.units:
            group = choose_group(circuit, part, unit, weights)
            for each in part.symbol.unit_pins(unit):
                groups_of[Endpoint(part.ref, each.number)].add(group)
    switched = {converter.switch_node for converter in analyse(circuit).converters}
    made_up = make_up_names(circuit, pins, roles)
    found: dict[Endpoint, DrawnNet] = {}
    for net in circuit.nets:
        types = {pins[pin].type for pin in net.pins}
        is_rail = net.named and net.kind != "signal" and (net.kind_stated or net.name not in switched)
        needs_flag = (is_rail or "power_in" in types) and "power_out" not in types
        groups = frozenset(group for pin in net.pins for group in groups_of[pin])
        listeners = frozenset(min(groups_of[pin]) for pin in net.pins if pins[pin].type == "input")
        senders = {min(groups_of[pin]) for pin in _find_driven_ends(circuit, net, pins, roles)} - listeners
        drawn = DrawnNet(
            name=net.name,
            text=made_up.get(net.name, net.name),
            named=net.named or circuit.is_one_stack(net.pins),  # no wire would show such a net
            is_rail=is_rail,
            is_local_supply=is_rail and _is_local_supply(net, weights),
            is_ground=is_rail and net.kind == "ground",
            is_bias=not is_rail and _is_bias(circuit, net, roles),
            level=0 if net.kind != "power" else -1 if is_negative(net.name) else 1,
            groups=groups,
            driver_groups=frozenset(min(groups_of[pin]) for pin in net.pins if pins[pin].type in _DRIVING),
            listener_groups=groups - senders if senders else listeners,
            flag_group=min(groups_of[_find_feeder(circuit, net, roles)]) if needs_flag else None,
        )
        found.update(dict.fromkeys(net.pins, drawn))
    return found


def _find_driven_ends(
    circuit: Circuit, net: Net, pins: dict[Endpoint, Pin], roles: dict[str, Role]
) -> list[Endpoint]:
    """The pins of the series parts through which an output drives the net."""
    return [
        link.pin
        for link in find_links(circuit, net, pins, roles)
        if roles[link.pin.ref] != Role.IC and any(pins[pin].type == "output" for pin in link.far.pins)
    ]


def _is_local_supply(net: Net, weights: SchematicWeights) -> bool:
    """A filtered or internal supply that nobody called a rail reads best as a wire to its few parts."""
    unstated = net.kind == "power" and not net.kind_stated
    return unstated and len(net.pins) <= weights.max_wired_supply_pins and not is_main_rail_name(net.name)


def _is_bias(circuit: Circuit, net: Net, roles: dict[str, Role]) -> bool:
    """The smoothed tap of a divider, or the output of a follower on such a tap."""
    for pin in net.pins:
        own = circuit.part[pin.ref].symbol.pins if roles[pin.ref] == Role.IC else ()
        driver = next((each for each in own if each.number == pin.pin and each.type == "output"), None)
        inputs = [each for each in own if driver and each.unit == driver.unit and each.type == "input"]
        if len(inputs) == 2:
            nets = [circuit.net_at.get(Endpoint(pin.ref, each.number)) for each in inputs]
            tap = nets[nets[0] is net]
            return net in nets and tap is not None and _is_tap(circuit, tap, roles)
    return _is_tap(circuit, net, roles)


def _is_tap(circuit: Circuit, net: Net, roles: dict[str, Role]) -> bool:
    ends = {
        (roles[pin.ref], end.kind)
        for pin in net.pins
        if roles[pin.ref] in (Role.RESISTOR, Role.CAPACITOR)
        for each in circuit.part[pin.ref].symbol.pins
        if (end := circuit.net_at.get(Endpoint(pin.ref, each.number))) and end is not net
    }
    smoothed = (Role.CAPACITOR, "ground") in ends and (Role.CAPACITOR, "signal") not in ends
    return smoothed and {(Role.RESISTOR, "power"), (Role.RESISTOR, "ground")} <= ends


def _find_feeder(circuit: Circuit, net: Net, roles: dict[str, Role]) -> Endpoint:
    """The pin by which the supply most likely enters the net."""
    likely = [
        Role.BATTERY,
        Role.FUSE,
        Role.INDUCTOR,
        Role.DIODE,
        Role.CONNECTOR,
        Role.TRANSISTOR,
        Role.RESISTOR,
    ]
    if net.kind == "ground":
        likely = [Role.BATTERY, Role.CONNECTOR]

    def rank(pin: Endpoint) -> tuple[int, int, int]:
        part, role = circuit.part[pin.ref], roles[pin.ref]
        ends = (circuit.net_at.get(Endpoint(pin.ref, each.number)) for each in part.symbol.pins)
        kinds = (
            {end.kind for end in ends if end and end is not net}
            if role in (Role.DIODE, Role.RESISTOR)
            else {"power"}
        )
        passes = role in likely and ("power" in kinds or (role == Role.DIODE and "ground" not in kinds))
        passes = passes or (
            role == Role.RESISTOR and "ground" not in kinds and (parse_ohms(part.value) or 0) < 100
        )
        order = (
            circuit.group_order.index(part.group)
            if part.group in circuit.group_order
            else len(circuit.groups)
        )
        return (0, order, likely.index(role)) if passes and role in likely else (1, order, 0)

    return min(net.pins, key=rank)
