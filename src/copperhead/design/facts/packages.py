"""Names a footprint's package, and tells when two names are surely of different packages."""

from __future__ import annotations

import json
import re
from functools import cache
from importlib.resources import files
from typing import Any

_CHIP = re.compile(
    r"(?<![\d.])(01005|0201|0402|0603|0805|1008|1206|1210|1218|1806|1808|1812|2010|2220|2512)(?!\d|Metric)"
)


def read_package(footprint: str) -> str:
    """Gives a chip's size in inch code, or else the package with which a footprint's name begins."""
    name = footprint.rpartition(":")[2]
    if match := re.match(r"CP_EIA-(\d{4})-\d+_\w+?-([A-Z])", name):
        return f"CASE-{match[2]}_{match[1]}"
    if match := re.match(r"CP?_Elec_([\d.]+x[\d.]+)", name):
        return f"SMD,{match[1]}mm"
    if match := re.match(rf"(?:(?:R|C|CP|L|D|LED|FB|Fuse|RES|CAP|SM)[_-]?)?{_CHIP.pattern}", name):
        return match[1]
    first = re.sub(r"^(D|Diode|Q)_", "", name).partition("_")[0]
    return first if _identify(first) else name


def are_different_packages(first: str, second: str) -> bool:
    """Tells whether parts in the one cannot go on the other's pads. An unknown name proves nothing."""
    one, other = _identify(first), _identify(second)
    return bool(one and other and one != other)


def is_same_package(first: str, second: str) -> bool:
    """Tells whether both are known names of one package."""
    return bool(one := _identify(first)) and one == _identify(second)


@cache
def _load() -> dict[str, Any]:
    tables: dict[str, Any] = json.loads((files(__package__) / "packages.json").read_bytes())
    return tables


@cache
def _identify(name: str) -> str:
    name = name.upper().strip()
    if _CHIP.fullmatch(name):
        return name
    if match := re.fullmatch(r"SMD,D?([\d.]+)XL?[\d.]+MM", name):
        return f"can {float(match[1]):g}"
    for pattern, package in _load()["names"].items():
        if match := re.fullmatch(rf"(?:{pattern})(?:[_(].*)?", name):
            return match.expand(package)
    return ""
