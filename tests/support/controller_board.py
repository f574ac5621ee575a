"""A model-written board of many functions, all in one group."""

from support.breadboard import Breadboard


def build_controller_board(relays=2):
    """Gives the board, and the references of each function."""
    board, made = Breadboard(), {}
    add = board.add
    made["inlet"] = [
        add("Connector:Barrel_Jack", "12V", "RAW", "GND"),
        add("Fuse", "1A", "RAW", "FUSED"),
        add("D_Schottky", "SS14", "+12V", "FUSED"),
        add("D_TVS", "SMAJ15A", "+12V", "GND"),
    ]
    made["5 V"] = [
        add("Regulator_Linear:L7805", "L7805", "+12V", "GND", "+5V"),
        add("C", "10uF", "+12V", "GND"),
        add("C", "22uF", "+5V", "GND"),
        add("R", "1k", "+5V", lamp := board.node()),
        add("LED", "Green", "GND", lamp),
    ]
    pins = {"4": "+5V", "6": "+5V", "18": "+5V", "3": "GND", "7": "XIN", "8": "XOUT", "29": "RESET"}
    pins |= {"27": "SDA", "28": "SCL", "30": "RXD", "31": "TXD", "32": "DE"}
    pins |= {str(12 + n): f"DRIVE{n}" for n in range(relays)} | {"23": "KEY0", "24": "KEY1"}
    made["controller"] = [
        add("MCU_Microchip_ATmega:ATmega328P-A", "ATmega328P", pins=pins),
        add("Crystal", "16MHz", "XIN", "XOUT"),
        *(add("C", "22pF", net, "GND") for net in ("XIN", "XOUT")),
        add("R", "10k", "+5V", "RESET"),
        add("Switch:SW_Push", "Reset", "RESET", "GND"),
        *(add("C", "100nF", "+5V", "GND") for _ in range(3)),
    ]
    made["memory"] = [
        add("Memory_EEPROM:24LC02", "24LC02", "GND", "GND", "GND", "GND", "SDA", "SCL", "GND", "+5V"),
        *(add("R", "4.7k", "+5V", net) for net in ("SDA", "SCL")),
        add("C", "100nF", "+5V", "GND"),
    ]
    made["RS-485"] = [
        add("Interface_UART:MAX485E", "MAX485", "RXD", "DE", "DE", "TXD", "GND", "A", "B", "+5V"),
        add("R", "120", "A", "B"),
        add("C", "100nF", "+5V", "GND"),
        board.header("A", "B", "GND"),
    ]
    for n in range(relays):
        base, coil, *contacts = (board.node() for _ in range(5))
        made[f"relay {n}"] = [
            add("R", "1k", f"DRIVE{n}", base),
            add("R", "10k", base, "GND"),
            add("Transistor_BJT:BC847", "BC847", base, "GND", coil),
            add("D", "1N4148", "+12V", coil),
            add("Relay:SANYOU_SRD_Form_C", "SRD-12", contacts[0], "+12V", *contacts[1:], coil),
            board.header(*contacts),
        ]
    made["keys"] = [add("Switch:SW_Push", "Key", f"KEY{n}", "GND") for n in range(2)]
    made["holes"] = [add("Mechanical:MountingHole", "M3") for _ in range(4)]
    return board, made
