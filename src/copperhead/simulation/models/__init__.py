"""Behavioural models made from the facts, and vendors' models. None needs an XSPICE code model.

Each figure is taken at the middle of its range, and the deck names its source.
"""
