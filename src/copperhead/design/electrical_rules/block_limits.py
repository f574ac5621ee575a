"""Holds each use of a block to the limits that the block states for its ports."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import Device
from copperhead.design.circuit import BlockInstance, PortLimit
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.operating.point import OperatingPoint

_KIND = "block-limit"
_SLACK = 1e-6
_OWN_DRAW = 0.01  # of the limit: a load at the limit is fine, though the block's own divider adds to it


def check_block_limits(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks the voltage on each port that has limits, and the current that is drawn from it."""
    for instance in point.analysis.circuit.instances:
        for port, limit in instance.limits.items():
            net = instance.ports.get(port, "")
            own = (pin.device for pin in point.analysis.on(net) if pin.device.ref in instance.parts.values())
            if device := max(own, key=lambda each: len(each.pins), default=None):
                yield from _check_volts(point, instance, port, limit, device)
                yield from _check_amps(point, instance, port, limit, device)


def _cite(instance: BlockInstance) -> Figure:
    """A block does not say where a port's limit comes from."""
    return Figure(0, 0, (f"the block {instance.block}",), confirmed=False)


def _check_volts(
    point: OperatingPoint, instance: BlockInstance, port: str, limit: PortLimit, device: Device
) -> Iterator[Outcome]:
    least, most, _ = limit
    if least is None and most is None:
        return
    net, topic = instance.ports[port], f"voltage on the port {port}"
    if not (volts := point.find_volts(net)):
        yield NotChecked(device, topic, 'the voltage of its net ("sources" or "signals")')
        return
    if most is not None and volts.high > most + _SLACK:
        wanted = f"at most {format_quantity(most, 'V')}"
    elif least is not None and volts.low < least - _SLACK:
        wanted = f"at least {format_quantity(least, 'V')}"
    else:
        yield (
            Passed(device, topic, volts.high, most, "V", (_cite(instance),))
            if most
            else Passed(device, topic)
        )
        return
    detail = (
        f"{instance.path} ({instance.block}) needs {wanted} on its port {port}, but {net} has "
        f"{volts.format('V')}. Connect it to another net, or use another block."
    )
    yield report_by_figures(_KIND, f"{instance.path} {port} volts", (device.ref,), detail, volts)


def _check_amps(
    point: OperatingPoint, instance: BlockInstance, port: str, limit: PortLimit, device: Device
) -> Iterator[Outcome]:
    if limit.amps is None:
        return
    net, topic = instance.ports[port], f"current at the port {port}"
    stated = [load.amps for load in point.loads if load.pin.net == net]
    if net in point.rails:
        current = point.rails[net].current
        amps, proven, is_known = current.typical, current.proven, not current.unknown
    else:
        amps = proven = sum(each or 0 for each in stated)
        is_known = bool(stated) and all(stated)
    if amps > limit.amps * (1 + _OWN_DRAW):
        detail = (
            f"{instance.path} ({instance.block}) is good for {format_quantity(limit.amps, 'A')} at its port "
            f"{port}, but {net} draws {format_quantity(amps, 'A')}. Lessen the load, or use another block."
        )
        subject = f"{instance.path} {port} amps"
        yield report_by_figures(_KIND, subject, (device.ref,), detail, proved=proven > limit.amps)
    elif is_known:
        yield Passed(device, topic, amps, limit.amps, "A", (_cite(instance),))
    else:
        yield NotChecked(device, topic, 'what is drawn from its net ("loads" or "draws")')
