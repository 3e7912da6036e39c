"""What a Play stream remembers, kept on this side so that a new stream can be told."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from salvo import v1
from salvo._flight_memory import FlightMemory
from salvo._recoil_memory import RecoilMemory

_LONGEST_REWIND_SECONDS = 3600
_MOST_ANCESTORS = 16


@dataclass(frozen=True, eq=False)
class _BodyVersion:
    """Compared by identity, as on the server: an entity is not swept from one to another."""

    message: bytes


_Bodies = Mapping[str, _BodyVersion]


@dataclass(frozen=True)
class _Sent:
    """A snapshot or an entity, with the bodies that its names meant then."""

    message: bytes
    time: float
    bodies: _Bodies


def _setup_tick(setup: v1.Setup, bodies: _Bodies) -> v1.PlayRequest:
    tick = v1.PlayRequest(setup=setup)
    for name, body in bodies.items():
        tick.setup.bodies[name].MergeFromString(body.message)
    return tick


class MatchMemory:
    def __init__(self) -> None:
        self._setup: v1.Setup | None = None  # Without its bodies and meshes.
        self._rewind_seconds = 1.0
        self._bodies: _Bodies = {}
        self._history: deque[_Sent] = deque()
        self._standing: dict[int, _Sent] = {}  # Persistent entities from before the history.
        self._standing_parents: dict[int, int] = {}  # Of those that have one.
        self._recoil = RecoilMemory()
        self._flights = FlightMemory()

    def record(self, request: v1.PlayRequest, response: v1.PlayResponse, limits: v1.Limits) -> None:
        """Takes in a tick that was answered."""
        if request.HasField("setup"):
            self._record_setup(request.setup)
            self._record_bodies({}, {**request.setup.bodies, **request.add_bodies})
        elif request.add_bodies:
            self._record_bodies(dict(self._bodies), request.add_bodies)

        for index, snapshot in enumerate(request.snapshots):
            if rejected := [each.index for each in response.rejected if each.snapshot == index]:
                snapshot = v1.Snapshot.FromString(snapshot.SerializeToString())
                for place in sorted(rejected, reverse=True):
                    del snapshot.entities[place]
            self._history.append(_Sent(snapshot.SerializeToString(), snapshot.time, self._bodies))

        if self._history:
            now = self._history[-1].time
        else:
            answered = zip(request.shots, response.results, strict=True)
            times = (shot.time for shot, result in answered if result.status != v1.STATUS_INVALID)
            now = max(times, default=-math.inf)
        # A stream trims before it flies. Of flights that it is handed, only the answer says when.
        earliest = self._flights.earliest_time
        self._flights.record(request, response)
        if request.flights:
            earliest = min(earliest, self._flights.earliest_time)
        self._trim_history(now - max(self._rewind_seconds, now - earliest), limits.snapshots)
        self._recoil.record(request, response, now - self._rewind_seconds, limits.entities)

    def replay(self, limits: v1.Limits) -> Iterator[v1.PlayRequest]:
        """The ticks that bring a new stream to where the old one was. The last has the setup."""
        if self._setup is None:
            return
        ticks = self._ticks_without_flights(self._setup, limits)
        last, snapshots_left = (
            next(ticks),
            len(self._history) + sum(1 for _ in self._standing_snapshots()),
        )
        for tick in ticks:
            # The setups that hand over recoil come after the history, and must not trim it.
            snapshots_left -= len(last.snapshots)
            is_after_history = not snapshots_left and not last.snapshots
            yield self._flights.holding_history(last) if is_after_history else last
            last = tick
        # They have flown as far as the history reaches, so this tick leaves them as they are.
        last.flights.extend(self._flights.states)
        yield last

    def _ticks_without_flights(
        self, last_setup: v1.Setup, limits: v1.Limits
    ) -> Iterator[v1.PlayRequest]:
        known: _Bodies = {}
        for setup, bodies, ticks in (*self._stages(limits), (last_setup, self._bodies, ())):
            # A body that changed and changed back is a new one, so the stream must see it go.
            kept = {name: body for name, body in known.items() if bodies.get(name) is body}
            replaced = (known.keys() & bodies.keys()) - kept.keys()
            if any(known[name].message == bodies[name].message for name in replaced):
                yield _setup_tick(v1.Setup(max_rewind_seconds=_LONGEST_REWIND_SECONDS), kept)
            known = bodies
            yield _setup_tick(setup, bodies)
            yield from ticks

    def _record_setup(self, setup: v1.Setup) -> None:
        apart = ("bodies", "meshes")
        fields = {
            field.name: value for field, value in setup.ListFields() if field.name not in apart
        }
        self._setup = v1.Setup(**fields)
        self._rewind_seconds = fields.get("max_rewind_seconds", 1)

    def _record_bodies(self, bodies: dict[str, _BodyVersion], sent: Mapping[str, v1.Body]) -> None:
        for name, body in sent.items():
            message, earlier = body.SerializeToString(), self._bodies.get(name)
            bodies[name] = (
                earlier if earlier and earlier.message == message else _BodyVersion(message)
            )
        if bodies != self._bodies:
            self._bodies = bodies

    def _trim_history(self, horizon: float, most_snapshots: int) -> None:
        history = self._history
        while len(history) > 1 and (history[1].time < horizon or len(history) > most_snapshots):
            old = history.popleft()
            snapshot = v1.Snapshot.FromString(old.message)
            for entity_id in (*snapshot.removed, *(entity.id for entity in snapshot.entities)):
                self._end_standing(entity_id)
            for entity in snapshot.entities:
                if entity.persistent:
                    message = entity.SerializeToString()
                    self._standing[entity.id] = _Sent(message, old.time, old.bodies)
                    if entity.parent:
                        self._standing_parents[entity.id] = entity.parent
            if self._standing_parents:
                self._end_orphans(snapshot)

    def _end_standing(self, entity_id: int) -> None:
        self._standing.pop(entity_id, None)
        self._standing_parents.pop(entity_id, None)

    def _end_orphans(self, snapshot: v1.Snapshot) -> None:
        """A persistent entity ends when its chain of parents no longer leads to the world."""
        parents = self._standing_parents | {each.id: each.parent for each in snapshot.entities}

        def is_orphan(entity_id: int) -> bool:
            for _ in range(_MOST_ANCESTORS + 1):
                if entity_id not in parents:
                    return entity_id not in self._standing
                if not (entity_id := parents[entity_id]):
                    return False
            return True

        for entity_id in [*filter(is_orphan, self._standing_parents)]:
            self._end_standing(entity_id)

    def _standing_snapshots(self) -> Iterator[_Sent]:
        sent_ids: set[int] = set()
        parents: set[int] = set()
        for bodies, group in groupby(self._standing.values(), lambda sent: sent.bodies):
            members = list(group)
            entities = [v1.Entity.FromString(member.message) for member in members]
            sent_ids.update(entity.id for entity in entities)
            parents.update(entity.parent for entity in entities if entity.parent)
            # A child would end without its parent, so one that comes later has a stand-in.
            body = entities[0].body
            entities += (v1.Entity(id=parent, body=body) for parent in sorted(parents - sent_ids))
            snapshot = v1.Snapshot(time=members[-1].time, entities=entities)
            yield _Sent(snapshot.SerializeToString(), snapshot.time, bodies)

    def _stages(
        self, limits: v1.Limits
    ) -> Iterator[tuple[v1.Setup, _Bodies, Iterable[v1.PlayRequest]]]:
        """Setups that serve only the replay, with their bodies and the ticks that follow them."""
        # Standing entities come in snapshots of their own, which no shot may ever see. Without
        # rewind a stream holds two snapshots, so the first two of the history push those out.
        history = list(self._history)
        early = [*self._standing_snapshots(), *history[:2]]
        for rewind, span in ((0, early), (_LONGEST_REWIND_SECONDS, history[2:])):
            for bodies, group in groupby(span, lambda sent: sent.bodies):
                snapshots = (v1.Snapshot.FromString(sent.message) for sent in list(group))
                ticks = (v1.PlayRequest(snapshots=[snapshot]) for snapshot in snapshots)
                yield v1.Setup(max_rewind_seconds=rewind), bodies, ticks

        newest_time = history[-1].time if history else None
        for setup, dry_ticks in self._recoil.hand_over(newest_time, limits.shots):
            yield setup, self._bodies, dry_ticks
