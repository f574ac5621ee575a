"""The tools and the instructions, served to a coding agent over the Model Context Protocol."""
