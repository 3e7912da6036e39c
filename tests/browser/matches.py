"""Recorded matches: the bots of `salvo load`, and the same with a cheater among them."""

import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

import salvo
from harness import PROGRAM, TIMEOUT_SECONDS
from salvo import v1

CHEATER, CHEATS = 77, 13
SEED = 0x5EED5EED5EED5EED
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


def _finished_recordings(folder: Path, count: int) -> list[Path]:
    """The server writes them behind its answers."""

    def is_whole(path: Path) -> bool:
        try:
            recording = salvo.Recording(path)
            return sum(1 for _ in recording.ticks()) > 0 and recording.why_incomplete is None
        except salvo.FileError:
            return False

    deadline = time.monotonic() + TIMEOUT_SECONDS
    while len(whole := [path for path in folder.glob("*.salvo") if is_whole(path)]) < count:
        assert time.monotonic() < deadline, "no recording was finished"
        time.sleep(0.05)
    return whole


def bot_ticks(folder: Path, seconds: float, *options: str) -> list[salvo.RecordedTick]:
    with salvo.LocalServer(PROGRAM, ["--backend", "cpu", "--record", folder]) as server:
        load = [PROGRAM, "load", "--server", server.address, "--seconds", str(seconds), *options]
        subprocess.run(load, check=True, stdout=subprocess.DEVNULL)
        paths = _finished_recordings(folder, 1)
    return list(salvo.Recording(max(paths, key=lambda path: path.stat().st_size)).ticks())


def record(folder: Path, meshes: list[v1.Mesh], requests: Iterable[v1.PlayRequest]) -> Path:
    with salvo.LocalServer(PROGRAM, ["--backend", "cpu", "--record", folder]) as server:
        with salvo.Client(server.address) as client:
            for mesh in meshes:
                client.put_mesh(mesh)
            with client.play() as match:
                for request in requests:
                    match.tick(request)
        return _finished_recordings(folder, 1)[0]


def with_cheater(folder: Path, ticks: list[salvo.RecordedTick], name: str, weapon: str) -> Path:
    """He stands still, and fires in every tick from 20 m off his body, at a bot's head."""
    requests = [v1.PlayRequest.FromString(tick.request.SerializeToString()) for tick in ticks]
    setup = requests[0].setup
    setup.match_name, setup.seed, setup.recoil_seed = name, SEED, SEED + 1
    setup.weapons[weapon].CopyFrom(v1.Weapon(range=200, damage=40, rounds_per_minute=600))
    first_cheat = len(requests) // 2
    for n, request in enumerate(requests):
        victim = request.snapshots[0].entities[0].pose.position
        stand = requests[first_cheat].snapshots[0].entities[0].pose.position
        place = v1.Vec3(x=stand.x - 20 * (1 if stand.x > 0 else -1), y=0.01, z=stand.z)
        request.snapshots[0].entities.add(
            id=CHEATER, body="player", team=1, pose=v1.Pose(position=place)
        )
        if first_cheat <= n < first_cheat + CHEATS:
            above_head = v1.Vec3(x=victim.x, y=victim.y + 2.2, z=victim.z)
            shot = request.shots.add(id=n - first_cheat + 1, shooter=CHEATER, weapon=weapon)
            shot.time = request.snapshots[0].time
            shot.origin.CopyFrom(above_head)
            shot.aim.y = -1
    return record(folder, [mesh for tick in ticks for mesh in tick.meshes], requests)
