"""Parts that are the wrong way round for the voltages on their pins.

Not reported: two-way suppressors, diode pairs and bridges, and LEDs in antiparallel or whose value says
"reverse".
"""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.analysis import Analysis
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.voltages import GROUND, NEGATIVE
from copperhead.design.electrical_rules.reporting import report_by_figures
from copperhead.design.electrical_rules.wiring.leds import is_port
from copperhead.design.facts.figure import Figure
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding

_COILS = ("K", "RLY", "RL", "M", "BZ", "LS", "L", "SOL")
_HARMLESS_VOLTS = 1.5
_FILTER_OHMS = 100
_PULL_OHMS = 1000
_LOGIC_VOLTS = 3  # no port pin rises far enough above a rail of this much to light an LED


def check_polarity(point: OperatingPoint) -> Iterator[Finding]:
    """Checks each polarised part against the voltages on its pins."""
    analysis = point.analysis
    for device in analysis.devices:
        if detail := describe_reversal(analysis, device):
            basis = _prove_reversed(point, device)
            advice = f"{detail} Swap the two connections."
            yield report_by_figures(
                "reversed-polarity", device.ref, (device.ref,), advice, basis, proved=bool(basis)
            )


def describe_reversal(analysis: Analysis, device: Device) -> str:
    """Says how the wiring shows a part to be reversed, or nothing."""
    return next(filter(None, _faults(analysis, device)), "")


def _prove_reversed(point: OperatingPoint, device: Device) -> Figure | None:
    """Gives the wrong voltage across a part that lies between two rails. A dark LED harms nothing."""
    if device.poles or device.is_chip:
        plus = [device.poles[0]] if device.poles else [pin for pin in device.pins if pin.is_supply]
        minus = [device.poles[1]] if device.poles else [pin for pin in device.pins if pin.is_return]
        pairs = list(zip(minus, plus, strict=False))
    else:
        pairs = [] if device.is_led else device.junctions
    held = (pair for pair in pairs if all(pin.net and not point.find_network(pin.net) for pin in pair))
    across = (point.find_across(high.net, low.net) for high, low in held)
    return next((volts for volts in across if volts and volts.low > _HARMLESS_VOLTS), None)


def _faults(analysis: Analysis, device: Device) -> Iterator[str]:
    if device.poles:
        plus, minus = device.poles
        biased = analysis.level(plus.net) == GROUND and _is_biased_high(analysis, minus.net)
        if biased or analysis.level(minus.net).is_above(analysis.level(plus.net)):
            yield (
                f"The {device.role} {device.ref} has its plus on {plus.net} and its minus on {minus.net}, "
                "which is the higher voltage. Reversed, it can burst or ruin the circuit."
            )
    elif device.is_chip:
        yield _swapped_supply(analysis, device)
    for anode, cathode in device.junctions:
        judge = _dark_led if device.is_led else _misplaced_diode
        if anode.net and cathode.net and (outcome := judge(analysis, anode, cathode)):
            yield (
                f"The {'LED' if device.is_led else 'diode'} {device.ref} has its anode on {anode.net} and "
                f"its cathode on {cathode.net}, so it {outcome}."
            )


def _is_biased_high(analysis: Analysis, net: str) -> bool:
    """A divider or filter from a positive rail, with nothing on it that could take it below ground."""
    ends = [end for _, end in analysis.resistors(net) if not analysis.is_ground(end)]
    quiet = all(
        pin.device.is_resistor or pin.device.role is Role.CAPACITOR or pin.type == "input"
        for pin in analysis.on(net)
    )
    return quiet and not analysis.is_rail(net) and bool(ends) and all(map(analysis.is_positive, ends))


def _swapped_supply(analysis: Analysis, chip: Device) -> str:
    supplies = [pin for pin in chip.pins if pin.is_supply and pin.net]
    returns = [pin for pin in chip.pins if pin.is_return and pin.net]
    pairs = [(low.net, high.net) for low in returns for high in supplies]
    if not pairs or not all(analysis.level(low).is_above(analysis.level(high)) for low, high in pairs):
        return ""
    return (
        f"{supplies[0]} is on {supplies[0].net} and {returns[0]} on {returns[0].net}, which is the higher "
        "voltage. A reversed supply destroys the chip."
    )


def _misplaced_diode(analysis: Analysis, anode: DevicePin, cathode: DevicePin) -> str:
    # The pin names of diode pairs are unreliable: KiCad's BAV99 is labelled as if it had a common anode.
    if len(anode.device.junctions) > 1 or anode.device.says("current.?reg|bi.?directional"):
        return ""
    top, bottom = analysis.level(anode.net), analysis.level(cathode.net)
    # Between two supplies of one sign, a diode in the forward direction is how one feeds the other.
    if top.is_above(bottom) and top.low >= 0 >= bottom.high and _exceeds_drop(analysis, anode, cathode):
        return "conducts all the time and shorts the supply"
    if bottom == GROUND and any(_is_switch_node(analysis, pin) for pin in analysis.on(anode.net)):
        return "shorts the regulator's switch to ground"
    if (
        top.is_above(GROUND)
        and _is_switched_low(analysis, cathode.net)
        and _spans_coil(analysis, anode, cathode)
    ):
        return "shorts the supply whenever the coil is switched on"
    if analysis.is_ground(anode.net):
        return ""
    beyond = analysis.on(*analysis.reach(cathode.net, _is_in_line))
    if _only_draws(analysis, anode) and any(pin.device.is_terminal for pin in beyond):
        return "blocks the supply that it should pass"
    return ""


def _exceeds_drop(analysis: Analysis, anode: DevicePin, cathode: DevicePin) -> bool:
    """Not so where the voltage may be the diode's own drop."""
    if analysis.level(cathode.net) == NEGATIVE:  # V- may be a battery's minus, with the diode in the return
        return False
    level = analysis.level(anode.net if analysis.is_positive(anode.net) else cathode.net)
    return max(-level.low, level.high) > 1


def _is_switch_node(analysis: Analysis, pin: DevicePin) -> bool:
    chip = pin.device
    steps_down = chip.is_regulator and chip.says("buck|step.?down") and analysis.is_grounded(chip)
    return steps_down and pin.name in ("SW", "LX", "PH", "OUT", "OUTPUT")


def _is_switched_low(analysis: Analysis, net: str) -> bool:
    switches = (pin for pin in analysis.on(net) if pin.device.role is Role.TRANSISTOR)
    return any(analysis.is_ground(far.net) for pin in switches for far in pin.device.across(pin))


def _spans_coil(analysis: Analysis, anode: DevicePin, cathode: DevicePin) -> bool:
    loads = (pin.device for pin in analysis.on(cathode.net))
    coils = (each for each in loads if each.prefix in _COILS or each.is_connector)
    return any(pin.net == anode.net for coil in coils for pin in coil.pins)


def _is_in_line(pin: DevicePin) -> bool:
    device = pin.device
    filters = device.ohms is not None and device.ohms <= _FILTER_OHMS
    return device.is_link or filters or device.role is Role.SWITCH


def _only_draws(analysis: Analysis, anode: DevicePin) -> bool:
    """Whether the anode is on a supply that nothing but this diode could feed."""
    rail = analysis.reach(anode.net, _is_in_line)
    others = [pin for pin in analysis.on(*rail) if pin is not anode and not _is_idle(pin)]
    fed_otherwise = any(analysis.is_positive(end) for _, end in analysis.resistors(*rail))
    return bool(others) and all(map(_is_load, others)) and not fed_otherwise


def _is_idle(pin: DevicePin) -> bool:
    device = pin.device
    weak = device.ohms is not None and device.ohms >= _PULL_OHMS
    listens = device.is_chip and pin.type == "input" and not pin.is_supply
    return weak or listens or _is_in_line(pin) or device.role is Role.CAPACITOR or device.is_led


def _is_load(pin: DevicePin) -> bool:
    """Not the supply pin of a chip that may make that voltage itself."""
    chip = pin.device
    draws = pin.is_supply or (chip.is_regulator and pin.name in ("VI", "VIN", "IN"))
    return draws and not chip.is_module and not chip.named("VBUS|V?REG.*|VDDH|VBAT")


def _dark_led(analysis: Analysis, anode: DevicePin, cathode: DevicePin) -> str:
    led = anode.device
    opposed = any((k.net, a.net) == (anode.net, cathode.net) for a, k in _junctions_on(analysis, anode.net))
    if opposed or led.says("revers|wrong|polarity|fault|error"):  # it may be there to show a reversed supply
        return ""
    top, bottom = _behind_resistor(analysis, anode), _behind_resistor(analysis, cathode)
    high, low = analysis.level(top), analysis.level(bottom)
    never = (
        low.is_above(high)
        or (high == GROUND and _is_port_alone(analysis, bottom))
        or (low.is_above(GROUND) and _is_switched_low(analysis, top) and len(analysis.on(top)) == 2)
        or (low.is_above(GROUND) and low.high >= _LOGIC_VOLTS and _is_port_alone(analysis, top, below=bottom))
    )
    return "can never light" if never else ""


def _junctions_on(analysis: Analysis, net: str) -> Iterator[tuple[DevicePin, DevicePin]]:
    return (pair for pin in analysis.on(net) if pin.device.is_led for pair in pin.device.junctions)


def _behind_resistor(analysis: Analysis, pin: DevicePin) -> str:
    """The net at the far end of the pin's series resistor, or else its own."""
    ends = [end for _, end in analysis.resistors(pin.net)]
    in_series = len(ends) == 1 and len(analysis.on(pin.net)) == 2 and not analysis.is_rail(pin.net)
    return ends[0] if in_series else pin.net


def _is_port_alone(analysis: Analysis, net: str, below: str = "") -> bool:
    """Whether only a port pin drives the net, from a chip with no supply other than `below`."""
    bystanders = (Role.CONNECTOR, Role.TEST_POINT)
    chips = [pin for pin in analysis.on(net) if pin.device.role not in bystanders and not pin.device.is_led]
    chips = [pin for pin in chips if pin.type != "input" and not pin.device.is_resistor]
    if analysis.is_rail(net) or len(chips) != 1 or not is_port(chips[0]):
        return False
    chip = chips[0].device
    supplies = {pin.net for pin in chip.pins if pin.is_supply and pin.net and pin.net != below}
    within = all(analysis.level(each).high <= analysis.level(below).low for each in supplies)
    return analysis.is_grounded(chip) and (not below or within)
