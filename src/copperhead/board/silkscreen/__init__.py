"""The lettering on a board: references, legends and the title."""
