"""The current of LEDs, displays and optocouplers: too much, or too little to be of use.

Not reported: a dark LED whose value says "fault".
"""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.ratings.stress import (
    CURRENT,
    Stress,
    get_likely,
    judge,
    measure,
    measure_current,
)
from copperhead.design.electrical_rules.reporting import Outcome, report_by_figures
from copperhead.design.electrical_rules.wiring.leds import find_unlimited_path, sets_current
from copperhead.design.electrical_rules.wiring.polarity import describe_reversal
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.operating.influence import find_control, list_neighbours
from copperhead.design.operating.models import list_emitters
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.solver import Diode, Resistor

_USUAL = f"{MODEL_WRITTEN}: usual for its kind"
_INDICATOR_AMPS, _COUPLER_AMPS = Figure(0.03, 0.03, (_USUAL,), False), Figure(0.05, 0.05, (_USUAL,), False)
_LEAST_VISIBLE_AMPS, _LEAST_COUPLER_AMPS = 1e-4, 5e-4
_INFRARED = r"(?<![a-z])IR|infra"
_PULSE_FACTOR = 5  # of an infrared LED that is switched
_STRONG = r"power|\d ?W\b|cree|flash|laser|strip|COB|luxeon|resistor"
_LIGHTS_ON_A_FAULT = r"revers|wrong|polarity|fault|error|blown|over"


def check_led_currents(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks the most current that each LED gets."""
    analysis = point.analysis
    for device in analysis.devices:
        facts = point.facts(device)
        emitters = [pair for pair in list_emitters(facts) if pair[0].net and pair[1].net]
        if not emitters or find_unlimited_path(analysis, device) or describe_reversal(analysis, device):
            continue
        is_set = is_set_by_resistor(point, emitters[0][0])
        found = [_measure_emitter(point, *pair) if is_set else None for pair in emitters]
        amps = max(filter(None, found), key=get_likely, default=None)
        limit = facts.figure("amps") if device.is_led else _COUPLER_AMPS
        if (
            not limit
            and not device.says(f"{_STRONG}|{_INFRARED}")
            and not device.part.footprint.startswith("LED_SMD")
        ):
            limit = _INDICATOR_AMPS
        is_pulsed = device.is_led and device.says(_INFRARED) and amps and amps.proven < amps.likely / 10
        yield from judge(
            point, device, CURRENT, amps, limit=limit, derating=_PULSE_FACTOR if is_pulsed else 1
        )
        dimmest = min(((each.likely, n) for n, each in enumerate(found) if each), default=None)
        if dimmest and not device.says(_LIGHTS_ON_A_FAULT):
            yield from _check_brightness(point, *emitters[dimmest[1]], dimmest[0])


def is_set_by_resistor(point: OperatingPoint, pin: DevicePin) -> bool:
    """Tells whether the models know an LED's current: not so on a driver chip, or on a bare coin cell."""
    networks = point.list_networks(pin)
    pins = (each for network in networks for model in network.models for each in model.pins)
    is_regulated = any(sets_current(each.pin.device) for network in networks for each in network.drivers)
    return not is_regulated and any(
        each.device.is_resistor or each.device.role is Role.POTENTIOMETER for each in pins
    )


def _measure_emitter(point: OperatingPoint, anode: DevicePin, cathode: DevicePin) -> Stress | None:
    """In a display each pin serves several LEDs, so the current follows from the voltage."""
    models = (model for network in point.list_networks(anode) for model in network.models)
    diode = next((model.element for model in models if model.pins == (anode, cathode)), None)
    if not isinstance(diode, Diode):
        return measure_current(point, anode)
    return measure(
        point,
        min((anode, cathode), key=lambda pin: len(point.list_networks(pin))),
        lambda state: (
            max(state.volts[anode.net] - state.volts[cathode.net] - diode.knee, 0) / diode.ohms
            if anode.net in state.volts and cathode.net in state.volts
            else 0
        ),
    )


def _check_brightness(
    point: OperatingPoint, anode: DevicePin, cathode: DevicePin, amps: float
) -> Iterator[Outcome]:
    device = anode.device
    least = _LEAST_VISIBLE_AMPS if device.is_led else _LEAST_COUPLER_AMPS
    fading = _find_fading_volts(point, anode, cathode) if amps >= least else None
    if amps >= least and not fading:
        return
    controls = [find_control(point, pin.net) for pin in (anode, cathode)]
    if not all(each.is_solved and not each.is_ac_coupled for each in controls):
        return
    if fading:
        detail = (
            f"gets only {format_quantity(fading, 'V')} at the low end of its supply, which is below its "
            "forward voltage. Choose a colour that needs less."
        )
    elif amps > 1e-7:
        detail = (
            f"gets at most {format_quantity(amps, 'A')}, which is too little to "
            f"{'see' if device.is_led else 'switch its output'}. Lower its series resistance."
        )
    elif (
        _is_plain(point, anode) and (across := point.find_across(anode.net, cathode.net)) and across.high > 1
    ):
        detail = (
            f"gets at most {format_quantity(across.high, 'V')}, which is below its forward voltage. "
            "Feed it from a higher voltage, or choose a colour that needs less."
        )
    else:
        return
    yield report_by_figures(
        "dim-led",
        device.ref,
        list_neighbours(point, anode, cathode),
        f"The LED {'' if device.is_led else 'in '}{device.ref} {detail}",
        proved=False,
    )


def _find_fading_volts(point: OperatingPoint, anode: DevicePin, cathode: DevicePin) -> float | None:
    """Gives the voltage across an LED that its supply's lower end leaves dark."""
    networks = point.list_networks(anode)
    if len(networks) != 1 or len(networks[0].drivers) > 1 or networks[0].switches:
        return None
    leds = [model.element for model in networks[0].models if isinstance(model.element, Diode)]
    if not anode.device.is_led or len(leds) != 1 or not _is_plain(point, anode):
        return None
    states = (each.volts for each in networks[0].states if not each.at_most)
    across = (v[anode.net] - v[cathode.net] for v in states if anode.net in v and cathode.net in v)
    best = max(across, default=0)
    return best if 1 < best < leds[0].knee - 0.1 else None


def _is_plain(point: OperatingPoint, anode: DevicePin) -> bool:
    """Nothing around it is there to light it only beyond some threshold."""
    models = (model for network in point.list_networks(anode) for model in network.models)
    return all(isinstance(model.element, Resistor) or model.pins[0].device.is_led for model in models)
