"""The body that is shot at, as the shooter sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from salvo import Client, FileError, InvalidRequestError, SalvoError, v1
from salvo._json_message import quoted, suggest
from salvo._report.armoury import WeaponFile

Floats = NDArray[np.float64]

TARGET_ID = 1
_SILHOUETTE_PIXELS = 400
_WIDEST_STRAFE = 1e6

# The shooter's right, up and forward, for (up axis, left-handed), facing a model's usual front.
_VIEWS = {
    (v1.UP_AXIS_Y, False): ((1, 0, 0), (0, 1, 0), (0, 0, -1)),
    (v1.UP_AXIS_Y, True): ((-1, 0, 0), (0, 1, 0), (0, 0, -1)),
    (v1.UP_AXIS_Z, False): ((1, 0, 0), (0, 0, 1), (0, 1, 0)),
    (v1.UP_AXIS_Z, True): ((0, -1, 0), (0, 0, 1), (-1, 0, 0)),
}


def to_array(vector: v1.Vec3) -> Floats:
    return np.array([vector.x, vector.y, vector.z])


def to_vec3(array: Floats) -> v1.Vec3:
    x, y, z = array.tolist()
    return v1.Vec3(x=x, y=y, z=z)


def _ball_around(part: v1.Part) -> tuple[Floats, float]:
    if part.HasField("sphere"):
        return to_array(part.sphere.center), part.sphere.radius
    if part.HasField("capsule"):
        a, b = to_array(part.capsule.a), to_array(part.capsule.b)
        return (a + b) / 2, float(np.linalg.norm(a - b)) / 2 + part.capsule.radius
    return to_array(part.box.center), float(np.linalg.norm(to_array(part.box.half_extents)))


@dataclass(frozen=True)
class Target:
    """It stands at the origin. Points are in the shooter's axes: right, up and forward."""

    name: str
    body: v1.Body
    space: v1.Space
    file: str | None = None

    @property
    def axes(self) -> Floats:
        return np.array(_VIEWS[self.space.up, self.space.left_handed], float)

    @property
    def hitboxes(self) -> list[v1.Part]:
        return [part for part in self.body.parts if part.role == v1.ROLE_HITBOX]

    def to_world(self, point: Floats) -> v1.Vec3:
        return to_vec3(point @ self.axes)

    def aim_point(self, aim: str) -> Floats:
        """The centre of the first critical part for the head, or of the first major one."""
        if aim == "head":
            parts = [part for part in self.hitboxes if part.critical]
            if not parts:
                raise SalvoError(f"--aim head: the body {quoted(self.name)} has no critical part")
        else:
            parts = [part for part in self.hitboxes if part.major and not part.critical]
            parts = parts or [max(self.hitboxes, key=lambda part: _ball_around(part)[1])]
        return self.axes @ _ball_around(parts[0])[0]

    def stated_bounds(self) -> Floats | None:
        """Its lowest and highest corner."""
        if not self.body.HasField("bounds"):
            return None
        corners = np.array([to_array(self.body.bounds.min), to_array(self.body.bounds.max)])
        return np.sort(corners @ self.axes.T, axis=0)

    def loose_bounds(self) -> Floats:
        balls = [_ball_around(part) for part in self.body.parts]
        corners = [
            self.axes @ center + side * radius for center, radius in balls for side in (-1, 1)
        ]
        return np.array([np.min(corners, axis=0), np.max(corners, axis=0)])

    def setup(self) -> v1.Setup:
        return v1.Setup(space=self.space, bodies={self.name: self.body})

    def snapshot(self, speed: float = 0) -> v1.Snapshot:
        return v1.Snapshot(entities=[v1.Entity(id=TARGET_ID, body=self.name, speed=speed)])


def strafe(target: Target, speed: float, seconds: float, turns: int) -> list[v1.Snapshot]:
    """From side to side, with a snapshot at each turn."""
    snapshots = [target.snapshot(speed) for _ in range(turns + 1)]
    for turn, snapshot in enumerate(snapshots):
        snapshot.time = turn * seconds
        aside = (-1) ** turn * min(speed * seconds / 2, _WIDEST_STRAFE)
        snapshot.entities[0].pose.position.CopyFrom(target.to_world(np.array([aside, 0, 0])))
    return snapshots


def soldier(units_per_metre: float) -> Target:
    """1.8 m tall, with double damage to the head and three quarters to the limbs."""

    def point(x: float, y: float, z: float = 0) -> v1.Vec3:
        return to_vec3(units_per_metre * np.array([x, y, z]))

    def capsule(a: v1.Vec3, b: v1.Vec3, radius: float) -> v1.Capsule:
        return v1.Capsule(a=a, b=b, radius=units_per_metre * radius)

    head = capsule(point(0, 1.66), point(0, 1.7), 0.1)
    parts = [
        v1.Part(name="head", capsule=head, critical=True, damage_multiplier=2),
        v1.Part(name="chest", capsule=capsule(point(0, 1.24), point(0, 1.36), 0.19), major=True),
        v1.Part(name="belly", capsule=capsule(point(0, 0.98), point(0, 1.15), 0.17), major=True),
        v1.Part(name="neck", capsule=capsule(point(0, 1.5), point(0, 1.58), 0.055)),
    ]
    for side in (-1, 1):
        arm = capsule(point(0.21 * side, 1.43), point(0.29 * side, 0.86), 0.05)
        leg = capsule(point(0.09 * side, 0.88), point(0.13 * side, 0.075), 0.075)
        parts.append(v1.Part(name="arm", capsule=arm, damage_multiplier=0.75, yields=True))
        parts.append(v1.Part(name="leg", capsule=leg, damage_multiplier=0.75))
    bounds = v1.Bounds(min=point(-0.34, 0, -0.19), max=point(0.34, 1.8, 0.19))
    return Target("soldier", v1.Body(parts=parts, bounds=bounds), v1.Space())


def body_from(files: Sequence[WeaponFile], name: str) -> Target:
    for file in files:
        if name in file.setup.bodies:
            target = Target(name, file.setup.bodies[name], file.setup.space, file.name)
            if not target.hitboxes or any(part.HasField("mesh") for part in target.body.parts):
                raise FileError(
                    f"{file.name}: bodies[{quoted(name)}] needs a hitbox, and no mesh part, "
                    "to be a report's target"
                )
            return target
    names = sorted(name for file in files for name in file.setup.bodies)
    raise SalvoError(f"--body: the input has no body {quoted(name)}; {suggest(name, names)}")


@dataclass(frozen=True)
class Silhouette:
    parts: NDArray[np.int64]
    """The part at each pixel, or -1; the lowest row first."""
    extent: tuple[float, float, float, float]
    """Left, right, bottom and top."""


def trace_silhouette(client: Client, target: Target) -> Silhouette:
    low, high = target.loose_bounds()
    with np.errstate(invalid="ignore"):  # Salvo says what is wrong with such a body.
        rights, ups = (np.linspace(low[axis], high[axis], _SILHOUETTE_PIXELS) for axis in (0, 1))
        origins = np.stack(np.broadcast_arrays(rights, ups[:, None], 2 * low[2] - high[2]), -1)
        origins = origins @ target.axes
    try:
        seen = client.cast(target.setup(), origins, target.axes[2], snapshots=[target.snapshot()])
    except InvalidRequestError as error:
        raise FileError(f"{target.file}: {str(error).removeprefix('setup.')}") from None
    rows, columns = np.nonzero(seen.hit)
    if len(set(rows)) < 2 or len(set(columns)) < 2:
        raise FileError(f"{target.file}: bodies[{quoted(target.name)}] is too thin to see")
    bottom, top, left, right = rows.min(), rows.max(), columns.min(), columns.max()
    parts = np.where(seen.hit, seen.parts.astype(np.int64), -1)[bottom : top + 1, left : right + 1]
    return Silhouette(parts, (rights[left], rights[right], ups[bottom], ups[top]))
