"""The legibility checker and the scorer."""
