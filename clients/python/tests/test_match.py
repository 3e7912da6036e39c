import asyncio
import os
import signal
import subprocess
import threading

import pytest
from processes import TIMEOUT_SECONDS, freeze, start_draining
from random_match import answer, random_ticks, ticks_with_riders, unbroken_answers
from world import ball, ball_at, ball_setup, shot_ahead, wall

import salvo
from salvo import v1
from salvo._asyncio_transport import AsyncioStream
from salvo._blocking_transport import BlockingStream, finish


def distance_tick(**fields):
    return v1.PlayRequest(shots=[shot_ahead()], detail=v1.DETAIL_RAYS, **fields)


def followed_by(action, send):
    async def send_and_act(*arguments):
        await send(*arguments)
        action()

    return send_and_act


def distance(response):
    return response.results[0].ray_distances[0]


def assert_same_on_a_new_stream_every_tick(address, ticks):
    expected = unbroken_answers(address, ticks)
    with salvo.Client(address) as client, client.play(stall_seconds=TIMEOUT_SECONDS) as match:
        for tick, wanted in zip(ticks, expected, strict=True):
            assert answer(match, tick) == wanted, f"tick {tick.tick}"
            finish(match._link._hang_up())
        assert match.streams_opened == len(ticks)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SALVO_MATCH_SEEDS", "2"))))
def test_a_resumed_match_has_the_answers_of_an_unbroken_one(server, seed):
    assert_same_on_a_new_stream_every_tick(server.address, random_ticks(seed, 80))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SALVO_MATCH_SEEDS", "2"))))
def test_riders_blends_and_casts_are_resumed(server, seed):
    assert_same_on_a_new_stream_every_tick(server.address, ticks_with_riders(seed, 80))


def test_resuming_keeps_within_the_servers_limits(start_server):
    server = start_server("--max-snapshots", "4")
    assert_same_on_a_new_stream_every_tick(server.address, random_ticks(7, 40))


def test_recoil_is_resumed_in_a_match_without_snapshots(server):
    ticks = random_ticks(5, 40)
    for tick in ticks:
        tick.ClearField("snapshots")
    assert_same_on_a_new_stream_every_tick(server.address, ticks)


def test_a_long_history_is_resumed(server):
    ticks = [distance_tick(snapshots=[ball_at(-10 - n / 4, n / 200) for n in range(150)])]
    ticks[0].setup.CopyFrom(ball_setup())
    ticks.append(v1.PlayRequest(shots=[shot_ahead(view_time=0.01)], detail=v1.DETAIL_RAYS))
    assert_same_on_a_new_stream_every_tick(server.address, ticks)


def test_a_body_that_changed_and_changed_back_is_not_swept_after_resuming(server):
    ticks = [
        v1.PlayRequest(setup=ball_setup(), snapshots=[ball_at(-10, time=0)]),
        v1.PlayRequest(add_bodies={"ball": ball(2)}),
        v1.PlayRequest(add_bodies={"ball": ball(1)}, snapshots=[ball_at(-20, time=0.5)]),
        v1.PlayRequest(shots=[shot_ahead(view_time=0.25)], detail=v1.DETAIL_RAYS),
    ]
    assert distance(unbroken_answers(server.address, ticks)[-1]) == 9
    assert_same_on_a_new_stream_every_tick(server.address, ticks)


def test_a_match_outlives_a_killed_server_and_a_draining_one(
    connect, start_server, server, monkeypatch
):
    ticks = random_ticks(11, 60)
    killed, draining, last = (start_server("--drain-seconds", "600") for _ in range(3))
    match = connect([killed.address, draining.address, last.address]).play(
        stall_seconds=TIMEOUT_SECONDS
    )
    answers = [answer(match, tick) for tick in ticks[:20]]

    freeze(killed)  # So that it dies with a tick unanswered.
    for stream_type in (BlockingStream, AsyncioStream):
        monkeypatch.setattr(stream_type, "send", followed_by(killed.close, stream_type.send))
    answers += [answer(match, tick) for tick in ticks[20:40]]
    assert match.streams_opened == 2

    start_draining(draining)
    assert match.tick(v1.PlayRequest()).draining
    answers += [answer(match, tick) for tick in ticks[40:]]
    assert match.streams_opened == 3
    assert answers == unbroken_answers(server.address, ticks)


def test_a_match_leaves_a_silent_server(connect, start_server):
    servers = [start_server(), start_server()]
    client = connect([each.address for each in servers], retry_seconds=TIMEOUT_SECONDS)
    match = client.play(stall_seconds=0.2)
    match.tick(v1.PlayRequest(setup=ball_setup(), snapshots=[ball_at(-10)]))
    freeze(servers[0])
    assert distance(match.tick(distance_tick())) == 9


def test_a_match_waits_for_its_one_server_to_come_back(connect, program, tmp_path):
    address = f"unix:{tmp_path}/salvo"
    command = [program, "serve", "--backend", "reference", "--listen", address]
    client = connect(address, retry_seconds=TIMEOUT_SECONDS)
    match = client.play()
    for generation in range(2):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                if generation == 0:
                    match.tick(v1.PlayRequest(setup=ball_setup(client.put_mesh(wall(-7)).id)))
                assert distance(match.tick(distance_tick())) == 7
            finally:
                process.kill()


def test_an_added_body_brings_its_mesh(connect, start_server):
    first, second = start_server(), start_server()
    client = connect([first.address, second.address])
    door = v1.Body(parts=[v1.Part(mesh=client.put_mesh(wall(-3)).id)])
    first.close()
    match = client.play()
    match.tick(v1.PlayRequest(setup=ball_setup()))
    snapshot = salvo.make_snapshot(0, [1], "door", [(0, 0, -1)])
    assert distance(match.tick(distance_tick(add_bodies={"door": door}, snapshots=[snapshot]))) == 4


def test_a_full_server_is_passed_over(connect, start_server):
    servers = [start_server("--max-streams", "1") for _ in range(2)]
    client = connect([each.address for each in servers])
    matches = [client.play(stall_seconds=TIMEOUT_SECONDS) for _ in range(3)]
    for match in matches[:2]:
        assert distance(match.tick(distance_tick(setup=ball_setup()))) == 100
    with pytest.raises(salvo.ResourceExhaustedError):
        matches[2].tick(distance_tick(setup=ball_setup()))


def test_a_tick_that_fails_or_runs_out_of_time_leaves_no_trace(connect, start_server):
    server = start_server()
    match = connect(server.address).play(stall_seconds=TIMEOUT_SECONDS)
    match.tick(v1.PlayRequest(setup=ball_setup(), snapshots=[ball_at(-10, time=1)]))
    with pytest.raises(salvo.InvalidRequestError, match=r"snapshots\[0\].time"):
        match.tick(v1.PlayRequest(snapshots=[ball_at(-20, time=0)]))
    with pytest.raises(salvo.MeshNotFoundError):
        match.tick(v1.PlayRequest(setup=ball_setup("0" * 64)))
    assert match.streams_opened == 1

    freeze(server)
    with pytest.raises(salvo.DeadlineExceededError):
        match.tick(v1.PlayRequest(snapshots=[ball_at(-30, time=2)]), timeout=0.1)
    os.kill(server.pid, signal.SIGCONT)
    assert distance(match.tick(distance_tick())) == 9


def test_a_cancelled_tick_leaves_no_trace_and_overlapping_ones_keep_their_order(start_server):
    server = start_server()

    async def play():
        async with salvo.AsyncClient(server.address) as client, client.play() as match:
            await match.tick(v1.PlayRequest(setup=ball_setup()))
            freeze(server)
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(match.tick(distance_tick(snapshots=[ball_at(-5, 99)])), 0.1)
            os.kill(server.pid, signal.SIGCONT)
            ticks = (distance_tick(snapshots=[ball_at(-10 - n, n)]) for n in range(20))
            return await asyncio.gather(*map(match.tick, ticks))

    assert list(map(distance, asyncio.run(play()))) == list(range(9, 29))


def test_a_request_may_be_changed_after_its_tick(server):
    with salvo.Client(server.address) as client, client.play() as match:
        request = v1.PlayRequest(setup=ball_setup(), snapshots=[ball_at(-10)])
        match.tick(request)
        request.setup.weapons["rifle"].range = 1
        request.snapshots[0].entities[0].pose.position.z = -50
        finish(match._link._hang_up())
        assert distance(match.tick(distance_tick())) == 9


def test_closed_matches_leave_no_threads(server):
    before = set(threading.enumerate())
    with salvo.Client(server.address) as client:
        for _ in range(10):
            with client.play() as match:
                match.tick(v1.PlayRequest(setup=ball_setup()))
    for thread in set(threading.enumerate()) - before:
        thread.join(TIMEOUT_SECONDS)
        assert not thread.is_alive()
