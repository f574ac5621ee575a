"""Model-written circuits that have a customary shape. Each adds itself to a breadboard."""


def bipolar(board, collector, base, emitter, polarity="N"):
    name = "2N3904" if polarity == "N" else "2N3906"
    return board.add(f"Transistor_BJT:{name}", name, emitter, base, collector)


def mosfet(board, drain, gate, source, polarity="N"):
    name = "IRF540N" if polarity == "N" else "IRF9540N"
    return board.add(f"Transistor_FET:{name}", name, gate, drain, source)


def nodes(board, count):
    return [board.node() for _ in range(count)]


def add_amplifier(board, has_feedback=False):
    """J1 in, two common emitters, a follower, J2 out. Feedback runs from collector to base."""
    signal = board.node()
    board.header(signal, "GND", value="IN")
    for is_follower in (False, False, True):
        base, collector, emitter = nodes(board, 3)
        board.add("C", "1u", signal, base)
        board.add("R", "47k", "+12V", base)
        board.add("R", "10k", base, "GND")
        bipolar(board, "+12V" if is_follower else collector, base, emitter)
        board.add("R", "1k", emitter, "GND")
        if not is_follower:
            board.add("R", "4k7", "+12V", collector)
        if has_feedback and not is_follower:
            board.add("C", "470p", base, collector)
        signal = emitter if is_follower else collector
    board.add("C", "10u", signal, output := board.node())
    board.header(output, "GND", value="OUT")


def add_fuzz_pedal(board, has_switch=True):
    """C1, Q1, Q2 and the volume RV2, with both ends at a bypass switch or at one header."""
    send, back, jack_in, jack_out, bypass, base, first, second, emitter, tap, gain, volume = nodes(board, 12)
    if has_switch:
        for name, tip in (("OUT", jack_out), ("IN", jack_in)):
            board.add("Connector_Audio:AudioJack2", name, pins={"T": tip, "S": "GND"})
        board.add("Switch:SW_Push_DPDT", "BYPASS", send, jack_in, bypass, back, jack_out, bypass)
    else:
        board.header(send, "GND", back, "+12V")
    board.add("C", "2.2u", send, base)
    bipolar(board, first, base, "GND")
    bipolar(board, second, first, emitter)
    for value, *ends in (("33k", "+12V", first), ("8k2", tap, second), ("470", "+12V", tap)):
        board.add("R", value, *ends)
    board.add("R", "100k", base, emitter)
    board.add("R_Potentiometer", "1k", emitter, gain, "GND")
    board.add("C_Polarized", "22u", gain, "GND")
    board.add("C", "10n", tap, volume)
    board.add("R_Potentiometer", "500k", volume, back, "GND")


def add_stacked_triodes(board):
    """U1's first triode stands on its second. Nothing says that the upper anode is on a supply."""
    grid, cathode, middle, output, supply = nodes(board, 5)
    board.add("Valve:ECC83", "ECC83", middle, grid, cathode, None, None, supply, middle, output)
    board.add("R", "1k5", output, middle)
    board.add("R", "1k5", cathode, "GND")
    for net in (grid, output, supply):
        board.header(net, "GND")


def add_differential_pair(board, polarity="N"):
    """The pair Q1 and Q2, the mirror Q3 and Q4, the tail Q5, and Q6, which feeds back to Q1."""
    other, source, sink = ("P", "+12V", "-12V") if polarity == "N" else ("N", "-12V", "+12V")
    signal, feedback, first, second, tail, bias, foot, output = nodes(board, 8)
    bipolar(board, first, feedback, tail, polarity)
    bipolar(board, second, signal, tail, polarity)
    bipolar(board, first, first, source, other)
    bipolar(board, second, first, source, other)
    bipolar(board, tail, bias, foot, polarity)
    bipolar(board, output, second, source, other)
    for ends in ((foot, sink), ("GND", bias), (bias, sink), (output, sink), (output, feedback)):
        board.add("R", "2k2", *ends)
    board.header(signal, "GND", value="IN")
    board.header(output, "GND", value="OUT")


def add_half_bridge(board):
    """The driver U1, Q1 over Q2 on the shunt R1, and the bootstrap C1 and D1."""
    high, low, high_gate, low_gate, boot, phase, foot, pwm, enable = nodes(board, 9)
    board.add("Driver_FET:IR2104", "IR2104", "+5V", pwm, enable, "GND", low, phase, high, boot)
    board.add("R", "5m", foot, "GND")
    for drain, drive, gate, source in (("+12V", high, high_gate, phase), (phase, low, low_gate, foot)):
        mosfet(board, drain, gate, source)
        board.add("R", "10", drive, gate)
        board.add("R", "10k", gate, source)
    board.add("C", "1u", boot, phase)
    board.add("D", "1N4148", boot, "+5V")
    board.header(pwm, enable, "GND")
    board.header(phase, "GND", value="LOAD")
    board.add("C", "10u", "+12V", "GND")


def add_full_bridge(board):
    """Q1 over Q2 and Q3 over Q4, round M1 and on the shunt R1."""
    foot, *phases = nodes(board, 3)
    board.add("R", "0.1", foot, "GND")
    board.add("Motor:Motor_DC", "Motor", *phases)
    drives = []
    for phase in phases:
        high, low, *own = nodes(board, 4)
        mosfet(board, phase, high, "+12V", "P")
        mosfet(board, phase, low, foot)
        for gate, drive, rest in zip((high, low), own, ("+12V", "GND"), strict=True):
            board.add("R", "100", drive, gate)
            board.add("R", "10k", gate, rest)
        board.add("D", "1N5819", "+12V", phase)
        board.add("D", "1N5819", phase, "GND")
        drives += own
    board.header(*drives, "GND")


def add_boost(board):
    """J1, the clamp D1, C1 and C2, then U1 with L1 and D2, a trimmed divider, C3 and C4, and J2."""
    switch, feedback, top, foot = nodes(board, 4)
    board.header("+5V", "GND", value="IN")
    board.add("D_Zener", "SMAJ5.0A", "+5V", "GND")
    board.add("Regulator_Switching:MT3608", "MT3608", switch, "GND", feedback, "+5V", "+5V")
    board.add("L", "4u7", "+5V", switch)
    board.add("D_Schottky", "SS34", "+12V", switch)
    board.add("R", "180k", "+12V", top)
    board.add("R_Potentiometer_Trim", "5k", top, feedback, foot)
    board.add("R", "8k2", foot, "GND")
    for rail in ("+5V", "+12V"):
        board.add("C", "22u", rail, "GND")
        board.add("C", "100n", rail, "GND")
    board.header("+12V", "GND", value="OUT")


def add_mains_supply(board):
    """J1, the rectifier D1, C1, and the buck U1 with L1 and C2. U1 senses its output directly."""
    live, neutral, switch = nodes(board, 3)
    board.header(live, neutral, value="AC")
    board.add("Device:D_Bridge_+AA-", "DF04", "+12V", live, neutral, "GND")
    board.add("Regulator_Switching:LM2596S-5", "LM2596S-5", "+12V", switch, "GND", "+5V", "GND")
    board.add("D_Schottky", "SS34", switch, "GND")
    board.add("L", "33u", switch, "+5V")
    for rail in ("+12V", "+5V"):
        board.add("C_Polarized", "470u", rail, "GND")


def add_charger(board):
    """The charger U1 between C1 and the cell J2, and the power path D1 and Q1 to the regulator U2."""
    board.kinds |= dict.fromkeys(("VBAT", "VSYS"), "power")
    board.header("+5V", "GND", value="IN")
    board.header("VBAT", "GND", value="CELL")
    board.add(
        "Battery_Management:MCP73831-2-OT", "MCP73831", None, "GND", "VBAT", "+5V", set_by := board.node()
    )
    board.add("R", "2k", set_by, "GND")
    board.add("R", "100k", "+5V", "GND")
    board.add("D_Schottky", "SS14", "VSYS", "+5V")
    mosfet(board, "VBAT", "+5V", "VSYS", "P")
    board.add("Regulator_Linear:AMS1117-3.3", "AMS1117", "GND", "+3V3", "VSYS")
    for rail in ("+5V", "VBAT", "VSYS", "+3V3"):
        board.add("C", "4.7u", rail, "GND")
