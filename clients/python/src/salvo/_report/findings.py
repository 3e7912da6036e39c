"""All that is measured of each weapon."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from salvo import Client
from salvo._report.assist_probe import measure_circles
from salvo._report.conditions import Conditions
from salvo._report.firing_range import FiringRange, Impacts, Point
from salvo._report.target import Floats

_CIRCLE_POINTS = 100


@dataclass(frozen=True)
class Findings:
    range: FiringRange
    points: dict[float, Point]
    first_rounds: dict[float, Impacts]
    bursts: dict[float, Impacts]
    """Empty without recoil: a burst would show nothing new."""
    kicks: dict[int, Floats]
    """By round: the first, and the last if it differs. Empty if the weapon does not kick."""
    circle_distances: Floats
    circles: dict[str, Floats]


def measure(
    client: Client, firing: FiringRange, conditions: Conditions, step: Callable[[], object]
) -> Findings:
    """Calls `step` after each of the range's `curve_distances`."""
    entry, ranges = firing.entry, conditions.ranges
    points = {}
    for distance in firing.curve_distances():
        points[distance] = firing.estimate(distance)
        step()

    bursts, kicks = {}, {}
    if entry.weapon.HasField("recoil"):
        if entry.unbroken_rounds > 1:
            bursts = {distance: firing.bursts(distance) for distance in ranges}
        first, last = firing.kicks(1), firing.kicks(entry.unbroken_rounds)
        if not np.array_equal(first, last):
            kicks = {1: first, entry.unbroken_rounds: last}
        elif first.any():
            kicks = {1: first}

    evenly = np.linspace(0, conditions.max_distance, _CIRCLE_POINTS + 1)[1:]
    distances = np.union1d(evenly, ranges)
    circles = measure_circles(client, entry, distances) if entry.weapon.HasField("assist") else {}
    first_rounds = {distance: firing.first_rounds(distance) for distance in ranges}
    return Findings(firing, points, first_rounds, bursts, kicks, distances, circles)
