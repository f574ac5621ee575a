"""Gives a net the name that it is to have in KiCad's netlist."""

from __future__ import annotations

from collections.abc import Iterable

from copperhead.design.analysis.voltages import is_negative
from copperhead.design.circuit import Net
from copperhead.design.importing.nets import answers_to
from copperhead.geometry import DOWN, UP
from copperhead.kicad.markup import escape_net_name, unescape_text
from copperhead.kicad.netlist import NetlistNet
from copperhead.kicad.schematic.connectivity import NetName, read_power_name
from copperhead.kicad.schematic.items import Label
from copperhead.kicad.sexpr import Node
from copperhead.legibility.spatial import measure_manhattan
from copperhead.revision.drawing.fields import set_fields
from copperhead.revision.drawing.habits import (
    LabelStyle,
    choose_label,
    choose_power_symbol,
    name_power_symbol,
)
from copperhead.revision.drawing.wiring import Style, draw_name, is_more_crowded, with_text
from copperhead.revision.model.document import Document, Spot, Use
from copperhead.revision.model.page import Item, Page, Placed
from copperhead.revision.model.pieces import find_piece


def choose_style(document: Document, page: Page, net: Net, kind: str, text: str) -> Style:
    """Chooses how a name of some kind is drawn for a net."""
    if kind in ("power", "hidden_pin"):
        return choose_power_symbol(
            document, page, text, DOWN if net.kind == "ground" or is_negative(text) else UP
        )
    return choose_label(document, page, kind, text)


def is_right(name: NetName, net: Net) -> bool:
    """Tells whether this name makes the net what the intent calls it."""
    return answers_to(NetlistNet(("" if name.is_global else name.sheet) + name.text, (), name.text), net.name)


def spell_for_sheet(net: Net, sheet: str) -> str:
    """Leaves out of `Left/IN` what KiCad itself adds on the sheet /Left/."""
    path, _, text = unescape_text(net.name).rpartition("/")
    return text if path and sheet.endswith(f"/{path.lstrip('/')}/") else unescape_text(net.name)


def list_renamable(document: Document, spot: Spot, net: Net) -> list[NetName]:
    """Lists the names to change, if the net is wrongly named and neither a bus nor a hidden pin names it."""
    names = document.connections.names.get(document.find_net(spot), [])
    if not names or is_right(names[0], net):
        return []
    chosen = [name for name in names if name.text == names[0].text]
    if any(name.is_member or name.kind == "hidden_pin" for name in chosen):
        return []
    # What a sheet calls its port is no part of the name, and its other uses may call their nets otherwise.
    shared = [name for name in chosen if document.uses[name.sheet].page.is_shared and not name.is_global]
    return chosen if names[0] in shared else [name for name in chosen if name not in shared]


def rename(document: Document, renames: Iterable[tuple[Net, list[NetName]]]) -> None:
    """Changes names. They are all found before any changes, so two nets can exchange theirs."""
    labels: dict[Item[Label], tuple[Use, str]] = {}
    ports: dict[Use, dict[str, str]] = {}
    for net, names in renames:
        for name in names:
            use = document.uses[name.sheet]
            text = spell_for_sheet(net, "" if names[0].is_global else names[0].sheet)
            piece = find_piece(use.page, name.at)
            for item in piece.labels:
                if (item.value.kind, item.value.text.at) == (name.kind, name.at):
                    labels[item] = use, text
            if name.kind == "hierarchical_label":
                for number in range(len(use.page.uses)):
                    ports.setdefault(Use(use.page, number), {})[name.text] = text
            for symbol in piece.power_symbols:
                if read_power_name(symbol.value[0]) == name.text and symbol.value[0].pins[0].at == name.at:
                    _rename_power_symbol(document, use.page, symbol, text)
    for use, texts in ports.items():
        _rename_sheet_pins(document, use, texts)
    for item, (use, text) in labels.items():
        _rename_label(document, use.page, item, text)


def _rename_power_symbol(document: Document, page: Page, item: Placed, text: str) -> None:
    old = item.value[0]
    stock = document.find_symbol(f"power:{text}") if old.lib_id.startswith("power:") else None
    if not (stock and stock.body(1) == old.symbol.body(1)):
        stock = None
    if (symbol := name_power_symbol(stock or old.symbol, text, page)) is not old.symbol:
        page.change(item, page.embed(item.node, symbol), symbol)
    set_fields(document, page, item, {"Value": escape_net_name(text)})


def _rename_sheet_pins(document: Document, use: Use, texts: dict[str, str]) -> None:
    def change(child: Node) -> Node:
        new = texts.get(unescape_text(child.atom(1))) if child.atom(0) == "pin" else None
        return child if new is None else with_text(child, new)

    if found := document.find_parent(use):
        parent, box = found
        # A parent that is used twice has one sheet symbol for two uses.
        if parent.number == 0:
            parent.page.change(box, box.node.map_children(change))


def _rename_label(document: Document, page: Page, item: Item[Label], text: str) -> None:
    renamed, label = with_text(item.node, text), item.value
    piece = find_piece(page, label.text.at)
    if piece.tips and is_more_crowded(document, page, item.node, renamed):
        page.remove(item)
        style = LabelStyle(label.kind, text, label.shape, label.text.style.height)
        nearest = min(piece.tips, key=lambda tip: measure_manhattan(tip, label.text.at))
        if draw_name(document, page, nearest, style, insist=False):
            document.loose.append((page, label.text.at))
            return
        page.restore(item)
    page.change(item, renamed)
