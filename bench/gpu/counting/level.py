"""A level file, and the places where players can stand in it."""

import json
import math
import pathlib
import tempfile
from collections.abc import Callable

from .programs import CountError, release_program, run
from .vectors import DOWN, Vector, moved, rounded

Draw = Callable[[], float]
"""Gives the next seeded random number, in [0, 1)."""


def write_arena(folder: pathlib.Path) -> pathlib.Path:
    path = folder / "arena.obj"
    path.write_text(run([release_program("salvo_bench_level"), "arena"]))
    return path


class Level:
    def __init__(self, salvo: str, path: pathlib.Path) -> None:
        self.salvo, self.path = salvo, path.resolve()

    def materials(self) -> list[str]:
        return list(json.loads(run([self.salvo, "inspect", str(self.path), "--json"]))["materials"])

    def eye_points(self) -> list[Vector]:
        listed = self.path.with_suffix(".eyes.csv")
        if listed.exists():
            table = listed.read_text()
        else:
            table = run([release_program("salvo_bench_level"), "eyes", str(self.path)])
        return [[float(cell) for cell in line.split(",")] for line in table.split()[1:]]

    def clear_distances(self, rays: list[tuple[Vector, Vector]], limit: float) -> list[float]:
        """How far each ray gets, up to `limit`."""
        with tempfile.NamedTemporaryFile("w", suffix=".csv") as table:
            rows = [",".join(map(str, rounded([*origin, *way]))) for origin, way in rays]
            table.write("\n".join(["ox,oy,oz,dx,dy,dz", *rows, ""]))
            table.flush()
            cast = [self.salvo, "cast", str(self.path), "--rays", table.name]
            hits = [line.split(",") for line in run([*cast, "--backend", "reference"]).splitlines()]
        return [min(float(hit[1]), limit) if hit[0] == "1" else limit for hit in hits[1:]]

    def standing_places(self, count: int, draw: Draw) -> list[Vector]:
        """On the floor, up to 5 m from an eye point, and 1 m apart if the level has the room."""
        eyes = self.eye_points()
        rays: list[tuple[Vector, Vector]] = []
        for _ in range(20 * count):
            angle = math.tau * draw()
            rays.append((eyes[int(draw() * len(eyes))], (math.cos(angle), 0, math.sin(angle))))
        points = [
            moved(eye, way, draw() * max(room - 0.5, 0))
            for (eye, way), room in zip(rays, self.clear_distances(rays, 5.5), strict=True)
        ]
        max_drop = 4
        drops = self.clear_distances([(point, DOWN) for point in points], max_drop)
        on_floor = [
            moved(point, DOWN, drop - 0.01)
            for point, drop in zip(points, drops, strict=True)
            if drop < max_drop
        ]
        places: list[Vector] = []
        for spacing in (1, 0):
            for place in on_floor:
                if len(places) < count and all(math.dist(place, p) > spacing for p in places):
                    places.append(place)
        if len(places) < count:
            raise CountError(f"{self.path} has a floor for only {len(places)} players")
        return places
