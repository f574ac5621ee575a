"""The shape of a block's `layout`: where its parts lie, and the copper between them.

Lengths are in mm from any one origin, seen from the front, with y pointing down.
"""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, model_validator

from copperhead.design.schema import AnyCase, Strict, Text

_MOST_ITEMS = 10_000

_Offset = Annotated[float, Field(ge=-600, le=600, allow_inf_nan=False)]
_Size = Annotated[float, Field(gt=0, le=50, allow_inf_nan=False)]
_Gap = Annotated[float, Field(ge=0, le=50, allow_inf_nan=False)]
_Point = tuple[_Offset, _Offset]
_Layer = Annotated[str, Field(pattern=r"^(F|B|In[1-9][0-9]?)\.Cu$")]


class LaidPart(Strict):
    """A footprint's place."""

    footprint: Text = Field(description="The one that the layout was made for.")
    at: _Point
    angle: float = Field(0, ge=-360, le=360, description="In degrees, anticlockwise, as in KiCad.")
    side: Annotated[Literal["front", "back"], AnyCase] = "front"


class LaidTrack(Strict):
    """A straight track, or an arc through `mid`."""

    net: Text
    layer: _Layer
    width: _Size
    start: _Point
    end: _Point
    mid: _Point | None = None


class LaidVia(Strict):
    """A through via."""

    net: Text
    at: _Point
    diameter: _Size
    drill: _Size


class LaidPour(Strict):
    """A local zone. A later one lies over an earlier one, and all lie over the board's planes."""

    net: Text
    layer: _Layer
    outline: list[_Point] = Field(min_length=3, max_length=_MOST_ITEMS)
    contact: Literal["none", "thermal", "solid", "thermal_if_drilled"] = "thermal"
    clearance: _Gap = 0.2
    min_thickness: _Size = 0.2
    thermal_gap: _Gap = 0.3
    spoke_width: _Gap = 0.3


class BlockLayout(Strict):
    """What is stamped for each instance. A net is given by its name in the block, or by a pin, as R1.2."""

    layers: int = Field(2, ge=2, le=32, description="The least number of copper layers that it needs.")
    parts: dict[Text, LaidPart] = Field(min_length=1, description="By the block's references.")
    tracks: list[LaidTrack] = Field([], max_length=_MOST_ITEMS)
    vias: list[LaidVia] = Field([], max_length=_MOST_ITEMS)
    pours: list[LaidPour] = Field([], max_length=200)

    @model_validator(mode="after")
    def _check_layers(self) -> BlockLayout:
        used = {item.layer for items in (self.tracks, self.pours) for item in items}
        if lacking := sorted(name for name in used if name[:2] == "In" and int(name[2:-3]) > self.layers - 2):
            raise ValueError(f'has copper on {lacking[0]}, which {self.layers} layers lack. Raise "layers"')
        return self

    @property
    def nets(self) -> set[str]:
        return {item.net for items in (self.tracks, self.vias, self.pours) for item in items}
