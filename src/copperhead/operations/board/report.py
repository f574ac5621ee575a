"""What `draft pcb` tells its user. KiCad's DRC is the judge of the board."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from copperhead.board.blockages.diagnosis import Blockage
from copperhead.board.geometry.connectivity import OpenConnection
from copperhead.board.geometry.measures import format_net, format_position
from copperhead.board.geometry.shapes import build_track_line
from copperhead.board.physics.narrowing import Narrowings
from copperhead.board.sync.differences import Differences
from copperhead.board.sync.moves import Move, OutlineChange
from copperhead.board.sync.nets import is_idle
from copperhead.board.sync.parts import Changes
from copperhead.findings import Finding, Severity
from copperhead.gates.result import GateResult
from copperhead.kicad.pcb.items import Board
from copperhead.operations.board.pours import PourReport, describe_copper
from copperhead.words import indent, join_list, pluralise

_OPEN_ADVICE = (
    "Route them in KiCad, or allow a larger size, more layers or finer rules in layout.intent.json, "
    "and draft again."
)
_SYNC_ADVICE = (
    "Nothing was routed or filled. Route and fill the zones (B) in KiCad, or draft again without --sync-only."
)
_UNMET_ADVICE = (
    "Relax the constraint, make the change in KiCad, or start afresh with `copperhead draft pcb --force`, "
    "which keeps a copy."
)
_MOST_SHORTFALLS = 5
_PHYSICS_ADVICE = (
    "`copperhead check` fails, and the board gets no package, until each error is fixed or waived."
)
_MOST_MOVES = 40  # that the text lists


@dataclass(frozen=True)
class BoardReport:
    path: str
    board: Board
    changes: Changes | None  # None for a board that was made from nothing
    removed_copper: int  # tracks and vias
    open: tuple[OpenConnection, ...]
    drc: GateResult
    physics: GateResult
    violations: tuple[Finding, ...]
    blockages: Mapping[OpenConnection, Blockage] = field(default_factory=dict)
    moves: tuple[Move, ...] = ()
    outline: OutlineChange | None = None
    unparked: tuple[str, ...] = ()  # they lay beside the board, and are on it now
    parked: tuple[str, ...] = ()
    parking_advice: str = ""
    notes: tuple[str, ...] = ()
    lasting_notes: tuple[str, ...] = ()  # those of them that the next draft would give too
    written: tuple[str, ...] = ()
    backups: tuple[str, ...] = ()
    pours: PourReport | None = None
    narrowings: Narrowings = field(default_factory=Narrowings)
    differences: Differences = field(default_factory=Differences)
    sync_only: bool = False
    dry_run: bool = False
    would_write: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.drc.ok and not self.open and not self.violations and not self.parked

    def foresee_next(self) -> BoardReport | None:
        """Gives the report of another draft from the same files, if that is sure to have nothing to do."""
        if self.drc.failure or self.physics.failure:
            return None
        if not self.written:
            return self
        same = self.path, self.board, Changes(), 0, self.open, self.drc, self.physics, self.violations
        return BoardReport(*same, notes=self.lasting_notes) if self.ok else None

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "board": self.path,
            "size": self._size(),
            "layers": len(self.board.copper_layers),
            "parts": len(self.board.footprints),
            "vias": len(self.board.vias),
            "trackLength": self._track_length(),
            "changes": self.changes and asdict(self.changes),
            "differences": _format_differences(self.differences),
            "moved": [_format_move(move) for move in self.moves],
            "outlineChange": self.outline
            and {"from": self.outline.old, "to": self.outline.new, "sides": self.outline.sides},
            "placed": list(self.unparked),
            "parked": list(self.parked),
            "open": [_format_open(link, self.blockages.get(link)) for link in self.open],
            "pours": self.pours and self.pours.as_json(),
            "narrowed": [one._asdict() for one in self.narrowings.found],
            "narrowedNotChecked": list(self.narrowings.unmeasured),
            "drc": self.drc.as_json(),
            "physics": self.physics.as_json(),
            "brokenWishes": [{"kind": found.kind, "detail": found.detail} for found in self.violations],
            "notes": [*filter(None, [self.parking_advice]), *self.notes],
            "written": list(self.written),
            "backups": list(self.backups),
            "syncOnly": self.sync_only,
            "dryRun": self.dry_run,
            "wouldWrite": list(self.would_write),
        }

    def as_text(self) -> str:
        if not self.dry_run:
            return self._describe()
        wanted = join_list(self.would_write) or "no file"
        heading = f"Dry run: nothing was written. A draft would write {wanted}, and answer:"
        return f"{heading}\n{self._describe()}"

    def _describe(self) -> str:
        changed = self.path in (*self.written, *self.would_write)
        verb = "Drafted" if self.changes is None else "Updated" if changed else "No change to"
        lines = [
            "{} {}: {:g} x {:g} mm, ".format(verb, self.path, *self._size())
            + f"{len(self.board.copper_layers)} layers, {pluralise(len(self.board.footprints), 'part')}, "
            + f"{self._track_length():g} mm of track, {pluralise(len(self.board.vias), 'via')}.",
            *self._change_lines(),
            *self.describe_moves(),
            *describe_copper(self.pours, self.narrowings),
            *filter(None, [self.parking_advice]),
        ]
        parked = tuple(f"{ref}." for ref in self.parked)
        if missing := [link for link in self.open if not any(end.startswith(parked) for end in link.ends)]:
            lines.append(f"{pluralise(len(missing), 'connection')} still open:")
            told = [f"{it}: {self.blockages[it]}" if it in self.blockages else it for it in missing]
            lines += [*indent(told), *([] if self.sync_only else [_OPEN_ADVICE])]
        elif self.parked:
            lines.append("Every other connection is routed.")
        elif self.drc.ok:
            lines.append("Every connection is routed.")
        # KiCad's findings on open connections say less than the list above.
        findings = [
            found for found in self.drc.findings if found.kind != "unconnected_items" or not self.open
        ]
        # After a mere sync, what a refill will cure comes last.
        findings.sort(
            key=lambda it: (it.severity != Severity.ERROR, self.sync_only and "Zone [" in it.detail)
        )
        lines += [f"DRC: {self.drc.headline}", *indent(findings)]
        lines += [_SYNC_ADVICE] if self.sync_only and not self.ok else self._physics_lines()
        if self.violations:
            lines.append("Layout constraints that the board does not meet:")
            lines += indent([found.detail for found in self.violations])
            lines += [] if self.changes is None else [_UNMET_ADVICE]
        lines += (f"Note: {note}" for note in self.notes)
        return "\n".join([*lines, *(f"The earlier file is kept as {path}." for path in self.backups)])

    def describe_moves(self) -> list[str]:
        """Says which parts have moved and how far, and how the outline has changed."""
        lines = [f"Placed {join_list(self.unparked)}, from beside the board."] if self.unparked else []
        whole = {move.ref: move.distance for move in self.moves}
        pins = self.differences.first_pins.items()
        shifts = [f"{ref} by {by:.1f} mm" for ref, by in pins if abs(by - whole.get(ref, 0)) >= 0.05]
        if shifts:
            lines.append(f"With the new footprint, pin 1 has moved: {join_list(shifts, _MOST_MOVES, '; ')}.")
        if self.moves:
            moves = join_list(sorted(self.moves, key=lambda move: -move.distance), _MOST_MOVES, "; ")
            lines.append(
                f"Moved {len(self.moves)} of {pluralise(len(self.board.footprints), 'part')}: {moves}."
            )
        return [*lines, str(self.outline)] if self.outline else lines

    def _physics_lines(self) -> list[str]:
        found = [*self.physics.errors, *self.physics.warnings]
        lines = [f"Physics: {self.physics.headline}", *indent(found, _MOST_SHORTFALLS)]
        return [*lines, _PHYSICS_ADVICE] if self.physics.errors else lines

    def _change_lines(self) -> list[str]:
        if self.changes is None:
            return []
        found = self.differences
        told = {
            "Added": self.changes.added,
            "Removed": self.changes.removed,
            "Changed the footprint of": self.changes.replaced,
            "Renamed": [f"{old} to {new}" for old, new in self.changes.renamed.items()],
            "Put": [f"{ref} at {format_position(at)}" for ref, at in found.places.items()],
            "Changed the value of": [
                f"{ref} from {old} to {new}" for ref, (old, new) in found.values.items()
            ],
            "Reconnected": [f"{pin} from {_name(a)} to {_name(b)}" for pin, (a, b) in found.pins.items()],
            "Renamed the net": [f"{old} to {new}" for old, new in found.renamed_nets.items()],
            "Ripped up some of": [*map(_name, found.ripped_up)],
            "Routed": [*map(_name, found.routed)],
            "Filled": found.filled,
        }
        lines = [f"{verb} {join_list(refs)}." for verb, refs in told.items() if refs]
        if count := self.removed_copper:
            lines.append(f"Took out {count} of the tracks and vias, which were in the way or led nowhere.")
        return lines

    def _size(self) -> list[float]:
        box = self.board.extent
        return [round(box.width, 2), round(box.height, 2)] if box else [0, 0]

    def _track_length(self) -> int:
        return round(sum(build_track_line(track).length for track in self.board.tracks))


def _name(net: str) -> str:
    return "no net" if is_idle(net) else format_net(net)


def _format_differences(found: Differences) -> dict[str, Any]:
    return {
        "places": {ref: list(at) for ref, at in found.places.items()},
        "firstPinMoved": found.first_pins,
        "values": {ref: {"from": old, "to": new} for ref, (old, new) in found.values.items()},
        "pins": {pin: {"from": old, "to": new} for pin, (old, new) in found.pins.items()},
        "renamedNets": found.renamed_nets,
        "rippedUp": found.ripped_up,
        "routed": found.routed,
        "filled": found.filled,
    }


def _format_open(link: OpenConnection, blockage: Blockage | None) -> dict[str, Any]:
    why = blockage and {**blockage._asdict(), "detail": str(blockage)}
    return {"net": link.net, "ends": list(link.ends), "blockage": why}


def _format_move(move: Move) -> dict[str, Any]:
    """Places are as KiCad shows them."""
    return {
        "ref": move.ref,
        "distance": round(move.distance, 2),
        "from": list(move.old.at),
        "to": list(move.new.at),
        "turn": move.turn,
        "flipped": move.old.back != move.new.back,
    }
