"""Lists, searches and shows the blocks that a project can use."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from copperhead.design.blocks.resolution import BlockError, read_block
from copperhead.design.blocks.schema import SUFFIX, Parameter, Parameters
from copperhead.design.blocks.shelf import FOLDER, BlockFile, list_shipped
from copperhead.design.facts.figure import format_quantity
from copperhead.design.intent.json_input import list_faults, load_object
from copperhead.errors import CopperheadError, FormatError
from copperhead.project.loading.intent import open_shelf
from copperhead.project.project import Project
from copperhead.words import indent, join_list

Json = dict[str, Any]


@dataclass(frozen=True)
class BlockList:
    blocks: list[Json]

    def as_json(self) -> Json:
        return {"ok": True, "blocks": self.blocks}

    def as_text(self) -> str:
        width = max((len(block["name"]) for block in self.blocks), default=0)
        lines = [f"{each['name']:{width}}  {each['title'] or each['description']}" for each in self.blocks]
        return "\n".join(lines) or "No block matches. Try fewer words, or list them all with none."


@dataclass(frozen=True)
class BlockSheet:
    """All that an author needs to use a block."""

    name: str
    data: Json  # with its default parameters filled in

    @property
    def instance(self) -> Json:
        """An entry for `instances`, to be filled in."""
        data = self.data
        ports = [port for port in data.get("ports", []) if port not in data.get("optionalPorts", [])]
        return {"name": "NAME", "block": self.name, "group": "GROUP", "nets": {port: port for port in ports}}

    def as_json(self) -> Json:
        shown = {key: value for key, value in self.data.items() if key != "layout"}
        return {
            "ok": True,
            "name": self.name,
            "hasLayout": "layout" in self.data,
            "instance": self.instance,
            "block": shown,
        }

    def as_text(self) -> str:
        data, optional = self.data, self.data.get("optionalPorts", [])
        parameters = Parameters.model_validate({"parameters": data.get("parameters", {})}).parameters
        ports = [
            " ".join(filter(None, (port, "(optional)" if port in optional else "", _word_limit(data, port))))
            for port in data.get("ports", [])
        ]
        sections = {
            "Parameters:": [_word_parameter(*each) for each in parameters.items() if not each[1].formula],
            "Parts:": [f"{part['ref']} {part['value']} ({part['libId']})" for part in data.get("parts", [])],
            "Blocks within it:": [f"{each['name']}: {each['block']}" for each in data.get("instances", [])],
            "Checked in each use:": [each["name"] for each in data.get("expect", [])],
            "Sources:": data.get("sources", []),
        }
        lines = [
            f"{self.name}: {data.get('title', '')}".rstrip(": "),
            data.get("description"),
            data.get("status"),
        ]
        lines += [
            f"Ports: {join_list(ports, 200) or 'none'}",
            "It brings its layout." if "layout" in data else "",
        ]
        lines += [line for title, items in sections.items() if items for line in (title, *indent(items, 100))]
        return "\n".join(
            [*filter(None, lines), f'To use it, add to "instances": {json.dumps(self.instance)}']
        )


def list_blocks(project: Project, query: str = "") -> BlockList:
    """Lists the project's blocks and the shipped ones. With a query, the best match is first."""
    own = [path.name.removesuffix(SUFFIX) for path in (project.intent.parent / FOLDER).glob(f"*{SUFFIX}")]
    words, found = _split_words(query), []
    for name in sorted({*own, *list_shipped()}):
        try:
            data = load_object(
                open_shelf(project).find(f"{FOLDER}/{name}{SUFFIX}" if name in own else name).text
            )
        except CopperheadError:
            data = {"title": f"It cannot be read. `copperhead blocks show {name}` says why."}
        about = {key: str(data.get(key, "")) for key in ("title", "description", "status")}
        named = _split_words(f"{name} {about['title']} {data.get('keywords', '')}")
        score = 3 * len(words & named) + len(words & _split_words(about["description"]))
        if score or not words:
            found.append(
                (-score, {"name": name, **about, "ports": data.get("ports", []), "inProject": name in own})
            )
    return BlockList([block for _, block in sorted(found, key=lambda pair: pair[0])])


def show_block(project: Project, name: str) -> BlockSheet:
    """Reads a block, by its name or its path, with its default parameters."""
    try:
        file = open_shelf(project).find(name)
        return BlockSheet(name, read_block(file, _stand_in_for_required(file))[0])
    except FormatError as error:
        raise CopperheadError(str(error)[0].upper() + str(error)[1:]) from None
    except BlockError as error:
        raise CopperheadError("\n".join(error.problems)) from None


def _stand_in_for_required(file: BlockFile) -> dict[str, str | float | bool]:
    declared = {"parameters": load_object(file.text).get("parameters", {})}
    if list_faults(Parameters, declared):
        return {}
    parameters = Parameters.model_validate(declared).parameters.items()
    return {
        name: next(iter(each.choices), each.min or each.max or 1.0)
        for name, each in parameters
        if each.default is None and not each.formula
    }


def _split_words(text: str) -> set[str]:
    """`RS-485` is found as `rs485` too, and `regulators` as `regulator`."""
    words = re.findall(r"[\w.]+", text.lower()) + re.findall(r"[\w.]+", text.lower().replace("-", ""))
    return {word.strip(".").removesuffix("s") for word in words} - {"", "a", "an", "the", "for", "with", "to"}


def _word_limit(data: Json, port: str) -> str:
    limit = data.get("limits", {}).get(port, {})
    words = {"min": ("from", "V"), "max": ("up to", "V"), "current": ("at most", "A")}
    stated = [
        f"{word} {format_quantity(limit[key], unit)}" for key, (word, unit) in words.items() if key in limit
    ]
    return f"[{' '.join(stated)}]" if stated else ""


def _word_parameter(name: str, parameter: Parameter) -> str:
    def spell(value: object) -> str:
        return f"{value:g}" if isinstance(value, float) else str(value)

    bounds = [
        f"{word} {spell(value)}"
        for word, value in (("from", parameter.min), ("to", parameter.max))
        if value is not None
    ]
    allowed = " ".join(bounds) or " | ".join(map(spell, parameter.choices))
    default = "required" if parameter.default is None else spell(parameter.default)
    return " ".join(
        filter(None, (f"{name} = {default}", f"({allowed})" if allowed else "", parameter.description))
    )
