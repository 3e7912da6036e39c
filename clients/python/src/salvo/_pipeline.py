"""One Play stream, with several ticks in flight."""

import math
from collections import deque
from collections.abc import Iterable, Mapping

from grpc import StatusCode

from salvo import v1
from salvo._attempts import Attempts
from salvo._caller import meshes_for
from salvo._journal import Tick
from salvo._transport import Stream

_MOST_IN_FLIGHT = 32


class Pipeline:
    def __init__(
        self, stream: Stream, ticks: Iterable[Tick], meshes: Mapping[str, v1.Mesh]
    ) -> None:
        self.unsent = deque(ticks)
        self._stream = stream
        self._meshes = meshes
        self._in_flight: deque[Tick] = deque()

    def can_send(self) -> bool:
        # No tick may overtake one that might have to be sent again.
        is_held = bool(self._in_flight) and self._in_flight[-1].may_need_meshes
        return bool(self.unsent) and not is_held and len(self._in_flight) < _MOST_IN_FLIGHT

    async def send(self, attempts: Attempts, stall_seconds: float) -> None:
        self._in_flight.append(tick := self.unsent.popleft())
        at_most = math.inf if tick.has_meshes else stall_seconds  # A large level takes its time.
        await self._stream.send(tick.payload, attempts.seconds_left(at_most))

    async def receive(
        self, attempts: Attempts, stall_seconds: float
    ) -> tuple[Tick, v1.PlayResponse]:
        tick = self._in_flight.popleft()
        response = await self._answer(attempts, math.inf if tick.has_meshes else stall_seconds)
        lacks_mesh = tick.may_need_meshes and response.code == StatusCode.NOT_FOUND.value[0]
        if lacks_mesh and (meshes := self._meshes_to_add(tick)):
            # A failed tick leaves no trace, so it can be sent again.
            await self._stream.send(tick.payload + meshes, attempts.seconds_left())
            response = await self._answer(attempts, math.inf)
        return tick, response

    async def _answer(self, attempts: Attempts, at_most: float) -> v1.PlayResponse:
        answer = await self._stream.receive(attempts.seconds_left(at_most))
        return v1.PlayResponse.FromString(answer)

    def _meshes_to_add(self, tick: Tick) -> bytes:
        request = v1.PlayRequest.FromString(tick.payload)
        meshes = meshes_for(
            self._meshes, request.setup, request.add_bodies.values(), request.resume.meshes
        )
        if meshes and request.HasField("setup"):
            return v1.PlayRequest(setup=v1.Setup(meshes=meshes)).SerializeToString()
        return v1.PlayRequest(add_meshes=meshes).SerializeToString()
