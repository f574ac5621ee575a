"""Reusable circuits. `resolution` reads each instance's block, `references` numbers its parts, and
`expansion` makes the flat intent that the engines and the gates see. `folding` is the way back.
"""
