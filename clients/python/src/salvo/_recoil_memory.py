"""Each shooter's recoil with each weapon, kept so that a new stream can be given it."""

import math
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from salvo import v1

_LONGEST_RECOIL_SECONDS = 3 * 3600  # Kick, delay and recovery, each at its greatest.


@dataclass
class _Kept:
    state: bytes
    time: float
    weapons: v1.Setup
    """The weapons of that moment, which say when it comes to rest."""
    horizon: float = -math.inf
    """The latest horizon that it has been under, if that is later than the present one."""


class RecoilMemory:
    """A stream forgets a state that was at rest before its horizon, `max_rewind_seconds` ago.

    Only the server knows when that is, so this keeps more, and lets a new stream do the forgetting.
    """

    def __init__(self) -> None:
        self._states: OrderedDict[tuple[int, str], _Kept] = OrderedDict()
        self._weapons = v1.Setup()
        self._horizon = -math.inf

    def record(
        self, request: v1.PlayRequest, response: v1.PlayResponse, horizon: float, most_states: int
    ) -> None:
        if request.HasField("setup") and request.setup.weapons != self._weapons.weapons:
            self._weapons = v1.Setup(weapons=request.setup.weapons)
        if -math.inf < horizon < self._horizon:
            for kept in self._states.values():
                kept.horizon = max(kept.horizon, self._horizon)
        if horizon > -math.inf:
            self._horizon = horizon

        for shot, result in zip(request.shots, response.results, strict=True):
            if result.HasField("state"):
                key, state = (shot.shooter, shot.weapon), result.state
                self._states[key] = _Kept(state.SerializeToString(), state.time, self._weapons)
                self._states.move_to_end(key)
        while self._states and (
            len(self._states) > most_states
            or next(iter(self._states.values())).time < horizon - _LONGEST_RECOIL_SECONDS
        ):
            self._states.popitem(last=False)

    def hand_over(
        self, newest_time: float | None, most_shots: int
    ) -> Iterator[tuple[v1.Setup, list[v1.PlayRequest]]]:
        """Setups, each with ticks of dry shots, which leave their states with the stream.

        A setup puts the horizon where the old stream's has been, so it trims no more history.
        """
        for (weapons, horizon), group in groupby(
            self._states.items(),
            lambda item: (item[1].weapons, max(item[1].horizon, self._horizon)),
        ):
            # Without snapshots, the time of a tick is that of its shots.
            rewind = 0 if newest_time is None else min(max(newest_time - horizon, 0), 3600)
            shots = [
                v1.Shot(
                    id=1,
                    shooter=shooter,
                    weapon=weapon,
                    aim=v1.Vec3(x=1),
                    time=max(horizon, -1e12),
                    state=v1.RecoilState.FromString(kept.state),
                    dry=True,
                )
                for (shooter, weapon), kept in group
            ]
            ticks = [
                v1.PlayRequest(shots=shots[first : first + most_shots])
                for first in range(0, len(shots), most_shots)
            ]
            yield v1.Setup(weapons=weapons.weapons, max_rewind_seconds=rewind), ticks
