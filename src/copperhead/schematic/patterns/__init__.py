"""Elements are what the placer moves: one unit, or a few that have a customary picture together.

To add a pattern:

1. Subclass `Element`. Its `draw_shapes` returns each acceptable drawing, with a port for every net that
   leaves it and a cost from `weights`. `crystal` is a short one to start from.
2. Add a recogniser to the list in `recognition.reduction`. It yields the elements that go and the one that
   replaces them. Match roles and connections, never names.
3. Build the circuit with `Breadboard` in tests/schematic/test_conventions.py, and assert the convention
   itself: what is horizontal, vertical or left of what. test_any_circuit.py tries random circuits.
4. Draft the examples and look at them. In `place_route`, `placement_cost` prices a place and `drawing_cost` a
   finished cluster.

A shape that is set out by rule on a `template` may find no room. Its parts are then placed one by one.

Ensures: a shape draws each of its element's units once, and has a port for each net of its wired terminals.
"""
