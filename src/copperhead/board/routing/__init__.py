"""The router: tracks and vias for whatever is open on a board."""
