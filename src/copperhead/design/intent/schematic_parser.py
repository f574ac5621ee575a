"""Reads `schematic.intent.json`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from copperhead.design.intent.conditions_schema import Statement
from copperhead.design.intent.faults import IntentError, IntentFault, Place
from copperhead.design.intent.json_input import (
    describe_problem,
    find_model,
    guess_key,
    list_faults,
    list_keys,
    load_object,
    write_schema,
)
from copperhead.design.intent.schematic_schema import (
    Intent,
)
from copperhead.words import join_and

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

__all__ = ["Intent", "IntentError", "parse_intent", "write_json_schema"]


_GEOMETRY = {"x", "y", "at", "pos", "position", "rotation", "angle", "mirror", "wires"}


def parse_intent(text: str) -> Intent:
    """Parses the schematic intent. Raises IntentError if nothing can be made of the text.

    Lesser faults, such as an unknown key, are kept in `Intent.faults`, and `build_circuit` raises them
    together with those of the circuit. That way the author hears of all of them at once.
    """
    data = load_object(text)
    # What is stated beside the circuit has no stand-in values, so a faulty entry goes whole.
    faults = _take_out_statements(data)
    while True:  # each round takes out or fills in what the one before objected to
        try:
            return Intent.salvage(data, faults)
        except ValidationError as error:
            problems = error.errors(include_url=False)
        faults += _salvage(data, problems, {fault.place for fault in faults})
        if any(fault.place in (("parts",), ()) for fault in faults):
            raise IntentError(faults)


def write_json_schema() -> str:
    """Writes the text of `intent.schema.json`, which ships beside this module."""
    return write_schema(Intent)


def _take_out_statements(data: dict[str, Any]) -> list[IntentFault]:
    faults = []
    stated: list[tuple[dict[str, Any], str, Place]] = [
        (data, key, (key,)) for key in ("conditions", "expect", "variants")
    ]
    parts = data.get("parts")
    if isinstance(parts, list):
        stated += [
            (part, "facts", ("parts", index, "facts"))
            for index, part in enumerate(parts)
            if isinstance(part, dict)
        ]
    for holder, key, place in (each for each in stated if each[1] in each[0]):
        given = {"facts": {"": holder[key]}} if key == "facts" else {key: holder[key]}
        if found := list_faults(Statement, given):
            faults += [
                IntentFault((*place, *each.place[2 if key == "facts" else 1 :]), each.message)
                for each in found
            ]
            del holder[key]
    return faults


def _salvage(data: dict[str, Any], problems: list[ErrorDetails], known: set[Place]) -> list[IntentFault]:
    """Words the problems that are news, and changes `data` so that they do not come up again."""
    faults = []
    # Unknown keys come first, since one of them may be a missing key in another spelling.
    for problem in sorted(problems, key=lambda problem: problem["type"] != "extra_forbidden"):
        place = problem["loc"] = tuple(step for step in problem["loc"] if step != "[key]")
        holder: Any = data
        for step in place[:-1]:
            holder = holder[step]
        owner = _owner(data, place)
        message = _take_out(holder, problem)
        if message and not any(place[:depth] in known for depth in range(1, len(place) + 1)):
            faults.append(IntentFault(place, message, owner))
    return faults


def _take_out(holder: Any, problem: ErrorDetails) -> str:
    place, kind = problem["loc"], problem["type"]
    key = place[-1]
    if kind == "extra_forbidden":
        return _unknown_key(holder, place)
    if kind == "missing":
        if key in holder:
            return ""
        holder[key] = {"version": 1, "pins": [], "parts": []}.get(str(key), "")
        return f'is missing. Add "{key}"' + (": 1." if key == "version" else ".")
    if isinstance(key, int):
        holder[key] = {"model_type": {}, "list_type": [], "too_long": []}.get(kind, "")
    else:
        holder.pop(key, None)
    return describe_problem(problem)


def _unknown_key(holder: dict[str, Any], place: Place) -> str:
    key = str(place[-1])
    model = find_model(Intent, place[:-1])
    meant = guess_key(model, key, holder)
    value = holder.pop(key)
    if key in _GEOMETRY:
        return "is not a known key. Remove it: the engine computes all geometry."
    if meant:
        holder[meant] = value
        return f'is not a known key. Did you mean "{meant}"?'
    return f"is not a known key. Remove it; the keys here are {join_and(list_keys(model))}."


def _owner(data: dict[str, Any], place: Place) -> str:
    if len(place) < 3 or not isinstance(place[1], int):
        return ""
    item = data[str(place[0])][place[1]]
    name = item.get("ref") or item.get("name")
    return name[:40] if isinstance(name, str) and name.isprintable() else ""
