"""Copper and vias for parts that get hot: `outlines`, then `vias`. `pours` runs them.

A part on a plane's net joins that plane solidly instead. On two layers the far side stays ground, unless the
part would come near its limit. The datasheet tables behind the sizes were recalled, and are unconfirmed.
Against them, the gate's estimate is far too high for a SOT-223 with copper on the far side alone.
"""
