"""Points, boxes and quarter-turn transforms. As on a KiCad sheet, y points down."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

Point = tuple[float, float]
Segment = tuple[Point, Point]
Direction = tuple[int, int]

RIGHT: Direction = (1, 0)
LEFT: Direction = (-1, 0)
UP: Direction = (0, -1)
DOWN: Direction = (0, 1)

_Number = TypeVar("_Number", int, float)


def opposite(direction: Direction) -> Direction:
    return -direction[0], -direction[1]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[Point]) -> Box:
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> tuple[Point, Point]:
        return (self.left, self.top), (self.right, self.bottom)

    def grown(self, by: float) -> Box:
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def moved(self, dx: float, dy: float) -> Box:
        return Box(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def overlaps(self, other: Box) -> bool:
        """Boxes that only share an edge do not overlap."""
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom


class Orientation(NamedTuple):
    """A symbol's turn (degrees, anticlockwise) and then its mirror: "", "x" or "y"."""

    angle: int = 0
    mirror: str = ""

    def apply(self, point: tuple[_Number, _Number]) -> tuple[_Number, _Number]:
        x, y = point
        for _ in range(self.angle // 90 % 4):
            x, y = y, -x
        return -x if self.mirror == "y" else x, -y if self.mirror == "x" else y

    def apply_box(self, box: Box) -> Box:
        return Box.around(map(self.apply, box.corners))
