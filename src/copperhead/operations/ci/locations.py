"""The file and the line to which a finding points."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from copperhead.errors import CopperheadError
from copperhead.findings import Finding
from copperhead.gates.check import BOARD_GATES
from copperhead.geometry import Point
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.schematic.reader import Sheet
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project
from copperhead.project.state.budgets import locate_budgets
from copperhead.project.storage import files, git

_ROW = re.compile(r"\b(BOM\.md|PINOUT\.md)(?: line ([0-9]+))?")
_UUID = re.compile(r'\((?:uuid|tstamp) "?([^\s")]+)')
_POINT = re.compile(r"\((?:at|start|end|xy) (-?[0-9]+\.?[0-9]*) (-?[0-9]+\.?[0-9]*)")


class Location(NamedTuple):
    file: Path
    line: int | None = None


class Locator:
    """Reads a file only once a finding needs it. A damaged file gives no line."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._lines: dict[Path, dict[str | Point, int]] = {}

    def locate(self, gate: str, finding: Finding) -> Location | None:
        """Gives the closest place in a file that exists."""
        with suppress(CopperheadError):  # the config, which names the files, may be at fault itself
            for place in self._propose(gate, finding):
                if place.file.is_file():
                    return place
        return Location(self._project.config_file) if self._project.config_file.is_file() else None

    def name_in_repository(self, file: Path) -> str:
        """Names a file from the repository's top, or without git from the project's folder."""
        return self._prefix + self._project.relative(file)

    def _propose(self, gate: str, finding: Finding) -> Iterator[Location]:
        project = self._project
        if gate == "drift" and (row := _ROW.search(finding.detail)):
            yield Location(project.doc(row[1]), int(row[2]) if row[2] else None)
        if gate == "constraints":
            yield Location(locate_budgets(project))
        if gate in ("constraints", "config"):
            yield Location(project.config_file)
        if gate not in BOARD_GATES:
            yield from self._propose_on_sheets(finding)
            yield Location(project.schematic)
            yield Location(project.intent)
        uuid = next((self._footprints[ref] for ref in finding.refs if ref in self._footprints), None)
        yield self._find(project.board, uuid or finding.at)

    def _propose_on_sheets(self, finding: Finding) -> Iterator[Location]:
        named = [sheet for sheet in self._sheets if sheet.name == finding.sheet]
        for ref in finding.refs:
            for sheet in named or self._sheets:
                yield from (self._find(sheet.file, it.uuid) for it in sheet.symbols if it.ref == ref)
        yield from (self._find(sheet.file, finding.at) for sheet in named)

    def _find(self, file: Path, item: str | Point | None) -> Location:
        if not item:
            return Location(file)
        if file not in self._lines:
            self._lines[file] = _index_lines(file)
        return Location(file, self._lines[file].get(item))

    @cached_property
    def _sheets(self) -> list[Sheet]:
        with suppress(CopperheadError, OSError):
            return kicad_cache.get_sheets(self._project.schematic)
        return []

    @cached_property
    def _footprints(self) -> dict[str, str]:
        with suppress(CopperheadError, OSError):
            return {placed.ref: placed.uuid for placed in read_board(self._project.board).footprints}
        return {}

    @cached_property
    def _prefix(self) -> str:
        with suppress(CopperheadError):
            return git.locate_in_repository(self._project.root)
        return ""


def _index_lines(file: Path) -> dict[str | Point, int]:
    """Maps each uuid and each point to the first line that has it."""
    lines: dict[str | Point, int] = {}
    with suppress(CopperheadError):
        for number, line in enumerate(files.read_text(file).split("\n"), 1):
            for uuid in _UUID.findall(line):
                lines.setdefault(uuid, number)
            for x, y in _POINT.findall(line):
                lines.setdefault((float(x), float(y)), number)
    return lines
