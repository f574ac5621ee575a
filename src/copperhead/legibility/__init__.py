"""The legibility checker and the scorer.

`page` measures what a sheet draws; `standard`, `collisions` and `attachment` find its defects; `metrics`,
`knots`, `order` and `score` rate it. `check` runs them in that order.
"""
