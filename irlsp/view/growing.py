"""Finds room for the boxes that are added to a picture, so that those already there need not move."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count

Point = tuple[float, float]
_Cell = tuple[int, int]

_CELL = 12
_GAP = (18, 26)
"""Around an added box, for edges to pass through."""
_SIDEWAYS = 0.75
"""A step aside counts as this many up or down, since the viewer's picture is a little wider than high."""
_RING = 12


class Floor:
    """What is taken, in square cells."""

    def __init__(self) -> None:
        self._taken: set[_Cell] = set()

    def take(self, centre: Point, size: Point) -> None:
        self._taken.update(_cells(centre, size))

    def take_curve(self, curve: list[Point]) -> None:
        for start in range(0, len(curve) - 3, 3):
            self._taken.update(_along(curve[start : start + 4]))

    def find(self, size: Point, parent: Point, parent_height: float, below: bool) -> Point:
        """The nearest free centre for a box that is wholly below its parent, or wholly above."""
        room = size[0] + 2 * _GAP[0], size[1] + 2 * _GAP[1]
        clear = (parent_height + room[1]) / 2 + _CELL
        candidates = (
            (parent[0] + aside * _CELL, parent[1] + (clear + away * _CELL) * (1 if below else -1))
            for ring in count()
            for aside, away in _ring(ring)
        )
        return next(
            centre
            for centre in candidates
            # Most are ruled out by their middle row alone.
            if self._is_free(_cells(centre, (room[0], 0))) and self._is_free(_cells(centre, room))
        )

    def _is_free(self, cells: Iterable[_Cell]) -> bool:
        return self._taken.isdisjoint(cells)


@cache
def _ring(number: int) -> list[_Cell]:
    """The steps aside and away that are about so far, nearest first."""
    near, far = number * _RING, (number + 1) * _RING
    steps = [(aside, away) for aside in range(-2 * far, 2 * far + 1, 2) for away in range(far)]
    distances = {step: abs(complex(step[0] * _SIDEWAYS, step[1])) for step in steps}
    return sorted((step for step in steps if near <= distances[step] < far), key=distances.__getitem__)


def _cells(centre: Point, size: Point) -> Iterator[_Cell]:
    columns, rows = (
        range(int((middle - extent / 2) // _CELL), int((middle + extent / 2) // _CELL) + 1)
        for middle, extent in zip(centre, size, strict=True)
    )
    return ((column, row) for row in rows for column in columns)


def _along(piece: list[Point]) -> Iterator[_Cell]:
    """Of one cubic piece."""
    a, b, c, d = (complex(*point) for point in piece)
    steps = int((abs(b - a) + abs(c - b) + abs(d - c)) / _CELL) + 1
    for step in range(steps + 1):
        t = step / steps
        point = (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d
        yield int(point.real // _CELL), int(point.imag // _CELL)
