"""What a circuit demands of its board: currents, heat, spacing and sensing. No geometry is known here.

`loads`, `led_strings` and `assumed_loads` say what takes current, and `routes` the parts that it passes.
`flow` carries it back to its sources, `ripple` adds the currents of the `switching` cells, and `ledger` makes
paths of it all, as `currents` directs. `derive` joins them with `heat`, `taps`, `barriers` and `impedances`.

Loads that flow at once add up on the copper that they share. Each of two ways into a rail carries the whole
load. Parts in parallel share equally, and capacitors by their values. A bridge carries its load both ways,
with half of it as ripple in its capacitors. Enable pins, dividers, sense lines and bootstrap capacitors carry
no path.
"""
