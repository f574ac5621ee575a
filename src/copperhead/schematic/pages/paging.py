"""Distributes the groups' panels over pages, in flow order and on the least paper."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from copperhead.design.circuit import Circuit
from copperhead.schematic.pages.page_plan import fits, lay_out, list_orders, measure_area
from copperhead.schematic.pages.panel import Panel, Tile, add_padding
from copperhead.schematic.pages.paper import USUAL, Paper, choose_paper
from copperhead.schematic.pages.tiling import PanelRun, Tiler
from copperhead.schematic.weights import SchematicWeights

_OVERSIZE = 1000  # a panel that no given paper holds gets a larger sheet to itself


@dataclass(frozen=True)
class TiledPage:
    paper: Paper
    tiles: list[Tile]


def paginate(
    circuit: Circuit, panels: list[Panel], papers: Sequence[Paper], weights: SchematicWeights
) -> list[TiledPage]:
    """Lays the panels out on pages. `papers` runs from the preferred size to the largest."""
    if not panels:
        return []
    wired = {pin.ref for net in circuit.nets if net.kind != "ground" for pin in net.pins}
    panels = [replace(panel, isolated=wired.isdisjoint(panel.refs)) for panel in panels]
    run = _equalise_twins(circuit, panels, papers[-1], weights)
    paginator = _Paginator(papers, circuit.group_order, measure_groups(run), weights)
    if len(run) <= weights.max_panels:
        # Equal boxes for twins are not worth more paper.
        for tiler, own in product(paginator.tilers.values(), dict.fromkeys((run, tuple(panels)))):
            runs = list_orders(own, weights)
            if any(fits(tiler, each) for each in runs):
                return [TiledPage(tiler.paper, lay_out(tiler, runs))]
    return [paginator.page(sheet) for sheet in paginator.split_run(run)]


def measure_groups(panels: Iterable[Panel]) -> dict[str, float]:
    """Gives the share of an A4 page that each of the author's groups takes."""
    areas: Counter[str] = Counter()
    for panel in panels:
        areas[panel.owner] += panel.width * panel.height
    return {group: area / measure_area(USUAL[0]) for group, area in areas.items()}


class _Paginator:
    def __init__(
        self,
        papers: Sequence[Paper],
        ordered: Sequence[str],
        sizes: dict[str, float],
        weights: SchematicWeights,
    ) -> None:
        self.weights, self.sizes = weights, sizes
        self.tilers = {paper: Tiler(paper, weights) for paper in papers}
        self.ordered = set(ordered)  # the groups whose order the author chose
        self.paper = cache(self._paper)

    def split_run(self, run: PanelRun) -> list[PanelRun]:
        sheets = self._in_order(tuple(panel for panel in run if panel.heading or not panel.isolated))
        sheets += self._in_order(tuple(panel for panel in run if panel.isolated and not panel.heading))
        split = {panel.group for panel in run if panel.caption != panel.group}
        while leaner := self._remove_a_sheet(sheets, split):
            sheets = leaner
        return sheets

    def page(self, run: PanelRun) -> TiledPage:
        paper = self.paper(run) or choose_paper(run[0].width, run[0].height)
        return TiledPage(paper, lay_out(self.tilers.get(paper) or Tiler(paper, self.weights), [run]))

    def _paper(self, run: PanelRun) -> Paper | None:
        """None if no page holds them, or if a large group would share its sheet with more than a trifle."""
        sizes = [self.sizes[group] for group in {panel.owner for panel in run if not panel.isolated}]
        sizes = [size for size in sizes if size > self.weights.trifling_group]
        if len(run) > self.weights.max_panels or (len(sizes) > 1 and max(sizes) > self.weights.large_group):
            return None
        return next((paper for paper, tiler in self.tilers.items() if fits(tiler, run)), None)

    def _in_order(self, run: PanelRun) -> list[PanelRun]:
        best: list[tuple[float, list[PanelRun]]] = [(0, [])]
        for stop in range(1, len(run) + 1):
            options = [(best[stop - 1][0] + _OVERSIZE, [*best[stop - 1][1], run[stop - 1 : stop]])]
            for start in reversed(range(stop)):
                part = run[start:stop]
                if not (paper := self.paper(part)):
                    break
                cost, sheets = best[start]
                # Of two splits on the same paper, the one that fills its pages more evenly wins.
                fill = sum(panel.width * panel.height for panel in part) / (paper.width * paper.height)
                cost += self.weights.parted_group * (start > 0 and run[start - 1].owner == part[0].owner)
                options.append((cost + paper.a4s + self.weights.extra_sheet + fill**2 / 100, [*sheets, part]))
            best.append(min(options, key=lambda option: option[0]))
        return best[-1][1]

    def _remove_a_sheet(self, sheets: list[PanelRun], split: set[str]) -> list[PanelRun] | None:
        """Saves paper by moving all that one sheet holds to spare room on the sheets near it."""
        for index in reversed(range(len(sheets))):
            held = {panel.group for panel in sheets[index] if not panel.isolated}
            if held.isdisjoint(self.ordered | split) and self.paper(sheets[index]):
                others = [*sheets[:index], *sheets[index + 1 :]]
                if all(self._insert(panel, others, index) for panel in sheets[index]) and (
                    self._a4s(others) < self._a4s(sheets) + self.weights.extra_sheet
                ):
                    return others
        return None

    def _insert(self, panel: Panel, sheets: list[PanelRun], origin: int) -> bool:
        options = []
        for index, run in enumerate(sheets):
            distance = origin - 1 - index if index < origin else index - origin
            if (panel.isolated or distance == 0) and (paper := self.paper(run)):
                for joined in ((*run, panel), (panel, *run))[:: 1 if index < origin else -1]:
                    if larger := self.paper(joined):
                        options.append((larger.a4s - paper.a4s, distance, index, joined))
                        break
        if options:
            _, _, index, sheets[index] = min(options, key=lambda option: option[:3])
        return bool(options)

    def _a4s(self, sheets: list[PanelRun]) -> float:
        return sum(paper.a4s for paper in map(self.paper, sheets) if paper)


def _equalise_twins(
    circuit: Circuit, panels: list[Panel], largest: Paper, weights: SchematicWeights
) -> PanelRun:
    """Groups of the same parts claim the same room, so that they get equal boxes and sit alike in them."""
    families: dict[tuple[str, ...], list[Panel]] = {}
    for panel in panels:
        parts = tuple(sorted(circuit.part[ref].symbol.lib_id for ref in panel.refs))
        families.setdefault(parts, []).append(panel)
    alike: dict[Panel, Panel] = {}
    for twins in (twins for twins in families.values() if len(twins) > 1):
        content = max(twin.content[0] for twin in twins), max(twin.content[1] for twin in twins)
        width, height = add_padding(content)
        near = all(width * height <= weights.twin_growth * twin.width * twin.height for twin in twins)
        if near and largest.holds(width, height):
            alike |= {twin: replace(twin, content=content, family=twins[0].caption) for twin in twins}
    return tuple(alike.get(panel, panel) for panel in panels)
