"""Seeded requests among 100 players."""

import json
import math
import random
from typing import NamedTuple

from . import player
from .level import Draw, Level
from .programs import Json, run
from .vectors import UP, moved, vec

PLAYERS = 100
TICK_SECONDS = 1 / 64
SPEED = 4.5

CONE = {"cone": {"half_angle_degrees": 0.5}}
ASSIST = {
    "critical_degrees": 0.6,
    "hit_degrees": 1.5,
    "pull_degrees": 3,
    "sticky_inner_degrees": 2,
    "sticky_outer_degrees": 5,
    "effective_range": 30,
    "falloff_range": 40,
}
BLAST = {"radius": 7, "damage": 100, "lift": 0.3}
WEAPONS: dict[str, Json] = {
    "rifle": {"range": 256, "damage": 30, "spread": CONE},
    "shotgun": {"range": 128, "damage": 10, "pellets": 20, "spread": {"ball": {"amount": 400}}},
    "assisted_smg": {
        "range": 80,
        "damage": 9,
        "spread": {"cone": {"half_angle_degrees": 2}},
        "assist": ASSIST,
    },
    "assisted_shotgun": {
        "range": 80,
        "damage": 10,
        "pellets": 8,
        "spread": {"cone": {"half_angle_degrees": 4}},
        "assist": {**ASSIST, "per_ray": True},
    },
    "penetrating_rifle": {"range": 256, "damage": 60, "penetration": 30, "spread": CONE},
    "tactical_carbine": {
        "range": 60,
        "damage": 30,
        "tilt": {"max_degrees": 2, "base_defense": 10, "defense_per_distance": 1},
        "tactical": {},
    },
    "bullet": {
        "range": 1000,
        "damage": 60,
        "spread": CONE,
        "projectile": {"speed": 800, "gravity": 9.81, "drag": 0.001, "lifetime_seconds": 2},
    },
    "grenade": {
        "range": 1000,
        "radius": 0.05,
        "spread": {"cone": {"half_angle_degrees": 20}},
        "projectile": {
            "speed": 15,
            "gravity": 9.81,
            "lifetime_seconds": 2,
            "bounce": {"restitution": 0.4, "friction": 0.5, "off_hitboxes": True},
        },
        "blast": BLAST,
    },
    "rocket": {"range": 256, "damage": 100, "spread": CONE, "blast": BLAST},
    "burst_rifle": {
        "range": 256,
        "damage": 30,
        "spread": CONE,
        "recoil": {
            "top_degrees": 0.6,
            "bottom_degrees": 0.3,
            "side_degrees": 0.2,
            "recovery_delay_seconds": 0.2,
            "recovery_seconds": 0.3,
        },
    },
}
SHOT_COUNTS = {
    "rifle": 4096,
    "shotgun": 1024,
    "assisted_smg": 2048,
    "assisted_shotgun": 256,
    "penetrating_rifle": 2048,
    "tactical_carbine": 2048,
    "bullet": 2048,
    "grenade": 2048,
    "rocket": 1024,
}
SCENARIOS, TRIALS, ROUNDS = 16, 256, 4
REQUESTS = (*SHOT_COUNTS, "sight", "estimate")


class Workload(NamedTuple):
    command: str
    request: Json
    items: int
    item: str


class Match:
    """Two teams on a level, in two snapshots a tick apart."""

    def __init__(self, level: Level) -> None:
        self.level = level
        draw = random.Random(1).random
        self.feet = level.standing_places(PLAYERS, draw)
        self.snapshots: list[Json] = [{"time": n * TICK_SECONDS, "entities": []} for n in range(2)]
        for index in range(PLAYERS):
            self.add_player(index, draw)
        views = json.loads(self.reference_answer("sight", self.sight()))["views"]
        self.visible = {v["viewer"] - 1: [n - 1 for n in v.get("visible", [])] for v in views}

    def add_player(self, index: int, draw: Draw) -> None:
        heading, phase, turn = math.tau * draw(), math.tau * draw(), 0.07 * (draw() - 0.5)
        ahead = (-math.sin(heading), 0, -math.cos(heading))
        for tick, snapshot in enumerate(self.snapshots):
            half = (heading + tick * turn) / 2
            pose = {
                "position": vec(moved(self.feet[index], ahead, tick * TICK_SECONDS * SPEED)),
                "rotation": vec((0, math.sin(half), 0, math.cos(half))),
            }
            entity = {"id": index + 1, "body": "player", "team": 1 + index % 2, "pose": pose}
            entity["part_poses"] = player.part_poses(phase + tick * math.tau / 48)
            snapshot["entities"].append(entity)

    def reference_answer(self, command: str, request: Json) -> str:
        return run([self.level.salvo, command, "--backend", "reference", "-"], json.dumps(request))

    def setup(self, weapon: str | None = None) -> Json:
        setup: Json = {
            "level": str(self.level.path),
            "seed": 1,
            "bodies": {"player": player.body()},
        }
        if weapon is not None:
            setup["weapons"] = {weapon: WEAPONS[weapon]}
        if weapon == "penetrating_rifle":
            # Every wall is a solid, of which a bullet gets through 0.6 m. Or through two bodies.
            wall = {"surface_cost": 6, "depth_cost": 40}
            setup["materials"] = dict.fromkeys(self.level.materials(), wall)
            setup["materials"]["flesh"] = {"surface_cost": 6, "depth_cost": 20}
        return setup

    def request(self, weapon: str | None = None, **fields: object) -> Json:
        return {"setup": self.setup(weapon), "snapshots": self.snapshots, **fields}

    def shot(self, weapon: str, draw: Draw) -> Json:
        """Three of four are aimed at an enemy in sight, the rest at one of the five nearest."""
        shooter = int(draw() * PLAYERS)
        enemies = [other for other in self.visible[shooter] if other % 2 != shooter % 2]
        if draw() < 0.25 or not enemies:
            enemies = sorted(
                range(1 - shooter % 2, PLAYERS, 2),
                key=lambda other: math.dist(self.feet[other], self.feet[shooter]),
            )[:5]
        target = enemies[int(draw() * len(enemies))]
        eye = moved(self.feet[shooter], UP, player.EYE_HEIGHT)
        chest = moved(self.feet[target], UP, player.CHEST_HEIGHT)
        aim = [to - at + 0.6 * (draw() + draw() - 1) for at, to in zip(eye, chest, strict=True)]
        return {
            "shooter": shooter + 1,
            "target": target + 1,
            "weapon": weapon,
            "origin": vec(eye),
            "aim": vec(aim),
            "time": TICK_SECONDS,
            "view_time": round(draw() * TICK_SECONDS, 6),
            "controller": "assist" in WEAPONS[weapon],
        }

    def sight(self) -> Json:
        return self.request(query={"view_time": TICK_SECONDS / 2})

    def workload(self, name: str) -> Workload:
        draw = random.Random(2).random
        if name == "sight":
            return Workload("sight", self.sight(), PLAYERS * PLAYERS, "pair")
        if name == "estimate":
            burst = {"rounds": ROUNDS, "round_interval_seconds": 0.1, "health": 100}
            scenarios = [
                {"shot": self.shot("burst_rifle", draw), **burst} for _ in range(SCENARIOS)
            ]
            request = self.request("burst_rifle", trials=TRIALS, scenarios=scenarios)
            return Workload("estimate", request, SCENARIOS * TRIALS * ROUNDS, "round")
        shots = [{"id": n + 1, **self.shot(name, draw)} for n in range(SHOT_COUNTS[name])]
        return Workload("fire", self.request(name, shots=shots), len(shots), "shot")
