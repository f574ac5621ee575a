"""Model-written circuits with matrices and repeats, each in one group."""

import random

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


def build_random_repeats(seed):
    """Copies of a random circuit, with their own values and turned resistors, beside an untidy matrix."""
    chance, board = random.Random(seed), Breadboard()
    places = ["in", "out", "a", "b", "c", "GND", "+5V", "COMMON"]
    symbols = {"R": 2, "C": 2, "L": 2, "LED": 2, "D": 2, "Switch:SW_Push": 2, "Transistor_BJT:BC847": 3}
    symbols |= {"Connector_Generic:Conn_01x03": 3, "R_Potentiometer": 3}
    chosen = [chance.choice(list(symbols)[2:]), *chance.choices(["R", "R", *symbols], k=chance.randint(1, 4))]
    parts = [
        (symbol, [start, *chance.sample([each for each in places if each != start], symbols[symbol] - 1)])
        for symbol, start in zip(chosen, ["in", "in", "a", "a", "out"], strict=False)
    ]
    for index in range(chance.randint(2, 5)):
        nets = {"in": f"IN{'_LONG' * (index == 1)}{index}", "out": f"OUT{index}"}
        nets |= {key: board.node() for key in "abc"}
        for symbol, ends in parts:
            turned = symbol in ("R", "C", "L") and chance.random() < 0.5
            own = [nets.get(each, each) for each in ends[:: -1 if turned else 1]]
            board.add(symbol, chance.choice(["1k", "4k7 1% 0.5W"]), *own)
    how = {"symbol": chance.choice(list(KEYS)), "diode": chance.choice(["to row", "at column", None])}
    add_keys(board, 2, 3, gaps={(0, chance.randrange(3))}, **how)
    add_key(board, "ROW1", "COL1", chance.choice(list(KEYS)), "from row", chance.randint(1, 2))
    add_host(board)
    return board
