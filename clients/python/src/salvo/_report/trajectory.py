"""Where a weapon's projectiles cross the target's plane, and how far above it one must aim."""

import numpy as np

from salvo import Client, v1
from salvo._report.target import TARGET_ID, Floats, Target, to_array

SCREEN_ID = TARGET_ID + 1
_SCREEN_SIZE = 1e5
_MOST_CORRECTIONS = 40
_HALVINGS = 14


def add_screen(request: v1.FireRequest, target: Target, depth: float) -> None:
    """A plane across the range that stops nothing, and reports what passes through."""
    name = "screen" if target.name != "screen" else "other screen"
    half = np.abs(np.array([_SCREEN_SIZE, _SCREEN_SIZE, 0]) @ target.axes)
    box = v1.Box(half_extents=v1.Vec3(x=half[0], y=half[1], z=half[2]))
    request.setup.bodies[name].parts.add(box=box, role=v1.ROLE_COSMETIC)
    pose = v1.Pose(position=target.to_world(np.array([0, 0, depth])))
    request.snapshots[0].entities.add(id=SCREEN_ID, body=name, pose=pose)


class Trajectory:
    def __init__(self, client: Client, setup: v1.Setup, weapon: str, target: Target) -> None:
        self._client, self._setup, self._weapon, self._target = client, setup, weapon, target

    def holdover(self, distance: float) -> float | None:
        """The height above a point at which to aim. None if no arc up to 45 degrees gets there."""
        height = 0.0
        for _ in range(_MOST_CORRECTIONS):
            direction, flight = self._fly(np.array([0, height, distance]), distance)
            if not flight.hits or direction[2] <= 0 or height > distance:
                return None
            crossing = self._target.axes @ to_array(flight.hits[0].position)
            drop = float(distance * direction[1] / direction[2] - crossing[1])
            if abs(drop - height) < 1e-5 * distance:
                return drop
            height = drop
        return None

    def reach(self) -> float:
        """The farthest point at the shooter's height that an arc gets to."""
        end = self._fly(np.array([0.0, 0, 1]), None)[1].position
        near, far = 0.0, float(self._target.axes[2] @ to_array(end))
        for _ in range(_HALVINGS if far > 0 else 0):
            middle = (near + far) / 2
            near, far = (near, middle) if self.holdover(middle) is None else (middle, far)
        return float(f"{far:.3g}")

    def _fly(self, aim: Floats, screen_distance: float | None) -> tuple[Floats, v1.Flight]:
        shot = v1.Shot(id=1, weapon=self._weapon, aim=self._target.to_world(aim), spread_scale=0)
        request = v1.FireRequest(
            setup=self._setup, snapshots=[v1.Snapshot()], shots=[shot], detail=v1.DETAIL_HITS
        )
        if screen_distance is not None:
            add_screen(request, self._target, screen_distance)
        response = self._client.fire(request)
        direction = np.array(response.results[0].ray_directions[:3])
        return self._target.axes @ direction, response.flights[0]
