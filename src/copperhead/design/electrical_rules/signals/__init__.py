"""Logic levels, interfaces, and what a chip needs to start.

A line is known by the facts' `functions`, its pins' names and then its nets' names. It is followed through
series resistors, ESD arrays and jumpers.
"""

from copperhead.design.electrical_rules.signals import (
    analog_inputs,
    buttons,
    crossings,
    drive,
    field_buses,
    i2c,
    levels,
    outside_parts,
    spi,
    startup,
    usb,
)

RULES = (
    levels.check_pin_limits,
    levels.check_high_levels,
    drive.check_outputs,
    drive.check_open_drains,
    drive.check_undriven_inputs,
    drive.check_gate_drivers,
    drive.check_bus_directions,
    analog_inputs.check_analog_inputs,
    crossings.check_crossed_lines,
    crossings.check_dedicated_pins,
    usb.check_usb_ports,
    spi.check_chip_selects,
    spi.check_line_capacitors,
    i2c.check_addresses,
    i2c.check_pull_strength,
    field_buses.check_terminations,
    field_buses.check_rs485_controls,
    startup.check_straps,
    startup.check_controls,
    startup.check_reserved_pins,
    startup.check_write_protection,
    buttons.check_buttons,
    outside_parts.check_outside_parts,
)
