import base64
import json

import pytest
from processes import TIMEOUT_SECONDS
from random_match import answer, unbroken_answers
from test_match import assert_same_on_a_new_stream_every_tick
from world import ball_at, ball_setup, shot_ahead, wall

import salvo
from salvo import v1


def grenade_setup():
    setup = ball_setup(salvo.mesh_id(wall(-6)))
    setup.meshes.append(wall(-6))
    flight = {"speed": 15, "gravity": 2, "drag": 0.01, "lifetime_seconds": 1}
    grenade = v1.Weapon(range=100, radius=0.05, projectile=flight, blast={"radius": 9, "damage": 9})
    grenade.projectile.bounce.restitution = 0.5
    setup.weapons["grenade"].CopyFrom(grenade)
    return setup


def throw(**fields):
    return shot_ahead(weapon="grenade", **fields)


def ticks_at(rate):
    ticks = [
        v1.PlayRequest(tick=n, snapshots=[ball_at(3, n / rate)], detail=v1.DETAIL_HITS)
        for n in range(rate + 1)
    ]
    ticks[0].MergeFrom(v1.PlayRequest(setup=grenade_setup(), shots=[throw()]))
    return ticks


def fire_request(**fields):
    return v1.FireRequest(
        setup=grenade_setup(), snapshots=[ball_at(3)], detail=v1.DETAIL_HITS, **fields
    )


def joined(responses):
    """One flight's pieces, as the bytes of one message."""
    pieces = [flight for response in responses for flight in response.flights]
    whole = v1.Flight.FromString(pieces[-1].SerializeToString())
    del whole.hits[:]
    whole.hits.extend(hit for piece in pieces for hit in piece.hits)
    return whole.SerializeToString()


@pytest.mark.parametrize("rate", [20, 64, 128])
def test_a_flight_has_the_same_bits_in_one_fire_and_across_a_killed_server(
    connect, start_server, server, rate
):
    whole = connect(server.address).fire(fire_request(shots=[throw()]))
    assert whole.flights[0].hits[0].bounced
    assert whole.flights[0].damage
    ticks = ticks_at(rate)
    assert joined(unbroken_answers(server.address, ticks)) == joined([whole])

    killed = start_server()
    match = connect([killed.address, server.address]).play(stall_seconds=TIMEOUT_SECONDS)
    answers = [answer(match, tick) for tick in ticks[: rate // 2]]
    killed.close()
    answers += [answer(match, tick) for tick in ticks[rate // 2 :]]
    assert match.streams_opened == 2
    assert joined(answers) == joined([whole])


def test_a_flight_goes_on_from_a_state_in_a_file(client, tmp_path):
    first = client.fire(fire_request(shots=[throw()], until=0.5))
    path = tmp_path / "rest.json"
    path.write_text(json.dumps({"flights": [base64.b64encode(first.flights[0].state).decode()]}))
    rest = client.fire(fire_request(flights=salvo.read_json(path, v1.FireRequest).flights))
    assert joined([first, rest]) == joined([client.fire(fire_request(shots=[throw()]))])
    path.write_text('{"flights": ["QQ.."]}')
    with pytest.raises(salvo.FileError, match="base64"):
        salvo.read_json(path, v1.FireRequest)


def test_lagging_detonated_and_cancelled_flights_are_resumed(server):
    ticks = ticks_at(40)
    setup = ticks[0].setup
    setup.max_rewind_seconds = 0
    setup.weapons["rifle"].recoil.top_degrees = 1
    setup.weapons["grenade"].projectile.step_seconds = 0.25
    setup.weapons["grenade"].damage = 5
    for n, tick in enumerate(ticks):
        tick.snapshots[0].CopyFrom(ball_at(-3 + n % 7 / 4, n / 40))
        tick.shots.append(shot_ahead(id=100 + n, time=n / 40, continues=True))
        tick.shots.append(throw(id=2 + n, time=n / 40 - 0.1, present=[7] * (n % 2)))
    ticks[15].detonate.add(shot=14)
    ticks[16].cancel.add(shot=15)
    assert_same_on_a_new_stream_every_tick(server.address, ticks)


def test_a_cast_with_a_radius_touches_sooner(client):
    seen = client.cast(ball_setup(), (0, 0, 0), (0, 0, -1), snapshots=[ball_at(-10)], radius=0.5)
    assert seen.distances == pytest.approx(8.5)
