"""Reads `schematic.intent.json`."""

from __future__ import annotations

import json
from collections import Counter
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from copperhead.design.faults import Fault, IntentError, Place, nearest
from copperhead.design.model import Hints, InlinePin, InlineSymbol, Intent, IntentNet, IntentPart
from copperhead.words import listing

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

__all__ = ["Intent", "IntentError", "json_schema", "parse_intent"]

MAX_CHARACTERS = 20_000_000

_MODELS: dict[Place, type[BaseModel]] = {
    (): Intent,
    ("parts",): IntentPart,
    ("nets",): IntentNet,
    ("symbols",): InlineSymbol,
    ("symbols", "pins"): InlinePin,
    ("hints",): Hints,
}
_EXPECTED = {
    "string_type": "text in double quotes",
    "string_unicode": "valid Unicode text",
    "list_type": "a list in [ ]",
    "dict_type": "an object in { }",
    "model_type": "an object in { }",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}
_GEOMETRY = {"x", "y", "at", "pos", "position", "rotation", "angle", "mirror", "wires"}


def parse_intent(text: str) -> Intent:
    """Raises IntentError if nothing can be made of the text.

    Lesser faults, such as an unknown key, are kept in `Intent.faults`, and `build_circuit` raises them
    together with those of the circuit. That way the author hears of all of them at once.
    """
    data = _load(text)
    faults: list[Fault] = []
    while True:  # each round takes out or fills in what the one before objected to
        try:
            return Intent.salvaged(data, faults)
        except ValidationError as error:
            problems = error.errors(include_url=False)
        faults += _salvage(data, problems, {fault.place for fault in faults})
        if any(fault.place in (("parts",), ()) for fault in faults):
            raise IntentError(faults)


def json_schema() -> str:
    """The text of `intent.schema.json`, which ships beside this module."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Intent.model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"


def _load(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise _refusal(f"It has more than {MAX_CHARACTERS:,} characters. Split the design into boards.")
    try:
        data = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise _refusal(
            f"It is not JSON at line {error.lineno}, column {error.colno}: {error.msg}. Look there for a "
            "comment, a missing or surplus comma, or quotes that are not plain double ones."
        ) from None
    except (RecursionError, ValueError):
        raise _refusal("It is nested too deeply, or holds an endless number. Take that out.") from None
    if not isinstance(data, dict):
        raise _refusal('It has to be one object: {"version": 1, "parts": [...], "nets": [...]}.')
    if data.get("version", 1) not in (1, "1"):
        raise _refusal(f"It has version {_shown(data['version'])}, and this copperhead reads version 1.")
    return data | {"version": 1} if "version" in data else data


def _refusal(message: str) -> IntentError:
    return IntentError([Fault((), message)])


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key that is null counts as left out. One given twice would silently lose its first value."""
    if len(dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise _refusal(f"One object has the key {_shown(key)} twice. Join the two.")
    # Half a surrogate pair can be neither validated nor printed.
    return {key.encode(errors="replace").decode(): value for key, value in pairs if value is not None}


def _salvage(data: dict[str, Any], problems: list[ErrorDetails], known: set[Place]) -> list[Fault]:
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
            faults.append(Fault(place, message, owner))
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
        holder[key] = {} if kind == "model_type" else ""
    else:
        holder.pop(key, None)
    return _complaint(problem)


def _unknown_key(holder: dict[str, Any], place: Place) -> str:
    key = str(place[-1])
    model = _MODELS[tuple(step for step in place[:-1] if isinstance(step, str))]
    keys = [field.alias for field in model.model_fields.values() if field.alias and field.alias != "$schema"]
    value = holder.pop(key)
    if key in _GEOMETRY:
        return "is not a known key. Remove it: the engine computes all geometry."
    if meant := nearest(key, (other for other in keys if other not in holder), 1):
        holder[meant[0]] = value
        return f'is not a known key. Did you mean "{meant[0]}"?'
    return f"is not a known key. Remove it; the keys here are {listing(keys)}."


def _complaint(problem: ErrorDetails) -> str:
    kind, context = problem["type"], problem.get("ctx", {})
    if kind == "value_error":
        return f"{context['error']}."
    if kind in ("too_long", "string_too_long"):
        things = "entries" if kind == "too_long" else "characters"
        return f"has more than {context['max_length']:,} {things}, which is the limit. Shorten it."
    expected = context["expected"].replace("'", '"') if kind == "literal_error" else _EXPECTED.get(kind)
    return f"is {_shown(problem['input'])}. " + (f"Write {expected}." if expected else f"{problem['msg']}.")


def _owner(data: dict[str, Any], place: Place) -> str:
    if len(place) < 3 or not isinstance(place[1], int):
        return ""
    item = data[str(place[0])][place[1]]
    name = item.get("ref") or item.get("name")
    return name[:40] if isinstance(name, str) and name.isprintable() else ""


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return text if len(text) <= 60 else text[:57] + "..."
