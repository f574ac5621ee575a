"""Converters, bridges and hot parts: `stages` states each, `packing` solves it, `macros` makes it rigid.

A buck or a boost gets the smallest hot loop on one layer, with the smallest capacitor closest. The inductor
stands at the switch node, and the capacitors behind it abreast, with their grounds towards the loop. Feedback
parts keep away from the switch node. A bridge has one layout for each leg, with its shunt at the low sources.

Parts are placed one by one, and only drawn together, if their stage would break a constraint or has no room,
if its chip is fixed or large, or if they are added to a finished board.
"""
