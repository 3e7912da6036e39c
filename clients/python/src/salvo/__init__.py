"""A client for Salvo: hit resolution for shooter games. The messages are in `salvo.v1`."""

from salvo import v1
from salvo._arrays import CastResult, make_mesh, make_snapshot, mesh_id
from salvo._async_client import AsyncClient, AsyncMatch
from salvo._client import Client, Match
from salvo._errors import (
    AuthenticationError,
    DeadlineExceededError,
    FileError,
    InvalidRequestError,
    MeshNotFoundError,
    ResourceExhaustedError,
    RpcError,
    SalvoError,
    UnavailableError,
)
from salvo._json_message import read_json
from salvo._local_server import LocalServer
from salvo._recording import RecordedShot, RecordedTick, Recording
from salvo._settings import Tls

__all__ = [
    "AsyncClient",
    "AsyncMatch",
    "AuthenticationError",
    "CastResult",
    "Client",
    "DeadlineExceededError",
    "FileError",
    "InvalidRequestError",
    "LocalServer",
    "Match",
    "MeshNotFoundError",
    "RecordedShot",
    "RecordedTick",
    "Recording",
    "ResourceExhaustedError",
    "RpcError",
    "SalvoError",
    "Tls",
    "UnavailableError",
    "make_mesh",
    "make_snapshot",
    "mesh_id",
    "read_json",
    "v1",
]
