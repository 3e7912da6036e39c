import math
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import grpc
import pytest
from processes import freeze
from world import ball_at, ball_setup, shot_ahead, wall

import salvo
from salvo import v1


def fire_at_wall(level):
    return v1.FireRequest(setup=ball_setup(level), shots=[shot_ahead()], detail=v1.DETAIL_RAYS)


def test_every_rpc_has_a_method_on_both_clients():
    service = v1.service_pb2.DESCRIPTOR.services_by_name["SalvoService"]
    for client_type in (salvo.Client, salvo.AsyncClient):
        methods = {name.replace("_", "") for name in dir(client_type)}
        assert {method.name.lower() for method in service.methods} <= methods


def test_the_package_has_the_version_of_the_server(client):
    assert client.get_info().version == metadata.version("salvo-client")


def test_fire_damages_the_ball_and_an_invalid_shot_is_a_result(client):
    shots = [shot_ahead(), shot_ahead(weapon="spoon")]
    request = v1.FireRequest(setup=ball_setup(), snapshots=[ball_at(-20)], shots=shots)
    hit, invalid = client.fire(request).results
    assert list(hit.damage) == [v1.Damage(entity=7, amount=30)]
    assert invalid.status == v1.STATUS_INVALID


def test_sight_stops_at_a_wall(client):
    setup = ball_setup(client.put_mesh(wall(-10)).id)
    snapshot = salvo.make_snapshot(0, [1, 2, 3], "ball", [(0, 0, 0), (5, 0, 0), (0, 0, -20)])
    views = client.sight(v1.SightRequest(setup=setup, snapshots=[snapshot])).views
    assert {view.viewer: list(view.visible) for view in views} == {1: [2], 2: [1], 3: []}


def test_estimate_gives_the_fraction_of_a_cone_that_a_ball_covers(client):
    setup = ball_setup()
    setup.weapons["rifle"].spread.cone.half_angle_degrees = 5
    scenario = v1.Scenario(shot=shot_ahead(target=7))
    request = v1.EstimateRequest(setup=setup, snapshots=[ball_at(-20)], scenarios=[scenario])
    fraction = (1 - math.cos(math.asin(1 / 20))) / (1 - math.cos(math.radians(5)))
    four_sigma = 4 * math.sqrt(fraction * (1 - fraction) / 10000)
    assert client.estimate(request).estimates[0].hit.chance == pytest.approx(
        fraction, abs=four_sigma
    )


def test_a_bad_setup_raises_with_its_field(client):
    with pytest.raises(salvo.InvalidRequestError, match=r'setup.weapons\["ak"\].range') as caught:
        client.fire(v1.FireRequest(setup=v1.Setup(weapons={"ak": v1.Weapon()})))
    assert caught.value.code == grpc.StatusCode.INVALID_ARGUMENT


def test_the_wrong_kind_of_request_is_not_sent(client):
    with pytest.raises(TypeError, match="expected a FireRequest"):
        client.fire(v1.SightRequest())
    with pytest.raises(TypeError, match="expected a PlayRequest"):
        client.play().tick(v1.FireRequest())


def test_too_large_a_request_raises(connect, start_server):
    client = connect(start_server("--max-message-bytes", "10000").address)
    shots = [shot_ahead()] * 1000
    with pytest.raises(salvo.ResourceExhaustedError):
        client.fire(v1.FireRequest(setup=ball_setup(), shots=shots))
    with pytest.raises(salvo.ResourceExhaustedError):
        client.play().tick(v1.PlayRequest(setup=ball_setup(), shots=shots))


def test_calls_move_to_the_next_server_and_bring_their_meshes(connect, start_server):
    first, second = start_server(), start_server()
    client = connect([first.address, second.address])
    level, door, forgotten = (client.put_mesh(wall(z)).id for z in (-10, -4, -2))
    client.forget_mesh(forgotten)
    first.close()

    setup = v1.Setup(level=level, bodies={"door": v1.Body(parts=[v1.Part(mesh=door)])})
    snapshot = salvo.make_snapshot(0, [3], "door", [(0, 0, 0)])
    seen = client.cast(setup, [(0, 0, 0), (0, 0, -5)], (0, 0, -1), snapshots=[snapshot])
    assert seen.distances.tolist() == [4, 5]
    assert not setup.meshes
    with pytest.raises(salvo.MeshNotFoundError, match=forgotten[:20]):
        client.fire(fire_at_wall(forgotten))


def test_no_server_is_an_error_that_names_the_address(connect, start_server):
    server = start_server()
    server.close()
    client = connect(server.address, retry_seconds=0.1)
    with pytest.raises(salvo.UnavailableError, match=server.address):
        client.get_info()
    with pytest.raises(salvo.UnavailableError, match=server.address):
        client.play().tick(v1.PlayRequest(setup=ball_setup()))


def test_a_frozen_server_runs_out_the_deadline(connect, start_server):
    server = start_server()
    client = connect(server.address, timeout=0.1)
    client.get_info(timeout=60)
    freeze(server)
    with pytest.raises(salvo.DeadlineExceededError, match=r"within 0\.1 s"):
        client.get_info()
    os.kill(server.pid, signal.SIGCONT)
    assert client.get_info(timeout=60).backend == "reference"


def test_a_closed_client_and_its_matches_say_so(client):
    match = client.play()
    match.tick(v1.PlayRequest(setup=ball_setup()))
    client.close()
    with pytest.raises(salvo.SalvoError, match="closed"):
        client.get_info()
    with pytest.raises(salvo.SalvoError, match="closed"):
        match.tick(v1.PlayRequest())


def test_threads_share_a_client(server):
    with salvo.Client(server.address) as client, ThreadPoolExecutor(8) as pool:

        def distance_to_wall(z):
            level = client.put_mesh(wall(-z)).id
            return client.fire(fire_at_wall(level)).results[0].ray_distances[0]

        assert list(pool.map(distance_to_wall, range(1, 33))) == pytest.approx(range(1, 33))
