"""States the problem: `proximity`, `edges`, `array_detection`, `macros`, `variants`, then `ergonomics`.

`planner` lists the steps that make macros, each from the parts that are left. A constraint overrules them
all: a part that one ties elsewhere stays out of its row or stage. A new rule is most often a `Proximity`, in
`proximity` if it is electrical and else in `ergonomics`.

A subsystem is a group of the intent. Without groups, or in a large one, it is a chip or a connector with the
parts that serve it. A row of channels follows its connectors: `edges` for one takes the row along, and a
one-line grid or evenly `fixed` places set its pitch and order. A row that is too long is split, and a chip
that channels share stands apart with its feedback parts.
"""
