"""A player of 17 animated hitboxes. Metres, with Y up."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from .programs import Json
from .vectors import Vector, rounded, vec

EYE_HEIGHT = 1.65
CHEST_HEIGHT = 1.3


class Limb(NamedTuple):
    """A hitbox, and the joint about which it swings in a stride."""

    part: Json
    joint: Vector = (0, 0, 0)
    swing_degrees: float = 0


def hitbox(shape: Json, multiplier: float = 0.75, **flags: bool) -> Json:
    return {**shape, "damage_multiplier": multiplier, "material": "flesh", **flags}


def sphere(center: Vector, radius: float) -> Json:
    return {"sphere": {"center": vec(center), "radius": radius}}


def capsule(a: Vector, b: Vector, radius: float) -> Json:
    return {"capsule": {"a": vec(a), "b": vec(b), "radius": radius}}


def box(center: Vector, half_extents: Vector) -> Json:
    return {"box": {"center": vec(center), "half_extents": vec(half_extents)}}


def limbs() -> Iterator[Limb]:
    yield Limb(hitbox(sphere((0, 1.67, 0), 0.12), 3, critical=True), (0, 1.52, 0), 6)
    yield Limb(hitbox(capsule((0, 1.48, 0), (0, 1.55, 0), 0.06), 1.5))
    yield Limb(hitbox(box((0, CHEST_HEIGHT, 0), (0.2, 0.17, 0.12)), 1, major=True), (0, 1.1, 0), 3)
    yield Limb(hitbox(capsule((-0.05, 1.08, 0), (0.05, 1.08, 0), 0.12), 1, major=True))
    yield Limb(hitbox(box((0, 0.92, 0), (0.18, 0.09, 0.11)), 1, major=True))
    for side in (-1, 1):
        shoulder, elbow = (0.26 * side, 1.42, 0), (0.28 * side, 1.14, -0.03)
        wrist = (0.2 * side, 1.1, -0.28)
        arm = (capsule(shoulder, elbow, 0.055), capsule(elbow, wrist, 0.045), sphere(wrist, 0.06))
        for shape in arm:
            yield Limb(hitbox(shape, yields=True), shoulder, 25 * side)
        hip, knee, ankle = (0.1 * side, 0.85, 0), (0.11 * side, 0.5, -0.02), (0.11 * side, 0.12, 0)
        foot = box((ankle[0], 0.05, -0.06), (0.05, 0.04, 0.13))
        for shape in (capsule(hip, knee, 0.08), capsule(knee, ankle, 0.06), foot):
            yield Limb(hitbox(shape), hip, -30 * side)


def body() -> Json:
    return {"parts": [limb.part for limb in limbs()], "eye": {"y": EYE_HEIGHT}}


def part_poses(phase: float) -> list[float]:
    """The poses at one point of a stride, which repeats every 2 pi."""
    numbers: list[float] = []
    for _, (_, y, z), degrees in limbs():
        angle = math.radians(degrees) * math.sin(phase)
        sin, cos = math.sin(angle), math.cos(angle)
        numbers += [0, y - (y * cos - z * sin), z - (y * sin + z * cos)]
        numbers += [math.sin(angle / 2), 0, 0, math.cos(angle / 2)]
    return rounded(numbers)
