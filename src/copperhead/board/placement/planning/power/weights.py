"""The tuned figures for power stages, heavy paths and heat. A cost of 1 is 1 mm of ordinary track."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class PowerWeights:
    # Within a stage, per mm of copper: the stronger wins the place at a pin.
    hot_loop: float = 6.0  # each side of the loop
    switch_node: float = 4.5  # on to the inductor
    chip_ground: float = 1.5  # a converter's own ground to the loop's
    next_capacitor: float = 2.0  # each pad to that of the one before
    next_output: float = 5.0  # the same at the inductor's other end, where they stand abreast
    output: float = 3.0  # the inductor to the capacitor at its other end
    output_return: float = 2.0  # that capacitor's ground to the loop's
    gate: float = 3.0  # a gate to its resistor
    drive: float = 1.2  # a driver to that resistor, and to the switch node
    at_pin: float = 2.5  # a bootstrap or supply capacitor to its chip
    at_drain: float = 20.0  # between mirrored legs, a loop's capacitor would otherwise drift to the shunt
    sense: float = 2.0  # an amplifier's input to the shunt

    # Other costs within a stage.
    loop_area: float = 1.5  # per mm²
    blocked: float = 2.5  # times a link's weight, for each pad of another net in its way
    crossing: float = 2.0  # times the product of two links' weights, since one of them needs vias
    covered_exit: float = 3.0  # per mm² in front of a pin that leads out of the stage
    extent: float = 0.05  # per mm² of the box round the stage
    aligned: float = 1.0  # off, for a part in line with another; thrice for a like part, turned alike
    askew: float = 80.0  # a bridge's switches lie square to each other
    no_label: float = 3.0  # a part that has no room for its reference
    feedback_push: float = 4.0  # the inductor from a feedback or compensation pin, per mm
    constraint: float = 500.0  # per mm by which a `near` is missed

    # Distances in mm.
    power_gap: float = 0.1  # between the courtyards of the loop's parts
    signal_gap: float = 0.5  # round any other, for tracks
    chip_gap: float = 1.5  # round a driver, an amplifier or an electrolytic
    gate_room: float = 2.0  # between a bridge's legs, besides the width of their copper
    pour_depth: float = 2.2  # kept free round a shunt's pads, and round leads
    return_lane: float = 5.0  # kept free for the ground from a central shunt to the capacitors of its legs
    exit_depth: float = 1.2  # kept free in front of a pin
    feedback_depth: float = 3.0  # and of a feedback or compensation pin, for its parts
    feedback_distance: float = 8.0  # from such a pin to the inductor's side
    widest_link: float = 4.0  # wider copper flows round what is in its way
    tab_gap: float = 1.5  # between upright tabs, for insulating pads and a screwdriver
    heat_sink_depth: float = 6.0  # of free board behind them; a deeper heat sink hangs over the edge
    inland_depth: float = 15.0  # the same away from an edge
    outlet_depth: float = 12.0  # and between a bridge's tabs and its output terminal

    # Between macros.
    heavy_amps: float = 1.0  # from which a path draws its parts together
    path_pull: float = 1.5  # per mm, times the root of the path's width in mm
    lane_push: float = 8.0  # per mm by which another part's pads reach into such a path
    lane_margin: float = 1.2  # mm on each side of its copper
    reservoir_pull: float = 2.5  # an electrolytic to a hot loop; twice that for a bridge
    return_share: float = 0.4  # of that on ground, which has a plane
    regulator_ground_pull: float = 1.2  # a linear regulator's capacitors to its ground pin
    clamp_pull: float = 4.0  # a diode across a supply to the fuse before it
    clamp_return_pull: float = 5.0  # and its ground to the inlet's
    clamp_distance: float = 10.0  # mm from that ground to the inlet's live pin
    surge_pull: float = 3.0  # a suppressor to where its line enters: that side has no plane to help it
    feedback_pull: float = 1.5  # a feedback or compensation part to its pin
    quiet_push: float = 6.0  # and from each large pad of the switch node
    quiet_distance: float = 4.5  # mm from that pad's side
    sensor_push: float = 8.0  # a temperature sensor from heat
    sensor_distance: tuple[float, float] = (15.0, 20.0)  # mm, and more per root of a watt
    heat_push: float = 1.0  # hot parts from each other, and electrolytics from them
    heat_distance: float = 9.0  # mm between their sides, per root of a watt
    inland_tabs: float = 200.0  # once, for a row of tabs that is not at an edge
    spreader_share: float = 0.3  # of a tab's copper, for which the board beyond it stays free
    hot_watts: float = 0.3  # from which a part pushes others than sensors

    # Effort.
    beam: int = 140  # partial layouts that are kept after a step, times the parts in each
    least_beam: int = 6
    siblings: int = 4  # of them that differ in the last part alone
    places: int = 24  # of each turn of a part in each of them, that are priced in full
    coordinates: int = 36  # tried along each axis
    styles: int = 3  # finished layouts among which the annealer chooses
    style_margin: float = 8.0  # by which they may cost more than the best
    most_pads: int = 32  # of a chip in a stage; a larger one has other work, and needs its rim for that


POWER_WEIGHTS = PowerWeights()
