"""Copper for heavy currents: `links`, `trunks`, `outlines`, `via_arrays`, then `taps`. `pours` runs them.

Copper is sized from pad to pad, so a pad that takes little current gets a thin track on any net. A link is as
wide as IPC-2221 asks for a 10 K rise, and wider if it would lose too much of its supply. A buck is fed at its
input capacitor and loaded at its output capacitor. `repair` runs after the router, and `update` after a
change. The `physics` gate measures the result by a method of its own.
"""
