"""Works out a circuit's demands from its operating points."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.demands.barriers import Isolation
from copperhead.design.demands.currents import Currents
from copperhead.design.demands.heat import list_heat_sources, list_temperature_sensors, list_warmth
from copperhead.design.demands.impedances import derive_impedances
from copperhead.design.demands.ledger import Ledger, take_larger, to_endpoints
from copperhead.design.demands.model import CurrentPath, Demands, HotLoop
from copperhead.design.demands.switching import describe_loop
from copperhead.design.demands.taps import list_feedback_taps, list_kelvin_taps
from copperhead.design.facts.figure import Figure, enclose
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import Current
from copperhead.errors import CopperheadError
from copperhead.words import join_and


def derive_demands(points: Mapping[str, OperatingPoint]) -> Demands:
    """Takes the worst of all modes. Raises CopperheadError if the conditions name a pin that is not there."""
    _check_pins(points.values())
    general, ledger = points[""], Ledger()
    modes = [Currents(point, ledger) for point in points.values()]
    for mode in modes:
        mode.add_known_loads()
    modes[0].add_assumed_loads([way for mode in modes for ways in mode.stated for way in ways])
    hot_loops = _add_switching(modes)
    isolation = Isolation(list(points.values()))
    paths = tuple(ledger.list_paths())
    sensors = tuple(list_temperature_sensors(general))
    heat = tuple(list_heat_sources(modes, ledger.find_part_amps()))
    clamps = _list_clamps(general, {path.net for path in paths})
    return Demands(
        ambient=general.ambient.high,
        paths=paths,
        heat=heat,
        temperature_sensors=sensors,
        warmth=tuple(list_warmth(modes, {*sensors, *(each.ref for each in heat)})) if sensors else (),
        hot_loops=hot_loops,
        taps=(*list_feedback_taps(general, modes[0].cells), *list_kelvin_taps(general)),
        volts=_find_volts(modes) | isolation.find_live_volts(),
        barriers=tuple(isolation.list_barriers()),
        impedances=derive_impedances(general.analysis),
        clamps=to_endpoints(tuple(back for back, _ in clamps)),
        surges=tuple(_list_surges(general, (live for _, live in clamps), paths)),
    )


def _list_clamps(point: OperatingPoint, loaded: set[str]) -> list[tuple[DevicePin, DevicePin]]:
    """The ground pin and the live pin of each suppressor across a supply."""
    analysis = point.analysis
    suppressors = (each for each in analysis.devices if each.is_protection and len(each.pins) == 2)
    return [
        (back, live)
        for each in suppressors
        for back, live in (each.pins, each.pins[::-1])
        if analysis.is_ground(back.net) and live.net in loaded
    ]


def _list_surges(
    point: OperatingPoint, clamps: Iterable[DevicePin], paths: Sequence[CurrentPath]
) -> Iterator[CurrentPath]:
    """A surge comes the way of its net's heaviest current, unless a regulator gives that."""
    for live in clamps:
        main = max((path for path in paths if path.net == live.net), key=lambda path: path.amps.peak)
        feed = point.analysis.device[main.source[0].ref]
        if not feed.is_chip and feed.role is not Role.INDUCTOR:
            yield CurrentPath(live.net, main.source, to_endpoints((live,)), Figure(1, 1))


def _check_pins(points: Iterable[OperatingPoint]) -> None:
    """A load that is left out would leave its copper too thin."""
    if unknown := [name for point in points for name in point.unknown_pins]:
        raise CopperheadError(
            f"The conditions name {join_and(sorted({*unknown}), limit=5)}, which the circuit lacks, so "
            "the board's currents are not known. Correct that; a pin is written as J1.1."
        )


def _add_switching(modes: Sequence[Currents]) -> tuple[HotLoop, ...]:
    switched: dict[str, Current] = {}
    for cell, amps in (each for mode in modes for each in mode.add_switching()):
        switched[cell.node] = take_larger(switched.get(cell.node, Current()), amps or Current())
    return tuple(describe_loop(cell, switched[cell.node]) for cell in modes[0].cells if cell.capacitors)


def _find_volts(modes: Sequence[Currents]) -> dict[str, Figure]:
    found: dict[str, list[Figure]] = defaultdict(list)
    for mode in modes:
        known = {net: mode.point.find_volts(net) for net in mode.point.analysis.nets}
        # A switched net swings between its supply and its return, which the solver may not see.
        swings = [(cell.node, cell.supply) for cell in mode.cells]
        swings += [(way.exit[0].net, way.rail) for loads in mode.turns for way in loads if way.drain]
        swings += [(way.entry[0].net, way.rail) for loads in mode.turns for way in loads if way.feed]
        for net, supply in swings:
            if (volts := known.get(supply)) and not mode.routes.is_fixed(net):
                known[net] = volts.with_range(min(volts.low, 0), max(volts.high, 0))
        for net, volts in known.items():
            found[net] += [volts] if volts else []
    return {net: enclose(ranges) for net, ranges in found.items() if ranges}
