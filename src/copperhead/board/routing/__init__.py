"""The router: tracks and vias for whatever is open on a board.

`router` builds the model, runs the search, the optimizer and the clearance check, then reconnects the zones.
`finishing` closes what is still open.

A track has its class's width, and narrows only where that does not fit. A net that cannot get through
otherwise takes the least track and via that the rules allow. What tracks cut off from a pour is joined by
short bridges, or from pad to pad if many islands remain.

Under custom rules, a doubt takes the larger gap. Only a ball's fan-out takes the smaller via that an area
allows. A pair keeps the strictest clearance of any area on its way, and one width on both outer layers.
Within one net, physical clearances are kept only between vias and pads.

Copper that a footprint draws with no net is an obstacle. If it shuts its own pad in, the pad is routed all
the same, and DRC reports that track.

Work is done again only where something has changed: a track is checked again if a new one lies near it, and
routed again if room was made near it.
"""
