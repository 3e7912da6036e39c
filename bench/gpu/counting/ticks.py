"""Counts the GPU's work and traffic for a tick of a live match."""

import contextlib
import pathlib
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from .emulator import Profile, profiled, totals_beyond
from .match import PLAYERS
from .programs import CountError, Json, run
from .requests import figures, figures_by_kernel

TICK_RATE = 64
WARM_UP_TICKS = 96  # Long enough for the history to fill, and for buffers to stop growing.
COUNTED_TICKS = 128


class Played(NamedTuple):
    profile: Profile
    request_bytes: list[int]
    equals_reference: bool


@contextlib.contextmanager
def serving(command: list[str]) -> Iterator[str]:
    """Yields the address of a server on a free loopback port."""
    with tempfile.TemporaryFile("w+") as log:
        command = [*command, "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server:
            try:
                assert server.stdout is not None
                if announcement := server.stdout.readline().split():
                    yield announcement[-1]
            finally:
                server.terminate()
        if server.returncode != 0 or not announcement:
            log.seek(0)
            raise CountError(f"{' '.join(command)} failed:\n{log.read()[-2000:]}")


def request_sizes(recording: pathlib.Path) -> list[int]:
    """The bytes of each tick's request. docs/replay.md has the format."""
    file_header, check, tick_kind = 12, 4, 3
    frame, tick = struct.Struct("<IQI"), struct.Struct("<IIQ")
    data, at, sizes = recording.read_bytes(), file_header, []
    while at < len(data):
        kind, length, _ = frame.unpack_from(data, at)
        if kind == tick_kind:
            sizes.append(tick.unpack_from(data, at + frame.size)[2])
        at += frame.size + length + check
    return sizes


def play(salvo: str, emulator: str, level: pathlib.Path, ticks: int) -> Played:
    """Plays the first tick of a match, which has the setup, and `ticks` more."""
    # With a deadline the server polls, and the emulator counts only waits that block.
    serve = [salvo, "serve", "--backend", "cuda", "--gpu-deadline-seconds", "0"]
    with tempfile.TemporaryDirectory() as folder:
        with (
            profiled(emulator, "--multiprocessors", "1") as (emulated, profile),
            serving([*emulated, *serve, "--record", folder]) as address,
        ):
            load = [salvo, "load", "--server", address, "--level", str(level)]
            pace = ["--tick-rate", str(TICK_RATE), "--seconds", str(ticks / TICK_RATE)]
            run([*load, *pace, "--players", str(PLAYERS)])
        (recording,) = pathlib.Path(folder).iterdir()
        sizes = request_sizes(recording)
        if len(sizes) != ticks + 1:
            raise CountError(f"the server recorded {len(sizes)} ticks of {ticks + 1}")
        replay = [salvo, "replay", str(recording), "--backend", "reference"]
        return Played(profile, sizes, subprocess.run(replay, capture_output=True).returncode == 0)


def count_ticks(salvo: str, emulator: str, level: pathlib.Path, by_kernel: bool) -> Json:
    """The bots are seeded, so a longer match is a shorter one and then the ticks to count."""
    start = play(salvo, emulator, level, WARM_UP_TICKS)
    whole = play(salvo, emulator, level, WARM_UP_TICKS + COUNTED_TICKS)
    sums = totals_beyond(whole.profile, start.profile)
    if sums["launches"] <= 0 or sums["waits"] <= 0:
        raise CountError("the ticks did not run on the GPU")
    sums["request_bytes"] = sum(whole.request_bytes) - sum(start.request_bytes)
    line = {"items": COUNTED_TICKS, "item": "tick", "equal": whole.equals_reference}
    line |= figures(sums, COUNTED_TICKS)
    for key in ("launches", "waits", "uploads", "upload_bytes", "download_bytes", "request_bytes"):
        line[f"{key}_per_item"] = round(sums[key] / COUNTED_TICKS, 1)
    line["upload_to_request"] = round(sums["upload_bytes"] / sums["request_bytes"], 2)
    if by_kernel:
        launches = whole.profile.launches[len(start.profile.launches) :]
        line["kernels"] = figures_by_kernel(launches, COUNTED_TICKS)
    return line
