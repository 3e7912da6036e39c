"""The charts that compare all weapons over distance."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullLocator, PercentFormatter

from salvo._report.conditions import Conditions
from salvo._report.drawing import MUTED, as_svg, printable
from salvo._report.findings import Findings
from salvo._report.firing_range import Point
from salvo._report.table import kill_seconds

# Okabe and Ito's colours, which most colour-blind readers can tell apart, less their yellow.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#323f4b")
_MARKERS = "osD^v"
_LINES = ("-", "--", ":", "-.")
_LONGEST_LABEL = 34
_WIDTH_INCHES = 5.2
_PLOT_INCHES = 2.5
_LEGEND_ROW_INCHES = 0.19

Reading = tuple[float | None, float | None, float | None]
"""A value and the ends of its interval."""


def colour_of(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def _shortened(label: str) -> str:
    """The end is kept too, since it may name the file."""
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[:half]}…{label[1 - half :]}"


class Comparison:
    def __init__(self, all_findings: Sequence[Findings], conditions: Conditions) -> None:
        self._all = all_findings
        self._conditions = conditions

    def charts(self) -> list[tuple[str, str]]:
        """Each one's title and address."""
        charts = []
        for title, draw in (
            ("Median time to kill", self._time_to_kill),
            ("Chance that the first round hits", self._hit_chance),
            ("Mean damage of the first round", self._damage),
            ("Chance to kill with one burst", self._kill_chance),
        ):
            figure, axes = self._frame(title)
            draw(axes)
            self._add_legend(figure, axes.lines[: len(self._all)])
            charts.append((title, as_svg(figure)))
        return charts

    def _labels(self) -> tuple[list[str], int]:
        """And in how many columns they fit."""
        labels = [_shortened(printable(each.range.entry.label)) for each in self._all]
        return labels, max(1, min(4, 76 // (max(map(len, labels)) + 8)))

    def _frame(self, title: str) -> tuple[Figure, Axes]:
        labels, columns = self._labels()
        below = 0.62 + _LEGEND_ROW_INCHES * math.ceil(len(labels) / columns)
        height = below + _PLOT_INCHES + 0.45
        figure = Figure((_WIDTH_INCHES, height))
        axes = figure.add_axes((0.11, below / height, 0.85, _PLOT_INCHES / height))
        figure.text(0.02, 1 - 0.26 / height, title, size=11.5, weight="bold")
        axes.set_xlim(0, max(self._conditions.max_distance, *self._conditions.ranges))
        axes.set_xlabel(f"Distance ({self._conditions.unit})")
        return figure, axes

    def _add_legend(self, figure: Figure, lines: Sequence[Line2D]) -> None:
        labels, columns = self._labels()
        legend = figure.legend(
            lines,
            ["-"] * len(labels),
            loc="lower left",
            ncols=columns,
            fontsize=9,
            labelspacing=0.45,
        )
        # Given to `legend` itself, a name that starts with an underscore would be left out.
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)

    def _plot(self, axes: Axes, read: Callable[[Findings, Point], Reading]) -> float:
        """Returns the greatest value, or 0."""
        greatest = 0.0
        for index, findings in enumerate(self._all):
            distances = list(findings.points)
            readings = [read(findings, point) for point in findings.points.values()]
            value, low, high = np.array(readings, float).T
            # Weapons often share a line, so their markers take turns along it.
            known = np.flatnonzero(np.isfinite(value))
            spacing = min(len(self._all) + 2, 7) if len(known) > 7 else 1
            axes.plot(
                distances,
                value,
                color=colour_of(index),
                linestyle=_LINES[index // len(_COLOURS) % len(_LINES)],
                linewidth=1.6,
                marker=_MARKERS[index % len(_MARKERS)],
                markersize=4,
                markevery=known[index % spacing :: spacing].tolist(),
            )
            axes.fill_between(distances, low, high, color=colour_of(index), alpha=0.18, linewidth=0)
            greatest = max(greatest, float(value[known].max(initial=0)))
        return greatest

    def _chances(self, axes: Axes, read: Callable[[Findings, Point], Reading]) -> None:
        self._plot(axes, read)
        axes.set_ylim(-0.03, 1.04)
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    def _hit_chance(self, axes: Axes) -> None:
        def read(_: Findings, point: Point) -> Reading:
            return (
                point.first_round.hit.chance,
                point.first_round.hit.low,
                point.first_round.hit.high,
            )

        self._chances(axes, read)

    def _kill_chance(self, axes: Axes) -> None:
        def read(_: Findings, point: Point) -> Reading:
            return point.burst.kill.chance, point.burst.kill.low, point.burst.kill.high

        self._chances(axes, read)

    def _damage(self, axes: Axes) -> None:
        greatest = self._plot(axes, lambda _, point: (point.first_round.mean_damage, None, None))
        top = 1.08 * (greatest or 1)
        axes.set_ylim(-0.03 * top, top)
        if (health := self._conditions.health) < top:
            axes.axhline(health, color=MUTED, linewidth=0.8, linestyle=":", zorder=1)
            axes.annotate(
                "health", (1, health), (0, 3), axes.get_yaxis_transform(), "offset points",
                color=MUTED, size=9, ha="right",
            )  # fmt: skip

    def _time_to_kill(self, axes: Axes) -> None:
        def read(findings: Findings, point: Point) -> Reading:
            median, low, high = kill_seconds(point.burst)
            if median is None:
                return None, None, None
            entry = findings.range.entry
            last_round = (entry.rounds - 1) * entry.round_interval_seconds
            return median, low, max(last_round, median or 0) if high is None else high

        greatest = self._plot(axes, read) or 1
        axes.set_ylim(-0.03 * greatest, 1.1 * greatest)
        if greatest > 5:  # Or one slow kill would flatten all that matter.
            axes.set_yscale("symlog", linthresh=1, linscale=1)
            ticks = [0, 0.5, *(digit * 10**power for power in range(8) for digit in (1, 2, 5))]
            axes.set_yticks(ticks)
            axes.yaxis.set_minor_locator(NullLocator())
            axes.set_ylim(-0.06, 1.25 * greatest)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g} s"))
