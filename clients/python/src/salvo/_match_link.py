"""One match, for both clients, over as many streams as it takes."""

from collections import ChainMap, deque

from grpc import StatusCode

from salvo import v1
from salvo._arrays import mesh_id
from salvo._attempts import Attempts
from salvo._caller import Caller
from salvo._errors import RpcError, SalvoError, error_for
from salvo._journal import Journal, Tick
from salvo._pipeline import Pipeline
from salvo._transport import Channel

_FINAL_CODES = {
    StatusCode.INVALID_ARGUMENT,
    StatusCode.NOT_FOUND,
    StatusCode.UNAUTHENTICATED,
    StatusCode.PERMISSION_DENIED,
    StatusCode.UNIMPLEMENTED,
}
"""Failures that another stream would only repeat."""


class MatchLink:
    def __init__(self, caller: Caller, stall_seconds: float) -> None:
        if not stall_seconds > 0:
            raise ValueError("stall_seconds must be above 0")
        self.streams_opened = 0
        self._caller = caller
        self._stall_seconds = stall_seconds
        self._journal = Journal()
        self._meshes: ChainMap[str, v1.Mesh] = ChainMap({}, caller.meshes)
        self._unanswered: deque[Tick] = deque()
        self._unreceived: deque[Tick] = deque()
        self._address_index = caller.preferred
        self._channel: Channel | None = None
        self._pipeline: Pipeline | None = None
        self._closed = False

    async def close(self) -> None:
        self._closed = True
        await self._hang_up()

    async def tick(self, request: v1.PlayRequest, timeout: float | None) -> v1.PlayResponse:
        return await self._response_to(self._begin(request), timeout)

    async def send(self, request: v1.PlayRequest, timeout: float | None) -> None:
        tick = self._begin(request)
        await self._run(tick, timeout, until_sent=True)
        self._unreceived.append(tick)

    async def receive(self, timeout: float | None) -> v1.PlayResponse:
        if not self._unreceived:
            raise SalvoError("every tick that was sent has been received")
        return await self._response_to(self._unreceived.popleft(), timeout)

    def _begin(self, request: v1.PlayRequest) -> Tick:
        if not isinstance(request, v1.PlayRequest):
            raise TypeError(f"expected a PlayRequest, not a {type(request).__name__}")
        self._unanswered.append(tick := self._journal.prepare(request))
        if self._pipeline:
            self._pipeline.unsent.append(tick)
        return tick

    async def _response_to(self, tick: Tick, timeout: float | None) -> v1.PlayResponse:
        await self._run(tick, timeout, until_sent=False)
        assert tick.response is not None
        if tick.response.code:
            raise error_for(tick.response.code, tick.response.error)
        return tick.response

    async def _run(self, tick: Tick, timeout: float | None, *, until_sent: bool) -> None:
        try:
            await self._run_on_any_server(tick, timeout, until_sent)
        except BaseException:
            # The tick is taken back, so no stream that has seen it can go on.
            if tick in self._unanswered:
                self._unanswered.remove(tick)
            await self._hang_up()
            raise

    async def _run_on_any_server(self, tick: Tick, timeout: float | None, until_sent: bool) -> None:
        addresses = self._caller.settings.addresses
        attempts = Attempts(self._caller.settings, self._caller.transport, timeout)
        stall_seconds = self._stall_seconds
        refusals = 0
        while tick.response is None:
            if self._closed:
                raise SalvoError("this match is closed")
            self._caller.check_open()
            address = addresses[self._address_index]
            try:
                pipeline = self._pipeline or await self._resume(address, attempts, stall_seconds)
                if pipeline.can_send():
                    await pipeline.send(attempts, stall_seconds)
                elif until_sent and not pipeline.unsent:
                    return
                else:
                    await self._take(*await pipeline.receive(attempts, stall_seconds))
            except RpcError as error:
                await self._move_on()
                refusals += error.code == StatusCode.RESOURCE_EXHAUSTED
                if error.code in _FINAL_CODES or refusals == len(addresses):
                    raise
                if error.code == StatusCode.DEADLINE_EXCEEDED:
                    stall_seconds *= 2  # The tick may be slow, and the server healthy.
                await attempts.failed(address, error)

    async def _resume(self, address: str, attempts: Attempts, stall_seconds: float) -> Pipeline:
        self._channel = channel = self._caller.lend_channel(address)
        # A tick with meshes has no stall limit, so this finds a silent server first.
        await channel.call("GetInfo", b"", attempts.seconds_left(stall_seconds))
        ticks = [*self._journal.resumption, *self._unanswered]
        self._pipeline = Pipeline(channel.open_stream(), ticks, self._meshes)
        self.streams_opened += 1
        return self._pipeline

    async def _take(self, tick: Tick, response: v1.PlayResponse) -> None:
        if tick is not self._unanswered[0]:  # It is from the journal.
            if response.code:
                raise error_for(response.code, response.error)
            return
        self._unanswered.popleft().response = response
        if not response.code:
            self._journal.note(tick, response)
            if tick.has_meshes:
                request = v1.PlayRequest.FromString(tick.payload)
                self._meshes |= {
                    mesh_id(m): m for m in (*request.setup.meshes, *request.add_meshes)
                }
        if not tick.wants_checkpoint:
            response.ClearField("checkpoint")
        if response.draining:
            await self._move_on()

    async def _hang_up(self) -> None:
        channel, self._channel, self._pipeline = self._channel, None, None
        if channel:
            await self._caller.take_back(channel)

    async def _move_on(self) -> None:
        self._address_index = (self._address_index + 1) % len(self._caller.settings.addresses)
        await self._hang_up()
