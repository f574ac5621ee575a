"""Sets what the specification requires of the layout beside the constraints and the measured figures."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copperhead.board.geometry.least_features import measure_least_gap
from copperhead.board.geometry.measures import format_net, measure_track_length, measure_trunk_width
from copperhead.board.report.notes import as_text
from copperhead.design.intent.layout_checks import list_references
from copperhead.design.intent.layout_schema import LayoutIntent, find_nets
from copperhead.kicad.pcb.items import Board
from copperhead.words import join_and

_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?(?:mm)? ?[x×] ?(\d+(?:\.\d+)?) ?mm")
_LAYERS = re.compile(r"\b(\d+|two|four)[- ](?:copper )?layers?\b", re.IGNORECASE)
_NUMBERS = {"two": "2", "four": "4"}
_FILLER = re.compile(
    r"\b(the|an?|board|pcb|size|outline|is|has|on|with|and|or|at most|max(imum)?|up to|less|assumed)\b|\W",
    re.IGNORECASE,
)
_COPPER = re.compile(r"\b(tracks?|traces?|clearance)\b", re.IGNORECASE)
_WIRING = re.compile(r"\b(tracks|traces|lines|pair|bus|signals|nets)\b", re.IGNORECASE)
_PITCH = re.compile(r"(\d+(?:\.\d+)?) ?mm pitch")
_APART = re.compile(r"\b(far|away|apart) from\b")
_MOST_NETS = 8  # measured for one requirement


class SpecRequirement(NamedTuple):
    text: str
    names: frozenset[str]  # its words, with ranges such as D1 to D10 spelled out


def report_requirements(
    board: Board, constraints: LayoutIntent, requirements: Sequence[SpecRequirement]
) -> str:
    """Lists the requirements. Prose cannot be measured, so only a size and a layer count count as stated."""
    unstated: list[str] = []
    touched: list[str] = []
    for requirement in requirements:
        without_size = _strip_size(requirement.text, constraints)
        rest, nets = _strip_layers(without_size, constraints), _find_nets(board, requirement)
        if not _FILLER.sub("", rest):
            continue
        stated = {"size": without_size != requirement.text, "layers": rest != without_size}
        kinds = [kind for kind in stated if stated[kind]]
        kinds += dict.fromkeys(_find_related_kinds(constraints, requirement, nets))
        notes = [f"See {join_and([f'`{kind}`' for kind in kinds])}."] if kinds else []
        notes += map(as_text, _describe_figures(board, requirement, nets))
        (touched if kinds else unstated).append(" ".join([f'- "{as_text(requirement.text)}"', *notes]))
    groups = (
        ("No constraint states these, so nothing has checked them:", unstated),
        ("Constraints bear on these. Check what they leave out:", touched),
    )
    blocks = ["\n".join([lead, "", *lines]) for lead, lines in groups if lines]
    return "\n\n".join(["### Demands of SPEC.md", *blocks]) + "\n" if blocks else ""


def _find_related_kinds(
    constraints: LayoutIntent, requirement: SpecRequirement, nets: list[str]
) -> Iterator[str]:
    yield from (str(place[0]) for place, ref in list_references(constraints) if ref in requirement.names)
    pitches = [float(figure) for figure in _PITCH.findall(requirement.text)]
    yield from ("grids" for grid in constraints.grids if grid.pitch in pitches)
    yield from ("nets" for name in constraints.nets if find_nets(name, nets))
    words = requirement.text.lower()
    yield from ("edges" for side in constraints.edges.values() if f"{side} edge" in words)
    if constraints.apart and _APART.search(words):
        yield "apart"
    if constraints.clearance and "clearance" in words:
        yield "clearance"
    if constraints.track_width and "track" in words and not nets:
        yield "trackWidth"


def _strip_size(text: str, constraints: LayoutIntent) -> str:
    sizes = [
        sorted(size) for size in (constraints.size, constraints.outline and constraints.outline.size) if size
    ]
    return _SIZE.sub(lambda size: "" if sorted(map(float, size.groups())) in sizes else size[0], text)


def _strip_layers(text: str, constraints: LayoutIntent) -> str:
    stated = str(constraints.layers) if "layers" in constraints.model_fields_set else None
    return _LAYERS.sub(lambda n: "" if _NUMBERS.get(n[1].lower(), n[1]) == stated else n[0], text)


def _find_nets(board: Board, requirement: SpecRequirement) -> list[str]:
    """A word that is no net's name may be that of a family, as QSPI is of QSPI_CLK."""
    routed = sorted({track.net for track in board.tracks})
    named = {net for net in routed if format_net(net) in requirement.names}
    families = (
        requirement.names - set(map(format_net, named)) if _WIRING.search(requirement.text) else frozenset()
    )
    return [net for net in routed if net in named or format_net(net).partition("_")[0] in families]


def _describe_figures(board: Board, requirement: SpecRequirement, nets: list[str]) -> Iterator[str]:
    if nets:
        poured = {zone.net for zone in board.all_zones if zone.fills}
        each = (
            f"{format_net(net)} {measure_track_length(board, [net]):.0f} x {width:g} mm"
            + (" beside its pour" if net in poured else "")
            for net in nets[:_MOST_NETS]
            if (width := measure_trunk_width(board, net))
        )
        if figures := ", ".join(each):
            yield f"Length and width of the tracks: {figures}."
    elif _COPPER.search(requirement.text) and board.tracks and (gap := measure_least_gap(board)):
        narrowest = min(track.width for track in board.tracks)
        yield f"The narrowest track is {narrowest:g} mm, and the narrowest gap {round(gap, 2):g} mm."
