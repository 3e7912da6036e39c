"""The single calls, for both clients: failing over, and sending meshes again."""

import threading
from collections.abc import Iterable, Mapping
from typing import TypeVar

from google.protobuf.message import Message

from salvo import v1
from salvo._attempts import Attempts
from salvo._errors import DeadlineExceededError, MeshNotFoundError, SalvoError, UnavailableError
from salvo._settings import Settings
from salvo._transport import Channel, Transport

Response = TypeVar("Response", bound=Message)
RequestWithSetup = v1.FireRequest | v1.CastRequest | v1.SightRequest | v1.EstimateRequest


def meshes_for(
    known: Mapping[str, v1.Mesh],
    setup: v1.Setup,
    more_bodies: Iterable[v1.Body] = (),
    more_ids: Iterable[str] = (),
) -> list[v1.Mesh]:
    """All known meshes that are named there: a retry may reach a server that has none of them."""
    bodies = [*setup.bodies.values(), *more_bodies]
    ids = {setup.level, *more_ids, *(part.mesh for body in bodies for part in body.parts)}
    return [mesh for mesh in map(known.get, sorted(ids)) if mesh is not None]


class Caller:
    def __init__(self, settings: Settings, transport: Transport) -> None:
        self.settings = settings
        self.transport = transport
        self.meshes: dict[str, v1.Mesh] = {}
        self.preferred = 0
        """The index of the address to try first."""
        self._channels: dict[str, Channel] = {}
        self._lent: set[Channel] = set()
        self._closed = False
        self._lock = threading.Lock()

    def check_open(self) -> None:
        if self._closed:
            raise SalvoError("this client is closed")

    def lend_channel(self, address: str) -> Channel:
        """A connection of the borrower's own, which ends with the client at the latest."""
        with self._lock:
            self.check_open()
            channel = self.transport.connect(address)
            self._lent.add(channel)
            return channel

    async def take_back(self, channel: Channel) -> None:
        with self._lock:
            self._lent.discard(channel)
        await channel.close()

    async def close(self) -> None:
        with self._lock:
            self._closed = True
            channels = [*self._channels.values(), *self._lent]
            self._channels, self._lent = {}, set()
        for channel in channels:
            await channel.close()

    def pass_over(self, index: int) -> None:
        self.preferred = (index + 1) % len(self.settings.addresses)

    async def get_info(self, timeout: float | None) -> v1.GetInfoResponse:
        attempts = Attempts(self.settings, self.transport, timeout)
        return v1.GetInfoResponse.FromString(await self._call("GetInfo", b"", attempts))

    async def put_mesh(self, mesh: v1.Mesh, timeout: float | None) -> v1.PutMeshResponse:
        attempts = Attempts(self.settings, self.transport, timeout)
        request = v1.PutMeshRequest(mesh=mesh)
        answer = await self._call("PutMesh", request.SerializeToString(), attempts)
        response = v1.PutMeshResponse.FromString(answer)
        self.meshes[response.id] = request.mesh
        return response

    async def compute(
        self,
        method: str,
        request: RequestWithSetup,
        response_type: type[Response],
        timeout: float | None,
    ) -> Response:
        # Any message would serialize, and the server would misread it.
        if request.DESCRIPTOR.name != f"{method}Request":
            raise TypeError(f"expected a {method}Request, not a {type(request).__name__}")
        return response_type.FromString(await self.compute_bytes(method, request, timeout))

    async def compute_bytes(
        self, method: str, request: RequestWithSetup, timeout: float | None, columns: bytes = b""
    ) -> bytes:
        """`columns` are more of the request's fields. On the wire, joining messages merges them."""
        attempts = Attempts(self.settings, self.transport, timeout)
        payload = request.SerializeToString() + columns
        try:
            return await self._call(method, payload, attempts)
        except MeshNotFoundError:
            meshes = meshes_for(self.meshes, request.setup)
            if not meshes:
                raise
        payload += type(request)(setup=v1.Setup(meshes=meshes)).SerializeToString()
        return await self._call(method, payload, attempts)

    async def _call(self, method: str, payload: bytes, attempts: Attempts) -> bytes:
        while True:
            index = self.preferred
            address = self.settings.addresses[index]
            try:
                return await self._channel(address).call(method, payload, attempts.seconds_left())
            except DeadlineExceededError:
                self.pass_over(index)
                raise attempts.overdue(address) from None
            except UnavailableError as error:
                self.pass_over(index)
                await attempts.failed(address, error)

    def _channel(self, address: str) -> Channel:
        with self._lock:
            self.check_open()
            if address not in self._channels:
                self._channels[address] = self.transport.connect(address)
            return self._channels[address]
