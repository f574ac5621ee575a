"""Brings a board in line with its schematic, and keeps as much of it as it can."""
