"""Copper zones, in order: planes, thermal vias, the zone filler, stitching, and refill to store the fills.

A fill that a board came with is only patched, and KiCad's filler may make the patches.

Our filler removes new islands, and pieces that touch only one pad's spokes, which KiCad would call starved.
It does not smooth corners, and its patch in a hatched pour is solid. Drafted pours always get it, so that
their bytes are the same on any machine. Within KiCad's fill it serves for a pad with too few spokes, a
connection that would stay open, and a place that DRC faults.

KiCad's filler is `pcbnew` in KiCad 8 and 9, and `kicad-cli` from 10. Only its polygons are taken, so the file
keeps its version. After an edit that was saved without a refill, only a fill that is surely wrong is patched;
a hole stays where something was deleted.
"""
