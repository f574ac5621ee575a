"""Places footprints: `model` reads them, `planning` states the problem and `annealing` solves it.

A new outline is a compact rectangle within `size`. On a tight one, rows that nobody asked for and the room
for references are given up. If the parts still do not fit, the refusal names a comfortable size. Each start
of the annealer has its own seed, so the number of cores changes nothing.
"""
