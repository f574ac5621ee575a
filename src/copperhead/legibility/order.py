"""What the score measures of a drawing's order: its blocks, its flow, its repeats and its support parts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable

from copperhead.legibility.figures import DrawnSymbol
from copperhead.legibility.metrics import Ratio, is_in_line
from copperhead.legibility.page import DrawnPage
from copperhead.legibility.wiring import SheetNet

_ONE_FUNCTION = 20  # parts that are taken in at a glance
_BESIDE = 25.4  # mm from a chip's body
_BANK = 3  # parts; a row of so many reads as a block of its own


def measure_block_size(page: DrawnPage) -> Ratio:
    """Counts the parts beyond one function's worth in each box, or on a sheet with none. Twins count once."""
    sizes = Counter(
        box for box, _ in {(page.group_of[part], kind) for part, kind in _classify(page).items()}
    ).values()
    return sum(max(0, size - _ONE_FUNCTION) for size in sizes), sum(sizes)


def measure_flow(page: DrawnPage) -> Ratio:
    """Counts the wired outputs that point to the right, or that drive an input there."""
    votes = []
    for run in page.wiring.runs:
        for part, at in run.terminals:
            pin = next(pin for pin in part.pins if pin.at == at)
            others = [there[0] for other, there in run.terminals if other is not part]
            if others and pin.pin.type in ("output", "power_out", "tri_state") and pin.outward[0]:
                as_in_library = pin.outward == pin.pin.outward and len(part.pins) > 5
                votes.append(max(others) >= at[0] or (as_in_library and pin.outward[0] < 0))
    return sum(votes), len(votes)


def measure_repeats(page: DrawnPage) -> Ratio:
    """Counts the repeated parts that are turned like most of their twins, and stand in line with one."""
    twins = defaultdict(list)
    for part, kind in _classify(page).items():
        if any(net.is_signal for net in page.wiring.nets_of[part]):
            twins[kind].append(part)
    alike = total = 0
    for parts in (parts for parts in twins.values() if len(parts) > 1):
        usual = Counter(map(_get_pose, parts)).most_common(1)[0][0]
        turned = [part for part in parts if _get_pose(part) == usual]
        alike += sum(any(a is not b and is_in_line(a.placed.at, b.placed.at) for b in turned) for a in turned)
        total += len(parts)
    return alike, total


def _get_pose(part: DrawnSymbol) -> Hashable:
    """A part with two pins looks much the same from either end."""
    return frozenset(pin.outward for pin in part.pins) if len(part.pins) <= 2 else part.placed.orientation


def _classify(page: DrawnPage) -> dict[DrawnSymbol, Hashable]:
    """Twins have one symbol and value, and like parts or the same rails on their nets."""

    def describe(net: SheetNet) -> tuple[str, ...]:
        if not net.is_signal:
            return (min(name for run in net.runs for name in run.names),)
        return tuple(sorted(part.placed.lib_id for run in net.runs for part, _ in run.terminals))

    company = {net: describe(net) for net in page.wiring.nets}
    return {
        part: (
            part.placed.lib_id,
            part.placed.value,
            *sorted(company[net] for net in page.wiring.nets_of[part]),
        )
        for part in page.parts
    }


def measure_support_parts(page: DrawnPage) -> Ratio:
    """Counts the parts between two rails that are wired into a circuit or a bank, or stand by a chip."""
    wiring, kept = page.wiring, []
    for part in page.parts:
        nets = wiring.nets_of[part]
        if part.is_small and len(nets) == 2 and not any(net.is_signal for net in nets):
            piece = wiring.piece_of[part]
            near = page.figure_grid.touching(part.bulk.grown(_BESIDE))
            chips = (other for other in near if not other.is_small and not other.placed.is_power)
            kept.append(
                len(piece) >= _BANK
                or any(not other.is_small for other in piece)
                or any(set(nets) <= set(wiring.nets_of[chip]) for chip in chips)
            )
    return sum(kept), len(kept)
