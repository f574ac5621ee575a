"""Fills numba's cache for the placer and the router. `scripts/test` runs it before the tests."""

import runpy

from support.unplaced import Kit

if __name__ == "__main__":
    kit = Kit()
    kit.resistor("A", "B")
    kit.resistor("A", "B")
    kit.placed()
    runpy.run_module("copperhead.board.routing.precompile", run_name="__main__")
