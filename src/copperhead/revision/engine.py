"""From sheets and the wanted circuit to the edited sheets. docs/engines.md explains the steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from copperhead.design.circuit import Circuit, Endpoint, Net, natural_key
from copperhead.findings import Finding
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.schematic.connectivity import NetName, read_power_name
from copperhead.kicad.schematic.reader import Sheet
from copperhead.kicad.sexpr import Node
from copperhead.legibility.display import Display
from copperhead.revision.model.difference import NetDifference, compare_nets
from copperhead.revision.model.document import Document, Use
from copperhead.revision.model.page import Placed
from copperhead.revision.steps import cuts, parts, renumbering
from copperhead.revision.steps.additions import draw_lot
from copperhead.revision.steps.joins import NetJoiner
from copperhead.revision.steps.lots import UnitKey, plan_lots
from copperhead.revision.steps.names import list_renamable, rename
from copperhead.revision.steps.notes import update_notes
from copperhead.revision.steps.title_block import update_title_block
from copperhead.revision.weights import DEFAULT_WEIGHTS, RevisionWeights
from copperhead.schematic.nets.net_styles import classify_nets
from copperhead.words import join_and


@dataclass(frozen=True)
class Revision:
    trees: dict[Path, tuple[Node, Node]]  # each changed file, as it was and as it is to be
    symbols: tuple[Symbol, ...]  # those of the placed symbols that are new or changed
    shared: tuple[Path, ...]  # the changed files that the hierarchy uses several times
    warnings: tuple[Finding, ...]
    renumbered: dict[str, str]  # each new reference by the former one


def revise(
    sheets: Sequence[Sheet],
    netlist: Netlist,
    circuit: Circuit,
    display: Display,
    find_symbol: Callable[[str], Symbol | None],
    weights: RevisionWeights = DEFAULT_WEIGHTS,
    dropped_notes: Sequence[str] = (),
) -> Revision:
    """Edits the sheets, whose netlist is given, until they show the circuit. Raises RevisionRefusedError.

    `find_symbol` looks a power symbol up by its library id. `dropped_notes` are hashes of notes to take away.
    """
    document = Document(sheets, display, find_symbol, weights)
    renumbered = renumbering.find_renumbered(document, circuit, netlist)
    _edit_circuit(document, netlist, circuit, renumbered, set())
    if document.boxed_in:  # a second try, in which those parts move
        crowded, document = set.union(*document.boxed_in), Document(sheets, display, find_symbol, weights)
        _edit_circuit(document, netlist, circuit, renumbered, crowded)
    update_notes(document, circuit, dropped_notes)
    update_title_block(document, circuit.title_block)

    trees = document.build_trees()
    changed = (
        item.value[0].symbol for page in trees for item in page.symbols if item.node is not item.origin
    )
    drawn = {placed.symbol for sheet in sheets for placed in sheet.symbols}
    return Revision(
        {page.file: (page.source, tree) for page, tree in trees.items()},
        tuple({symbol.lib_id: symbol for symbol in changed if symbol not in drawn}.values()),
        tuple(page.file for page in trees if page.is_shared),
        tuple(document.warnings),
        renumbered,
    )


def _edit_circuit(
    document: Document, netlist: Netlist, circuit: Circuit, renumbered: dict[str, str], crowded: set[str]
) -> None:
    renumbering.renumber_parts(document, renumbered)
    netlist = renumbering.renumber_netlist(netlist, renumbered)
    swapped = parts.find_swapped(document, circuit)
    nets = compare_nets(circuit, netlist, swapped)
    if unwirable := parts.find_unwirable(document, nets.moved):
        swapped |= unwirable
        nets = compare_nets(circuit, netlist, swapped)
    parts.remove_parts(document, netlist.parts.keys() - circuit.part.keys())
    lifted = _lift(document, crowded | cuts.find_stuck_parts(document, circuit, nets.moved))
    cuts.cut_moved_pins(document, circuit, nets.moved)
    misfits = parts.swap_symbols(document, circuit, swapped - {ref for ref, _ in lifted}, nets)
    lifted |= _lift(document, misfits)
    parts.change_fields(document, circuit, netlist)
    _draw(document, circuit, nets, swapped, lifted)
    for page, at in document.loose:
        cuts.clear_up(document, page, [at])
    cuts.clear_dead_bridges(document)


def _lift(document: Document, refs: set[str]) -> dict[UnitKey, tuple[Use, Placed]]:
    """Takes parts off the sheets, to draw them again. They keep their uuids, for the board's sake."""
    units = {
        (ref, item.value[use.number].unit): (use, item)
        for ref in refs
        for use, item in document.list_units(ref)
    }
    if refs:
        names = sorted(refs, key=natural_key)
        document.warn(
            "redrawn",
            f"There was no way to rewire {join_and(names)} in place, so it is drawn anew nearby.",
            names,
        )
    parts.remove_parts(document, refs)
    return units


def _draw(
    document: Document,
    circuit: Circuit,
    nets: NetDifference,
    swapped: set[str],
    lifted: dict[UnitKey, tuple[Use, Placed]],
) -> None:
    lots = plan_lots(document, circuit, {key: use for key, (use, _) in lifted.items()})
    waiting = {
        Endpoint(ref, pin.number)
        for lot in lots
        for first, unit in lot.units
        for ref in lot.refs[first]
        for pin in circuit.part[ref].symbol.unit_pins(unit)
    }
    fresh = {*nets.moved, *waiting}
    fresh |= {Endpoint(ref, pin.number) for ref in swapped for pin in circuit.part[ref].symbol.pins}
    touched = [net for net in circuit.nets if net in nets.touched or not fresh.isdisjoint(net.pins)]
    styles = classify_nets(circuit, document.weights.drafting) if touched else {}
    joiners = {
        net.name: NetJoiner(document, net, styles[net.pins[0]], fresh, nets.former.get(net.name))
        for net in touched
    }

    def finish(chosen: Iterable[Net]) -> None:
        # Power symbols have least choice of place, so they go first.
        for net in sorted(chosen, key=lambda net: not joiners[net.name].drawn.is_rail):
            joiners[net.name].join()
            if waiting.isdisjoint(net.pins) or joiners[net.name].drawn.is_rail:
                joiners[net.name].give_name()

    rename(document, [(net, _list_former_names(document, net, fresh)) for net in touched if net.named])
    cuts.mark_open_pins(document, circuit, fresh)
    finish(net for net in touched if waiting.isdisjoint(net.pins))
    formers = {key: item for key, (_, item) in lifted.items()}
    for lot in lots:
        for pins in draw_lot(document, circuit, lot, joiners, formers):
            waiting.difference_update(pins)
            cuts.mark_open_pins(document, circuit, pins)
            finish({circuit.net_at[pin]: None for pin in pins if pin in circuit.net_at})
    for net in touched:
        _settle_flag(circuit, joiners[net.name])


def _list_former_names(document: Document, net: Net, fresh: set[Endpoint]) -> list[NetName]:
    spots = (spot for pin in net.pins if pin not in fresh for spot in document.locate_pin(pin))
    return list_renamable(document, spot, net) if (spot := next(spots, None)) else []


def _settle_flag(circuit: Circuit, joiner: NetJoiner) -> None:
    """A flag is looked at only if the net is new, or has gained or lost what ERC asks about."""
    ends = set(joiner.net.pins)
    types = {
        pin.type
        for ref in {end.ref for end in ends}
        for pin in circuit.part[ref].symbol.pins
        if (ref, pin.number) in ends
    }
    former, asked = joiner.former, {"power_in", "power_out"}
    gone = (
        item.value[0] for page in joiner.document.pages for item in page.removed if item.node[0] == "symbol"
    )
    is_flag_gone = any(placed.is_power and not read_power_name(placed) for placed in gone)
    if former is None or is_flag_gone or asked & types != asked & {pin.type for pin in former.pins}:
        joiner.flag(types)
