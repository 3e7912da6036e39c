"""Has Salvo fire one weapon at the target. No formula of the game is repeated here."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from salvo import Client, FileError, InvalidRequestError, SalvoError, v1
from salvo._json_message import quoted
from salvo._report.armoury import Entry
from salvo._report.conditions import UNITS_PER_METRE, Conditions
from salvo._report.target import TARGET_ID, Floats, Target, to_array
from salvo._report.trajectory import Trajectory, add_screen

_CURVE_POINTS = 24
_DRAWN_RAYS = 400
_MOST_DRAWN_BURSTS = 10
_KICKS = 1500


class Outcome(IntEnum):
    MISS = 0
    GRAZE = 1
    HIT = 2
    CRITICAL = 3


@dataclass(frozen=True)
class Point:
    """What Salvo estimates at one distance."""

    distance: float
    first_round: v1.ScenarioEstimate
    burst: v1.ScenarioEstimate
    kill_rounds: int | None = None
    """The median, where time in flight keeps it from following from the time to kill."""


@dataclass(frozen=True)
class Impacts:
    """Where rays cross the target's plane."""

    places: Floats
    outcomes: NDArray[np.int64]
    rounds: NDArray[np.int64]
    """From 1."""
    path: Floats
    """Where the first burst's rounds were centred."""


def fire_checked(client: Client, request: v1.FireRequest) -> Sequence[v1.ShotResult]:
    return _checked_response(client, request).results


def _checked_response(client: Client, request: v1.FireRequest) -> v1.FireResponse:
    response = client.fire(request)
    for shot, result in zip(request.shots, response.results, strict=True):
        if result.status == v1.STATUS_INVALID:
            raise SalvoError(f"{quoted(shot.weapon)} cannot be fired so: {result.error}")
    return response


def _steady_hands(recoil: v1.Recoil, control: float) -> v1.Attachment:
    """Recoil control, as an attachment that shrinks every kick."""
    fields = [f"{corner}_degrees" for corner in ("top", "bottom", "left", "right", "side")]
    for n in range(len(recoil.pattern)):
        fields += [f"pattern[{n}].right_degrees", f"pattern[{n}].up_degrees"]
    if recoil.HasField("max_degrees"):
        fields.append("max_degrees")
    modifiers = (v1.Modifier(field=f"recoil.{name}", multiply=1 - control) for name in fields)
    return v1.Attachment(modifiers=modifiers)


class FiringRange:
    def __init__(self, client: Client, entry: Entry, target: Target, conditions: Conditions):
        self.entry = entry
        self._client = client
        self._target = target
        self._conditions = conditions
        self._setup = target.setup()
        self._setup.weapons[entry.name].CopyFrom(entry.weapon)
        self._setup.seed = conditions.seed
        self._setup.voxel_size = UNITS_PER_METRE[conditions.unit]
        self._snapshots = [target.snapshot(conditions.target_speed)]

        self.bounds = target.stated_bounds() if entry.weapon.HasField("tactical") else None
        """The box that stands in for the hitboxes, if one does."""
        self.aim_point: Floats = (
            target.aim_point(conditions.aim) if self.bounds is None else self.bounds.mean(axis=0)
        )

        # Attachments may change any number, so even these two are asked for.
        into_the_void = v1.Shot(id=1, weapon=entry.name, aim=v1.Vec3(x=1))
        request = v1.FireRequest(setup=self._setup, shots=[into_the_void], detail=v1.DETAIL_RAYS)
        try:
            lengths = fire_checked(client, request)[0].ray_distances
        except InvalidRequestError as error:
            raise FileError(f"{entry.file}: {str(error).removeprefix('setup.')}") from None
        self.pellets, self.reach = len(lengths), lengths[0]
        self._trajectory: Trajectory | None = None
        if entry.weapon.HasField("projectile"):
            self._trajectory = Trajectory(client, self._setup, entry.name, target)
            self.reach = self._trajectory.reach()

        if conditions.recoil_control and entry.weapon.HasField("recoil"):
            hands = _steady_hands(entry.weapon.recoil, conditions.recoil_control)
            self._setup.weapons[entry.name].attachments.append(hands)

    def aimed_at(self, distance: float) -> Floats:
        """The point of the target's plane that the shooter aims at."""
        error = distance * math.tan(math.radians(self._conditions.aim_error_degrees))
        return np.array([self.aim_point[0] + error, self.aim_point[1]])

    def curve_distances(self) -> list[float]:
        """Closer together near the muzzle, and on both sides of where the weapon's range ends."""
        far = self._conditions.max_distance
        depth = float(np.ptp(self._target.loose_bounds()[:, 2]))
        steps = far * np.linspace(0, 1, _CURVE_POINTS + 1)[1:] ** 1.5
        rounded = {float(f"{step:.2g}") for step in steps[:-1]}
        ranges = np.array(self._conditions.ranges)
        rounded = {step for step in rounded if np.abs(ranges - step).min() > 0.01 * far}
        edge = {float(f"{step:.6g}") for step in (self.reach, self.reach + depth)}
        usable = {step for step in rounded | edge if depth < step < far}
        return sorted({*usable, far, *self._conditions.ranges})

    def estimate(self, distance: float) -> Point:
        shot = self._shot(distance)
        first_round, burst = self._estimates(
            v1.Scenario(shot=shot), self._burst(shot, self.entry.rounds)
        )
        if self._trajectory is None or not burst.HasField("median_kill_seconds"):
            return Point(distance, first_round, burst)

        def kills(rounds: int) -> bool:
            return self._estimates(self._burst(shot, rounds))[0].HasField("median_kill_seconds")

        fired = round(burst.median_kill_seconds / self.entry.round_interval_seconds) + 1
        fewer = range(1, min(fired, self.entry.rounds))
        return Point(distance, first_round, burst, bisect_left(fewer, True, key=kills) + 1)

    def _burst(self, shot: v1.Shot, rounds: int) -> v1.Scenario:
        return v1.Scenario(
            shot=shot,
            rounds=rounds,
            round_interval_seconds=self.entry.round_interval_seconds,
            health=self._conditions.health,
        )

    def _estimates(self, *scenarios: v1.Scenario) -> Sequence[v1.ScenarioEstimate]:
        request = v1.EstimateRequest(
            setup=self._setup,
            snapshots=self._snapshots,
            trials=self._conditions.trials,
            scenarios=scenarios,
        )
        try:
            estimates = self._client.estimate(request).estimates
            errors = [each.error for each in estimates if each.status == v1.STATUS_INVALID]
        except InvalidRequestError as error:
            errors = [f"{error}; try fewer --trials or --rounds"]
        if errors:
            raise SalvoError(f"{quoted(self.entry.label)} cannot be estimated: {errors[0]}")
        return estimates

    def first_rounds(self, distance: float) -> Impacts:
        return self._impacts(distance, math.ceil(_DRAWN_RAYS / self.pellets), 1)

    def bursts(self, distance: float) -> Impacts:
        count = math.ceil(_DRAWN_RAYS / (self.pellets * self.entry.rounds))
        return self._impacts(distance, min(count, _MOST_DRAWN_BURSTS), self.entry.rounds)

    def kicks(self, round_number: int) -> Floats:
        """Many kicks of that round, from 1, as degrees right and up, with no recoil control."""
        setup = v1.Setup(weapons={self.entry.name: self.entry.weapon}, seed=self._conditions.seed)
        unmoved = v1.RecoilState(round=round_number - 1)
        shots = (
            v1.Shot(id=n + 1, weapon=self.entry.name, aim=v1.Vec3(x=1), state=unmoved)
            for n in range(min(_KICKS, (100_000 if self._trajectory else 500_000) // self.pellets))
        )
        results = fire_checked(
            self._client,
            v1.FireRequest(setup=setup, shots=shots, until=0 if self._trajectory else None),
        )
        offsets = (result.state.to_offset for result in results)
        return np.array([(offset.right_degrees, offset.up_degrees) for offset in offsets])

    def _shot(self, distance: float) -> v1.Shot:
        sideways = self.aimed_at(distance) - self.aim_point[:2]
        if self._trajectory:
            sideways[1] += self._trajectory.holdover(distance) or 0
        return v1.Shot(
            id=1,
            weapon=self.entry.name,
            origin=self._target.to_world(self.aim_point - (0, 0, distance)),
            aim=self._target.to_world(np.array([*sideways, distance])),
            target=TARGET_ID,
            skill=self._conditions.skill,
            spread_scale=self._conditions.spread_scale,
        )

    def _impacts(self, distance: float, bursts: int, rounds: int) -> Impacts:
        request = v1.FireRequest(
            setup=self._setup, snapshots=self._snapshots, detail=v1.DETAIL_HITS
        )
        request.shots.extend([self._shot(distance)] * (bursts * rounds))
        for n, shot in enumerate(request.shots):
            shot.id = n + 1
            shot.time = n % rounds * self.entry.round_interval_seconds
            shot.continues = n % rounds > 0
        if self._trajectory:
            return self._flight_impacts(request, rounds)
        results = fire_checked(self._client, request)

        def on_plane(directions: Iterable[Floats]) -> Floats:
            """NaN for a ray that flies away from it."""
            local = np.reshape(list(directions), (-1, 3)) @ self._target.axes.T
            forward = np.where(local[:, 2:] > 1e-3, local[:, 2:], np.nan)
            return np.asarray(self.aim_point[:2] + distance * local[:, :2] / forward, np.float64)

        arrives = distance <= self.reach or any(result.hits for result in results)
        fired = [
            (n, result) for n, result in enumerate(results) if arrives and result.ray_distances
        ]
        return Impacts(
            places=on_plane(np.array(result.ray_directions) for _, result in fired),
            outcomes=np.array([self._outcomes(result) for _, result in fired], np.int64).ravel(),
            rounds=np.repeat(np.array([n % rounds + 1 for n, _ in fired], np.int64), self.pellets),
            path=on_plane(to_array(result.direction) for n, result in fired if n < rounds),
        )

    def _flight_impacts(self, request: v1.FireRequest, rounds: int) -> Impacts:
        """Of those that get to the target or its plane."""
        add_screen(request, self._target, self.aim_point[2])
        flights = [each for each in _checked_response(self._client, request).flights if each.hits]
        points = np.reshape([to_array(flight.hits[0].position) for flight in flights], (-1, 3))
        places = (points @ self._target.axes.T)[:, :2]
        shots = np.array([flight.shot for flight in flights], np.int64)
        first_burst = [places[shots == n].mean(axis=0) for n in np.unique(shots[shots <= rounds])]

        def outcome(flight: v1.Flight) -> Outcome:
            if not flight.damage:
                return Outcome.MISS
            return Outcome.CRITICAL if flight.damage[0].critical else Outcome.HIT

        outcomes = np.array([outcome(flight) for flight in flights], np.int64)
        return Impacts(places, outcomes, (shots - 1) % rounds + 1, np.reshape(first_burst, (-1, 2)))

    def _outcomes(self, result: v1.ShotResult) -> list[Outcome]:
        outcomes = [Outcome.MISS] * self.pellets
        for hit in result.hits:
            if hit.kind == v1.HIT_KIND_GRAZE:
                outcomes[hit.ray] = Outcome.GRAZE
            elif hit.kind in (v1.HIT_KIND_HITBOX, v1.HIT_KIND_TRUE_HIT):
                outcomes[hit.ray] = Outcome.CRITICAL if hit.critical else Outcome.HIT
        return outcomes
