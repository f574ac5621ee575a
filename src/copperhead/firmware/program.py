"""The first program, from its family's template.

Ensures: it drives only an LED, and transistors into their off state. It takes its pins from the header.
"""

from __future__ import annotations

import re

import jinja2

from copperhead.firmware.families import GENERIC, family_of
from copperhead.firmware.header import in_comment, named_pins
from copperhead.firmware.loads import crystal_hertz, load_on
from copperhead.firmware.ports import programmable
from copperhead.kicad.netlist import Netlist

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("copperhead.firmware", "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def program_text(netlist: Netlist) -> str:
    """Of several processors, it is for the one with the most pins in use."""
    named = named_pins(netlist)
    ref = max(programmable(netlist), key=lambda ref: sum(each.pin.ref == ref for each in named))
    family, chip = family_of(netlist.parts[ref])
    pins = [each for each in named if each.pin.ref == ref]
    if pins and all(each.port is None for each in pins):  # a module, whose pins have names of its own
        family = GENERIC
    loads = [(each, load_on(each.pin, netlist)) for each in pins if each.port is not None]
    led = next((each for each, load in loads if load == "led"), None)
    others = [each for each, load in loads if load in ("button", "switch")]
    return _TEMPLATES.get_template(family.template).render(
        part=in_comment(f"{ref}, {netlist.parts[ref].value}"),
        family=family.name,
        chip=re.sub(r"\W", "", chip),
        crystal=crystal_hertz(ref, netlist),
        pins=[each.name for each in pins],
        led=led and led.name,
        buttons=[each.name for each, load in loads if load == "button"],
        switches=[each.name for each, load in loads if load == "switch"],
        ports=sorted({each.port or "" for each in [*others, *[led] * bool(led)] if each}),
    )
