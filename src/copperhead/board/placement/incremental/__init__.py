"""Changes a finished placement as little as it can.

`rearrange` lists the steps. `misfits` says which parts have to move, `fitting` finds them room, and `search`
tries the ways to. `outlines` changes the outline, `growth` enlarges it, `shoving` clears a smaller one, and
`parking` takes what is left. `reseating` puts a new footprint in the old one's place. `rows` says where
a new channel belongs, and `copies` puts it there.

Of two parts that break a constraint, the one that disturbs less moves, with what serves it and the rest of
its grid. Small neighbours make way before larger ones. Constraints with coordinates count from the top left
corner, so under those only the right and the bottom of the outline may grow.
"""
