"""Matches full of all that a stream has to remember, and their answers on one bare stream."""

import math
import random

import grpc
from world import ball, wall

import salvo
from salvo import v1

_TICK_SECONDS = 1 / 16
_LANES = 8
"""Entity n lives in lane n, and every tick looks down each lane at several times."""


def _body(rng):
    return ball(rng.choice([0.5, 1]))


def _setup(rng, meshes):
    weapons = {"probe": v1.Weapon(range=100, damage=1)}
    for name in rng.sample(["smg", "lmg"], rng.choice([1, 2, 2])):
        recoil = v1.Recoil(top_degrees=0.2, right_degrees=0.1, kick_seconds=0.1)
        recoil.recovery_seconds = 0.3 if name == "smg" else rng.choice([0.1, 0.6])
        weapons[name] = v1.Weapon(range=100, damage=1, recoil=recoil)
    return v1.Setup(
        level=salvo.mesh_id(meshes[0]),
        weapons=weapons,
        bodies={name: _body(rng) for name in rng.sample("abc", rng.choice([2, 3]))},
        max_rewind_seconds=rng.choice([0, 0.15, 0.15, 0.4]),
        seed=rng.getrandbits(64),
    )


def _snapshot(rng, time):
    snapshot = v1.Snapshot(time=time, removed=[rng.randint(1, 3 * _LANES)])
    movers = range(1, 4)
    for lane in [*movers, *(n for n in range(4, _LANES + 1) if rng.random() < 0.08)]:
        z = math.nan if rng.random() < 0.1 else rng.uniform(-20, -10)
        entity = snapshot.entities.add(id=lane, body="abc"[lane % 3], team=rng.randint(0, 2))
        entity.pose.position.x, entity.pose.position.z = 4 * lane, z
        entity.persistent = rng.random() < (0.3 if lane in movers else 0.9)
        entity.teleported = rng.random() < 0.1
    if rng.random() < 0.1:
        snapshot.entities.add(id=1, body="a", persistent=True)  # Rejected as a repeat.
    return snapshot


def _shots(rng, now):
    for lane in range(1, _LANES + 1):
        for age in (0, 0.1, 0.3, 9):
            yield v1.Shot(
                id=1, weapon="probe", origin={"x": 4 * lane}, aim={"z": -1}, view_time=now - age
            )
    for _ in range(rng.randint(0, 4)):
        weapon = rng.choice(["smg", "lmg"])
        yield v1.Shot(
            id=rng.choice([0, *range(1, 9)]),
            shooter=rng.randint(1, 3),
            weapon=weapon,
            aim={"z": -1},
            time=now - rng.choice([0, 0, 0.1, 2]),
            continues=rng.random() < 0.9,
            dry=rng.random() < 0.3,
        )


def random_ticks(seed, count):
    rng = random.Random(seed)
    meshes = [wall(-50 - seed), wall(-1 - seed / 100, half_width=1)]
    first = v1.PlayRequest(setup=_setup(rng, meshes))
    first.setup.meshes.append(meshes[0])
    ticks, now = [first], 0
    for number in range(1, count):
        tick = v1.PlayRequest(tick=number, detail=v1.DETAIL_HITS, sight=v1.SightQuery())
        if rng.random() < 0.12:
            tick.setup.CopyFrom(_setup(rng, meshes))
        if rng.random() < 0.3:
            tick.add_bodies[rng.choice("abc")].CopyFrom(_body(rng))
        if number % 16 == 3:
            tick.add_meshes.append(meshes[1])
            tick.add_bodies["b"].CopyFrom(v1.Body(parts=[v1.Part(mesh=salvo.mesh_id(meshes[1]))]))
        for _ in range(rng.choice([0, 1, 1, 2])):
            now += _TICK_SECONDS
            tick.snapshots.append(_snapshot(rng, now))
        if number > 3 and rng.random() < 0.05:
            tick.snapshots.extend([v1.Snapshot(time=now + 1)] * 2)  # The tick fails.
        tick.shots.extend(_shots(rng, now))
        ticks.append(tick)
    return ticks


def ticks_with_riders(seed, count):
    """Parents come and go, and some make cycles."""
    rng = random.Random(seed)
    ticks = random_ticks(seed, count)
    for tick in ticks:
        for snapshot in tick.snapshots:
            for entity in snapshot.entities:
                if rng.random() < (0.7 if entity.id > 3 else 0.15):
                    entity.parent = rng.choice([1, 2, 3, rng.randint(1, _LANES)])
                    entity.pose.position.x -= 4 * entity.parent
                    entity.persistent |= entity.id > 3
                elif entity.id <= 3:
                    entity.persistent = rng.random() < 0.8
        for shot in tick.shots:
            if shot.HasField("view_time") and rng.random() < 0.3:
                shot.view_blend.from_time = shot.view_time - rng.uniform(0, 0.2)
                shot.view_blend.to_time = shot.view_time + rng.uniform(0, 0.2)
        for lane in range(1, _LANES + 1):
            tick.casts.add(rays=[4 * lane, 0, 0, 0, 0, -1], with_materials=True)
    return ticks


def unbroken_answers(address, ticks):
    """With none of the client's code. A failed tick's answer is its error."""
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        play = channel.stream_stream(
            "/salvo.v1.SalvoService/Play",
            v1.PlayRequest.SerializeToString,
            v1.PlayResponse.FromString,
        )
        return [response.error or response for response in play(iter(ticks))]


def answer(match, tick):
    try:
        response = match.tick(tick)
    except salvo.InvalidRequestError as error:
        return str(error)
    response.ClearField("draining")
    return response
