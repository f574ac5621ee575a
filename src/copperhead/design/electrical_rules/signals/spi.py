"""Chip selects, and capacitors that are too large for a serial line.

Not reported: the shared select of a daisy chain.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from copperhead.design.analysis.interfaces import trace_line
from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.pin_functions import infer_net_functions
from copperhead.design.electrical_rules.reporting import Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.signals.functions import (
    find_peripherals,
    get_functions,
    list_other_pins,
    list_pins_for,
)
from copperhead.design.electrical_rules.signals.pins import (
    HIGH,
    LOW,
    OPEN,
    find_held_level,
    is_active_low,
    trace_wiring,
)
from copperhead.design.electrical_rules.signals.standards import load_standard
from copperhead.design.facts.figure import format_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding
from copperhead.words import join_and

_MOST_FARADS = {
    **dict.fromkeys(("USB_DP", "USB_DM"), "usb_farads"),
    **dict.fromkeys(("I2C_SDA", "I2C_SCL"), "i2c_farads"),
    **dict.fromkeys(("SPI_MOSI", "SPI_MISO", "SPI_SCK", "UART_TX", "UART_RX", "DATA_IN"), "line_farads"),
    **dict.fromkeys(
        ("CAN_H", "CAN_L", "CAN_TX", "CAN_RX", "RS485_A", "RS485_B", "SWDIO", "SWCLK"), "line_farads"
    ),
}


def check_chip_selects(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that each SPI peripheral can be selected, and alone."""
    sharing: dict[tuple[str, str], list[DevicePin]] = defaultdict(list)
    for select, clock in find_peripherals(point, "SPI_CS", "SPI_SCK"):
        chip = select.device
        if not list_other_pins(point, clock, trace_line(point.analysis, clock)):
            continue
        # Tying the select is how a chip that also speaks I2C is put on I2C.
        has_i2c = bool(list_pins_for(point, chip, "I2C_SDA"))
        level, is_memory = (
            find_held_level(point, select),
            point.facts(chip).kind is PartKind.MEMORY or chip.says("^Memory"),
        )
        if has_i2c:
            is_stuck = level == LOW and _is_on_i2c(point, clock)
        else:
            is_stuck = (
                level == OPEN or (level == HIGH and is_active_low(select)) or (level == LOW and is_memory)
            )
        if is_stuck:
            fix = "Tie it high for I2C." if has_i2c else "Drive it from a port, with a pull-up."
            yield report_by_figures(
                "chip-select",
                chip.ref,
                (chip.ref, *trace_wiring(point, select).refs),
                f"The chip select {select} is always {level}, so the {chip.value} does not answer. {fix}",
                proved=False,
            )
        elif not level:
            yield Passed(chip, "chip select")
            for data in list_pins_for(point, chip, "SPI_MISO") or list_pins_for(point, chip, "SPI_MOSI"):
                lines = [min(trace_line(point.analysis, pin), default="") for pin in (select, data)]
                if all(lines):
                    sharing[lines[0], lines[1]].append(select)
    for selects in sharing.values():
        if len(refs := tuple(dict.fromkeys(pin.device.ref for pin in selects))) > 1:
            yield report_by_figures(
                "chip-select",
                " ".join(refs),
                (*refs, *(pin.device.ref for pin in list_other_pins(point, selects[0], [selects[0].net]))),
                f"{join_and(refs)} share their data line and one chip select, so they answer at once. "
                "Give each "
                "a select of its own.",
                proved=False,
            )


def _is_on_i2c(point: OperatingPoint, clock: DevicePin) -> bool:
    peers = (get_functions(point, pin) for pin in list_other_pins(point, clock, [clock.net]))
    return any(
        each & {"I2C_SCL", "SPI_SCK"} == {"I2C_SCL"} for each in (infer_net_functions(clock.net), *peers)
    )


def check_line_capacitors(point: OperatingPoint) -> Iterator[Finding]:
    """Checks that no capacitor to ground flattens a serial line."""
    analysis, seen = point.analysis, set()
    for device in analysis.devices:
        for pin in list_pins_for(point, device, *_MOST_FARADS):
            functions = get_functions(point, pin)
            is_select = "SPI_MISO" in functions and list_pins_for(
                point, device, "I2C_SDA"
            )  # an address pin then
            if (device.is_processor and not pin.name.startswith(("USB", "D+", "D-"))) or is_select:
                continue
            limits = (load_standard(_MOST_FARADS[each]) for each in sorted(functions & _MOST_FARADS.keys()))
            most = max(limits, key=lambda each: each.high)
            for part in (
                c for net in trace_line(analysis, pin, 47) for c in analysis.list_shunt_capacitors(net)
            ):
                if part not in seen and (part.farads or 0) > most.high:
                    seen.add(part)
                    yield report_by_figures(
                        "line-capacitor",
                        part.ref,
                        (part.ref, device.ref),
                        f"{part.ref} ({part.value}) loads the line of {pin}, which bears about "
                        f"{format_quantity(most.high, 'F')}. Remove it, or use a few tens of pF.",
                        most,
                    )
