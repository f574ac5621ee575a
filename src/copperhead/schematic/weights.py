"""The schematic engine's tuned costs and thresholds, each with its unit and what it trades.

A step is 1.27 mm, a point one place on that grid, and a cost a tenth of a step of wire. Bulk counts small
parts. "A, against B" means that a higher value favours A. Tuned on the examples and benchmarks.
"""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)  # hashed by identity, which keeps the cached cost tables cheap to find
class SchematicWeights:
    # Recognition: what is drawn together.
    max_wired_supply_pins: int = 8  # pins: an unnamed supply as a wire, against power symbols
    max_moved_unit_pins: int = 6  # pins: a unit in its signals' group, against its part's
    max_voting_net_pins: int = 12  # pins: a net that says where a unit belongs, against a bus
    max_pass_through_pins: int = 12  # pins: a line drawn through an IC, against wires round it
    max_series: int = 4  # parts: one straight line, against freedom to turn
    max_parallel: int = 6  # parts: one ladder, against its height
    max_bank_parts: int = 8  # capacitors: one row of decoupling, against several
    max_bank_width: int = 150  # steps: likewise, where values are long
    max_leg_length: int = 4  # elements: a transistor's leg in one column, against its height
    leg_transistor: float = -0.8  # parts: stacking transistors in a leg, against a shorter leg
    leg_resistance: float = 0.25  # parts per decade of ohms: the main load, against a shorter leg
    leg_open_end: float = 1.2  # parts: a leg that reaches its rail, against a shorter one
    posture_leak: float = 0.3  # conductance: distance from ground, against resting voltage
    max_cluster_bulk: int = 90  # bulk: wires, against labels between smaller drawings
    hub_overfill: float = 1.5  # factor: small parts at their hub, against that limit
    rail_vote: float = 0.3  # signal nets: a part at its rail's hub, against its signal's
    private_net_merge: float = 0.3  # labels saved: wiring two hubs, against a tangle
    max_hub_links: int = 4  # nets: wires between two hubs, against labels
    max_row_links: int = 9  # nets: likewise, if all leave one side
    small_hub_pins: int = 10  # pins: a hub drawn on another's pins, against on its own
    max_hubs: int = 10  # hubs: one wired cluster, against its size
    max_large_hubs: int = 2  # hubs: likewise, of those that are not small
    max_wired_repeats: int = 4  # copies: wired to a row of their hub's pins, against a labelled array
    max_wired_repeat_parts: int = 3  # parts in each: likewise
    max_repeat_extras: int = 3  # parts that one copy alone has: drawn with it, against behind a label
    max_leading_supply_bulk: int = 30  # bulk: the supply line first, against the largest circuit first

    # Patterns: how far a shape is from the customary one.
    text_gap: int = 25  # cost per step: text close to its part, against another shape
    text_second_choice: int = 20  # cost: a symbol's text in its usual place, against room
    text_split: int = 10  # cost: both fields above a horizontal part, against one on each side
    text_below: int = 20  # cost: likewise, against both below
    text_inline: int = 130  # cost: likewise, against both on its wires
    text_left: int = 30  # cost: fields right of a vertical part, against left
    column_text_left: int = 25  # cost: likewise, for a divider
    turned_rail: int = 70  # cost: a side pin's power symbol round a corner, against a turned part
    sideways_rail: int = 150  # cost: a vertical power symbol, against room
    reversed_rail: int = 700  # cost: supplies up and grounds down, against a turned part
    vertical_pin_label: int = 200  # cost: a horizontal label at a top or bottom pin, against room
    against_flow: int = 45  # cost: flow to the right, against shorter wires
    uphill: int = 260  # cost: the higher voltage on top, against shorter wires
    min_voltage_drop: float = 0.05  # share of the supply: a real drop, against estimation noise
    vertical_series: int = 240  # cost: a series part along the signal, against width
    horizontal_shunt: int = 380  # cost: a vertical shunt, against height
    unusual_direction: int = 50  # cost: a button or battery as its library has it, against room
    off_supply_line: int = 500  # cost: a straight supply line, against room
    hanging_crystal: int = 30  # cost: a crystal between its lines, against hanging loads
    mirrored_stage: int = 160  # cost: a leg's input on the left, against shorter wires
    mirrored_connector: int = 10  # cost: a connector as its library has it, against mirrored
    flipped_connector: int = 200  # cost: pin 1 on top, against a crossing
    connector_facing_away: int = 120  # cost: pins towards the circuit, against shorter wires
    flipped_amplifier: int = 25  # cost: inputs in the library's order, against a crossing
    reversed_ic: int = 1300  # cost: an amplifier or regulator that works to the right, against wires
    mirrored_ic: int = 600  # cost: any other IC as its library has it, against wires
    flipped_part: tuple[int, ...] = (15, 30, 40)  # costs: a small part unflipped, against each of three flips
    rotated_clamp: int = 40  # cost: a clamp unrotated, against shorter wires
    rotated_potentiometer: int = 130  # cost: likewise, for a potentiometer
    rotated_part: int = 250  # cost: likewise, for any other small part
    pass_gate_up: int = 150  # cost: a pass transistor's gate below the line, against above
    pass_gate_sideways: int = 500  # cost: likewise, against in the line
    base_right: int = 130  # cost: a transistor's base on the left, against the right
    base_vertical: int = 600  # cost: likewise, against above or below
    transistor_uphill: int = 220  # cost: its current flowing down, against shorter wires

    # Routing.
    wire: int = 8  # cost per step: short wires, against everything else
    bend: int = 140  # cost: a straight wire, against a shorter one
    crossing: int = 280  # cost: a detour, against a crossing
    hook: int = 250  # cost: a wire that keeps its direction, against one that doubles back
    tee: int = 12  # cost: going on from a wire's end, against a junction
    four_way: int = 25  # cost: two junctions, against one with four wires
    close_tee: int = 45  # cost: junctions apart, against a shorter wire
    wire_by_wire: int = 60  # cost per step: space between wires, against a detour
    wire_by_box: int = 30  # cost per step: space round parts and text, against a detour
    lane: int = 110  # cost per step: room for wires to come, against this one
    own_lane: int = 60  # cost per step: likewise, on the net being drawn
    text_lane: int = 5  # cost per point: room for the next part's text, against this part
    off_main_line: int = 200  # cost: a line's end or a rail on the main line, against a branch
    shunt_off_main_line: int = 25  # cost: likewise, for what only hangs from it
    tag_off_main_line: int = 200  # cost: likewise, for a label or a power symbol
    max_wire: int = 5000  # cost: the dearest wire between small parts, against labels
    max_wire_at_hub: int = 4200  # cost: likewise, to a hub
    max_wire_between_hubs: int = 2200  # cost: likewise, between hubs
    label_against_flow: int = 70  # cost: inputs labelled on the left, against shorter wires
    label_facing_back: int = 250  # cost: a label that points away from its pin, against a shorter wire
    vertical_label: int = 600  # cost: a horizontal label, against a longer wire
    sideways_rail_tag: int = 250  # cost: a vertical power symbol, against a longer wire
    hanging_flag: int = 60  # cost: a power flag above its wire, against a longer wire
    label_stubs: tuple[int, ...] = (2, 5, 8)  # steps: a label in line with its pin, against nearer
    label_overhang: float = 0.25  # share: a name on wire that is there, against a stub of its own

    # Placement.
    box_by_box: int = 26  # cost per point: space between parts, against shorter wires
    box_by_wire: int = 20  # cost per point: space between a part and wires, likewise
    stub_by_box: int = 25  # cost per point: space between a stub and parts, likewise
    blocked_exit: int = 45  # cost per point: a free way on from a port, likewise
    exit_by_box: int = 4  # cost per point: space beside that way, likewise
    growth: int = 1  # cost per step: a small outline, likewise
    uneven_symbols: int = 50  # cost: power symbols in a row, likewise
    twin_mismatch: int = 90  # cost: repeats drawn alike, likewise
    twin_out_of_line: int = 80  # cost: repeats in a line, likewise
    weak_twin: float = 0.4  # factor on those two, for a lone passive, which has many lookalikes
    neighbourhood: int = 48  # steps: lining up with far parts, against near ones only
    backward_step: int = 8  # cost per step: a line that keeps its direction, against width
    reversal: int = 320  # cost: likewise, for a part that turns the line round
    rail_short_of_end: int = 4  # cost per step: a power symbol at the line's end, against nearer
    shunt_offset: int = 30  # cost per step: a shunt close to its line, against room
    shunt_out_of_row: int = 120  # cost: like shunts in one level row, against shorter wires
    shunt_wrong_side: int = 500  # cost: a shunt on its rail's side of the line, against room
    off_line: int = 450  # cost: a divider's tap or a flat part on the line, against room
    rung: int = 190  # cost: a vertical part between two lines, against one that ends them
    crowding: int = 16  # cost per step: room for what follows, against a shorter wire
    room_per_part: int = 11  # steps: how much room that is for each part, against slack
    max_room: int = 48  # steps: and the most of it
    sight: int = 54  # steps: further from its net's other pins, a part seems to serve none
    out_of_sight: int = 260  # cost: a part within that distance, against room
    upstream: int = 30  # hops: reaching parts along the signal, against through feedback
    via_rail: int = 12  # hops: likewise, against through a rail
    via_divider: int = 5  # hops: likewise, against through a divider
    max_stack: int = 16  # rows: one even stack on a row of pins, against its height
    max_nested: int = 5  # shunts: upright and nested, against flat rows that fan out
    max_stack_gap: int = 6  # steps between pins, twice that for circuits: one stack, against two
    stack_height: int = 130  # cost per step: flat rows, against customary shapes
    stack_off_centre: int = 8  # cost per half step: a centred stack, against parts in sight
    stack_detour: int = 30  # cost per step: rows entered straight, against customary shapes
    max_comb: int = 3  # lanes: labels in one column, against shunts that cross no lane
    comb_margin: int = 8  # steps: room for shunts beside a hub's labels, against short lanes
    max_subcircuit: int = 16  # elements: drawn alone and alike, against fitted in one by one
    max_subcircuit_stems: int = 4  # nets: likewise, by its wires to the hub
    subcircuit_facing_away: int = 450  # cost: its pins towards the hub, against its customary shape
    # Steps across, then down, between two lines, a line and a box, two boxes: air, against size.
    min_spacing: tuple[tuple[int, ...], ...] = ((4, 4, 5), (2, 3, 4))

    # Tangles: the most that a wire from pin to pin may have, against a label.
    max_bends: int = 3
    max_crossings: int = 3
    max_detour: int = 30  # steps beyond the shortest way
    max_strap_detour: int = 15  # likewise, between two pins on one side of a hub
    max_setback: int = 8  # steps behind a hub's pin, on a way round the hub
    max_bent_wire: int = 70  # steps, with more than one bend
    loop_allowance: int = 1  # further bends, crossings and detours, away from large hubs
    tangled_share: float = 0.25  # share of the wires between two parts, from which all become labels
    rail_rise: int = 24  # steps: a stage under the common rail, against a symbol of its own
    rail_overhang: int = 24  # steps beside the outer stages: likewise

    # The choice among finished layouts.
    cut_net: int = 1500  # cost: a net wired whole, against a tidier drawing
    unplaced: int = 3000  # cost: an element wired in, against set apart with labels
    hugging: int = 14  # cost per step: wires clear of parts and text, against length
    outline: int = 4  # cost per step: a small drawing, against tidy wires
    long_wire: int = 30  # steps beyond which a wire counts double: several short, against one long

    # Search effort: each trades a better drawing against time.
    search_margins: tuple[int, ...] = (22, 60)  # steps round the nets, tried until a fair place is found
    fair_place: int = 450  # cost of a place that ends the search
    fair_wire: int = 350  # cost added to that for each wire
    max_places: int = 700  # places of a shape that are priced in full
    routed_places: int = 6  # places that are really routed
    estimate_error: int = 120  # cost by which an estimate may be out
    detour_margin: int = 16  # steps round a wire that is rerouted
    seed_slack: int = 70  # cost within which another shape of the seed is tried
    subcircuit_seed_slack: int = 220  # cost: likewise, in a subcircuit
    retry_above: int = 600  # cost of a place that makes other strategies worth trying
    repair_above: int = 1000  # cost of a place that puts its element first in a new trial
    repairs: int = 2  # trials of that kind
    abandon_above: float = 1.5  # factor on the best trial's cost at which another stops
    work_per_part: int = 80_000  # points searched for each unit, over all trials
    min_work: int = 450_000  # points searched, however small the cluster
    widths_tried: int = 8  # widths of a group's box
    layouts_followed: int = 4  # arrangements of a group kept at each stage
    divisions_followed: int = 12  # divisions of a page worked out in full
    cuts_followed: int = 3  # cuts of a rectangle worked out in full
    max_reordered: int = 8  # panels among which an isolated one is tried in each place
    diagram_work: int = 160_000  # trials times sheets, in ordering the block diagram

    # Packing a group's box. Factors are on its area, so each trades against paper.
    aspect: float = 1.6  # width by height that a box should have
    array_skew: float = 0.25  # factor per log of the ratio, for an array of another aspect
    box_skew: float = 0.3  # likewise, for a box
    large_box_skew: float = 0.1  # likewise, for a large box
    large_box: int = 14000  # square steps from which a box is large
    single_line_array: float = 0.8  # factor for a short array in one row or column
    out_of_order: float = 1.2  # factor for circuits out of reading order
    barred_line: float = 1.4  # factor for a block in the way of a line to the next box
    portrait: float = 1.3  # factor for a box that fits only beside the title block
    half_page: float = 0.75  # factor for a large box that leaves half the page to others
    bank_corners: tuple[float, ...] = (1.03, 1.02, 1.1)  # for decoupling right below, low and high beside
    bank_overhang: float = 0.4  # factor per share of the width that it adds
    flag_detour: int = 3  # steps for each of a flag's spur: standing on the line, against beside it
    flag_air: int = 2  # steps round a flag's name within which other ink crowds it
    flag_crowding: int = 24  # steps for each thing that crowds it: air, against a short spur
    flag_reversed: int = 24  # steps: a flag that points as its rail's symbol does, against a short spur
    flag_elsewhere: int = 80  # steps for each circuit: a flag on the supply line, against a better seat
    other_shapes: int = 3  # narrower shapes of a block, and lower ones: less paper, against time
    flag_corners: tuple[float, ...] = (1.03, 1.06)  # factors for power flags right below, low beside

    # Pages. An area is in square steps of A4: that of a hole which would look as bad.
    broken_line: int = 4500  # area: a line that goes on in the next box, against even boxes
    signal_path: float = 3.6  # factor on it for one or two signals, against a rail
    bus_path: float = 0.5  # factor on it for more signals
    min_stage: int = 2000  # square steps: a smaller group's lines count less
    off_centre: int = 3  # area per square step: centred panels, against aligned lines
    interruption: int = 2500  # area: an isolated group at a row's end, against even boxes
    unequal_twins: int = 5000  # area: equal boxes for repeated groups, against even filling
    column_in_row: int = 900  # area: plain rows, against even filling
    column_first: int = 2000  # area: a page that reads like text, against even filling
    isolated_filler: float = 0.5  # factor: spare room in an isolated group's box, against in others
    title_hole: int = 2500  # area: boxes round the title block, against bare paper there
    moved_panel: int = 1200  # area: flow order, against even filling
    sparse_page: float = 0.3  # share of the page: boxes in its middle, against out to the frame
    snug_page: float = 0.85  # share of a page over A4: boxes from its top left, against out to the frame
    snug_margin: int = 12  # steps added to such boxes' sides together: air, against compactness
    sparse_stretch: float = 1.25  # factor on such boxes' sides: air, against compactness
    edge_snap: int = 7  # steps: edges in one line, against even boxes
    twin_growth: float = 1.3  # factor on area: equal room for repeated groups, against paper
    max_panels: int = 20  # panels on a page: fewer sheets, against a crowded one
    extra_sheet: float = 0.1  # A4 areas: fewer sheets, against less paper
    parted_group: float = 0.95  # A4 areas: the boxes of a group on one sheet, against less paper
    max_small_design: int = 40  # parts: a second drawing for the smaller paper, against time and arrays
    large_group: float = 0.45  # A4 areas: a group on sheets of its own, against less paper
    trifling_group: float = 0.06  # A4 areas: one that may join any sheet, against a bare sheet for it
    fullest_page: float = 0.88  # share of a page up to which a divided group is tried on it
    fitting_work: int = 40_000  # plans tried for that, times the square of its blocks

    # Sheets that are used several times.
    min_sheet_parts: int = 8  # parts of a repeated block: one sheet for all uses, against each in its group
    min_copied_parts: int = 12  # parts of groups that are copies: likewise
    min_hierarchy_parts: int = 80  # parts of a design: such groups share a sheet, against all on one page

    # Buses.
    max_bus_pitch: int = 6  # steps between two entries: one long bus, against several short ones
    max_bus_reach: int = 20  # steps that wires may grow to clear their neighbours: a bus, against labels
    min_bus_share: float = 0.4  # share of its labels that stand in columns: a bus, against labels

    # The block diagram. Its unit is a straight link of one signal to the next column.
    link_to_next_row: float = 1.4  # links: linked sheets side by side, against one above the other
    link_in_column: float = 2.5  # links: likewise, against apart in one column
    link_out_of_reach: float = 7.0  # links: likewise, against a note in place of the line
    link_backward: float = 0.5  # links: signals to the right, against shorter lines
    link_crossing: int = 2  # links: no crossing, against shorter lines
    sheet_out_of_order: int = 2  # links: sheets in flow order, against shorter lines
    column_fill: int = 3  # links: equally full columns, against shorter lines
    extra_links: int = 8  # links beyond the spanning tree: completeness, against clutter
    max_link_crossings: int = 2  # crossings: a line, against a note


DEFAULT_WEIGHTS = SchematicWeights()
