"""Differential pairs, each routed as one before the other nets, and the tuning of lengths afterwards.

`coupling` leaves each of a pair's stations by a `fan_in`, and joins them along a `centre_line`.
`ground` keeps the return path whole. `tuning` takes out skew and matches lengths, with `meanders`.

A pair runs over the pads of a suppressor or a terminator. Pull-ups, test points and a USB-C socket's
duplicate pads are joined later, like any connection. Both tracks change layer together, beside ground vias,
and change sides only there. Where no coupled way is found, they are routed singly.

A net's length is measured between its two parts that are furthest apart. Of duplicate pads the nearer counts,
so a USB-C socket is matched for its shorter tracks only.
"""
