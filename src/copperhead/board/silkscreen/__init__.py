"""The lettering on a board: each part's reference, and the title."""
