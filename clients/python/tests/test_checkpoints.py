"""Matches that are long enough to resume from a checkpoint, and ticks in flight."""

import pytest
from processes import TIMEOUT_SECONDS, freeze
from random_match import answer, random_ticks, ticks_with_riders, unbroken_answers
from test_flights import grenade_setup, throw
from test_match import assert_same_on_a_new_stream_every_tick, distance, distance_tick
from world import ball_at, ball_setup, shot_ahead

import salvo
from salvo import v1


def long_match():
    """30 s at 32 Hz, with grenades always in the air, and shots that look 20 s back."""
    ticks = []
    for n in range(960):
        now = n / 32
        tick = v1.PlayRequest(tick=n, detail=v1.DETAIL_HITS)
        tick.snapshots.append(ball_at(-2 - n / 512, now))
        tick.shots.append(shot_ahead(id=2 * n + 1, time=now, view_time=max(now - 20, 0)))
        if n % 8 == 0:
            tick.shots.append(throw(id=2 * n + 2, time=now))
        ticks.append(tick)
    ticks[0].setup.CopyFrom(grenade_setup())
    ticks[0].setup.max_rewind_seconds = 20
    return ticks


@pytest.mark.parametrize("make", [random_ticks, ticks_with_riders])
@pytest.mark.parametrize("seed", [21, 22])
def test_a_checkpoint_of_any_tick_resumes(server, make, seed):
    ticks = make(seed, 60)
    for tick in ticks:
        tick.want_checkpoint = True
    expected = unbroken_answers(server.address, ticks)
    with salvo.Client(server.address) as client:
        for mesh in (mesh for tick in ticks for mesh in (*tick.setup.meshes, *tick.add_meshes)):
            client.put_mesh(mesh)
    kept, checkpoint = [], None
    for tick, wanted in zip(ticks, expected, strict=True):
        resume = [v1.PlayRequest(resume=checkpoint)] if checkpoint else []
        got = unbroken_answers(server.address, [*resume, *kept, tick])[-1]
        if isinstance(wanted, str):
            assert got == wanted
            continue
        checkpoint = v1.Checkpoint.FromString(got.checkpoint.SerializeToString())
        kept = [*kept, tick][len(kept) + 1 - checkpoint.ticks_to_keep :]
        got.ClearField("checkpoint")
        wanted.ClearField("checkpoint")
        assert got == wanted, f"tick {tick.tick}"
    assert len(kept) < 30


def test_the_clients_own_checkpoints_resume(server):
    assert_same_on_a_new_stream_every_tick(server.address, ticks_with_riders(3, 200))


def test_grenades_and_a_long_rewind_outlive_a_server_killed_with_ticks_in_flight(
    connect, start_server, server
):
    ticks = long_match()
    expected = unbroken_answers(server.address, ticks)
    assert expected[800].flights
    # The ball has a radius of 1, and this is where it was 640 ticks before.
    assert distance(expected[900]) == 1 + 260 / 512

    killed, fresh = start_server(), start_server()
    match = connect([killed.address, fresh.address]).play(stall_seconds=TIMEOUT_SECONDS)
    answers = []
    for first in range(0, len(ticks), 8):
        if first == 800:
            freeze(killed)
        for tick in ticks[first : first + 8]:
            match.send(tick)
        if first == 800:
            killed.close()
        answers += [match.receive() for _ in range(8)]
    assert match.streams_opened == 2
    assert [a.SerializeToString() for a in answers] == [e.SerializeToString() for e in expected]


def test_a_failed_tick_among_those_in_flight_is_the_only_one_lost(client):
    match = client.play()
    match.send(distance_tick(setup=ball_setup(), snapshots=[ball_at(-10, 1)]))
    match.send(distance_tick(snapshots=[ball_at(-20, 0)]))
    for n in range(100):
        match.send(distance_tick(snapshots=[ball_at(-30 - n / 2, 2 + n)]))
    assert distance(answer(match, distance_tick())) == 78.5
    assert distance(match.receive()) == 9
    with pytest.raises(salvo.InvalidRequestError):
        match.receive()
    assert [distance(match.receive()) for _ in range(100)] == [29 + n / 2 for n in range(100)]
    with pytest.raises(salvo.SalvoError, match="has been received"):
        match.receive()


def test_a_checkpoint_is_shown_only_to_who_asked(client):
    match = client.play()
    match.tick(v1.PlayRequest(setup=ball_setup()))
    assert not any(match.tick(v1.PlayRequest()).HasField("checkpoint") for _ in range(70))
    assert match.tick(v1.PlayRequest(want_checkpoint=True)).checkpoint.state
