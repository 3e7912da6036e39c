"""Prints predict/vectors.txt from a server's answers. usage: predict_vectors.py ADDRESS"""

import random
import struct
import sys

import salvo
from salvo import v1

HEADER = """\
# A server's answers, to hold a predictor to its bits. A number is its bits in hexadecimal. Times
# are doubles, and other real numbers floats. A list starts with its length. Results follow the `|`
# below, which the lines leave out.
#
# weapon      z_up left_handed recoil_seed wind range reticle      starts a new weapon, at rest
# recoil      top bottom left right side max kick delay recovery bloom_per_round max_bloom pattern
# inertia     window follow_rate aim_share lead_seconds(a list of 0 or 1) weights
# projectile  speed gravity drag linear_drag lifetime step
# shot        id shooter aim time look_interval look
#             | direction weapon_rotation rest_direction from_offset to_offset bloom round
# flight      origin direction velocity speed_scale | age position velocity      at its end
"""


def floats(*values):
    return [int.from_bytes(struct.pack(">f", value)) for value in values]


def double(value):
    return [int.from_bytes(struct.pack(">d", value))]


def fields(message, names=None):
    names = names.split() if names else [field.name for field in message.DESCRIPTOR.fields]
    return floats(*(getattr(message, name) for name in names))


def listed(items, each):
    return [len(items), *(word for item in items for word in each(item))]


def line(kind, *groups):
    return " ".join([kind, *(f"{word:x}" for group in groups for word in group)]) + "\n"


def vector(rng, size, axes="xyz"):
    return {axis: rng.uniform(-size, size) for axis in axes}


def offset(rng, size):
    return v1.Offset(right_degrees=rng.uniform(-size, size), up_degrees=rng.uniform(-size, size))


def add_recoil(rng, recoil):
    size = rng.choice([1, 1, 40])  # Large kicks reach the vertical.
    recoil.top_degrees, recoil.bottom_degrees = size * rng.uniform(1, 2), size * rng.uniform(-1, 1)
    recoil.left_degrees, recoil.right_degrees = -size * rng.random(), size * rng.random()
    recoil.side_degrees = size * rng.random()
    recoil.max_degrees = rng.choice([2.5, 36000])
    recoil.kick_seconds = rng.choice([0, 0.15])
    recoil.recovery_delay_seconds, recoil.recovery_seconds = rng.choice([0, 0.1]), 0.4
    recoil.bloom_per_round, recoil.max_bloom = 0.3, rng.choice([0.7, 100])
    recoil.pattern.extend(offset(rng, 1) for _ in range(rng.choice([0, 3])))
    names = (
        "top_degrees bottom_degrees left_degrees right_degrees side_degrees max_degrees "
        "kick_seconds recovery_delay_seconds recovery_seconds bloom_per_round max_bloom"
    )
    return line("recoil", fields(recoil, names), listed(recoil.pattern, fields))


def add_inertia(rng, inertia):
    inertia.window = rng.choice([1, 3])
    inertia.follow_rate, inertia.aim_share = rng.choice([12, 30, 500]), rng.choice([0, 0.4, 1])
    inertia.weights.extend(rng.uniform(0.1, 2) for _ in range(rng.choice([0, 4])))
    leads = rng.choice([[], [0.03], [-5]])
    for lead in leads:
        inertia.lead_seconds = lead
    rates = fields(inertia, "follow_rate aim_share")
    return line(
        "inertia", [inertia.window], rates, listed(leads, floats), listed(inertia.weights, floats)
    )


def add_projectile(rng, projectile):
    projectile.speed, projectile.gravity = rng.choice([15, 800]), 9.81
    projectile.drag, projectile.linear_drag = rng.choice([0, 0.002]), rng.choice([0, 0.3])
    projectile.lifetime_seconds = rng.uniform(0.5, 3)
    projectile.step_seconds = rng.choice([1 / 256, 0.01])
    names = "speed gravity drag linear_drag lifetime_seconds step_seconds"
    return line("projectile", fields(projectile, names))


def shots(rng, client, setup):
    request = v1.FireRequest(setup=setup)
    time = 1000 * rng.random()
    for _ in range(8):
        time += rng.choice([0.06, 0.1, 0.3, 0.3, 2])
        shot = request.shots.add(id=rng.getrandbits(64), shooter=7, weapon="w", time=time)
        shot.continues, shot.look_interval_seconds = True, 1 / 64
        scale = rng.choice([1, 1, 1, 1e-20])
        aim = rng.choice([vector(rng, scale)] * 4 + [{"y": 1}, {"z": -1}])
        shot.aim.CopyFrom(v1.Vec3(**aim))
        eye = vector(rng, 1, "xyzw")
        for _ in range(rng.choice([0, 1, 5, 5]) * setup.weapons["w"].HasField("inertia")):
            eye = {axis: value + rng.uniform(-0.05, 0.1) for axis, value in eye.items()}
            shot.look.add(**{axis: value * scale for axis, value in eye.items()})
    for shot, result in zip(request.shots, client.fire(request).results, strict=True):
        assert not result.error, result.error
        state = result.state
        yield line(
            "shot",
            [shot.id, shot.shooter, *fields(shot.aim), *double(shot.time)],
            [*floats(shot.look_interval_seconds), *listed(shot.look, fields)],
            *map(fields, (result.direction, result.weapon_rotation, result.rest_direction)),
            *map(fields, (state.from_offset, state.to_offset)),
            [*floats(state.bloom), state.round],
        )


def flights(rng, client, setup):
    for _ in range(3):
        shot = v1.Shot(id=1, weapon="w", origin=vector(rng, 5000), aim=vector(rng, 1))
        shot.velocity.CopyFrom(v1.Vec3(**vector(rng, 5)))
        shot.speed_scale = rng.choice([1, 0.35])
        response = client.fire(v1.FireRequest(setup=setup, shots=[shot]))
        [result], [flight] = response.results, response.flights
        yield line(
            "flight",
            *map(fields, (shot.origin, result.direction, shot.velocity)),
            [*floats(shot.speed_scale), *double(flight.time)],
            *map(fields, (flight.position, flight.velocity)),
        )


def vectors(client):
    rng = random.Random(1)
    text = HEADER
    for number in range(48):
        z_up, left_handed = rng.getrandbits(1), rng.getrandbits(1)
        space = v1.Space(up=z_up, left_handed=bool(left_handed))
        setup = v1.Setup(space=space, recoil_seed=rng.getrandbits(64), wind=vector(rng, 10))
        weapon = setup.weapons["w"]
        weapon.range = rng.choice([20, 1e5])
        weapon.reticle.CopyFrom(offset(rng, rng.choice([0, 3])))
        choices = [z_up, left_handed, setup.recoil_seed]
        text += "\n" + line(
            "weapon", choices, fields(setup.wind), floats(weapon.range), fields(weapon.reticle)
        )
        if number % 4 == 3:
            text += add_projectile(rng, weapon.projectile) + "".join(flights(rng, client, setup))
            continue
        if number % 4 != 0:
            text += add_recoil(rng, weapon.recoil)
        if number % 4 != 1:
            text += add_inertia(rng, weapon.inertia)
        text += "".join(shots(rng, client, setup))
    return text


if __name__ == "__main__":
    print(vectors(salvo.Client(sys.argv[1])), end="")
