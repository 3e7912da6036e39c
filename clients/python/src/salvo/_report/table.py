"""The report's table: a row for each weapon and distance."""

import csv
import io
from collections.abc import Sequence

from salvo import v1
from salvo._report.armoury import Entry
from salvo._report.findings import Findings
from salvo._report.firing_range import Point


def kill_seconds(burst: v1.ScenarioEstimate) -> tuple[float | None, float | None, float | None]:
    """The median and the ends of its interval, each None if it lies past the last round."""
    return (
        burst.median_kill_seconds if burst.HasField("median_kill_seconds") else None,
        burst.median_kill_seconds_low if burst.HasField("median_kill_seconds_low") else None,
        burst.median_kill_seconds_high if burst.HasField("median_kill_seconds_high") else None,
    )


def rounds_to_kill(_entry: Entry, point: Point) -> int | None:
    return point.burst.median_kill_rounds or None


def difficulty(estimate: v1.ScenarioEstimate) -> str:
    name = v1.Difficulty.Name(estimate.difficulty)
    return name.removeprefix("DIFFICULTY_").replace("_", " ").lower()


def _row(entry: Entry, point: Point, unit: str) -> dict[str, str | float | None]:
    def with_interval(name: str, chance: v1.Chance) -> dict[str, float]:
        return {name: chance.chance, f"{name}_low": chance.low, f"{name}_high": chance.high}

    median, low, high = kill_seconds(point.burst)
    return {
        "weapon": entry.label,
        "distance": point.distance,
        "unit": unit,
        **with_interval("hit", point.first_round.hit),
        **with_interval("graze", point.first_round.graze),
        **with_interval("critical", point.first_round.critical),
        "mean_damage": point.first_round.mean_damage,
        "difficulty": difficulty(point.first_round),
        "rpm": entry.rpm,
        "rounds": entry.rounds,
        **with_interval("kill", point.burst.kill),
        "median_kill_rounds": rounds_to_kill(entry, point),
        "median_kill_seconds": median,
        "median_kill_seconds_low": low,
        "median_kill_seconds_high": high,
        "magazine": entry.magazine,
        "reload_seconds": entry.reload_seconds if entry.magazine else None,
        "damage_per_second": point.burst.damage_per_second,
    }


def _cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return f"{value:.6g}"
    # A spreadsheet would run it as a formula.
    is_formula = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(tuple("=+-@"))
    return "'" + value if is_formula else value


def write_csv(all_findings: Sequence[Findings], unit: str) -> bytes:
    rows = [
        _row(findings.range.entry, point, unit)
        for findings in all_findings
        for point in findings.points.values()
    ]
    text = io.StringIO()
    csv.writer(text).writerow(rows[0])
    for row in rows:
        # Where the semicolon is the separator, a cell might start after one that is not in quotes.
        is_risky = any(mark in str(row["weapon"]) for mark in ";\t")
        writer = csv.writer(text, quoting=csv.QUOTE_ALL if is_risky else csv.QUOTE_MINIMAL)
        writer.writerow(map(_cell, row.values()))
    # Excel reads UTF-8 only after a byte order mark.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", "replace")
