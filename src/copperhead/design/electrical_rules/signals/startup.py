"""Strapping pins, enables and resets that keep a chip from running, and pins that are not to be used.

Not reported: unused units, lockout dividers, and a WP pin with a jumper, a test point or a DNP part on it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.signals.functions import (
    find_peripherals,
    get_functions,
    list_pins_for,
)
from copperhead.design.electrical_rules.signals.pins import (
    BETWEEN,
    HIGH,
    LOW,
    OPEN,
    OPPOSITE,
    Rest,
    find_held_level,
    find_rest,
    get_rail_level,
    is_active_low,
    is_fixed,
    is_in_unused_unit,
    list_chips,
    list_movers,
    trace_wiring,
)
from copperhead.design.facts.figure import MODEL_WRITTEN, format_quantity
from copperhead.design.facts.lookup import Fact
from copperhead.design.facts.schema import PinRole
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding
from copperhead.words import join_and

_STRAPS, _CONTROLS = "strapping pins", "enables and resets"
_UNKNOWN_LEVEL = 'the level that a pin rests at ("sources", "signals" or "settings")'
_STOPS = r"N?(RESET|RST|MCLR|MR|(SR)?CLR|SHDN|SHUTDOWN|SD|SLEEP|STBY|STANDBY|PD|PWDN)(_?N)?"
_STARTS = r"N?(EN|ENABLE|OE|CKEN)(_?N)?"
_MOST_RESET_SECONDS = 0.9


def check_straps(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that each strapping pin rests at the level with which its chip starts."""
    for chip in list_chips(point):
        facts = point.facts(chip)
        for pin, wanted in ((pin, fact) for pin in chip.pins if (fact := _find_strap(point, pin))):
            rest, wiring = find_rest(point, pin), trace_wiring(point, pin)
            movers = list_movers(point, wiring.others, wanted.value)
            pull = facts.get_of_pin(pin, "pull")
            floats = rest.level == OPEN and pull and not any(_holds(each) for each in movers)
            if rest.level in (OPPOSITE[wanted.value], BETWEEN) or floats:
                effect = facts.get_of_pin(pin, "otherwise")
                yield report_by_figures(
                    "wrong-strap",
                    f"{chip.ref}.{pin.number}",
                    (*wiring.refs, chip.ref),
                    f"{pin} has to be {wanted.value} while the {chip.value} starts, but "
                    f"{_word_rest(point, pin, rest)}, so the chip "
                    f"{effect.value.rstrip('.') if effect else 'may start in another mode'}. Pull it "
                    f"{wanted.value} with 10k, and move what pulls it {OPPOSITE[wanted.value]} to "
                    "another pin.",
                    wanted.basis,
                    rest.volts,
                    proved=rest.level == OPPOSITE[wanted.value] and not movers and _is_firm(point, pin),
                )
            elif rest.level == wanted.value:
                yield Passed(chip, _STRAPS)
            else:
                yield NotChecked(chip, _STRAPS, _UNKNOWN_LEVEL)


def check_controls(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that each enable and reset can reach the level at which its chip runs."""
    for chip in list_chips(point):
        for pin in chip.pins:
            if (wanted := _find_need(point, pin)) and not is_in_unused_unit(pin):
                yield from _judge_control(point, pin, wanted)
                if _is_reset(point, pin):
                    yield from _judge_reset_capacitors(point, pin, wanted.value)


def check_reserved_pins(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that nothing is wired to a pin which its chip keeps for itself."""
    for chip in list_chips(point):
        facts = point.facts(chip)
        for pin, why in ((pin, fact) for pin in chip.pins if (fact := facts.get_of_pin(pin, "reserved"))):
            others = [each.device for each in point.analysis.on(pin.net) if each.device is not chip]
            # A header may bring every pin out, and a second memory may share the flash's bus.
            users = [
                d
                for d in others
                if not d.is_connector and d.role is not Role.TEST_POINT and not d.says("^Memory")
            ]
            if not users:
                yield Passed(chip, "reserved pins")
                continue
            refs = [] if is_fixed(point, pin.net) else [*dict.fromkeys(each.ref for each in users)]
            yield report_by_figures(
                "reserved-pin",
                f"{chip.ref}.{pin.number}",
                (chip.ref, *refs),
                f"{pin} is wired to {join_and(refs or [pin.net], limit=4)}, but is reserved: "
                f"{why.value.rstrip('.')}. Leave it open, and use another pin.",
                why.basis,
            )


def check_write_protection(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that an I2C memory which only the board's own processor reaches can be written."""
    for (data,) in find_peripherals(point, "I2C_SDA"):
        chip = data.device
        for pin in chip.named("WP|WC") if chip.says("^Memory|EEPROM|FRAM") else ():
            wiring = trace_wiring(point, pin)
            has_access = any(each.device.role is Role.TEST_POINT for each in wiring.others)
            if find_held_level(point, pin) != HIGH or has_access:
                yield Passed(chip, "write protection")
            elif point.analysis.left_off(wiring.nets, lambda _: True) or not any(
                each.device.is_processor for each in trace_wiring(point, data).others
            ):
                yield NotChecked(chip, "write protection", "whether the memory is only to be read")
            else:
                yield report_by_figures(
                    "write-protected",
                    chip.ref,
                    (*wiring.refs, chip.ref),
                    f"{pin} is always high, so the {chip.value} can never be written on the board. Unless it "
                    "is programmed before assembly, tie the pin low or drive it from a port.",
                    proved=False,
                )


def _find_strap(point: OperatingPoint, pin: DevicePin) -> Fact | None:
    """On many STM32 a port doubles as BOOT0, which only the net's name may show."""
    fact = point.facts(pin.device).get_of_pin(pin, "strap")
    if not fact and pin.device.says("^MCU_ST_STM32") and "BOOT0" in (pin.name, pin.net.rpartition("/")[2]):
        is_own = pin.name in ("BOOT0", "PH3", "PB8", "PB9", "PF11")
        return Fact(LOW, f"{MODEL_WRITTEN}: by the name BOOT0") if is_own else None
    return fact


def _holds(mover: DevicePin) -> bool:
    return mover.device.role is not Role.SWITCH or len({pin.net for pin in mover.device.pins} - {""}) > 2


def _is_firm(point: OperatingPoint, pin: DevicePin) -> bool:
    """An inner pull's strength is only typical, so a weak resistor against it proves nothing."""
    pulls = trace_wiring(point, pin).pulls
    return is_fixed(point, pin.net) or any((part.ohms or 0) <= 12e3 for part, _ in pulls)


def _word_rest(point: OperatingPoint, pin: DevicePin, rest: Rest) -> str:
    if is_fixed(point, pin.net):
        return f"it is tied to {pin.net}"
    if rest.level == OPEN:
        return "it floats"
    refs = trace_wiring(point, pin).refs
    level = f"at {format_quantity(round(rest.volts.mid, 2), 'V')}" if rest.volts else rest.level
    return f"it rests {level} with {join_and(refs, limit=4) if refs else 'only its inner pull'}"


def _find_need(point: OperatingPoint, pin: DevicePin) -> Fact | None:
    """Without a fact, a name says which level runs the chip only where the symbol marks its polarity."""
    chip, facts = pin.device, point.facts(pin.device)
    if fact := facts.get_of_pin(pin, "needs"):
        return fact
    if facts.role_of(pin) not in (PinRole.INPUT, PinRole.GPIO) or facts.get_of_pin(pin, "strap"):
        return None
    level = ""
    if re.fullmatch("S|RS|STBY?", pin.name) and list_pins_for(point, chip, "CAN_H"):
        level = HIGH if is_active_low(pin) else LOW
    elif re.fullmatch(_STOPS, pin.name) or (chip.is_processor and re.match(r"RESET/|RUN$", pin.name)):
        level = HIGH if is_active_low(pin) or pin.name == "RUN" else ""
    elif re.fullmatch(_STARTS, pin.name):
        level = LOW if is_active_low(pin) else HIGH if pin.name.startswith("EN") else ""
    return Fact(level, f"{MODEL_WRITTEN}: by the pin's name") if level else None


def _is_reset(point: OperatingPoint, pin: DevicePin) -> bool:
    return pin.device.is_processor or ("RESET" in get_functions(point, pin) and not pin.device.is_logic)


def _judge_control(point: OperatingPoint, pin: DevicePin, wanted: Fact) -> Iterator[Outcome]:
    chip, rest, wiring = pin.device, find_rest(point, pin), trace_wiring(point, pin)
    able = movers = list_movers(point, wiring.others, wanted.value)
    if _is_reset(point, pin) and chip.is_processor:  # a button or a programmer only ever asserts it
        movers = [
            each for each in able if _holds(each) and (not each.device.is_connector or each in point.signals)
        ]
    is_divided = len({get_rail_level(point, net) for _, net in wiring.pulls}) > 1
    is_lockout = is_divided and point.facts(chip).get_of_pin(pin, "threshold")
    if (
        not wiring.pulls
        and not is_fixed(point, pin.net)
        and not able
        and rest.level == OPPOSITE[wanted.value]
    ):
        return  # `floating-control` has it
    # Against an inner pull, a resistor to the wrong rail may leave the pin at neither level.
    is_dragged = rest.level == BETWEEN and {get_rail_level(point, net) for _, net in wiring.pulls} == {
        OPPOSITE[wanted.value]
    }
    if (rest.level == OPPOSITE[wanted.value] or is_dragged) and not movers and not is_lockout:
        effect = point.facts(chip).get_of_pin(pin, "otherwise")
        yield report_by_figures(
            "held-inactive",
            f"{chip.ref}.{pin.number}",
            (*wiring.refs, chip.ref),
            f"The {chip.value} runs only with {pin} {wanted.value}, but "
            f"{_word_rest(point, pin, rest)}, so the "
            f"chip {effect.value.rstrip('.') if effect else 'never works'}. Tie or pull the pin "
            f"{wanted.value}.",
            wanted.basis,
            rest.volts,
            proved=not able and not is_dragged and _is_firm(point, pin),
        )
    elif rest.level == wanted.value or movers:
        yield Passed(chip, _CONTROLS)
    elif not is_lockout and (rest.level != OPEN or not point.facts(chip).get_of_pin(pin, "pull")):
        yield NotChecked(
            chip, _CONTROLS, 'the pull inside an open pin ("pull")' if rest.level == OPEN else _UNKNOWN_LEVEL
        )


def _judge_reset_capacitors(point: OperatingPoint, pin: DevicePin, runs_at: str) -> Iterator[Finding]:
    wiring = trace_wiring(point, pin)
    ends = {
        each.device: get_rail_level(point, each.device.across(each)[0].net)
        for each in wiring.others
        if each.device.is_capacitor and len(each.device.pins) == 2
    }
    ohms = min(
        (part.ohms for part, net in wiring.pulls if part.ohms and get_rail_level(point, net) == runs_at),
        default=0,
    )
    for capacitor, level in ends.items():
        seconds = ohms * (capacitor.farads or 0)
        if level == runs_at and OPPOSITE[runs_at] not in ends.values():
            said = (
                "goes to the level at which the chip runs, so it gives no reset at power-up. Wire it "
                f"{'to ground' if runs_at == HIGH else 'to the supply'}"
            )
        elif level and seconds > _MOST_RESET_SECONDS:
            said = f"holds the chip in reset for about {format_quantity(seconds, 's')}. Use 100 nF to 1 µF"
        else:
            continue
        yield report_by_figures(
            "reset-capacitor",
            capacitor.ref,
            (capacitor.ref, *wiring.refs, pin.device.ref),
            f"{capacitor.ref} ({capacitor.value}) on {pin} {said}.",
            proved=False,
        )
