"""Makes one net of its pieces: by a wire where one is short, and else by a name.

Ensures: the pins of the net that are on the sheets are connected.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Set
from dataclasses import dataclass
from itertools import count, product

from copperhead.design.circuit import Endpoint, Net
from copperhead.design.importing.nets import answers_to
from copperhead.geometry import UP
from copperhead.kicad.netlist import NetlistNet
from copperhead.kicad.schematic.connectivity import NetName, read_power_name
from copperhead.legibility.spatial import measure_manhattan
from copperhead.revision.drawing.habits import choose_power_symbol
from copperhead.revision.drawing.wiring import Style, draw_name, draw_wire, list_former_labels
from copperhead.revision.model.document import Document, RevisionRefusedError, Spot, Use, refuse_one_use
from copperhead.revision.model.pieces import find_piece
from copperhead.revision.steps.cuts import clear_up
from copperhead.revision.steps.names import choose_style, is_right, list_renamable, rename, spell_for_sheet
from copperhead.revision.steps.ports import lead_up
from copperhead.schematic.figures.marks import FLAG
from copperhead.schematic.nets.net_styles import DrawnNet

_OUTPUTS = {"output", "tri_state", "open_collector", "open_emitter", "power_out"}
_MOST_WIRES_TRIED = 3


@dataclass(eq=False)
class Island:
    """Pieces that are connected."""

    key: Hashable
    pins: set[Endpoint]
    spots: list[Spot]  # its pins, then its labels and sheet pins
    names: list[NetName]  # the one that KiCad takes first


class NetJoiner:
    def __init__(
        self, document: Document, net: Net, drawn: DrawnNet, fresh: Set[Endpoint], former: NetlistNet | None
    ) -> None:
        """`fresh` are the pins that were moved or newly placed. Each copy of those has to be joined."""
        self.document, self.net, self.drawn, self.fresh = document, net, drawn, fresh
        self.former = former  # as KiCad read it before

    def list_islands(self) -> list[Island]:
        """Lists the net's islands, the main one first."""
        document, islands = self.document, dict[Hashable, Island]()
        connections = document.connections
        for pin in self.net.pins:
            for spot in document.locate_pin(pin):
                key = connections.find_net(spot.use.name, spot.at)
                island = islands.setdefault(key, Island(key, set(), [], connections.names.get(key, [])))
                island.pins.add(pin)
                island.spots.append(spot)
        for island in islands.values():
            island.spots += [Spot(document.uses[n.sheet], n.at) for n in island.names if not n.is_member]
        for use in document.uses.values():
            for at in (pin.text.at for box in use.page.sheet_symbols for pin in box.value.pins):
                if found := islands.get(connections.find_net(use.name, at)):
                    found.spots.append(Spot(use, at))
        ranked = sorted(islands.values(), key=lambda each: (not each.names, -len(each.pins - self.fresh)))
        # A pin that several units share needs only one of its copies wired.
        return ranked[:1] + [each for each in ranked[1:] if each.pins - (ranked[0].pins - self.fresh)]

    def join(self) -> None:
        """Joins the islands, the nearest first."""
        for _ in range(12 * len(self.list_islands())):
            if len(islands := self.list_islands()) < 2:
                return
            if not self._wire(islands):
                self._link_by_name(islands[0], islands[1])
        if len(self.list_islands()) > 1:
            raise RevisionRefusedError(
                f"The pieces of net {self.net.name} could not be joined. Wire it in KiCad."
            )

    def _wire(self, islands: list[Island]) -> bool:
        pairs = []
        for index, other in enumerate(islands[1:], 1):
            for first in islands[:index]:
                near = [(a, b) for a, b in product(other.spots, first.spots) if a.use == b.use]
                limit = self.limit_wire([first, other])
                pairs += [(self._measure_gap(a, b), a, b, limit) for a, b in self._pick_nearest(near)]
        tried = sorted(pairs, key=lambda pair: pair[0])[: _MOST_WIRES_TRIED * len(islands)]
        return any(draw_wire(self.document, a.use.page, a.at, b.at, limit) for _, a, b, limit in tried)

    def limit_wire(self, islands: list[Island]) -> int:
        """Gives the most that a wire to these islands may cost. Beyond that, a name reads better."""
        weights, kinds = self.document.weights, {name.kind for island in islands for name in island.names}
        if kinds & {"power", "hidden_pin"} or (
            self.drawn.is_rail and not self.drawn.is_local_supply and not kinds
        ):
            return weights.max_wire_to_rail
        if kinds and any(
            list_former_labels(s.use.page, s.at) for i in islands if not i.names for s in i.spots
        ):
            return 0  # its author labelled this pin
        return weights.max_wire_to_label if kinds else weights.max_wire

    def _pick_nearest(self, pairs: list[tuple[Spot, Spot]]) -> list[tuple[Spot, Spot]]:
        """Keeps one pair of spots for each pair of pieces."""
        pieces: dict[tuple[int, int], tuple[Spot, Spot]] = {}
        for a, b in sorted(pairs, key=lambda pair: self._measure_gap(*pair)):
            pieces.setdefault((id(find_piece(a.use.page, a.at)), id(find_piece(b.use.page, b.at))), (a, b))
        return list(pieces.values())[:_MOST_WIRES_TRIED]

    @staticmethod
    def _measure_gap(a: Spot, b: Spot) -> float:
        return measure_manhattan(a.at, b.at)

    def _link_by_name(self, main: Island, other: Island) -> None:
        document = self.document
        for giver, taker in ((main, other), (other, main)):
            for spot, style in self._list_namings(giver, taker):
                draw_name(document, spot.use.page, spot.at, style)
                return
        if common := [spot for spot in main.spots if any(spot.use == each.use for each in other.spots)]:
            self._name(common[0])
            return
        deepest = max((main, other), key=lambda each: min(spot.use.name.count("/") for spot in each.spots))
        spot = min(deepest.spots, key=lambda spot: spot.use.name.count("/"))
        is_shared = [spot.use.page for spot in (main.spots[0], other.spots[0]) if spot.use.page.is_shared]
        is_rail = self.drawn.is_rail and not main.names
        text = next((name.text for name in main.names + other.names), None) or self._find_free_text(spot.use)
        if not is_rail and (is_shared or _uses_ports(document)) and lead_up(document, spot, text):
            return
        if is_shared and not is_rail:
            raise refuse_one_use(is_shared[0], f"net {self.net.name} cannot be led out of just one of them")
        self._name(main.spots[0], "power" if is_rail else "global_label")

    def _list_namings(self, giver: Island, taker: Island) -> Iterator[tuple[Spot, Style]]:
        """Yields each way to put a name of one island on the other."""
        connections = self.document.connections
        usual = Counter((name.kind, name.text) for name in giver.names)
        for spot in taker.spots:
            here = spot.use.name
            # The name that this sheet has for the net comes first, in the form that is most used.
            for name in sorted(
                giver.names, key=lambda n: (n.sheet != here, n.is_member, -usual[n.kind, n.text])
            ):
                is_free = connections.find_named(here, name.text) in (None, giver.key, taker.key)
                if is_free and (name.sheet == here or name.is_global):
                    kind = "label" if name.is_member and name.sheet == here else name.kind
                    yield spot, choose_style(self.document, spot.use.page, self.net, kind, name.text)

    def choose_style(self, use: Use) -> Style:
        """Foretells how a piece of this net would be named on a sheet."""
        names = [name for island in self.list_islands() for name in island.names]
        if name := next((name for name in names if name.is_global or name.sheet == use.name), None):
            return choose_style(self.document, use.page, self.net, name.kind, name.text)
        return choose_style(self.document, use.page, self.net, self._choose_kind(use), self.drawn.text)

    def _choose_kind(self, use: Use) -> str:
        kinds = {label.kind for label in use.page.uses[0].labels}
        if self.drawn.is_rail and (self.drawn.is_ground or not use.page.is_shared):
            return "power"
        is_alone = len(self.net.pins) == 1  # for ERC, a local label on one pin is an error
        is_habit = "label" not in kinds and "global_label" in kinds
        return "global_label" if (is_alone or is_habit) and not use.page.is_shared else "label"

    def _name(self, spot: Spot, kind: str = "") -> None:
        kind = kind or self._choose_kind(spot.use)
        text = self._find_free_text(spot.use, kind != "label")
        draw_name(
            self.document,
            spot.use.page,
            spot.at,
            choose_style(self.document, spot.use.page, self.net, kind, text),
        )

    def _find_free_text(self, use: Use, is_global: bool = False) -> str:
        """Gives the net's name, or one made up for it that no other net has."""
        connections, own = self.document.connections, {None, *(each.key for each in self.list_islands())}
        stem = spell_for_sheet(self.net, "" if is_global else use.name) if self.net.named else self.drawn.text
        texts = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        text = next(t for t in texts if {connections.find_named(s, t) for s in (use.name, None)} <= own)
        if self.net.named and text != stem:
            raise RevisionRefusedError(
                f"Another net has a label or a power symbol {stem}, so the two would be joined. "
                "Choose another name, or remove that label in KiCad."
            )
        return text

    def give_name(self) -> None:
        """Names a net that has no name yet, or another than the intent's."""
        while self.net.named and (islands := self.list_islands()):
            island = islands[0]
            if island.names and (is_right(island.names[0], self.net) or self._is_as_before(island.names[0])):
                return
            if names := list_renamable(self.document, island.spots[0], self.net):
                rename(self.document, [(self.net, names)])
                if self.list_islands()[0].names[0] != island.names[0]:
                    continue
            if not island.names:
                self._name(max(island.spots, key=self._has_dead_end))
            elif spot := next((spot for spot in island.spots if not spot.use.page.is_shared), None):
                self._name(spot, "global_label")
                self.document.warn(
                    "two-names",
                    f"A bus or a hidden pin ties net {self.net.name} to the name {island.names[0].text}, "
                    "which stays. A global label gives it its new name, and ERC warns of the two.",
                )
            return

    def _is_as_before(self, name: NetName) -> bool:
        """KiCad may name a net after any of its buses, but its choice does not change with the net's pins."""
        return bool(name.is_member and self.former and answers_to(self.former, self.net.name))

    def _has_dead_end(self, spot: Spot) -> bool:
        piece = find_piece(spot.use.page, spot.at)
        return any(piece.ends.count(end) == 1 and end not in piece.held for end in piece.ends)

    def flag(self, types: Set[str]) -> None:
        """Adds or removes a power flag, as the change calls for. `types` are those of the net's pins."""
        document, island = self.document, self.list_islands()[0]
        flags = [
            (use.page, item)
            for use in document.uses.values()
            for item in use.page.symbols
            if item.value[0].is_power
            and not read_power_name(item.value[0])
            and any(document.find_net(Spot(use, pin.at)) == island.key for pin in item.value[0].pins)
        ]
        is_supply = "power_in" in types or any(name.is_power_symbol for name in island.names)
        if "power_out" in types:
            for page, item in dict.fromkeys(flags):
                page.remove(item)
                clear_up(document, page, [pin.at for pin in item.value[0].pins])
        elif is_supply and not flags and types.isdisjoint(_OUTPUTS):
            spot = min(island.spots, key=lambda spot: spot.use.page.is_shared)
            draw_name(
                document, spot.use.page, spot.at, choose_power_symbol(document, spot.use.page, FLAG, UP)
            )


def _uses_ports(document: Document) -> bool:
    kinds = Counter(label.kind for page in document.pages for label in page.uses[0].labels)
    return kinds["hierarchical_label"] > kinds["global_label"] / 2
