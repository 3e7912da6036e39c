"""Puts the findings and their pictures in one page."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import resources

import jinja2
import numpy as np
from google.protobuf import json_format

from salvo import v1
from salvo._report import panels, table
from salvo._report.charts import Comparison, colour_of
from salvo._report.conditions import Conditions
from salvo._report.drawing import data_url, printable, report_style
from salvo._report.findings import Findings
from salvo._report.firing_range import Outcome
from salvo._report.target import Silhouette, Target


@dataclass(frozen=True)
class Report:
    title: str
    conditions: Conditions
    target: Target
    silhouette: Silhouette
    findings: Sequence[Findings]
    server: v1.GetInfoResponse
    csv: bytes


def _number(value: float, digits: int = 6) -> str:
    """With no exponent, and all of its whole part."""
    digits = max(digits, len(f"{abs(value):.0f}"))
    return f"{float(f'{value:.{digits}g}'):,.9f}".rstrip("0").rstrip(".")


def _percent(fraction: float, decimals: int = 0) -> str:
    """Rounding never makes a thing certain or impossible."""
    least = 10.0 ** -(decimals + 2)
    if 0 < fraction < least / 2:
        return f"<{least:.{decimals}%}"
    if 1 - least / 2 <= fraction < 1:
        return f">{1 - least:.{decimals}%}"
    return f"{fraction:.{0 if fraction in (0, 1) else decimals}%}"


def _multipliers(target: Target) -> dict[float, list[str]]:
    """The names of the parts that do not take plain damage."""
    names: dict[float, list[str]] = {}
    for part in target.hitboxes:
        if part.HasField("damage_multiplier") and part.damage_multiplier != 1:
            same = names.setdefault(part.damage_multiplier, [])
            same += [name for name in [part.name or "a part"] if name not in same]
    return names


def _card(findings: Findings, artist: panels.Panels) -> dict[str, object]:
    weapon = json_format.MessageToDict(
        findings.range.entry.weapon, preserving_proto_field_name=True
    )
    ranges = list(findings.first_rounds)
    outcomes = {each for impacts in findings.first_rounds.values() for each in impacts.outcomes}
    return {
        "first_rounds": {distance: artist.first_rounds(findings, distance) for distance in ranges},
        "outcomes": [outcome for outcome in reversed(Outcome) if outcome in outcomes],
        "bursts": {distance: artist.bursts(findings, distance) for distance in findings.bursts},
        "diamond": artist.diamond(findings) if findings.kicks else None,
        "circles": {d: artist.circles(findings, d) for d in ranges if findings.circles},
        "circle_radii": artist.circle_radii(findings) if findings.circles else None,
        "circle_degrees": {
            name: np.degrees(np.arctan(radii / findings.circle_distances)).max()
            for name, radii in findings.circles.items()
        },
        "definition": json.dumps(weapon, indent=2, ensure_ascii=False).split("\n"),
    }


def render_page(report: Report, step: Callable[[], object]) -> bytes:
    """Calls `step` after each weapon's pictures."""
    with report_style():
        artist = panels.Panels(report.target, report.silhouette, report.conditions.unit)
        cards = []
        for findings in report.findings:
            cards.append(_card(findings, artist))
            step()
        charts = Comparison(report.findings, report.conditions).charts()

    def fastest(distance: float) -> float | None:
        medians = (table.kill_seconds(each.points[distance].burst)[0] for each in report.findings)
        return min((median for median in medians if median is not None), default=None)

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(number=_number, percent=_percent, printable=printable)
    source = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    page = environment.from_string(source).render(
        report=report,
        given=report.conditions,
        cards=cards,
        charts=charts,
        csv_url=data_url("text/csv", report.csv),
        multipliers=_multipliers(report.target),
        fastest=fastest,
        out_of_range=lambda point: point.first_round.difficulty == v1.DIFFICULTY_IMPOSSIBLE,
        colour_of=colour_of,
        panels=panels,
        table=table,
    )
    return page.encode()
