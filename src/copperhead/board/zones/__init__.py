"""Copper zones, in order: planes, thermal vias, the zone filler, stitching, and refill to store the fills.

A fill that a board came with is only patched, and KiCad's filler may make the patches.
"""
