"""The schematic engine. Its phases: nets, recognition, place_route, pages, hierarchy, output.

`patterns` draws what recognition finds, from the `figures`. `weights` holds the tuned costs.

No phase imports a later one. To try other costs, pass `engine.draft` a changed copy of `DEFAULT_WEIGHTS`.
"""
