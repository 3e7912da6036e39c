"""The asyncio client."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Self

from numpy.typing import ArrayLike

from salvo import v1
from salvo._arrays import CastResult, ray_columns, read_cast
from salvo._asyncio_transport import AsyncioTransport
from salvo._caller import Caller
from salvo._match_link import MatchLink
from salvo._settings import DEFAULT_ADDRESS, Settings, Tls


class AsyncMatch:
    """One match, from `AsyncClient.play`. It moves to a new stream whenever it loses one."""

    def __init__(self, link: MatchLink) -> None:
        self._link = link
        self._turn = asyncio.Lock()

    async def tick(
        self, request: v1.PlayRequest, *, timeout: float | None = None
    ) -> v1.PlayResponse:
        """Sends a tick and returns its answer. Ticks that overlap take their turns in order.

        One that raises or is cancelled leaves the match as it was.
        """
        async with self._turn:
            return await self._link.tick(request, timeout)

    async def send(self, request: v1.PlayRequest, *, timeout: float | None = None) -> None:
        """Sends a tick without waiting for its answer. One that raises is not in the match."""
        async with self._turn:
            await self._link.send(request, timeout)

    async def receive(self, *, timeout: float | None = None) -> v1.PlayResponse:
        """The next answer to `send`. If it raises, the match goes on without that tick."""
        async with self._turn:
            return await self._link.receive(timeout)

    @property
    def streams_opened(self) -> int:
        """How many streams the match has been on."""
        return self._link.streams_opened

    async def close(self) -> None:
        async with self._turn:
            await self._link.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class AsyncClient:
    """`Client` for asyncio, with the same arguments. It belongs to one event loop."""

    def __init__(
        self,
        address: str | Sequence[str] = DEFAULT_ADDRESS,
        *,
        tls: Tls | None = None,
        token: str | None = None,
        insecure: bool = False,
        timeout: float | None = 60,
        retry_seconds: float = 5,
    ) -> None:
        settings = Settings(address, tls, token, insecure, timeout, retry_seconds)
        self._caller = Caller(settings, AsyncioTransport(settings))

    async def get_info(self, *, timeout: float | None = None) -> v1.GetInfoResponse:
        """The server's version, backend and limits."""
        return await self._caller.get_info(timeout)

    async def put_mesh(self, mesh: v1.Mesh, *, timeout: float | None = None) -> v1.PutMeshResponse:
        """Stores a mesh, and keeps a copy to send to any server that lacks it."""
        return await self._caller.put_mesh(mesh, timeout)

    def forget_mesh(self, mesh_id: str) -> None:
        """Frees the copy that `put_mesh` kept."""
        self._caller.meshes.pop(mesh_id, None)

    async def fire(
        self, request: v1.FireRequest, *, timeout: float | None = None
    ) -> v1.FireResponse:
        """Resolves a batch of shots. An invalid shot is a result with `STATUS_INVALID`."""
        return await self._caller.compute("Fire", request, v1.FireResponse, timeout)

    async def sight(
        self, request: v1.SightRequest, *, timeout: float | None = None
    ) -> v1.SightResponse:
        """Says who sees whom."""
        return await self._caller.compute("Sight", request, v1.SightResponse, timeout)

    async def estimate(
        self, request: v1.EstimateRequest, *, timeout: float | None = None
    ) -> v1.EstimateResponse:
        """Measures hit chances and time to kill."""
        return await self._caller.compute("Estimate", request, v1.EstimateResponse, timeout)

    async def cast(
        self,
        setup: v1.Setup,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        ranges: ArrayLike | None = None,
        snapshots: Iterable[v1.Snapshot] = (),
        view_time: float | None = None,
        min_distance: float = 0,
        ignore: Iterable[int] = (),
        any_hit: bool = False,
        role_mask: int | None = None,
        with_materials: bool = False,
        radius: float = 0,
        timeout: float | None = None,
    ) -> CastResult:
        """Traces rays. `origins` and `directions` have the shape (..., 3), and are broadcast."""
        request = v1.CastRequest(
            setup=setup,
            snapshots=snapshots,
            view_time=view_time,
            min_distance=min_distance,
            ignore=ignore,
            any_hit=any_hit,
            role_mask=role_mask,
            with_materials=with_materials,
            radius=radius,
        )
        columns, shape = ray_columns(origins, directions, ranges)
        answer = await self._caller.compute_bytes("Cast", request, timeout, columns)
        return read_cast(answer, shape)

    def play(self, *, stall_seconds: float = 2) -> AsyncMatch:
        """Starts a match. It leaves a server that is silent for `stall_seconds`."""
        return AsyncMatch(MatchLink(self._caller, stall_seconds))

    async def close(self) -> None:
        """Ends its calls and matches."""
        await self._caller.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
