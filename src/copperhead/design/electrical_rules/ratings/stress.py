"""What a circuit asks of a part, and the verdict against its rating."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.facts.schema import PinRole
from copperhead.design.operating.influence import list_lasting_states, list_neighbours, list_stages
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import Current
from copperhead.design.operating.signals import State

MODEL_ERROR = 1.25  # how far a usual figure in a model may be off
_ROUNDING = 1.005


class Quantity(NamedTuple):
    name: str
    unit: str
    key: str  # of the fact that rates it
    slight: float  # no real part fails at this much


VOLTAGE = Quantity("voltage", "V", "volts", 3.7)
CURRENT = Quantity("current", "A", "amps", 0.02)
POWER = Quantity("power", "W", "watts", 0.03)


class Stress(NamedTuple):
    likely: float  # the most that the part will see
    proven: float  # what it must see, if `basis` holds
    basis: Figure
    is_partial: bool = False  # some loads are not known

    def convert(self, formula: Callable[[float], float], *also: Figure | None) -> Stress:
        """Works out another quantity from this one."""
        return Stress(
            formula(self.likely), formula(self.proven), self.basis.with_range(0, 0, *also), self.is_partial
        )


def from_volts(volts: Figure | None) -> Stress | None:
    """Takes the upper end of a voltage, which the circuit has to stand."""
    return Stress(volts.peak, volts.peak, volts) if volts else None


def from_load(current: Current) -> Stress:
    """Takes a rail's load, with each chip at its peak."""
    return Stress(current.peak, current.proven, Figure(0, 0), bool(current.unknown))


def measure(point: OperatingPoint, pin: DevicePin, amount: Callable[[State], float]) -> Stress | None:
    """Takes an amount over the states of a pin's network. Only what holds in all of them is proven."""
    networks = point.list_networks(pin)
    states = list_lasting_states(point, networks[0]) if len(networks) == 1 else []
    found = [abs(amount(state)) for state in states if state.at_most]
    basis = point.summarise(networks[0], found) if found else None
    if not basis:
        return None
    is_linear = all(each.device.is_resistor for model in networks[0].models for each in model.pins)
    return Stress(max(found), min(found) / (1 if is_linear else MODEL_ERROR), basis)


def find_current(point: OperatingPoint, device: Device) -> Stress | None:
    """Gives the current through a part in series, whether in the power tree or in a signal network."""
    if stages := list_stages(point, device):
        return max((from_load(point.rails[stage.output].current) for stage in stages), key=get_likely)
    if known := find_returned_current(point, device) or find_driven_current(point, device):
        return known
    found = (measure_current(point, pin) for pin in device.pins)
    return max(filter(None, found), key=get_likely, default=None)


def find_driven_current(point: OperatingPoint, device: Device) -> Stress | None:
    """Gives the current of a part in a bridge's path. The duty is not known, so half of it is proven."""
    amps = point.driven_amps.get(device)
    return Stress(amps.high, amps.high / 2, amps) if amps else None


def find_returned_current(point: OperatingPoint, device: Device) -> Stress | None:
    """Gives the current of a part between ground and a source's own return."""
    nets = {pin.net for pin in device.pins}
    sources = (each for each in point.power.sources if each.returns in nets and each.pin.net in point.rails)
    source = next((each for each in sources if not point.analysis.is_ground(each.returns)), None)
    if not source or not any(map(point.analysis.is_ground, nets)):
        return None
    is_in_line = device.is_link or device.role is Role.TRANSISTOR
    return from_load(point.rails[source.pin.net].current) if is_in_line else None


def measure_current(point: OperatingPoint, pin: DevicePin) -> Stress | None:
    """Takes a pin's current over the states of its network."""
    return measure(point, pin, lambda state: state.amps.get(pin, 0))


def get_likely(stress: Stress) -> float:
    """Orders stresses."""
    return stress.likely


def is_left_to_firmware(point: OperatingPoint, pin: DevicePin) -> bool:
    """Tells whether a port pin has a say in a pin's current."""
    return any(d.role is PinRole.GPIO for network in point.list_networks(pin) for d in network.drivers)


def judge(
    point: OperatingPoint,
    device: Device,
    quantity: Quantity,
    stress: Stress | None,
    *,
    derating: float = 1.0,
    limit: Figure | None = None,
    note: str = "",
    blame: tuple[str, ...] = (),
) -> Iterator[Outcome]:
    """Holds a stress to a share of the rating, or of `limit`. `note` says where the stress comes from."""
    topic, unit = f"{quantity.name} rating", quantity.unit
    limit = limit or point.facts(device).figure(quantity.key)
    if stress is None:
        yield NotChecked(device, topic, f'the {quantity.name} that it sees ("conditions")')
    elif not limit:
        if stress.likely > quantity.slight or stress.is_partial:
            yield NotChecked(device, topic, f'the rating (in the value, or "{quantity.key}")')
    elif stress.likely > limit.high * derating * _ROUNDING:
        is_over = stress.likely > limit.high * _ROUNDING
        rated, seen = format_quantity(limit.high, unit), format_quantity(stress.likely, unit)
        wanted = format_quantity(stress.likely / min(derating, 0.8), unit)
        margin = "" if is_over else f" It should see no more than {derating:.0%} of its rating."
        yield report_by_figures(
            f"{quantity.name}-rating",
            device.ref,
            (device.ref, *blame, *list_neighbours(point, *device.pins)),
            f"{device.ref} ({device.value}) is rated {rated}, and sees {seen}{note}.{margin} "
            f"Use a part for {wanted} or more, or lower the {quantity.name}.",
            limit,
            stress.basis,
            proved=stress.proven > limit.high * _ROUNDING,
        )
    elif stress.is_partial:
        yield NotChecked(device, topic, 'what each chip behind it draws ("draws")')
    else:
        yield Passed(device, topic, stress.likely, limit.high, unit, (limit,))
