"""The projectiles that a stream has, kept so that a new stream can be given them."""

import math

from salvo import v1


class FlightMemory:
    def __init__(self) -> None:
        self.states: list[bytes] = []
        """In order of launch."""
        self.earliest_time = math.inf
        """How far back a flight still has to look."""
        self._holder = v1.PlayRequest()
        self._leads: dict[tuple[int, int], float] = {}  # Of a shot's view over its `present` clock.

    def record(self, request: v1.PlayRequest, response: v1.PlayResponse) -> None:
        leads = self._leads
        for shot, result in zip(request.shots, response.results, strict=True):
            if shot.present and result.view_time > shot.time:
                leads[shot.shooter, shot.id] = result.view_time - shot.time
        live = [flight for flight in response.flights if flight.state]
        self.states = [flight.state for flight in live]
        if leads:
            keys = {(flight.shooter, flight.shot) for flight in live}
            self._leads = {key: lead for key, lead in leads.items() if key in keys}

        def time_of(flight: v1.Flight) -> float:
            return flight.time - leads.get((flight.shooter, flight.shot), 0)

        self.earliest_time, self._holder = math.inf, v1.PlayRequest()
        if live:
            earliest = min(live, key=time_of)
            self.earliest_time = time_of(earliest)
            self._holder.flights.append(earliest.state)
            self._holder.cancel.add(shooter=earliest.shooter, shot=earliest.shot)

    def holding_history(self, tick: v1.PlayRequest) -> v1.PlayRequest:
        """That tick, made to keep the history that the flights need, and to fly none of them."""
        tick.MergeFrom(self._holder)
        return tick
