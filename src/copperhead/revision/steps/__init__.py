"""The steps of a revision, in order: parts, cuts, renames, additions, joins, title block."""
