"""Design checks beyond ERC. Each folder lists its rules in `RULES`, and `engine` runs them.

Where a circuit may be right, a rule stays silent. Its docstrings and comments say when.
"""
