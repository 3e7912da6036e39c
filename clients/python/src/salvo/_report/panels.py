"""The pictures of one weapon: shots on the silhouette, the recoil diamond, the assist circles."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from salvo._report.assist_probe import CIRCLES
from salvo._report.drawing import INK, MUTED, as_png, as_svg
from salvo._report.findings import Findings
from salvo._report.firing_range import Impacts, Outcome
from salvo._report.target import Floats, Silhouette, Target

OUTCOME_COLOURS = {
    Outcome.CRITICAL: "#d55e00",
    Outcome.HIT: "#0072b2",
    Outcome.GRAZE: "#e69f00",
    Outcome.MISS: "#8c8279",
}
ROUND_COLOURS = ("#0b3c8c", "#a23b9c", "#f29d1f")
KICK_COLOURS = (ROUND_COLOURS[0], ROUND_COLOURS[-1])
CIRCLE_STYLES = dict(
    zip(
        CIRCLES,
        (
            ("#d55e00", "solid"),
            ("#0072b2", "solid"),
            ("#009e73", "solid"),
            ("#cc79a7", "dashed"),
            ("#616e7c", "dashed"),
        ),
        strict=True,
    )
)

_INCHES = 2.6
_PLOT_ASPECT = 0.8
_BACKGROUND = "#f7f9fb"
_NOTE: dict[str, Any] = {
    "color": MUTED,
    "size": 9,
    "zorder": 6,
    "bbox": {"color": _BACKGROUND, "pad": 0.5, "linewidth": 0},
}
_WIDEST_VIEW = 3.5
"""In heights of the target, so that it stays recognisable."""


def _shades(target: Target, silhouette: Silhouette) -> Floats:
    """RGBA, darker where a hit does more."""
    colours = []
    for part in target.body.parts:
        is_weak = part.HasField("damage_multiplier") and part.damage_multiplier < 1
        colours.append("#98a4b1" if part.critical else "#cdd4db" if is_weak else "#b8c1cb")
    return np.array([*map(to_rgba, colours), to_rgba("#cdd4db", 0)])[silhouette.parts]


def _outline(points: Floats) -> Floats:
    """The convex hull, closed: the farthest point in each of many directions."""
    angles = np.linspace(0, 2 * np.pi, 361)
    scaled = points / np.maximum(np.ptp(points, axis=0), 1e-9)
    hull: Floats = points[np.argmax(scaled @ np.array([np.cos(angles), np.sin(angles)]), axis=0)]
    return hull


class Panels:
    def __init__(self, target: Target, silhouette: Silhouette, unit: str) -> None:
        self._image = _shades(target, silhouette)
        self._extent = silhouette.extent
        self._unit = unit

    def first_rounds(self, findings: Findings, distance: float) -> str:
        impacts = findings.first_rounds[distance]
        figure, axes = self._view(findings, distance, impacts.places)
        is_one_spot = len(np.unique(impacts.places, axis=0)) == 1
        for outcome in sorted(OUTCOME_COLOURS):
            x, y = impacts.places[impacts.outcomes == outcome].T
            colour, size = OUTCOME_COLOURS[outcome], 22 if is_one_spot else 5
            alpha = 0.45 if outcome == Outcome.MISS else 0.85
            axes.scatter(x, y, s=size, color=colour, alpha=alpha, linewidths=0, zorder=3)
        self._note_unseen(axes, impacts)
        return as_png(figure)

    def bursts(self, findings: Findings, distance: float) -> str:
        impacts = findings.bursts[distance]
        figure, axes = self._view(findings, distance, impacts.places)
        shades = LinearSegmentedColormap.from_list("rounds", ROUND_COLOURS)
        order = np.argsort(-impacts.rounds, kind="stable")
        x, y = impacts.places[order].T
        colours = shades((impacts.rounds[order] - 1) / (findings.range.entry.unbroken_rounds - 1))
        axes.plot(*impacts.path.T, color=INK, linewidth=0.6, zorder=4)
        axes.scatter(x, y, s=6, c=colours, alpha=0.85, linewidths=0, zorder=3)
        self._note_unseen(axes, impacts)
        return as_png(figure)

    def circles(self, findings: Findings, distance: float) -> str:
        at = np.searchsorted(findings.circle_distances, distance)
        radii = {name: radius[at] for name, radius in findings.circles.items() if radius[at] > 0}
        x, y = findings.range.aimed_at(distance)
        widest = max(radii.values(), default=0)
        corners = np.array([(x - widest, y - widest), (x + widest, y + widest)])
        figure, axes = self._view(findings, distance, corners, left_out=0, widest=6 * _WIDEST_VIEW)
        for name, radius in radii.items():
            colour, line = CIRCLE_STYLES[name]
            fill = to_rgba(colour, 0.07 if line == "solid" else 0)
            axes.add_patch(Circle((x, y), radius, ec=colour, fc=fill, ls=line, lw=1.2, zorder=3))
        return as_png(figure)

    def circle_radii(self, findings: Findings) -> str:
        figure = Figure((_INCHES, _INCHES * _PLOT_ASPECT))
        axes = figure.add_axes((0.17, 0.2, 0.77, 0.76))
        for name, radii in findings.circles.items():
            colour, line = CIRCLE_STYLES[name]
            axes.plot([0, *findings.circle_distances], [0, *radii], color=colour, linestyle=line)
        axes.set_xlabel(f"Distance ({self._unit})", size=9, labelpad=2)
        axes.tick_params(labelsize=9)
        axes.locator_params(nbins=5)
        helped = findings.circle_distances[np.any(list(findings.circles.values()), axis=0)]
        axes.set_xlim(0, min(1.15 * helped[-1], findings.circle_distances[-1]))
        axes.set_ylim(bottom=0)
        return as_svg(figure)

    def diamond(self, findings: Findings) -> str:
        figure = Figure((_INCHES, _INCHES * _PLOT_ASPECT))
        axes = figure.add_axes((0.17, 0.13, 0.77, 0.83))
        for kicks, colour in zip(findings.kicks.values(), KICK_COLOURS, strict=False):
            axes.scatter(kicks[:, 0], kicks[:, 1], s=1.5, color=colour, alpha=0.45, linewidths=0)
            outline = _outline(kicks)
            is_one_spot = not np.ptp(outline, axis=0).any()
            axes.plot(*outline.T, color=colour, linewidth=1, marker="o" if is_one_spot else "")
        axes.plot(0, 0, "+", color=INK, markersize=9)
        axes.margins(0.08)
        axes.set_aspect("equal", adjustable="datalim")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(FuncFormatter(lambda degrees, _: f"{round(degrees, 6):g}°"))
        axes.tick_params(labelsize=9)
        return as_png(figure)

    def _view(
        self,
        findings: Findings,
        distance: float,
        places: Floats,
        left_out: float = 0.005,
        widest: float = _WIDEST_VIEW,
    ) -> tuple[Figure, Axes]:
        """The silhouette, in a square that also holds nearly all of `places`."""
        left, right, bottom, top = self._extent
        low, high = np.array([left, bottom]), np.array([right, top])
        size = float((high - low).max())
        places = places[np.isfinite(places).all(axis=1)]
        if len(places):
            lowest, highest = np.quantile(places, [left_out, 1 - left_out], axis=0)
            below, above = np.maximum(low - lowest, 0), np.maximum(highest - high, 0)
            room = widest * size - (high - low)
            fraction = room / np.maximum(below + above, room)
            low, high = low - fraction * below, high + fraction * above

        figure = Figure((_INCHES, _INCHES), facecolor=_BACKGROUND)
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.imshow(self._image, extent=self._extent, origin="lower")
        axes.axhline(bottom, color="#cbd2d9", linewidth=0.8)
        if (bounds := findings.range.bounds) is not None:
            (x, y, _), (width, height, _) = bounds[0], bounds[1] - bounds[0]
            axes.add_patch(Rectangle((x, y), width, height, fill=False, ec=MUTED, ls="--", lw=0.7))
        aim = findings.range.aimed_at(distance)
        axes.plot(*aim, "+", color=INK, markersize=9, markeredgewidth=0.7, zorder=5)
        self._add_scale(axes, self._show_square(axes, low, high))
        return figure, axes

    @staticmethod
    def _show_square(axes: Axes, low: Floats, high: Floats) -> float:
        """Returns its side."""
        middle, side = (low + high) / 2, 1.16 * float((high - low).max())
        axes.set_xlim(middle[0] - side / 2, middle[0] + side / 2)
        axes.set_ylim(middle[1] - side / 2, middle[1] + side / 2)
        return side

    def _add_scale(self, axes: Axes, side: float) -> None:
        decade = 10.0 ** math.floor(math.log10(side / 4))
        length = max(digit * decade for digit in (1, 2, 5) if digit * decade <= side / 3.99)
        ends = [0.04, 0.04 + length / side]
        axes.plot(ends, [0.92, 0.92], color=MUTED, linewidth=1.2, transform=axes.transAxes)
        label = f"{length:g} {self._unit}"
        axes.text(0.04, 0.938, label, transform=axes.transAxes, **_NOTE)

    @staticmethod
    def _note_unseen(axes: Axes, impacts: Impacts) -> None:
        low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
        seen = ((impacts.places >= low) & (impacts.places <= high)).all(axis=1)
        if len(seen) and (unseen := 1 - seen.mean()) >= 0.02:
            note = f"{unseen:.0%} out of view"
            axes.text(0.97, 0.03, note, ha="right", transform=axes.transAxes, **_NOTE)
