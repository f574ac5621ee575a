"""Figures of a project that judge nothing, for the commands and the review page alike."""
