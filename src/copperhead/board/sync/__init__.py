"""Updates a board from its schematic, in order: matching, parts, nets, unplaced, rip-up, stale fills.

A footprint that is locked, or never had a symbol, is not removed. On a person's board, one whose part has not
changed keeps every byte. One that no library has is copied from a part on the board that has it, without that
part's fields. Edits are followed only in libraries inside the project.
"""
