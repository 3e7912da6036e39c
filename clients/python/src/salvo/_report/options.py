"""The command line of `salvo-report`."""

import argparse
from collections.abc import Callable
from importlib import metadata
from typing import TypeVar

from salvo._report.conditions import (
    DEFAULT_RANGES,
    DEFAULT_ROUNDS,
    DEFAULT_RPM,
    MOST_ROUNDS,
    USUAL_REACTION_SECONDS,
    Conditions,
)

Number = TypeVar("Number", int, float)

_MOST_RANGES = 12
_EXAMPLES = """\
examples:
  salvo-report examples/weapons/shotgun.json -o report.html
  salvo-report before.json after.json --rpm 750 --rpm shotgun=70 --ranges 5,15,40 -o change.html
"""


def _number(kind: type[Number], low: Number, high: Number) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            if low <= (value := kind(text)) <= high:
                return value
        except ValueError:
            pass
        noun = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"{text!r} is not {noun} from {low} to {high}")

    return parse


def _by_weapon(parse: Callable[[str], Number]) -> Callable[[str], tuple[str | None, Number]]:
    def split(text: str) -> tuple[str | None, Number]:
        name, equals, value = text.rpartition("=")
        return name if equals else None, parse(value)

    return split


_distance = _number(float, 0.001, 1_000_000)


def _distances(text: str) -> tuple[float, ...]:
    distances = sorted({_distance(each) for each in text.split(",")})
    if len(distances) > _MOST_RANGES:
        raise argparse.ArgumentTypeError(f"give at most {_MOST_RANGES}")
    return tuple(distances)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="salvo-report",
        usage="%(prog)s WEAPONS.json... -o PAGE.html [OPTION...]",
        description="Writes one self-contained page that compares weapons, as Salvo measures them.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    # fmt: off
    add = parser.add_argument
    add("files", nargs="+", metavar="WEAPONS.json", help="weapon files; - is standard input")
    add("--version", action="version", version=metadata.version("salvo-client"))
    add("-o", "--output", required=True, metavar="PAGE.html", help="- is standard output")
    add("--csv", metavar="FILE", help="also write the table, which the page holds in any case")
    add("--title", default="Weapon report", metavar="TEXT")

    add = parser.add_argument_group("weapons").add_argument
    add("--weapon", action="append", default=[], metavar="NAME",
        help="only this one; may be repeated")
    add("--rpm", action="append", default=[], type=_by_weapon(_number(float, 0.1, 100_000)),
        metavar="[NAME=]RATE",
        help=f"rounds a minute, for all or one (default: the weapon's, or {DEFAULT_RPM})")
    add("--rounds", action="append", default=[], type=_by_weapon(_number(int, 1, MOST_ROUNDS)),
        metavar="[NAME=]N",
        help=f"in a burst, with any reloads (default {DEFAULT_ROUNDS}, or a larger magazine)")

    add = parser.add_argument_group("the shooter").add_argument
    add("--aim", choices=("chest", "head"), default="chest", help="(default %(default)s)")
    add("--aim-error", type=_number(float, 0, 45), default=0, metavar="DEGREES",
        help="aim this far to the right, to see what assist does (default %(default)s)")
    add("--aim-scatter", type=_number(float, 0, 30), default=0, metavar="DEGREES",
        help="the standard deviation of each round's aim (default %(default)s)")
    add("--reaction", type=_number(float, 0, 10), metavar="SECONDS",
        help="how late the target's turns and the recoil are seen "
        f"(default {USUAL_REACTION_SECONDS} if the target moves, or else 0)")
    add("--lead", type=_number(float, 0, 2), default=1, metavar="FRACTION",
        help="how much of the right lead a projectile is given (default %(default)s)")
    add("--recoil-control", type=_number(float, 0, 1), default=0, metavar="FRACTION",
        help="how much of each kick is pulled back, from 0 to 1 (default %(default)s)")
    add("--spread-scale", type=_number(float, 0, 100), default=1, metavar="X",
        help="for moving, crouching or sights (default %(default)s)")
    add("--skill", type=_number(float, 0, 1_000_000), default=50, metavar="X",
        help="for weapons with tilt (default %(default)s)")

    add = parser.add_argument_group("the target").add_argument
    add("--health", type=_number(float, 0.001, 1_000_000_000), default=100, metavar="X",
        help="(default %(default)s)")
    add("--body", metavar="NAME", help="one of the files' bodies (default: a soldier)")
    add("--target-speed", type=_number(float, 0, 1_000_000_000), default=0, metavar="X",
        help="it strafes at so many units a second (default %(default)s)")
    add("--strafe-seconds", type=_number(float, 0.05, 60), default=0.5, metavar="SECONDS",
        help="from one turn to the next (default %(default)s)")
    add("--ranges", type=_distances, metavar="A,B,...",
        help="the distances of the pictures and tables (default 5,10,25,50 m)")
    add("--max-distance", type=_distance, metavar="X",
        help="where the charts end (default: twice the longest range)")
    add("--unit", choices=DEFAULT_RANGES, default="m",
        help="of lengths, in the files and here (default %(default)s)")

    add = parser.add_argument_group("measuring").add_argument
    add("--trials", type=_number(int, 1, 1_000_000), default=1000, metavar="N",
        help="at each distance (default %(default)s)")
    add("--seed", type=_number(int, 0, 2**64 - 1), default=0, metavar="N",
        help="for the random numbers (default %(default)s)")
    add("--salvo", metavar="PROGRAM", help="the server to start (default: salvo, on PATH)")
    add("--server", metavar="ADDRESS", help="use this server, and start none")
    add("--tls", action="store_true", help="call it with TLS")
    add("--tls-ca", metavar="FILE", help="who signed its certificate; implies --tls")
    add("--tls-cert", metavar="FILE", help="our certificate, for mutual TLS")
    add("--tls-key", metavar="FILE", help="that certificate's key")
    add("--token-file", metavar="FILE", help="send the first bearer token in this file")
    add("--insecure", action="store_true", help="let a token cross the network without TLS")
    # fmt: on
    return parser


def conditions_from(options: argparse.Namespace) -> Conditions:
    ranges = options.ranges or DEFAULT_RANGES[options.unit]
    usual_reaction = USUAL_REACTION_SECONDS if options.target_speed else 0
    return Conditions(
        unit=options.unit,
        ranges=ranges,
        max_distance=options.max_distance or 2 * max(ranges),
        health=options.health,
        aim=options.aim,
        aim_error_degrees=options.aim_error,
        aim_scatter_degrees=options.aim_scatter,
        reaction_seconds=usual_reaction if options.reaction is None else options.reaction,
        lead=options.lead,
        recoil_control=options.recoil_control,
        spread_scale=options.spread_scale,
        skill=options.skill,
        target_speed=options.target_speed,
        strafe_seconds=options.strafe_seconds,
        trials=options.trials,
        seed=options.seed,
    )
