"""Keeps intent and sheets in step: a `snapshot` of each, their `three_way` merge, then `intent_update`."""
