"""Who drives a net: nobody, two at once, or a pin that cannot.

Not reported: three-state outputs; a transceiver with ports or connectors on both sides; an open drain on a
port, unless it is that of a comparator or a 1-Wire chip.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.analysis.interfaces import trace_line
from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import PORT, Role
from copperhead.design.analysis.pin_functions import infer_net_functions
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.signals.functions import (
    find_peripherals,
    get_functions,
    list_pins_for,
)
from copperhead.design.electrical_rules.signals.pins import (
    HIGH,
    LOW,
    OPPOSITE,
    Wiring,
    find_held_level,
    get_rail_level,
    is_fixed,
    list_chips,
    list_movers,
    trace_wiring,
)
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding
from copperhead.words import join_and

_CAN_LET_GO = {"SPI_MISO", "SPI_MOSI", "I2C_SDA", "I2C_SCL"}
_SIGNAL_CHIP = r"^(Amplifier_(Op|Cur|Ins)|Comparator|Timer|Sensor|Interface|Oscillator|LED|MCU|RF_)"
_POWER_PIN = re.compile(r"^V(?!I?OUT|O$)|REF|\dV|GND|REG|LDO|CAP|BIAS")
_INPUT_PORT = re.compile(rf"{PORT.pattern}|^SENSOR_V|^(ADC|A)\d+$")
_SENT = {"I2C_SDA", "I2C_SCL", "SPI_MOSI", "SPI_SCK", "CAN_TX"}


def check_outputs(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that no push-pull output is tied to a rail, to another output or to a stated signal."""
    seen: set[str] = set()
    for chip in list_chips(point):
        for pin in (pin for pin in chip.pins if pin.net and _is_push_pull(point, pin)):
            rivals = [] if is_fixed(point, pin.net) else _list_rivals(point, pin)
            if not rivals and not _is_fed(point, pin):
                yield Passed(chip, "outputs")
            elif pin.net not in seen or not rivals:
                seen.add(pin.net)
                facts = [point.facts(each.device).get_of_pin(each, "role") for each in (pin, *rivals)]
                yield report_by_figures(
                    "output-conflict",
                    f"{chip.ref}.{pin.number}",
                    (chip.ref, *(each.device.ref for each in rivals)),
                    f"The output {pin} is tied to {join_and([*map(str, rivals)] or [pin.net], limit=4)}, and "
                    "drives against it. Leave an unused output open, and give each net one driver.",
                    *(fact and fact.basis for fact in facts),
                    proved=not rivals and (chip.is_logic or all(facts)) and not chip.is_processor,
                )


def check_open_drains(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that an open-drain output which feeds an input has a pull-up."""
    seen: set[str] = set()
    for chip in list_chips(point):
        facts = point.facts(chip)
        one_wire = chip.named("DQ|I/?O") if chip.says(r"\b(1|one).?wire") else []
        for pin in (
            each for each in (*facts.list_pins(PinRole.OPEN_DRAIN), *one_wire) if each.net not in seen
        ):
            wiring = trace_wiring(point, pin)
            seen.update(wiring.nets)
            readers = [each for each in wiring.others if each.device is not chip or chip.is_logic]
            readers = [each for each in readers if _is_input(point, each) or _is_port(point, each)]
            if fault := _judge_hysteresis(point, pin):
                yield fault
                continue
            if not readers or get_functions(point, pin) & {"I2C_SDA", "I2C_SCL", "RESET"}:
                continue
            if _is_pulled_up(point, pin, wiring, readers):
                yield Passed(chip, "open-drain outputs")
            elif (
                any(_is_port(point, each) for each in readers)
                and not wiring.pulls
                and facts.kind is not PartKind.COMPARATOR
                and pin not in one_wire
            ):
                yield NotChecked(
                    chip, "open-drain outputs", 'whether firmware turns on an inner pull-up ("pull")'
                )
            else:
                left_off = point.analysis.left_off(wiring.nets, lambda device: device.is_resistor)
                yield report_by_figures(
                    "open-drain-without-pull-up",
                    f"{chip.ref}.{pin.number}",
                    (*wiring.refs, chip.ref, *(each.device.ref for each in readers)),
                    f"{pin} can only pull low, and no resistor pulls it high for "
                    f"{readers[0]}.{left_off} Add {'4.7k' if pin in one_wire else '10k'} "
                    "to the supply of what reads it.",
                    proved=False,
                )


def check_undriven_inputs(point: OperatingPoint) -> Iterator[Finding]:
    """Checks that no input-only port has to drive, and that something feeds each chained LED and receiver."""
    for chip in (each for each in list_chips(point) if each.is_processor):
        facts = point.facts(chip)
        for pin in (p for p in facts.list_pins(PinRole.INPUT, PinRole.ANALOG) if _INPUT_PORT.search(p.name)):
            wiring = trace_wiring(point, pin)
            if not facts.get_of_pin(pin, "needs") and (loads := _list_loads(point, pin, wiring)):
                role = facts.get_of_pin(pin, "role")
                yield report_by_figures(
                    "input-only-pin",
                    f"{chip.ref}.{pin.number}",
                    (chip.ref, *(each.device.ref for each in loads), *wiring.refs),
                    f"{pin} is only an input, and nothing else drives "
                    f"{join_and([*map(str, loads)], limit=4)}. "
                    "Use a port that can be an output.",
                    role and role.basis,
                    proved=False,
                )
    for data_in, data_out in find_peripherals(point, "DATA_IN", "DATA_OUT"):
        wiring, onward = trace_wiring(point, data_in), trace_wiring(point, data_out).others
        movers = list_movers(point, wiring.others)
        # A connector on DIN is where the chain was to go on, if the board's own driver is on DOUT.
        is_reversed = all(each.device.is_connector and each not in point.signals for each in movers) and any(
            _drives(point, each) or _is_port(point, each) for each in onward
        )
        if not movers or is_reversed:
            peers = [each.device.ref for each in (*wiring.others, *onward)]
            yield report_by_figures(
                "broken-led-chain",
                data_in.device.ref,
                (data_in.device.ref, *peers[:6]),
                f"Nothing drives {data_in}, so the chain stays dark from here on. Data enters at DIN, "
                "and each "
                "DOUT goes to the next DIN.",
                proved=False,
            )


def check_gate_drivers(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that a half-bridge driver's high output has the transistor which stands on the switch node."""
    for high, low in find_peripherals(point, "GATE_HIGH", "GATE_LOW"):
        chip = high.device
        nodes = {pin.net for pin in chip.named(r"(VS|HS|SW|PHASE|PH|LX|SH)_?[A-C\d]?") if pin.net}
        nodes = {
            net
            for node in nodes
            for net in point.analysis.reach(node, lambda pin: (pin.device.ohms or 99) <= 22)
        }
        wrong, judged = [], False
        for function, terminal in (("GATE_HIGH", "[SE]"), ("GATE_LOW", "[DC]")):
            for output in list_pins_for(point, chip, function):
                for gate in (
                    p for p in point.analysis.on(*trace_line(point.analysis, output)) if p.name == "G"
                ):
                    on_node = [pin for pin in gate.device.named("[DSCE]") if pin.net in nodes]
                    judged |= bool(on_node)
                    if on_node and not any(re.fullmatch(terminal, pin.name) for pin in on_node):
                        wrong.append((output, gate.device))
        if wrong:
            said = join_and([f"{output} drives {switch.ref}" for output, switch in wrong], limit=4)
            yield report_by_figures(
                "crossed-gate-drive",
                chip.ref,
                (chip.ref, *(switch.ref for _, switch in wrong)),
                f"{said}, on the other side of the bridge. {high} belongs to the transistor whose "
                "source is on "
                f"the switch node, and {low} to the one whose drain is.",
                proved=False,
            )
        elif judged:
            yield Passed(chip, "gate drive's sides")


def check_bus_directions(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that a transceiver with a fixed DIR sends from the side that is driven."""
    for chip in (each for each in list_chips(point) if each.is_logic and each.says("[24T]45")):
        controls = chip.named("DIR|A->B")
        level = find_held_level(point, controls[0]) if len(controls) == 1 else ""
        if level not in OPPOSITE:
            continue
        start, end = "AB" if level == HIGH else "BA"
        pairs = [(pin, far) for pin in chip.named(rf"{start}\d?") for far in chip.named(end + pin.name[1:])]
        if wrong := next((pair for pair in pairs if _runs_backwards(point, *pair)), None):
            yield report_by_figures(
                "wrong-direction",
                chip.ref,
                (chip.ref, *trace_wiring(point, controls[0]).refs),
                f"With {controls[0]} {level}, the {chip.value} sends from {start} to {end}, but the signal "
                f"arrives at {wrong[1]}. Tie the pin {OPPOSITE[level]}.",
                proved=False,
            )
        elif pairs:
            yield Passed(chip, "direction")


def _runs_backwards(point: OperatingPoint, inlet: DevicePin, outlet: DevicePin) -> bool:
    before, after = (trace_wiring(point, pin).others for pin in (inlet, outlet))
    if any(each in point.signals or _is_push_pull(point, each) for each in after):
        return not any(_drives(point, each) for each in before)
    is_awaited = any(_is_input(point, each) for each in before) and not list_movers(point, before)
    return is_awaited and bool(list_movers(point, after))


def _drives(point: OperatingPoint, pin: DevicePin) -> bool:
    return pin in point.signals or point.facts(pin.device).role_of(pin) is PinRole.OUTPUT


def _judge_hysteresis(point: OperatingPoint, pin: DevicePin) -> Finding | None:
    """A comparator that feeds its output back reads it too, even if all else on it is a connector."""
    chip, analysis = pin.device, point.analysis
    resistors, inputs = list(analysis.resistors(pin.net)), {each.net for each in chip.named(r"\+")}
    if len(resistors) != 1 or resistors[0][1] not in inputs or is_fixed(point, resistors[0][1]):
        return None
    stated = {*point.signals, *(load.pin for load in point.loads)}
    others = [each for each in analysis.on(pin.net) if each.device not in (chip, resistors[0][0])]
    if not others or not all(each.device.is_connector and each not in stated for each in others):
        return None
    if any(load.returns == pin.net for load in point.loads):
        return None
    return report_by_figures(
        "open-drain-without-pull-up",
        f"{chip.ref}.{pin.number}",
        (chip.ref, resistors[0][0].ref),
        f"{pin} can only pull low, and no resistor pulls it high, so the hysteresis through "
        f"{resistors[0][0].ref} depends on what is plugged into {others[0].device.ref}. Add a pull-up.",
        proved=False,
    )


def _is_push_pull(point: OperatingPoint, pin: DevicePin) -> bool:
    chip = pin.device
    if not chip.is_chip or pin.type != "output" or point.facts(chip).role_of(pin) is not PinRole.OUTPUT:
        return False
    if (
        get_functions(point, pin) & _CAN_LET_GO
        or _POWER_PIN.search(pin.name)
        or re.match("SDO|RO?$", pin.name)
    ):
        return False
    return chip.is_logic or chip.says(_SIGNAL_CHIP) or bool(point.facts(chip).get_of_pin(pin, "role"))


def _is_fed(point: OperatingPoint, pin: DevicePin) -> bool:
    """A buffer may be what makes a rail, or a virtual ground."""
    if rail := point.rails.get(pin.net):
        return (
            bool(rail.sources)
            or any(stage.device is not pin.device for stage in rail.fed_by)
            or pin.device.is_logic
        )
    return point.analysis.is_ground(pin.net) and (
        point.facts(pin.device).kind is not PartKind.OP_AMP
        or any(each.is_return for each in point.analysis.on(pin.net) if each.device is pin.device)
    )


def _list_rivals(point: OperatingPoint, pin: DevicePin) -> list[DevicePin]:
    """Gates or half bridges of one chip may work in parallel. Two transmitters are reported as crossed."""
    in_parallel = point.facts(pin.device).kind is not PartKind.OP_AMP
    sends = "UART_TX" in get_functions(point, pin)
    return [
        other
        for other in point.analysis.on(pin.net)
        if other is not pin
        and (other in point.signals or _is_push_pull(point, other))
        and not (other.device is pin.device and in_parallel)
        and not (sends and (other in point.signals or "UART_TX" in get_functions(point, other)))
    ]


def _is_input(point: OperatingPoint, pin: DevicePin) -> bool:
    if pin.device.role is Role.TRANSISTOR:
        return pin.name == "G" or (pin.name == "B" and point.facts(pin.device).value("polarity") == "N")
    return (
        pin.device.is_chip
        and point.facts(pin.device).role_of(pin) is PinRole.INPUT
        and pin.name not in ("+", "-")
    )


def _is_port(point: OperatingPoint, pin: DevicePin) -> bool:
    return pin.device.is_processor and point.facts(pin.device).role_of(pin) is PinRole.GPIO


def _is_pulled_up(point: OperatingPoint, pin: DevicePin, wiring: Wiring, readers: list[DevicePin]) -> bool:
    if any(get_rail_level(point, net) != LOW for _, net in wiring.pulls):
        return True
    for each in (pin, *readers):
        facts = point.facts(each.device)
        pull = facts.get_of_pin(each, "pull")
        is_control = each is not pin and re.search("RST|RESET|RUN|EN|SS|COMP|THR|TR", each.name)
        if (pull.value == "up" if pull else is_control) or facts.get_of_pin(each, "pull_amps"):
            return True
    others = [each for each in wiring.others if each not in readers]
    return bool(list_movers(point, others, HIGH)) or any(each.device.junctions for each in others)


def _list_loads(point: OperatingPoint, pin: DevicePin, wiring: Wiring) -> list[DevicePin]:
    """Lists what waits for this pin to drive it."""
    others = [each for each in wiring.others if each.device is not pin.device]
    buses = [p for p in others if p.device.is_chip and get_functions(point, p) & {"I2C_SDA", "I2C_SCL"}]
    if buses and not any(_is_port(point, each) for each in wiring.others):
        return buses
    loads = [each for each in others if _is_input(point, each) or each.device.is_led or each.device.is_load]
    loads += [
        each
        for each in others
        if each.device.role is Role.TRANSISTOR and each.name == "B" and each not in loads
    ]
    named = infer_net_functions(pin.net)
    if named & _SENT or ("UART_TX" in named and not any(each.device.is_chip for each in others)):
        loads += [each for each in others if each.device.is_connector and each not in point.signals]
    if list_movers(point, (each for each in wiring.others if each not in loads)):
        return []
    if any(part.role is Role.POTENTIOMETER or part.says("therm|photo|[NP]TC") for part in wiring.parts):
        return []
    # With both rails in reach, the pin only watches a divider, or an LED that lights by itself.
    rails = {net for _, net in wiring.pulls}
    for led in (each for each in loads if each.device.is_led and len(each.device.pins) == 2):
        far = led.device.across(led)[0]
        beyond = trace_wiring(point, far)
        rails |= {net for _, net in beyond.pulls} if beyond.nets else {far.net}
        if list_movers(point, beyond.others):
            return []
    return loads if len(rails) < 2 else []
