"""The shape of a small change to an intent, so that a large design is not sent again for one fault."""

from __future__ import annotations

import json
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from copperhead.design.intent.json_input import list_faults
from copperhead.errors import SetupError
from copperhead.words import indent

Json = dict[str, Any]


class _Documented(BaseModel):
    model_config = ConfigDict(
        extra="forbid", alias_generator=to_camel, allow_inf_nan=False, use_attribute_docstrings=True
    )


class NetChange(_Documented):
    """Moves these pins into the net, which is made if it is new. Pins that are in it already stay."""

    name: str | None = None
    """Left out, the net is the one that the first pin is in."""
    kind: str | None = None
    stub: bool | None = None
    """True lets a named net have a single pin."""
    pins: list[str] = Field([])


class Patch(_Documented):
    """Applied in the order below. A pin goes by its number or its name. One that the patch frees, or
    leaves alone on a signal, is left open."""

    instances: list[Json] = Field([])
    """Uses of blocks, each added or changed by its name. null removes a key."""
    remove_instances: list[str] = Field([])
    """Their names."""
    remove_parts: list[str] = Field([])
    """References. Their pins leave their nets too."""
    parts: list[Json] = Field([])
    """New parts whole, though the group follows from the wiring; for an existing one its ref and the keys
    that change, each whole. null removes a key."""
    symbols: list[Json] = Field([])
    """Inline symbols, each added or replaced by its name."""
    remove_nets: list[str] = Field([])
    """Each by its name, or by one of its pins."""
    disconnect: list[str] = Field([])
    """Pins to take out of their net."""
    rename_nets: dict[str, str] = Field({})
    """A net's name, or one of its pins, and its new name."""
    nets: list[NetChange] = Field([])
    no_connect: list[str] = Field([])
    """Pins to leave open."""
    remove_notes: list[str] = Field([])
    """Each by the words that its text, or else its table, starts with."""
    notes: list[Json] = Field([])
    """Notes to add, each {group, text} or {group, table: [[cell]]}."""
    hints: Json = Field({})
    """Hints to set. null removes one."""
    conditions: Json = Field({})
    """Keys of the conditions to set, each whole. null removes one."""
    variants: Json = Field({})
    """Assembly variants by name, each whole, with dnp, fit, values and fields. null removes one."""
    expect: list[Json] = Field([])
    """Expectations, each added or changed by its name."""
    remove_expect: list[str] = Field([])
    """Their names."""


def parse_patch(text: str) -> Patch:
    """Reads a patch's JSON. Raises SetupError with all its faults."""
    try:
        data = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise SetupError(f"The patch is not JSON: {error}. Look for a missing comma or quote.") from None
    if not isinstance(data, dict):
        raise SetupError('A patch is one object, such as {"parts": [{"ref": "R1", "value": "4k7"}]}.')
    if faults := list_faults(Patch, data):
        raise SetupError("\n".join(["The patch cannot be read:", *indent(faults)]))
    return Patch.model_validate(data)
