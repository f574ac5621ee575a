"""What a block is called, and where it stands in the flow. A name that is not certain gives way to the value
of the block's main part, which cannot be wrong."""

from __future__ import annotations

import re
from enum import IntEnum

from copperhead.design.analysis.functional_blocks.partition import (
    Gathering,
    Partition,
    is_analogue,
    is_hub,
    is_lamp,
)
from copperhead.design.analysis.interfaces import Protocol
from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role

_LONGEST = 24  # letters of a value or a rail's name in a caption


class Place(IntEnum):
    INLET = 0
    SUPPLY = 1
    INPUT = 2
    CONTROLLER = 3
    SUPPORT = 4
    FUNCTION = 5
    PANEL = 6
    CONNECTOR = 7
    HARDWARE = 8


# By what a symbol says of itself. Model-written, after KiCad's library names.
_CHIPS = (
    (r"^FPGA|\bFPGA\b", "FPGA", Place.CONTROLLER),
    (r"^CPLD|\bCPLD\b", "CPLD", Place.CONTROLLER),
    (r"^MCU_|microcontroller|\bMCU\b", "Microcontroller", Place.CONTROLLER),
    (r"^CPU", "Processor", Place.CONTROLLER),
    (r"^Memory_EEPROM|\bEEPROM\b|\b(AT|M)?24(C|LC|AA)\d", "EEPROM", Place.SUPPORT),
    (r"^Memory_Flash|flash memory|(serial|SPI|NOR|NAND) flash", "Flash memory", Place.SUPPORT),
    (r"^Memory|\b(S|D|SD|PS)RAM\b", "Memory", Place.SUPPORT),
    (r"^Oscillator|(crystal|clock) oscillator", "Oscillator", Place.SUPPORT),
    (r"^Timer_RTC|real.time clock", "Real-time clock", Place.SUPPORT),
    (r"^Power_Supervisor", "Supervisor", Place.SUPPORT),
    (r"^Reference_Voltage", "Voltage reference", Place.SUPPORT),
    (r"USB.{0,20}\bhub\b", "USB hub", Place.CONTROLLER),
    (r"USB.{0,12}(UART|serial)", "USB to serial", Place.INPUT),
    (r"^Interface_CAN_LIN.*\bCAN\b|CAN.transceiver|82C25[01]|TJA10[45]", "CAN interface", Place.FUNCTION),
    (r"RS.?485", "RS-485 interface", Place.FUNCTION),
    (r"RS.?232|\bMAX3?2[023]2", "RS-232 interface", Place.FUNCTION),
    (r"^Interface_Ethernet", "Ethernet", Place.FUNCTION),
    (r"^Interface_Expansion.*expander", "I/O expander", Place.FUNCTION),
    (r"^RF_GPS", "GNSS receiver", Place.FUNCTION),
    (r"^RF(_Module)?:.*(transceiver|radio|LoRa)", "Radio", Place.FUNCTION),
    (r"^Sensor_Current|^Amplifier_Current", "Current sense", Place.FUNCTION),
    (r"^Sensor", "Sensor", Place.FUNCTION),
    (r"^Driver_Motor", "Motor driver", Place.FUNCTION),
    (r"^Driver_FET.*half.?bridge", "Half bridge", Place.FUNCTION),
    (r"^Driver_FET", "Gate driver", Place.FUNCTION),
    (r"^Driver_LED", "LED driver", Place.FUNCTION),
    (r"^Analog_ADC", "ADC", Place.FUNCTION),
    (r"^Analog_DAC", "DAC", Place.FUNCTION),
    (r"^Analog_Switch", "Analogue switch", Place.FUNCTION),
    (r"^Amplifier_Audio", "Audio amplifier", Place.FUNCTION),
    (r"^Comparator", "Comparator", Place.FUNCTION),
    (r"^Logic_LevelTranslator|level.(shift|translat)", "Level shifter", Place.FUNCTION),
    (r"^Isolator", "Isolation", Place.FUNCTION),
    (r"^Relay", "Relay", Place.FUNCTION),
    (r"^Timer:.*55[56]", "Timer", Place.INPUT),
    (r"shift.register", "Shift register", Place.FUNCTION),
    (r"^(74x|4xxx).*counter", "Counter", Place.FUNCTION),
    (r"^Display|7.?segment(?!.*(decoder|driver|latch))", "Display", Place.PANEL),
    (r"^LED:", "LEDs", Place.PANEL),
)
_MEMORY_PINS = ("A7", "[OW]E#?", "(DQ?|I/?O|Q)[01]")
_COUNTABLE = ("er", "or", "ay", "bridge", "interface", "DC", "AC")
_CONNECTOR_KIND = re.compile(
    r"^conn|^(pin.?)?header|^socket|^screw|^terminal|male|^jst|^molex|^[SD]IL", re.IGNORECASE
)
_PLUGS = (
    (r"usb", "USB", "USB ports"),
    (r"\b(micro.?)?SD.card", "SD card", "SD cards"),
    (r"\b(SWD|JTAG|ISP|ICSP|UPDI)\b", "Programming", "Programming"),
    (r"(?<![A-Z])PMOD", "Pmod port", "Pmod ports"),
    (r"mikro.?BUS", "mikroBUS socket", "mikroBUS sockets"),
    (r"RJ.?45|8P8C", "RJ45 jack", "RJ45 jacks"),
    (r"audio.?jack", "Audio jack", "Audio jacks"),
)


def name_block(partition: Partition, block: Gathering, is_inlet: bool) -> tuple[Place, str]:
    """Gives a block's place in the flow, and its name."""
    lead = block.lead
    if partition.is_supply(block):
        return Place.INLET if is_inlet else Place.SUPPLY, _name_supply(partition, block, is_inlet)
    if block.chips:
        return _name_chip(block)
    if is_inlet:
        data = {
            net for line in partition.analysis.lines if line.protocol is Protocol.USB for net in line.nets
        }
        is_usb = any(part.says("usb") for part in block.anchors) or not data.isdisjoint(block.nets)
        return Place.INLET, "USB" if is_usb else "Battery" if lead.role is Role.BATTERY else "Power input"
    is_hardware = all(len(part.pins) <= 1 and part.role is not Role.TEST_POINT for part in block.parts)
    is_hardware &= any(part.role is Role.MECHANICAL for part in partition.parts)
    if lead.role is Role.MECHANICAL or (is_hardware and all(map(partition.analysis.is_ground, block.nets))):
        return Place.HARDWARE, "Mechanical"
    if block.anchors:
        place, name = _name_connectors(block)
        return Place.INPUT if _brings_signals(partition, block) else place, name
    return _name_network(block)


def name_part(part: Device) -> str:
    """Names a part by its value, or by its reference where that is too long or odd for a caption."""
    is_telling = re.fullmatch(rf"[\w .+/-]{{2,{_LONGEST}}}", part.value)
    return part.value if is_telling else part.ref


def name_connector(part: Device) -> str:
    """Gives a connector's value if that says what it is for, as MOTOR does, and not what it is."""
    is_name = re.fullmatch(r"[A-Za-z]{3,}\d?([ _/-][A-Za-z]+\d?)*|I2[CS]", part.value)
    is_own = part.value.casefold() != part.part.symbol.name.casefold() and not _CONNECTOR_KIND.search(
        part.value
    )
    return part.value if is_name and is_own and len(part.value) <= _LONGEST else ""


def _name_supply(partition: Partition, block: Gathering, is_inlet: bool) -> str:
    lead, analysis = block.lead, partition.analysis
    if lead.says("charger|charge (management|controller)") and not lead.says("pump"):
        return "Battery charger"
    if is_inlet:
        return "Power supply"
    made = [net for net in partition.stages[lead][1] if net and analysis.nets[net].named]
    rail = made[0].rpartition("/")[2] if len(made) == 1 else ""
    if not 0 < len(rail) <= _LONGEST:
        return "Regulator" if lead.is_regulator else name_part(lead)
    return f"{rail} {'regulator' if lead.is_regulator else 'supply'}"


def _name_chip(block: Gathering) -> tuple[Place, str]:
    lead = block.lead
    if lead.is_logic and block.count(Role.CRYSTAL):
        return Place.SUPPORT, "Oscillator"
    if lead.is_logic and (Place.PANEL, "Display") in map(_look_up, block.chips):
        return Place.FUNCTION, "Display"
    if known := _look_up(lead):
        place, name = known
        several = sum(chip.value == lead.value for chip in block.chips) > 1
        return place, f"{name}s" if several and name.endswith(_COUNTABLE) else name
    if all(map(lead.named, _MEMORY_PINS)) and not lead.is_processor:
        return Place.SUPPORT, "Memory"
    if lead.is_logic:
        buffers = all(
            chip.says(r"buffer|transceiver|74[A-Z]*(12[56]|24[0145]|54[01])\b") for chip in block.chips
        )
        name = "Buffers" if buffers else "Logic"
        return Place.FUNCTION, f"{name} and drivers" if block.count(Role.TRANSISTOR) > 1 else name
    if is_analogue(lead) and not lead.says("compar"):
        return Place.FUNCTION, "Amplifier" if lead.says("ampl|op.?amp") else name_part(lead)
    return Place.CONTROLLER if is_hub(lead) else Place.FUNCTION, name_part(lead)


def _look_up(chip: Device) -> tuple[Place, str] | None:
    """Its library decides. Words do only if they agree: a clock may have memory, and mention an MCU."""
    is_controller = chip.is_processor and is_hub(chip)
    rows = [
        (pattern, place, name)
        for pattern, name, place in _CHIPS
        if chip.says(pattern) and (is_hub(chip) if place is Place.CONTROLLER else not is_controller)
    ]
    by_library = [row for row in rows if chip.says(f"^(?:{row[0]})")]
    return (by_library or rows)[0][1:] if by_library or len(rows) == 1 else None


def _brings_signals(partition: Partition, block: Gathering) -> bool:
    """Whether a connector leads mostly to inputs, on a board with no controller to stand first."""
    analysis, own = partition.analysis, partition.signals(block)
    beyond = [net for _, net in analysis.resistors(*own) if not partition.is_rail(net)]
    types = [pin.type for pin in analysis.on(*own, *beyond) if pin.is_logic]
    return 2 * types.count("input") > len(types) and not any(map(is_hub, partition.parts))


def _name_connectors(block: Gathering) -> tuple[Place, str]:
    plugs = block.anchors
    for pattern, one, several in _PLUGS:
        if all(plug.says(pattern) for plug in plugs):
            name = several if plugs[1:] else one
            return Place.INPUT if name == "USB" else Place.CONNECTOR, name
    if block.count(Role.TRANSISTOR):
        return Place.FUNCTION, _name_stages(block)
    return Place.CONNECTOR, "Connectors" if plugs[1:] else "Connector"


def _name_network(block: Gathering) -> tuple[Place, str]:
    parts, switches = block.parts, block.count(Role.SWITCH)
    lamps = sum(map(is_lamp, parts))
    if block.count(Role.TEST_POINT) == len(parts):
        return Place.CONNECTOR, "Test points"
    if all(part.is_capacitor for part in parts):
        return Place.CONNECTOR, "Decoupling"
    if block.count(Role.CRYSTAL):
        return Place.SUPPORT, "Clock"
    if all(part.says("encoder") for part in parts if part.role is Role.SWITCH) and switches:
        return Place.PANEL, "Encoders" if switches > 1 else "Encoder"
    if switches > lamps:
        is_matrix = switches > 3 and 2 * block.count(Role.DIODE) > switches
        return Place.PANEL, "Key matrix" if is_matrix else "Switches" if switches > 1 else "Switch"
    if block.count(Role.TRANSISTOR):
        return Place.FUNCTION, _name_stages(block)
    if lamps:
        return Place.PANEL, "Switches and LEDs" if switches else "LEDs" if lamps > 1 else "LED"
    return Place.PANEL, "Other parts"


def _name_stages(block: Gathering) -> str:
    transistors = block.count(Role.TRANSISTOR)
    name = "LED driver" if sum(map(is_lamp, block.parts)) >= transistors else "Transistor stage"
    return f"{name}s" if transistors > 1 else name
