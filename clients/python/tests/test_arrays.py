import numpy as np
import pytest
from world import ball_at, ball_setup, wall

import salvo
from salvo import _wire, v1


def test_cast_keeps_the_shape_of_a_grid_of_rays(client):
    x, y = np.meshgrid(np.linspace(-2, 2, 30), np.linspace(-2, 2, 20))
    origins = np.stack([x, y, np.zeros_like(x)], axis=-1)
    snapshot = salvo.make_snapshot(0, [4_000_000_000], "ball", [(0, 0, -5)])
    seen = client.cast(
        ball_setup(client.put_mesh(wall(-10)).id), origins, (0, 0, -2), snapshots=[snapshot]
    )

    on_ball = x**2 + y**2 < 1
    bulge = np.sqrt(np.maximum(1 - x**2 - y**2, 0))
    np.testing.assert_allclose(seen.distances, np.where(on_ball, 5 - bulge, 10), atol=1e-4)
    np.testing.assert_array_equal(seen.entities, np.where(on_ball, 4_000_000_000, 0))
    np.testing.assert_array_equal(seen.triangles[~on_ball], (y > x)[~on_ball])
    np.testing.assert_allclose(seen.normals[..., 2], np.where(on_ball, bulge, 1), atol=1e-4)
    assert seen.results_version == client.get_info().results_version


def test_cast_takes_ranges_and_the_other_fields(client):
    def hits(**options):
        snapshots = [ball_at(-5, time=0), ball_at(-9, time=1)]
        rays = np.zeros((2, 3)), (0, 0, -1)
        return client.cast(ball_setup(), *rays, snapshots=snapshots, **options)

    assert hits(ranges=[7, 9]).distances.tolist() == [-1, 8]
    assert hits(ranges=7, view_time=0.5).distances.tolist() == [6, 6]
    assert not hits(ignore=[7]).hit.any()
    assert not hits(min_distance=11).hit.any()
    any_hit = hits(ranges=[7, 9], any_hit=True)
    assert any_hit.hit.tolist() == [False, True]
    assert any_hit.normals.shape == (0, 3)


def test_cast_takes_no_ray_one_ray_and_more_than_grpc_receives_by_default(client):
    setup = v1.Setup(level=client.put_mesh(wall(-10)).id)
    for shape in ((0,), (), (300_000,)):
        seen = client.cast(setup, np.zeros((*shape, 3)), (0, 0, -1))
        assert (seen.distances.shape, seen.normals.shape) == (shape, (*shape, 3))
        assert (seen.distances == 10).all()


def test_part_poses_move_parts_and_rotations_turn_entities(client):
    part_poses = [[(0, 0, 2, 0, 0, 0, 1)], [(0, 0, 3, 0, 0, 0, 1)]]
    rotations = [(0, 0, 0, 1), (0, 1, 0, 0)]  # The second faces away.
    positions = [(0, 0, -10), (5, 0, -10)]
    snapshot = salvo.make_snapshot(
        0, [1, 2], ["ball"] * 2, positions, rotations=rotations, part_poses=part_poses, teams=[3, 4]
    )
    seen = client.cast(ball_setup(), [(0, 0, 0), (5, 0, 0)], (0, 0, -1), snapshots=[snapshot])
    assert seen.distances.tolist() == [7, 12]
    assert [entity.team for entity in snapshot.entities] == [3, 4]


def test_mesh_id_is_the_servers(client):
    random = np.random.default_rng(1)
    positions = np.vstack([random.normal(size=(300, 3)), [(-0.0, 0, 0)]])
    mesh = salvo.make_mesh(
        positions,
        random.integers(301, size=(200, 3)),
        material_indices=random.integers(2, size=200),
        materials=["glass", "béton"],
    )
    assert salvo.mesh_id(mesh) == client.put_mesh(mesh).id


def test_whole_numbers_are_packed_as_protobuf_packs_them():
    edges = [2**bits + step for bits in (7, 14, 21, 28) for step in (-1, 0)]
    values = [0, 1, *edges, 2**32 - 1, 0]
    theirs = v1.Mesh(indices=values).SerializeToString()
    assert _wire.pack_uints(2, np.array(values, np.uint32)) == theirs
    assert _wire.unpack_uints(_wire.split_fields(theirs)[0][2]).tolist() == values


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: salvo.make_mesh(np.zeros((3, 5)), [0, 1, 2]), r"positions .* \(\.\.\., 3\)"),
        (lambda: salvo.make_mesh(np.zeros((4, 3)), [(0, 1, 2, 3)] * 3), "indices must have"),
        (lambda: salvo.make_mesh(np.zeros((3, 3)), [0, 1, -1]), "indices must be integers"),
        (lambda: salvo.make_mesh(np.zeros((3, 3)), [0, 1, 1.5]), "indices must be integers"),
        (lambda: salvo.make_snapshot(0, [1, 2], ["a"], np.zeros(3)), "2 ids, but 1 bodies"),
        (lambda: salvo.make_snapshot(0, [1, 2], "a", np.zeros((3, 3))), "positions has the shape"),
        (lambda: salvo.make_snapshot(0, [1], "a", np.zeros(3), part_poses=[1]), "part_poses must"),
    ],
)
def test_arrays_that_do_not_fit_are_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_cast_takes_roles_and_gives_materials_and_warnings(client):
    setup = ball_setup()
    setup.bodies["ball"].parts[0].MergeFrom(v1.Part(role=v1.ROLE_VOLUME, material="Smoke"))
    setup.materials["smoke"].see_through = True
    snapshot = salvo.make_snapshot(0, [1, 2], "ball", [(9, 0, -5), (-9, 0, 0)], parents=[0, 1])
    rays = (0, 0, 0), [(0, 0, -1), (0, 0, 1)]
    assert not client.cast(setup, *rays, snapshots=[snapshot]).hit.any()
    seen = client.cast(
        setup, *rays, snapshots=[snapshot], role_mask=1 << v1.ROLE_VOLUME, with_materials=True
    )
    assert seen.distances.tolist() == [4, -1]
    assert [seen.materials[index] for index in seen.material_indices] == ["Smoke", ""]
    assert len(seen.warnings) == 1
    assert 'did you mean "smoke"' in seen.warnings[0]
