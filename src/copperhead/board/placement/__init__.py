"""Places a board's loose footprints, and draws its outline if it has none."""
