"""The blocking client."""

import threading
from collections.abc import Iterable, Sequence
from typing import Self

from numpy.typing import ArrayLike

from salvo import v1
from salvo._arrays import CastResult, ray_columns, read_cast
from salvo._blocking_transport import BlockingTransport, finish
from salvo._caller import Caller
from salvo._match_link import MatchLink
from salvo._settings import DEFAULT_ADDRESS, Settings, Tls


class Match:
    """One match, from `Client.play`. It moves to a new stream whenever it loses one."""

    def __init__(self, link: MatchLink) -> None:
        self._link = link
        self._turn = threading.Lock()

    def tick(self, request: v1.PlayRequest, *, timeout: float | None = None) -> v1.PlayResponse:
        """Sends a tick and returns its answer. One that raises leaves the match as it was."""
        with self._turn:
            return finish(self._link.tick(request, timeout))

    def send(self, request: v1.PlayRequest, *, timeout: float | None = None) -> None:
        """Sends a tick without waiting for its answer. One that raises is not in the match."""
        with self._turn:
            finish(self._link.send(request, timeout))

    def receive(self, *, timeout: float | None = None) -> v1.PlayResponse:
        """The next answer to `send`. If it raises, the match goes on without that tick."""
        with self._turn:
            return finish(self._link.receive(timeout))

    @property
    def streams_opened(self) -> int:
        """How many streams the match has been on."""
        return self._link.streams_opened

    def close(self) -> None:
        with self._turn:
            finish(self._link.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Client:
    """Calls a Salvo server. Threads may share one.

    Args:
        address: `HOST:PORT`, or several to fail over between.
        tls: Turns TLS on.
        token: Sent with each call, as a bearer token.
        insecure: Lets the token go to another machine without TLS.
        timeout: Seconds for a call or tick, retries included; None for no end. A call's own
            `timeout` takes its place.
        retry_seconds: How long to keep trying while no server can be reached.
    """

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
        self._caller = Caller(settings, BlockingTransport(settings))

    def get_info(self, *, timeout: float | None = None) -> v1.GetInfoResponse:
        """The server's version, backend and limits."""
        return finish(self._caller.get_info(timeout))

    def put_mesh(self, mesh: v1.Mesh, *, timeout: float | None = None) -> v1.PutMeshResponse:
        """Stores a mesh, and keeps a copy to send to any server that lacks it."""
        return finish(self._caller.put_mesh(mesh, timeout))

    def forget_mesh(self, mesh_id: str) -> None:
        """Frees the copy that `put_mesh` kept."""
        self._caller.meshes.pop(mesh_id, None)

    def fire(self, request: v1.FireRequest, *, timeout: float | None = None) -> v1.FireResponse:
        """Resolves a batch of shots. An invalid shot is a result with `STATUS_INVALID`."""
        return finish(self._caller.compute("Fire", request, v1.FireResponse, timeout))

    def sight(self, request: v1.SightRequest, *, timeout: float | None = None) -> v1.SightResponse:
        """Says who sees whom."""
        return finish(self._caller.compute("Sight", request, v1.SightResponse, timeout))

    def estimate(
        self, request: v1.EstimateRequest, *, timeout: float | None = None
    ) -> v1.EstimateResponse:
        """Measures hit chances and time to kill."""
        return finish(self._caller.compute("Estimate", request, v1.EstimateResponse, timeout))

    def cast(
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
        answer = finish(self._caller.compute_bytes("Cast", request, timeout, columns))
        return read_cast(answer, shape)

    def play(self, *, stall_seconds: float = 2) -> Match:
        """Starts a match. It leaves a server that is silent for `stall_seconds`."""
        return Match(MatchLink(self._caller, stall_seconds))

    def close(self) -> None:
        """Ends its calls and matches."""
        finish(self._caller.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
