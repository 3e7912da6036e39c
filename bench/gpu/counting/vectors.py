"""Vectors, as a request in JSON has them."""

from collections.abc import Sequence

Vector = Sequence[float]

UP = (0, 1, 0)
DOWN = (0, -1, 0)


def rounded(numbers: Vector) -> list[float]:
    """Keeps a request the same whatever the last bit of a sine is."""
    return [round(number, 4) + 0.0 for number in numbers]


def vec(numbers: Vector) -> dict[str, float]:
    return dict(zip("xyzw", rounded(numbers), strict=False))


def moved(point: Vector, direction: Vector, distance: float) -> Vector:
    return [p + d * distance for p, d in zip(point, direction, strict=True)]
