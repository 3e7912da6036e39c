"""Has Salvo fire one weapon at the target. No formula of the game is repeated here."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from salvo import Client, FileError, InvalidRequestError, SalvoError, v1
from salvo._json_message import quoted
from salvo._report.armoury import Entry
from salvo._report.conditions import MOST_ROUNDS, UNITS_PER_METRE, Conditions
from salvo._report.fitted import fitted
from salvo._report.target import TARGET_ID, Floats, Target, strafe, to_array
from salvo._report.trajectory import Trajectory, add_screen

_CURVE_POINTS = 24
_DRAWN_RAYS = 400
_MOST_DRAWN_BURSTS = 10
_KICKS = 1500
_MOST_FALLOFF_POINTS = 12
_MOST_TURNS = 500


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


def _scaled(fields: Iterable[str], factor: float) -> v1.Attachment:
    return v1.Attachment(modifiers=(v1.Modifier(field=name, multiply=factor) for name in fields))


def _steady_hands(recoil: v1.Recoil, control: float) -> v1.Attachment:
    """Recoil control for the pictures, as an attachment that shrinks every kick."""
    fields = ["top", "bottom", "left", "right", "side", "pattern[*].right", "pattern[*].up"]
    fields += ["max"] if recoil.HasField("max_degrees") else []
    return _scaled((f"recoil.{name}_degrees" for name in fields), 1 - control)


def _take_cadence(client: Client, entry: Entry) -> None:
    """The weapon's own, where the options did not set it."""
    weapon = entry.weapon
    names = ("rounds_per_minute", "magazine", "reload_seconds")
    numbers = fitted(client, weapon, {name: getattr(weapon, name) for name in names})
    rpm, magazine, entry.reload_seconds = numbers
    if weapon.HasField("rounds_per_minute") and entry.is_rpm_assumed:
        entry.rpm, entry.is_rpm_assumed = rpm, False
    if weapon.HasField("magazine"):
        entry.magazine = math.floor(magazine + 0.5)
        if entry.is_rounds_assumed:
            entry.rounds = min(max(entry.rounds, entry.magazine), MOST_ROUNDS)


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
        _take_cadence(client, entry)
        corners = entry.weapon.falloff[:_MOST_FALLOFF_POINTS]
        distances = {f"falloff[{n}].distance": point.distance for n, point in enumerate(corners)}
        self._falloff_distances = fitted(client, entry.weapon, distances)

        # Estimate's human allows for the reticle and the recoil, and the pictures' shots do not.
        self._estimated_setup = v1.Setup()
        self._estimated_setup.CopyFrom(self._setup)
        self._trajectory: Trajectory | None = None
        if entry.weapon.HasField("projectile"):
            unzeroed = _scaled(("reticle.right_degrees", "reticle.up_degrees"), 0)
            self._setup.weapons[entry.name].attachments.append(unzeroed)
            self._trajectory = Trajectory(client, self._setup, entry.name, target)
            self.reach = self._trajectory.reach()
        ahead = v1.Shot(id=1, weapon=entry.name, aim=target.to_world(np.array([0, 0, 1])), dry=True)
        centre = fire_checked(client, v1.FireRequest(setup=self._setup, shots=[ahead]))[0].direction
        right, up, forward = target.axes @ to_array(centre)
        self._reticle_slopes = np.array([right, up]) / max(forward, 1e-3)

        if conditions.recoil_control and entry.weapon.HasField("recoil"):
            hands = _steady_hands(entry.weapon.recoil, conditions.recoil_control)
            self._setup.weapons[entry.name].attachments.append(hands)

    def aimed_at(self, distance: float) -> Floats:
        """The point of the target's plane that the shooter aims at."""
        error = distance * math.tan(math.radians(self._conditions.aim_error_degrees))
        return np.array([self.aim_point[0] + error, self.aim_point[1]])

    def curve_distances(self) -> list[float]:
        """Closer together near the muzzle, and on both sides of each edge of range or falloff."""
        far = self._conditions.max_distance
        depth = float(np.ptp(self._target.loose_bounds()[:, 2]))
        steps = far * np.linspace(0, 1, _CURVE_POINTS + 1)[1:] ** 1.5
        rounded = {float(f"{step:.2g}") for step in steps[:-1]}
        ranges = np.array(self._conditions.ranges)
        rounded = {step for step in rounded if np.abs(ranges - step).min() > 0.01 * far}
        edges = (self.reach, *self._falloff_distances)
        edge = {float(f"{step + side:.6g}") for step in edges for side in (0, depth)}
        usable = {step for step in rounded | edge if depth < step < far}
        return sorted({*usable, far, *self._conditions.ranges})

    def estimate(self, distance: float) -> Point:
        given = self._conditions
        centre = self.aimed_at(distance) + distance * self._reticle_slopes
        first_round = v1.Scenario(
            shot=self._shot(distance),
            human=v1.Human(
                aim_point=self._target.to_world(np.append(centre, self.aim_point[2])),
                reaction_seconds=given.reaction_seconds,
                aim_error_degrees=given.aim_scatter_degrees,
                recoil_control=given.recoil_control,
                lead=given.lead,
            ),
        )
        if given.target_speed:
            first_round.shot.view_time = given.reaction_seconds
            first_round.motion.start_window_seconds = 2 * given.strafe_seconds
        burst = v1.Scenario(
            rounds=self.entry.rounds,
            round_interval_seconds=self.entry.round_interval_seconds,
            health=given.health,
        )
        burst.MergeFrom(first_round)
        first_estimate, burst_estimate = self._estimates(first_round, burst)
        return Point(distance, first_estimate, burst_estimate)

    def _moving_target(self) -> list[v1.Snapshot]:
        """For at least as long as a burst and its flights can last."""
        given, entry = self._conditions, self.entry
        reloads = entry.rounds // entry.unbroken_rounds
        seconds = entry.rounds * entry.round_interval_seconds + reloads * entry.reload_seconds
        seconds += given.reaction_seconds + entry.weapon.projectile.lifetime_seconds
        turns = min(math.ceil(seconds / given.strafe_seconds) + 2, _MOST_TURNS)
        return strafe(self._target, given.target_speed, given.strafe_seconds, turns)

    def _estimates(self, *scenarios: v1.Scenario) -> Sequence[v1.ScenarioEstimate]:
        request = v1.EstimateRequest(
            setup=self._estimated_setup,
            snapshots=self._moving_target() if self._conditions.target_speed else self._snapshots,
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
        rounds = self.entry.unbroken_rounds
        count = math.ceil(_DRAWN_RAYS / (self.pellets * rounds))
        return self._impacts(distance, min(count, _MOST_DRAWN_BURSTS), rounds)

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
