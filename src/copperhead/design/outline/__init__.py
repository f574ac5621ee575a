"""A board's outline as a mechanical drawing gives it: `dxf` reads the curves, and `contours` joins them.

Arcs stay arcs, and splines become arcs. Hidden layers and lone straight lines are passed over. A file with no
units is taken for mm only if that gives a plausible board.
"""
