"""The verdict of `check` for a CI service: `entries` and their `locations`, `junit` or `sarif`, `writing`."""
