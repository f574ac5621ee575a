"""The shape of `layout.intent.json`: what the board must obey.

Lengths are in mm. Positions count from the top left corner of the box around the outline, seen from the
front, with y pointing down.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from copperhead.design.intent.schematic_schema import Side
from copperhead.design.outline.drawing import Drawing
from copperhead.design.schema import AnyCase, Strict, Text
from copperhead.geometry import Box, Point
from copperhead.kicad.markup import unescape_text

MAX_LENGTH = 600


Length = Annotated[float, Field(gt=0, le=MAX_LENGTH, allow_inf_nan=False)]
Offset = Annotated[float, Field(ge=-MAX_LENGTH, le=MAX_LENGTH, allow_inf_nan=False)]
Rule = Annotated[float, Field(ge=0.075, le=3)]
Height = Annotated[float, Field(ge=0, le=MAX_LENGTH, allow_inf_nan=False)]
Position = tuple[Offset, Offset]
Face = Literal["front", "back"]
RuleSet = Literal["standard", "coarse", "fine", "finer", "finest"]
CopperWeight = Literal[1, 2]


class Outline(Strict):
    """An exact outline: a rectangle of `size`, a polygon through `points`, a disc, or a DXF file's."""

    size: tuple[Length, Length] | None = Field(None, description="Width and height.")
    points: list[Position] = Field([], max_length=500)
    corner_radius: Annotated[float, Field(ge=0, le=MAX_LENGTH)] = 0
    diameter: Length | None = Field(None, description="Of a round board.")
    dxf: Text | None = Field(None, description="A file in the project, with the cut-outs and holes too.")
    layer: Text | list[Text] = Field([], description="Of the DXF file. Left out: all that are shown.")
    units: Annotated[Literal["mm", "cm", "m", "in", "mil"] | None, AnyCase] = Field(
        None, description="Of the DXF file, in place of those that it states."
    )

    @property
    def extent(self) -> Point | None:
        """The width and height of the box around it."""
        if self.points:
            box = Box.around(self.points)
            return box.width, box.height
        return (self.diameter, self.diameter) if self.diameter else self.size

    def get_drawing(self) -> Drawing | None:
        """Gives its lines and arcs, unless it is made of corners."""
        return Drawing.of_disc(self.diameter) if self.diameter else None


class DrawnOutline(Outline):
    """An outline whose DXF file has been read."""

    drawing: Drawing

    @property
    def extent(self) -> Point:
        return self.drawing.size

    def get_drawing(self) -> Drawing:
        return self.drawing


class Near(Strict):
    """A part that stays close to a pin."""

    part: Text
    pin: Text = Field(description="REF.PIN, by number or name.")
    within: Length = Field(5, description="From that pin to the part's nearest pad on its net, or any pad.")


class Apart(Strict):
    """Two parts that keep their distance."""

    parts: tuple[Text, Text]
    distance: Length = Field(description="The least, between their centres.")


class Grid(Strict):
    """Like parts at an exact pitch, row by row from the top left."""

    parts: list[Text] = Field(min_length=2)
    columns: int | None = Field(None, ge=1, description="Left out, they form one row.")
    pitch: Length | tuple[Length, Length] = Field(description="One figure, or across and down.")

    @property
    def pitches(self) -> tuple[float, float]:
        """Across and down."""
        return self.pitch if isinstance(self.pitch, tuple) else (self.pitch, self.pitch)


class Beside(Strict):
    """Parts that lie wholly on one side of others, such as buttons under a display."""

    parts: list[Text] = Field(min_length=1)
    side: Annotated[Side, AnyCase]
    of: list[Text] = Field(min_length=1)


class NetConstraint(Strict):
    """What a net's copper must be."""

    current: Annotated[float, Field(gt=0, le=100)] | None = Field(
        None, description="In A; sizes its tracks, pours and vias."
    )
    width: Length | None = Field(None, description="Of its tracks, except where they neck down to a pad.")
    clearance: Length | None = None
    impedance: Annotated[float, Field(ge=10, le=300)] | None = Field(
        None, description="In ohms; sets width and gap. On either net of a pair it is differential."
    )


class MatchedLengths(Strict):
    """Nets that are equally long, each measured between its two parts that are furthest apart."""

    nets: list[Text] = Field(min_length=2, max_length=128)
    within: Annotated[float, Field(ge=0.05, le=MAX_LENGTH)] = Field(description="From the longest of them.")


class KeepOut(Strict):
    """A rectangle that stays free on every layer."""

    at: Position = Field(description="Its top left corner.")
    size: tuple[Length, Length]
    of: list[Literal["parts", "copper"]] = Field(["parts", "copper"], min_length=1)


class HeightLimit(Strict):
    """The room above one side of the board, or above a rectangle of it."""

    height: Height = Field(description="The most that a part may stand above the board.")
    side: Annotated[Face, AnyCase] = "front"
    at: Position | None = Field(
        None, description="The rectangle's top left corner. Left out: the whole side."
    )
    size: tuple[Length, Length] | None = None

    @property
    def area(self) -> Box | None:
        return self.at and self.size and Box(*self.at, self.at[0] + self.size[0], self.at[1] + self.size[1])


class Fixed(Strict):
    """A place that an enclosure dictates."""

    at: Position = Field(description="Of the footprint's origin.")
    angle: Annotated[float, Field(ge=-360, le=360)] = Field(0, description="Anticlockwise, as in KiCad.")


class LayoutIntent(Strict):
    """Constraints for the board. The engine chooses whatever they leave open."""

    schema_address: str = Field("", alias="$schema", description="For editors; copperhead ignores it.")
    version: Literal[1] = 1
    size: tuple[Length, Length] | None = Field(None, description="The largest outline, either way round.")
    layers: Literal[2, 4, 6, 8] = 2
    stackup: Annotated[Literal["jlcpcb", "pcbway"], AnyCase] = Field(
        "jlcpcb", description="The fab whose usual stack-up the board gets."
    )
    copper_weight: CopperWeight = Field(1, description="Of the outer layers, in ounces.")
    rules: Annotated[RuleSet, AnyCase] = Field(
        "standard", description="The fab's rule set. Left out, a ball grid gets a finer one if it needs that."
    )
    via_in_pad: bool = Field(
        False, description="A ball with no room for a via beside it may get one in its pad."
    )
    track_width: Rule | None = Field(None, description="The least of any track, in place of the rule set's.")
    clearance: Rule | None = Field(None, description="The least between nets, in place of the rule set's.")
    outline: Outline | None = None
    sides: Annotated[Literal["front", "both"] | None, AnyCase] = Field(
        None, description="Which sides may carry parts. Left out: the front, and the back for `faces`."
    )
    faces: dict[str, Annotated[Face, AnyCase]] = Field({}, description="A reference, and the side it is on.")
    edges: dict[str, Annotated[Side, AnyCase]] = Field({}, description="A reference, and the edge it is at.")
    near: list[Near] = Field([])
    apart: list[Apart] = Field([])
    grids: list[Grid] = Field([])
    beside: list[Beside] = Field([])
    nets: dict[str, NetConstraint] = Field({}, description="By the net's name.")
    matched_lengths: list[MatchedLengths] = Field([], max_length=32)
    keep_outs: list[KeepOut] = Field([])
    fixed: dict[str, Fixed] = Field({}, description="By reference.")
    height_limits: list[HeightLimit] = Field([], max_length=20)
    heights: dict[str, Height] = Field({}, description="A reference, and how high it stands when fitted.")
    fiducials: bool = Field(False, description="Three on each side that has surface-mount parts.")


def find_nets(name: str, nets: Iterable[str]) -> list[str]:
    """Finds the nets that a constraint means. A label's name stands for that label on every sheet, and CH1/X
    for the X on the sheet CH1."""

    def is_called(net: str) -> bool:
        steps = net.split("/")
        return any(unescape_text("/".join(steps[start:])) == name for start in range(1, len(steps)))

    nets = sorted(net for net in nets if net)
    exact = [net for net in nets if name in (net, unescape_text(net))]
    return exact or [net for net in nets if is_called(net)]
