"""From blocks to pages: packing a group's box, paging, tiling a page, then aligning the panels.

`buses` leaves labels as they are if their numbers have gaps or a suffix, if most leave scattered pins, if
there is no room, or if the design uses a sheet several times. A functional block from `division` is only a
box: reports and `import` know the author's groups alone.
"""
