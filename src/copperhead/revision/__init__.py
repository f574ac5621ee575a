"""Draws the difference between a circuit and its sheets into the sheets as they are.

`engine` runs the `steps`. They edit the `model` of the files, and `drawing` finds room for what is new.
"""
