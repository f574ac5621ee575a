"""Random changes to an imported intent. Each takes an `Editor` and a source of chance."""

from support.revisions import RESISTOR

CAPACITOR = {"libId": "Device:C", "value": "100n", "footprint": "Capacitor_SMD:C_0603_1608Metric"}
TRANSISTOR = {"libId": "Transistor_BJT:BC847", "value": "BC847", "footprint": "Package_TO_SOT_SMD:SOT-23"}
MEMORY = {
    "libId": "Memory_EEPROM:24LC02",
    "value": "24LC02",
    "footprint": "Package_SO:SOIC-8_3.9x4.9mm_P1.27mm",
}
_TWO_PINS = ("Device:R_US", "Device:L", "Device:C_Small", "Device:D_Schottky", "Device:FerriteBead")


def get_ref(pin):
    return pin.partition(".")[0]


def list_pins(editor, kinds=(None,), group=None):
    """Lists the wired pins on such nets, but for those that are stacked or on a sheet that is used twice."""
    uses = [sheet.file for sheet in editor.sheets]
    free = {
        f"{part.ref}.{pin.pin.number}"
        for sheet in editor.sheets
        for part in sheet.parts
        for pin in part.pins
        if uses.count(sheet.file) == 1 and sum(each.at == pin.at for each in part.pins) == 1
    }
    groups = {part["ref"]: part["group"] for part in editor.intent["parts"]}
    pins = [pin for net in editor.intent["nets"] if net.get("kind") in kinds for pin in net["pins"]]
    found = [pin for pin in pins if pin in free]
    return [pin for pin in found if groups[get_ref(pin)] == group] or found


def _pick(editor, chance, *kinds, near=None):
    group = near and editor.part(get_ref(near))["group"]
    return chance.choice(
        list_pins(editor, kinds or (None,), group) or list_pins(editor, (None, "power", "ground"))
    )


def _group_of(editor, pin):
    return editor.part(get_ref(pin))["group"]


def add_led(editor, chance):
    editor.add_led(_pick(editor, chance), _pick(editor, chance, "ground"))


def add_bypass(editor, chance):
    pin = _pick(editor, chance, "power")
    editor.add("C", CAPACITOR, _group_of(editor, pin), {"1": pin, "2": _pick(editor, chance, "ground")})


def add_driver(editor, chance):
    pin = _pick(editor, chance)
    group, rail = _group_of(editor, pin), _pick(editor, chance, "power")
    base = editor.add("R", RESISTOR, group, {"1": pin, "2": None})
    driver = editor.add(
        "Q", TRANSISTOR, group, {"1": f"{base}.2", "2": _pick(editor, chance, "ground"), "3": None}
    )
    editor.add("R", RESISTOR, group, {"1": rail, "2": f"{driver}.3"})


def add_chip(editor, chance):
    data, rail, ground = (
        _pick(editor, chance),
        _pick(editor, chance, "power"),
        _pick(editor, chance, "ground"),
    )
    pins = dict.fromkeys("1234", ground) | {"5": data, "6": _pick(editor, chance), "7": None, "8": rail}
    editor.add("U", MEMORY, chance.choice([_group_of(editor, data), "Storage"]), pins)


def insert_resistor(editor, chance):
    pin = _pick(editor, chance)
    resistor = editor.add("R", RESISTOR, _group_of(editor, pin), {"1": pin, "2": None})
    editor.move(pin, f"{resistor}.2")


def remove_part(editor, chance):
    for ref in editor.twins(chance.choice(editor.intent["parts"])["ref"]):
        editor.remove(ref)


def change_value(editor, chance):
    value = chance.choice(["4.7k", "22uF 25V X7R 10%", 'a "long" ${TITLE} (text)'])
    for ref in editor.twins(chance.choice(editor.intent["parts"])["ref"]):
        editor.part(ref)["value"] = value


def move_pin(editor, chance):
    pin = _pick(editor, chance, None, None, "power", "ground")
    other = _pick(
        editor, chance, *chance.choice([(None,), ("power", "ground")]), near=chance.choice([pin, None])
    )
    if other not in editor.net_of(pin)["pins"]:
        editor.move(pin, other)


def open_pin(editor, chance):
    editor.move(_pick(editor, chance, None, "power", "ground"), None)


def rename_net(editor, chance):
    net = editor.net_of(_pick(editor, chance, *chance.choice([(None,), ("power", "ground")])))
    net["name"] = f"{chance.choice(['N', 'A_LONGER_NAME_', 'A/B'])}{chance.randrange(1000)}"


def swap_symbol(editor, chance):
    placed = [part for sheet in editor.sheets for part in sheet.parts]
    if refs := [part.ref for part in placed if sorted(pin.number for pin in part.symbol.pins) == ["1", "2"]]:
        lib_id = chance.choice(_TWO_PINS)
        for ref in editor.twins(chance.choice(refs)):
            editor.part(ref)["libId"] = lib_id


EDITS = (
    *(add_led, add_bypass, add_driver, add_chip, insert_resistor),
    *(remove_part, change_value, move_pin, open_pin, rename_net, swap_symbol),
)
