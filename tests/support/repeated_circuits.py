"""Model-written circuits with matrices and repeats, each in one group."""

from support.breadboard import Breadboard

MCU = "MCU_Microchip_ATmega:ATmega328P-P"
PORT_PINS = (
    2,
    14,
    3,
    23,
    4,
    15,
    5,
    24,
    6,
    16,
    11,
    25,
    12,
    17,
    13,
    26,
    18,
    27,
    19,
    28,
)  # no two are neighbours
# Each switch's pins on its one contact, and on its other.
KEYS = {
    "Switch:SW_Push": ((1,), (2,)),
    "Switch:SW_Push_45deg": ((1,), (2,)),
    "Switch:SW_Push_Dual": ((1, 3), (2, 4)),
    "Switch:SW_MEC_5E": ((1, 2), (3, 4)),
    "Switch:SW_Push_LED": ((1,), (2,)),
    "Device:RotaryEncoder_Switch": (("S1",), ("S2",)),
}


def add_host(board):
    """Gives each net that has a name, but for the rails, a pin of a microcontroller."""
    nets = [net for net in board.nets if not net.startswith("?") and net not in board.kinds]
    return board.add(MCU, "ATmega328P", pins={7: "+5V", 8: "GND", **dict(zip(PORT_PINS, nets, strict=False))})


def add_key(board, row, column, symbol="Switch:SW_Push", diode="to row", switches=1, **more):
    """Returns the first switch. `diode` is "to row", "from row", "at column" or None."""
    joint = board.node() if diode else row
    near, far = (row, column) if diode == "at column" else (column, row)
    pins = dict.fromkeys(KEYS[symbol][0], near) | dict.fromkeys(KEYS[symbol][1], joint) | more
    refs = [board.add(symbol, "Key", pins=pins) for _ in range(switches)]
    if diode:
        board.add("D", "1N4148", *((far, joint) if diode == "to row" else (joint, far)))
    return refs[0]


def add_keys(board, rows, columns, prefix="", gaps=(), **how):
    return {
        (row, column): add_key(board, f"{prefix}ROW{row}", f"{prefix}COL{column}", **how)
        for row in range(rows)
        for column in range(columns)
        if (row, column) not in gaps
    }


def build_odd_keyboard():
    """Has a gap, an encoder, two switches on one diode, two keys at one crossing, and a second matrix."""
    board = Breadboard()
    keys = add_keys(board, 3, 4, gaps={(0, 3), (1, 1), (2, 2)})
    add_key(board, "ROW0", "COL3", "Device:RotaryEncoder_Switch", A="ENC_A", B="ENC_B", C="GND")
    keys[2, 2] = add_key(board, "ROW2", "COL2", switches=2)
    add_key(board, "ROW1", "COL0", diode="from row")
    pad = add_keys(board, 2, 2, "PAD_", symbol="Switch:SW_Push_45deg")
    add_host(board)
    return board, keys, pad


def add_lamps(board, count):
    """The values differ in length, and every other resistor is the other way round."""
    found = []
    for index in range(count):
        joint = board.node()
        ends = (f"LAMP{count - index}", joint)[:: 1 if index % 2 else -1]
        found.append(
            (
                board.add("LED", "Red" if index else "Warm white", "GND", joint),
                board.add("R", f"{10**index}R", *ends),
            )
        )
    return found[::-1]


def add_drivers(board, count):
    found = []
    for index in range(1, count + 1):
        gate, drain = board.node(), board.node()
        found.append(
            (
                board.add("Transistor_FET:2N7002", "2N7002", gate, "GND", drain),
                board.add("R", "100", f"DRIVE{index}", gate),
                board.add("R", "100k", gate, "GND"),
                board.add("D", "1N4148", "+12V", drain),
                board.header("+12V", drain, value=f"Load {index}"),
            )
        )
    return found


def add_jumpers(board, count):
    return [
        (
            board.add("Jumper:SolderJumper_2_Open", "Address", f"A{index}", "+5V"),
            board.add("R", "10k", f"A{index}", "GND"),
        )
        for index in range(count)
    ]


def add_cell_ladder(board, cells):
    """A resistor from each tap of a battery, and a capacitor from each filtered tap to the next."""
    board.header(*(f"?tap{index}" for index in range(cells + 1)), value="Balance")
    arms = [board.add("R", "100", f"?tap{index}", f"VC{index}") for index in range(cells + 1)]
    return arms, [board.add("C", "100n", f"VC{index + 1}", f"VC{index}") for index in range(cells)]
