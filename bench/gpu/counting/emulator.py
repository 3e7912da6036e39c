"""Runs a command on the PTX emulator, and sums what it did on the GPU."""

import collections
import contextlib
import dataclasses
import json
import pathlib
import tempfile
from collections.abc import Iterator, Sequence

from .programs import Json

Totals = dict[str, float]


@dataclasses.dataclass
class Profile:
    """The emulator's records of one run."""

    launches: list[Json] = dataclasses.field(default_factory=list)
    events: list[Json] = dataclasses.field(default_factory=list)


@contextlib.contextmanager
def profiled(emulator: str, *options: str) -> Iterator[tuple[list[str], Profile]]:
    """Yields the start of a command line, and a profile that is filled when the block ends."""
    with tempfile.TemporaryDirectory() as folder:
        counters, traffic = pathlib.Path(folder, "counters"), pathlib.Path(folder, "traffic")
        files = ["--counters", str(counters), "--traffic", str(traffic)]
        profile = Profile()
        yield [emulator, "--strict-ieee", *files, *options], profile
        profile.launches = list(map(json.loads, counters.read_text().splitlines()))
        profile.events = list(map(json.loads, traffic.read_text().splitlines()))


def totals(launches: Sequence[Json], events: Sequence[Json] = ()) -> Totals:
    sums: Totals = collections.defaultdict(int, launches=len(launches))
    for launch in launches:
        for key in ("warp_instructions", "double_instructions", "global_sectors", "local_accesses"):
            sums[key] += launch[key]
        sums["lane_instructions"] += launch["warp_instructions"] * launch["active_lanes"]
    for event in events:
        sums[event["event"] + "s"] += 1
        sums[event["event"] + "_bytes"] += event["bytes"]
    return sums


def totals_beyond(profile: Profile, start: Profile) -> Totals:
    """What one run did more than another."""
    sums = totals(profile.launches, profile.events)
    for key, value in totals(start.launches, start.events).items():
        sums[key] -= value
    return sums
