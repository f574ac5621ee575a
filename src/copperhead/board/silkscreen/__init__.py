"""Prints in the order of `lettering`. Labels go by `free_space`, `candidates` and `assignment`.

A reference is nearer to its part than to any other of its letter. A control or a connector whose value says
what it is for has that printed too. Any other LED or jumper gets its signal's name, and any other
potentiometer or switch its short `note`. A barrel jack gets the polarity of its centre pin. Two rows of pins
with room on one side are named in pairs, as MISO|VCC.

After `overhang`, KiCad's own DRC notes that the footprint differs from its library. `check` does not.
"""
