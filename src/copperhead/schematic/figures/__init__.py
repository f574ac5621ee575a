"""Pieces of drawing on the grid, and how one unit is drawn with its stubs, marks and text."""
