"""The instances of blocks on a board.

`stamps` reads a block's layout and says whether a board can take it, and `stamping` lays its copper. Those
without one are `twins`, and `copying` gives them one routing. `wiring` moves and checks copper for both.
`extraction` makes a layout of parts on a board, and `notes` says where an instance had to differ.
"""
