#!/usr/bin/env python3
"""Counts the GPU's work for whole shots, sight, estimates and live ticks, on the PTX emulator.

A workload is one seeded request among 100 animated players, or for `tick` a match of `salvo load
--players 100` once its history is full. The `cuda` backend answers it, and the answer must equal
the reference's. Each prints a JSON line. The exit status is 1 if an answer differs or a run fails.

Counts are summed over every launch that a workload causes, whatever the kernels are called. What
comes before it (the self-check, the level's upload) is measured in a run of its own, and taken off.

  SALVO EMULATOR  default: build/release/salvo and tests/emulator/run
  LEVEL           default: the built-in arena. Players stand near the points of NAME.eyes.csv if
                  that is beside it, and otherwise at places found in the level
"""

import argparse
import json
import pathlib
import subprocess
import sys
import tempfile

from counting.level import Level, write_arena
from counting.match import REQUESTS, Match
from counting.programs import EMULATOR, CountError, release_program
from counting.requests import RequestCounter
from counting.ticks import count_ticks

WORKLOADS = (*REQUESTS, "tick")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        usage="%(prog)s [OPTION...] [SALVO EMULATOR] [LEVEL]",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("paths", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--only", action="append", choices=WORKLOADS, help="may be repeated")
    parser.add_argument("--kernels", action="store_true", help="add each kernel's figures")
    parser.add_argument(
        "--save", type=pathlib.Path, metavar="FOLDER", help="write the requests, and stop"
    )
    args = parser.parse_intermixed_args()
    if len(args.paths) > 3:
        parser.error("it takes one level")
    if args.save and "tick" in (args.only or ()):
        parser.error("--save: tick is a stream, and has no request to write")
    args.level = pathlib.Path(args.paths.pop()) if len(args.paths) % 2 else None
    return args


def save_requests(match: Match, names: list[str], folder: pathlib.Path) -> None:
    for name in names:
        (folder / f"{name}.json").write_text(json.dumps(match.workload(name).request))


def print_counts(emulator: str, level: Level, names: list[str], by_kernel: bool) -> bool:
    """Returns whether every answer equals the reference's."""
    counter, all_equal = None, True
    for name in names:
        if name == "tick":
            line = count_ticks(level.salvo, emulator, level.path, by_kernel)
        else:
            counter = counter or RequestCounter(emulator, Match(level))
            line = counter.count(name, by_kernel)
        print(json.dumps({"level": level.path.stem, "workload": name, **line}), flush=True)
        all_equal = all_equal and line["equal"]
    return all_equal


def main() -> int:
    args = parse_arguments()
    salvo, emulator = args.paths or (release_program("salvo"), EMULATOR)
    if args.save:
        args.save.mkdir(parents=True, exist_ok=True)
        level = Level(salvo, args.level or write_arena(args.save))
        save_requests(Match(level), args.only or list(REQUESTS), args.save)
        return 0
    with tempfile.TemporaryDirectory() as folder:
        level = Level(salvo, args.level or write_arena(pathlib.Path(folder)))
        return 0 if print_counts(emulator, level, args.only or list(WORKLOADS), args.kernels) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (CountError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"gpu_counts: {error}")
