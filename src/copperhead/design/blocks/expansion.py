"""Turns an intent with instances into a flat one."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from copperhead.design.analysis.net_names import is_given
from copperhead.design.blocks.references import assign_references
from copperhead.design.blocks.resolution import Json, Use, resolve_instances
from copperhead.design.blocks.shelf import Shelf
from copperhead.design.circuit import BlockInstance, PortLimit, natural_key
from copperhead.design.intent.faults import IntentError, IntentFault, Origins
from copperhead.design.intent.json_input import list_faults
from copperhead.design.intent.schematic_schema import Instances
from copperhead.design.merging.mentions import renumber_intent

_MERGED = ("noConnect", "symbols", "hints", "conditions", "expect")  # beside the parts and the nets


@dataclass
class Expansion:
    data: Json  # the flat intent
    added: Json = field(default_factory=dict)  # what the blocks brought, under the keys in _MERGED
    instances: list[BlockInstance] = field(default_factory=list)
    references: dict[str, str] = field(default_factory=dict)  # a part's path, such as CH1/R1 -> its reference
    origins: Origins = field(default_factory=dict)


def expand(data: Json, shelf: Shelf, stored: Mapping[str, str]) -> Expansion:
    """Expands an intent's data. `stored` are the references of earlier drafts. Raises IntentError."""
    if not data.get("instances"):
        return Expansion(data, references=dict(stored))
    stated = {"instances": data["instances"]}
    if faults := list_faults(Instances, stated) or list(_find_shape_faults(data)):
        raise IntentError(faults)
    uses = resolve_instances(Instances.model_validate(stated).instances, shelf)
    flat: Json = {"parts": [], "nets": []} | deepcopy(data)
    taken = {str(part.get("ref")): index for index, part in enumerate(flat["parts"])}
    result = Expansion(flat, references=assign_references(uses, stored, taken))
    if faults := list(_find_taken(result.references, taken)):
        raise IntentError(faults)
    for index, use in sorted(enumerate(uses), key=lambda pair: natural_key(pair[1].path)):
        _Expander(result, index, use.instance.group or use.instance.name).add(use, use.instance.nets)
    flat |= merge_into({key: flat[key] for key in result.added if key in flat}, deepcopy(result.added))
    for net in flat["nets"]:
        net.setdefault("pins", [])
    return result


def _find_shape_faults(data: Json) -> Iterator[IntentFault]:
    for key in ("parts", "nets"):
        if not isinstance(items := data.get(key, []), list) or not all(isinstance(i, dict) for i in items):
            yield IntentFault((key,), "has to be a list of objects.")
        elif key == "nets" and not all(isinstance(net.get("pins", []), list) for net in items):
            yield IntentFault((key,), 'has a net whose "pins" are no list.')


def _find_taken(references: Mapping[str, str], taken: Mapping[str, int]) -> Iterator[IntentFault]:
    for path, ref in references.items():
        if ref in taken:
            message = f"{ref} is the reference of the part {path} of a block. Give this part another."
            yield IntentFault(("parts", taken[ref], "ref"), message, ref)


def merge_into(own: Any, added: Any) -> Any:
    """Joins lists and objects. Where both have a plain value, the intent's own wins."""
    if isinstance(own, dict) and isinstance(added, dict):
        return added | {
            key: merge_into(value, added[key]) if key in added else value for key, value in own.items()
        }
    if isinstance(own, list) and isinstance(added, list):
        return own + [each for each in added if each not in own]
    return own


class _Expander:
    """Adds one of the intent's instances, with all that it holds."""

    def __init__(self, result: Expansion, index: int, group: str) -> None:
        self._result, self._index, self._group = result, index, group

    def add(self, use: Use, joined: Mapping[str, str]) -> BlockInstance:
        """`joined` has the flat intent's net for each port that is connected."""
        result, block = self._result, use.block
        names = [net.name for net in block.nets] + [
            net for each in block.instances for net in each.nets.values()
        ]
        nets = {name: joined.get(name) or f"{use.path}/{name}" for name in names if is_given(name)}
        parts = {part.ref: result.references[f"{use.path}/{part.ref}"] for part in block.parts}
        data: Json = {"parts": []} | deepcopy(use.data)
        renumber_intent(data, parts)
        position = len(result.instances)
        for local, part in zip(parts, data["parts"], strict=True):
            self._append("parts", part | {"group": self._group}, f"{use.path}/{local}")
        for net in data.get("nets", []):
            self._add_net(use, net, nets)
        for each in data.get("expect", []):
            each["name"] = f"{use.path}: {each['name']}"
        result.added = merge_into(result.added, {key: data[key] for key in _MERGED if data.get(key)})
        variant = [use.file.path, {key: value for key, value in use.data.items() if key != "layout"}]
        for child in use.children:
            inner = self.add(child, {port: nets.get(net, "") for port, net in child.instance.nets.items()})
            parts |= {f"{child.instance.name}/{local}": ref for local, ref in inner.parts.items()}
            nets |= {
                f"{child.instance.name}/{n}": net for n, net in inner.nets.items() if net not in nets.values()
            }
            variant.append(inner.variant)
        open_ports = self._open_lone_ports(use, nets, joined)
        nets = {name: net for name, net in nets.items() if name not in open_ports}
        instance = BlockInstance(
            path=use.path,
            block=use.file.name,
            variant=hashlib.sha256(json.dumps(variant, sort_keys=True).encode()).hexdigest()[:12],
            parts=parts,
            ports={port: nets[port] for port in block.ports if port in nets},
            nets=nets,
            layout=use.data.get("layout"),
            limits={
                port: PortLimit(limit.min, limit.max, limit.current) for port, limit in block.limits.items()
            },
        )
        result.instances.insert(position, instance)
        return instance

    def _append(self, key: str, entry: Json, owner: str) -> None:
        entries = self._result.data[key]
        self._result.origins[key, len(entries)] = ("instances", self._index), owner
        entries.append(entry)

    def _find_net(self, name: str) -> Json | None:
        return next((net for net in self._result.data["nets"] if net.get("name") == name), None)

    def _add_net(self, use: Use, net: Json, names: Mapping[str, str]) -> None:
        local, pins = net.get("name", ""), net.get("pins", [])
        if not is_given(local):
            self._append("nets", {"pins": pins} | ({"kind": net["kind"]} if "kind" in net else {}), use.path)
        elif (found := self._find_net(names[local])) is None:
            self._append("nets", net | {"name": names[local], "pins": pins}, f"{use.path}/{local}")
        else:
            found["pins"] = [*found.get("pins", []), *pins]
            found |= {"kind": net["kind"]} if "kind" in net and "kind" not in found else {}

    def _open_lone_ports(self, use: Use, names: Mapping[str, str], joined: Mapping[str, str]) -> list[str]:
        """A port that joins nothing and has one pin is an open pin."""
        lone = []
        for port in (port for port in use.block.ports if not joined.get(port)):
            if (net := self._find_net(names[port])) is not None and len(net["pins"]) == 1:
                self._result.added = merge_into(self._result.added, {"noConnect": net["pins"]})
                self._drop_net(net)
                lone.append(port)
        return lone

    def _drop_net(self, net: Json) -> None:
        nets, origins = self._result.data["nets"], self._result.origins
        start = next(index for index, each in enumerate(nets) if each is net)
        del nets[start]
        for index in range(start, len(nets) + 1):
            origins.pop(("nets", index), None)
            if ("nets", index + 1) in origins:
                origins["nets", index] = origins["nets", index + 1]
