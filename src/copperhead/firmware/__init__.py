"""A pin header and a first program, generated from the netlist."""
