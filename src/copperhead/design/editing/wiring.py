"""Moves pins between the nets of an intent's data, however each is spelled."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from copperhead.design.analysis.net_names import infer_kind, is_given
from copperhead.design.analysis.voltages import is_supply_name
from copperhead.design.circuit import natural_key
from copperhead.design.editing.patch import Json, NetChange
from copperhead.design.intent.faults import Faults, find_nearest, format_suggestions
from copperhead.design.intent.part_checks import find_symbols
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.merging.intent_update import Pinouts
from copperhead.design.merging.snapshot import Snapshot, Wiring
from copperhead.errors import CopperheadError
from copperhead.kicad.library.libraries import Libraries


class IntentWiring:
    """A pin of an unknown part or symbol stands for itself, and is left for the validation to name."""

    def __init__(self, intent: Json, libraries: Libraries) -> None:
        self.intent = intent
        listed = {"version": 1, **{key: intent.get(key, []) for key in ("parts", "symbols")}}
        symbols = find_symbols(parse_intent(json.dumps(listed)), libraries, Faults(()))
        self.pinouts = Pinouts({ref: symbol for ref, symbol in symbols.items() if symbol})
        self._freed: list[str] = []
        self._touched: list[Json] = []

    def resolve(self, endpoints: Iterable[str]) -> set[str]:
        """Gives the pins, by number, that these endpoints stand for."""
        return {pin for text in endpoints for pin in self.pinouts.resolve(text) or [text]}

    def snapshot(self) -> Snapshot:
        """Takes the references and the nets as they are now."""
        nets = (Wiring(net.get("name", ""), frozenset(self.resolve(net["pins"]))) for net in self._nets)
        return Snapshot({part["ref"]: {} for part in self.intent["parts"]}, frozenset(nets), {})

    def find_named(self, name: str) -> Json | None:
        """Finds the net of that name."""
        return next((net for net in self.intent["nets"] if name and net.get("name") == name), None)

    def find_at(self, endpoint: str) -> Json | None:
        """Finds the net that has the pin."""
        pins = self.resolve([endpoint])
        return next((net for net in self._nets if pins & self.resolve(net["pins"])), None)

    def suggest_net(self, name: str) -> str:
        """Words a "Did you mean" with the nets of a like name."""
        return format_suggestions(find_nearest(name, (net.get("name", "") for net in self._nets)))

    def remove_part(self, ref: str) -> None:
        """Takes out all pins of a part that is gone."""
        listed = [*(pin for net in self._nets for pin in net["pins"]), *self.intent.get("noConnect", [])]
        self._release([pin for pin in listed if pin.casefold().startswith(f"{ref}.".casefold())])

    def remove_net(self, name: str) -> None:
        """Frees all pins of a net."""
        net = self._require_net(name)
        self._freed += net["pins"]
        self.intent["nets"].remove(net)

    def disconnect(self, endpoint: str) -> None:
        """Frees one pin."""
        if not (self.pinouts.resolve(endpoint) or self.find_at(endpoint) or self._is_open(endpoint)):
            raise CopperheadError(
                f"disconnect: the intent has no {endpoint}. Check the reference and the pin."
            )
        self._release([endpoint])
        self._freed.append(endpoint)

    def rename(self, names: dict[str, str]) -> None:
        """Renames nets all at once, so that two can swap their names."""
        nets = [(self._require_net(old), new) for old, new in names.items()]
        for net, new in nets:
            net["name"] = new
        for _, new in nets:
            if is_given(new) and sum(net.get("name") == new for net in self._nets) > 1:
                raise CopperheadError(f"There is a net {new} already. To join the two, move the pins to it.")

    def connect(self, change: NetChange) -> None:
        """Moves pins into a net, which is made if it is new."""
        pins = list(dict.fromkeys(change.pins))
        net = self.find_named(change.name) if change.name else self.find_at(next(iter(pins), ""))
        if net is None:
            if not pins:
                raise CopperheadError(f"nets: there is no net {change.name} yet, so give its pins.")
            net = {}
            self.intent["nets"].append(net)
        self._release(pins)
        net |= change.model_dump(exclude={"pins"}, exclude_none=True)
        net["pins"] = net.get("pins", []) + pins
        if len(net["pins"]) > 1:
            net.pop("stub", None)

    def leave_open(self, endpoints: list[str]) -> None:
        """Moves pins to `noConnect`."""
        if endpoints:
            self._release(endpoints)
            self.intent.setdefault("noConnect", []).extend(dict.fromkeys(endpoints))

    def tie_off(self) -> Iterator[str]:
        """Settles the pins that were freed or left alone, and says how. A rail keeps its last pin."""
        for net in self._touched:
            if len(net["pins"]) != 1 or net.get("stub") or not self._is_one_point(pin := net["pins"][0]):
                continue
            if self._is_rail(net):
                net["stub"] = True
                yield f"{pin} is now alone on {net['name']}."
            else:
                self.leave_open([pin])
                yield f"{pin} was left alone on {net.get('name') or 'its net'}, and is now marked as open."
        for pin in dict.fromkeys(self._freed):
            is_mistaken = self.pinouts.find_ref(pin) and not self.pinouts.resolve(
                pin
            )  # the part has no such pin
            if not self.find_at(pin) and not self._is_open(pin) and not is_mistaken:
                self.leave_open([pin])
                yield f"{pin} is on no net, and is now marked as open."
        self.intent["nets"] = self._nets

    @property
    def _nets(self) -> list[Json]:
        return [net for net in self.intent["nets"] if net.get("pins")]

    def _require_net(self, name: str) -> Json:
        if (net := self.find_named(name) or self.find_at(name)) is None:
            advice = self.suggest_net(name) or " Name one of its pins, such as R1.2."
            raise CopperheadError(f"No net is named {name} or has such a pin.{advice}")
        return net

    def _release(self, endpoints: list[str]) -> None:
        """Of a name that stands for several pins, the others stay, by their numbers."""
        gone = self.resolve(endpoints)
        for holder, key in [*((net, "pins") for net in self._nets), (self.intent, "noConnect")]:
            if not gone & self.resolve(holder.get(key, [])):
                continue
            rests = ((text, self.resolve([text])) for text in holder[key])
            holder[key] = [
                pin
                for text, own in rests
                for pin in (sorted(own - gone, key=natural_key) if own & gone else [text])
            ]
            if key == "pins":
                self._touched.append(holder)

    def _is_open(self, endpoint: str) -> bool:
        return bool(self.resolve([endpoint]) & self.resolve(self.intent.get("noConnect", [])))

    def _is_one_point(self, endpoint: str) -> bool:
        pins = self.resolve([endpoint])
        return pins == self.resolve([min(pins)])

    def _is_rail(self, net: Json) -> bool:
        name, endpoint = net.get("name", ""), net["pins"][0]
        ref = self.pinouts.find_ref(endpoint)
        pins = self.pinouts.of[ref].find_pins(endpoint.partition(".")[2]) if ref else []
        kind = net.get("kind") or ("power" if is_supply_name(name) else infer_kind(name, pins))
        return is_given(name) and kind != "signal"
