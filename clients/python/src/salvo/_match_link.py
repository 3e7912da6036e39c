"""One match, for both clients, over as many streams as it takes."""

import math
from collections import ChainMap
from dataclasses import dataclass

from grpc import StatusCode

from salvo import v1
from salvo._arrays import mesh_id
from salvo._attempts import Attempts
from salvo._caller import Caller, meshes_for
from salvo._errors import RpcError, SalvoError, error_for
from salvo._match_memory import MatchMemory
from salvo._transport import Channel, Stream

_REPLAY_WINDOW = 32
"""How many ticks of history are sent ahead of their answers."""

_NOT_FOUND = StatusCode.NOT_FOUND.value[0]

_FINAL_CODES = {
    StatusCode.INVALID_ARGUMENT,
    StatusCode.NOT_FOUND,
    StatusCode.UNAUTHENTICATED,
    StatusCode.PERMISSION_DENIED,
    StatusCode.UNIMPLEMENTED,
}
"""Failures that another stream would only repeat."""


@dataclass(frozen=True)
class _Line:
    """A stream that knows all that the memory does."""

    stream: Stream
    limits: v1.Limits


def _raise_if_failed(response: v1.PlayResponse) -> None:
    if response.code:
        raise error_for(response.code, response.error)


class MatchLink:
    def __init__(self, caller: Caller, stall_seconds: float) -> None:
        if not stall_seconds > 0:
            raise ValueError("stall_seconds must be above 0")
        self.streams_opened = 0
        self._caller = caller
        self._stall_seconds = stall_seconds
        self._memory = MatchMemory()
        self._meshes: ChainMap[str, v1.Mesh] = ChainMap({}, caller.meshes)
        self._address_index = caller.preferred
        self._channel: Channel | None = None
        self._line: _Line | None = None
        self._closed = False

    async def close(self) -> None:
        self._closed = True
        await self._hang_up()

    async def tick(self, request: v1.PlayRequest, timeout: float | None) -> v1.PlayResponse:
        if not isinstance(request, v1.PlayRequest):
            raise TypeError(f"expected a PlayRequest, not a {type(request).__name__}")
        if self._closed:
            raise SalvoError("this match is closed")
        addresses = self._caller.settings.addresses
        attempts = Attempts(self._caller.settings, self._caller.transport, timeout)
        stall_timeout = self._stall_seconds
        refusals = 0
        while True:
            self._caller.check_open()
            address = addresses[self._address_index]
            try:
                line = self._line or await self._resume(address, attempts, stall_timeout)
                response = await self._ask(line.stream, request, attempts, stall_timeout)
                if not response.code:
                    self._record(request, response, line.limits)
                break
            except RpcError as error:
                await self._move_on()
                refusals += error.code == StatusCode.RESOURCE_EXHAUSTED
                if error.code in _FINAL_CODES or refusals == len(addresses):
                    raise
                if error.code == StatusCode.DEADLINE_EXCEEDED:
                    stall_timeout *= 2  # The tick may be slow, and the server healthy.
                await attempts.failed(address, error)
            except BaseException:
                # After an interruption, an answer may be on its way that no tick is waiting for.
                await self._hang_up()
                raise
        if response.draining:
            await self._move_on()
        _raise_if_failed(response)
        return response

    def _record(
        self, request: v1.PlayRequest, response: v1.PlayResponse, limits: v1.Limits
    ) -> None:
        for mesh in (*request.setup.meshes, *request.add_meshes):
            self._meshes[mesh_id(mesh)] = v1.Mesh.FromString(mesh.SerializeToString())
        self._memory.record(request, response, limits)

    async def _hang_up(self) -> None:
        channel, self._channel, self._line = self._channel, None, None
        if channel:
            await self._caller.take_back(channel)

    async def _move_on(self) -> None:
        self._address_index = (self._address_index + 1) % len(self._caller.settings.addresses)
        await self._hang_up()

    async def _resume(self, address: str, attempts: Attempts, stall_timeout: float) -> _Line:
        self._channel = channel = self._caller.lend_channel(address)
        info = await channel.call("GetInfo", b"", attempts.seconds_left(stall_timeout))
        line = _Line(channel.open_stream(), v1.GetInfoResponse.FromString(info).limits)
        unanswered = 0
        for request in self._memory.replay(line.limits):
            is_setup = request.HasField("setup")
            while unanswered >= (1 if is_setup else _REPLAY_WINDOW):
                answer = await line.stream.receive(attempts.seconds_left(stall_timeout))
                _raise_if_failed(v1.PlayResponse.FromString(answer))
                unanswered -= 1
            if is_setup:  # It may need its meshes, before anything else is sent. It is last, too.
                _raise_if_failed(await self._ask(line.stream, request, attempts, stall_timeout))
            else:
                await line.stream.send(
                    request.SerializeToString(), attempts.seconds_left(stall_timeout)
                )
                unanswered += 1
        self._line = line
        self.streams_opened += 1
        return line

    async def _ask(
        self, stream: Stream, request: v1.PlayRequest, attempts: Attempts, stall_timeout: float
    ) -> v1.PlayResponse:
        async def exchange(payload: bytes, has_meshes: bool) -> v1.PlayResponse:
            at_most = math.inf if has_meshes else stall_timeout  # A large level takes its time.
            await stream.send(payload, attempts.seconds_left(at_most))
            return v1.PlayResponse.FromString(await stream.receive(attempts.seconds_left(at_most)))

        payload = request.SerializeToString()
        response = await exchange(payload, bool(request.setup.meshes or request.add_meshes))
        if response.code != _NOT_FOUND:
            return response
        meshes = meshes_for(self._meshes, request.setup, request.add_bodies.values())
        if not meshes:
            return response
        # A failed tick leaves no trace, so it can be sent again with the meshes.
        if request.HasField("setup"):
            extra = v1.PlayRequest(setup=v1.Setup(meshes=meshes))
        else:
            extra = v1.PlayRequest(add_meshes=meshes)
        return await exchange(payload + extra.SerializeToString(), True)
