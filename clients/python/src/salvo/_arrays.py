"""Messages from NumPy arrays, and Cast's answer as arrays."""

import hashlib
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from salvo import v1
from salvo._wire import pack_floats, pack_uints, read_strings, split_fields, unpack_uints


@dataclass(frozen=True, eq=False)
class CastResult:
    """Arrays in the shape of the rays. A miss has zeros in all but `distances`.

    With `any_hit`, a hit's distance is 0, and the other columns are empty.
    """

    distances: NDArray[np.float32]
    """-1 for a miss."""
    entities: NDArray[np.uint32]
    """0 for the level."""
    parts: NDArray[np.uint32]
    triangles: NDArray[np.uint32]
    normals: NDArray[np.float32]
    """With a last axis of 3."""
    results_version: int
    material_indices: NDArray[np.uint32] = field(default_factory=lambda: np.empty(0, np.uint32))
    """With `with_materials`, each ray's entry in `materials`."""
    materials: tuple[str, ...] = ()
    """The first is the empty name, for a miss or no material."""
    warnings: tuple[str, ...] = ()

    @property
    def hit(self) -> NDArray[np.bool_]:
        return self.distances >= 0


def _rows(name: str, values: ArrayLike, width: int) -> NDArray[np.float32]:
    array = np.asarray(values, np.float32)
    if array.shape[-1:] != (width,):
        raise ValueError(f"{name} must have the shape (..., {width}), not {array.shape}")
    return array


def _uints(name: str, values: ArrayLike) -> NDArray[np.uint32]:
    array = np.asarray(values)
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= 2**32):
        raise ValueError(f"{name} must be integers from 0 to {2**32 - 1}")
    return array.astype(np.uint32)


def _fit(name: str, array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise ValueError(
            f"{name} has the shape {array.shape}, which does not fit {shape}"
        ) from None


def ray_columns(
    origins: ArrayLike, directions: ArrayLike, ranges: ArrayLike | None
) -> tuple[bytes, tuple[int, ...]]:
    """Those fields of a CastRequest, and the shape of the rays."""
    halves = np.broadcast_arrays(_rows("origins", origins, 3), _rows("directions", directions, 3))
    shape = halves[0].shape[:-1]
    columns = pack_floats(v1.CastRequest.RAYS_FIELD_NUMBER, np.concatenate(halves, axis=-1))
    if ranges is not None:
        lengths = np.asarray(ranges, np.float32)
        lengths = _fit("ranges", lengths, shape) if lengths.ndim else lengths
        columns += pack_floats(v1.CastRequest.RANGES_FIELD_NUMBER, lengths)
    return columns, shape


def read_cast(response: bytes, shape: tuple[int, ...]) -> CastResult:
    columns, numbers = split_fields(response)

    def shaped(column: NDArray[Any], *last: int) -> NDArray[Any]:
        is_left_out = column.size == 0 and 0 not in shape
        return column.reshape((0, *last) if is_left_out else (*shape, *last))

    def floats(number: int) -> NDArray[np.float32]:
        return np.frombuffer(columns.get(number, b""), "<f4").astype(np.float32)

    fields = v1.CastResponse
    return CastResult(
        distances=shaped(floats(fields.DISTANCES_FIELD_NUMBER)),
        entities=shaped(unpack_uints(columns.get(fields.ENTITIES_FIELD_NUMBER, b""))),
        parts=shaped(unpack_uints(columns.get(fields.PARTS_FIELD_NUMBER, b""))),
        triangles=shaped(unpack_uints(columns.get(fields.TRIANGLES_FIELD_NUMBER, b""))),
        normals=shaped(floats(fields.NORMALS_FIELD_NUMBER), 3),
        results_version=numbers.get(fields.RESULTS_VERSION_FIELD_NUMBER, 0),
        material_indices=shaped(
            unpack_uints(columns.get(fields.MATERIAL_INDICES_FIELD_NUMBER, b""))
        ),
        materials=read_strings(response, fields.MATERIALS_FIELD_NUMBER),
        warnings=read_strings(response, fields.WARNINGS_FIELD_NUMBER),
    )


def make_mesh(
    positions: ArrayLike,
    indices: ArrayLike,
    *,
    material_indices: ArrayLike = (),
    materials: Iterable[str] = (),
) -> v1.Mesh:
    """A mesh from `positions` (vertices, 3) and `indices` (triangles, 3)."""
    corners = _uints("indices", indices)
    if corners.ndim > 1 and corners.shape[-1] != 3:
        raise ValueError(f"indices must have the shape (triangles, 3), not {corners.shape}")
    mesh = v1.Mesh(materials=materials)
    mesh.MergeFromString(
        pack_floats(mesh.POSITIONS_FIELD_NUMBER, _rows("positions", positions, 3))
        + pack_uints(mesh.INDICES_FIELD_NUMBER, corners)
        + pack_uints(
            mesh.MATERIAL_INDICES_FIELD_NUMBER, _uints("material_indices", material_indices)
        )
    )
    return mesh


def mesh_id(mesh: v1.Mesh) -> str:
    """The id that any server gives this mesh."""
    columns, _ = split_fields(mesh.SerializeToString())
    positions = np.frombuffer(columns.get(mesh.POSITIONS_FIELD_NUMBER, b""), "<f4")
    digest = hashlib.sha256(struct.pack("<I", positions.size // 3))
    digest.update(np.where(positions == 0, 0, positions).astype("<f4").tobytes())
    for number in (mesh.INDICES_FIELD_NUMBER, mesh.MATERIAL_INDICES_FIELD_NUMBER):
        values = unpack_uints(columns.get(number, b""))
        digest.update(struct.pack("<I", values.size) + values.astype("<u4").tobytes())
    digest.update(struct.pack("<I", len(mesh.materials)))
    for name in map(str.encode, mesh.materials):
        digest.update(struct.pack("<I", len(name)) + name)
    return digest.hexdigest()


def make_snapshot(
    time: float,
    ids: ArrayLike,
    bodies: str | Sequence[str],
    positions: ArrayLike,
    *,
    rotations: ArrayLike = (0, 0, 0, 1),
    part_poses: ArrayLike | None = None,
    teams: ArrayLike = 0,
    parents: ArrayLike = 0,
) -> v1.Snapshot:
    """A snapshot from arrays with a row for each of `ids`, or one row for all.

    `positions` is (n, 3) and `rotations` (n, 4), as x, y, z, w. `part_poses` is (n, parts, 7): a
    position and then a rotation for each part.
    """
    id_list = _uints("ids", ids).ravel().tolist()
    count = len(id_list)
    names = [bodies] * count if isinstance(bodies, str) else bodies
    if len(names) != count:
        raise ValueError(f"there are {count} ids, but {len(names)} bodies")
    team_list = _fit("teams", _uints("teams", teams), (count,)).tolist()
    parent_list = _fit("parents", _uints("parents", parents), (count,)).tolist()
    places = _fit("positions", _rows("positions", positions, 3), (count, 3)).tolist()
    turns = _fit("rotations", _rows("rotations", rotations, 4), (count, 4)).tolist()
    poses = _rows("part_poses", np.empty((0, 7)) if part_poses is None else part_poses, 7)
    poses = _fit("part_poses", poses, (count, *np.atleast_2d(poses).shape[-2:]))

    snapshot = v1.Snapshot(time=time)
    for row in range(count):
        entity = snapshot.entities.add(id=id_list[row], body=names[row], team=team_list[row])
        entity.parent = parent_list[row]
        position, rotation = entity.pose.position, entity.pose.rotation
        position.x, position.y, position.z = places[row]
        rotation.x, rotation.y, rotation.z, rotation.w = turns[row]
        entity.MergeFromString(pack_floats(entity.PART_POSES_FIELD_NUMBER, poses[row]))
    return snapshot
