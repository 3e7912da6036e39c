"""Reads what `salvo serve --record` writes. docs/replay.md has the format."""

import os
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

from google.protobuf.message import DecodeError

from salvo import v1
from salvo._errors import FileError

_MAGIC, _FORMAT_VERSION = b"SALVOREC", 1
_MESH, _START, _TICK, _END = 1, 2, 3, 4
_FILE_HEADER = struct.Struct("<8sI")
_RECORD_HEADER = struct.Struct("<IQ")
_CHECKSUM = struct.Struct("<I")
_START_NUMBERS = struct.Struct("<Iq")
_TICK_NUMBERS = struct.Struct("<IIQ")
_LEAST_BLANK_BYTES = 16


@dataclass(frozen=True)
class RecordedTick:
    request: v1.PlayRequest
    """Without its meshes. If the tick failed, it has only `tick` and each shot's id and shooter."""
    response: v1.PlayResponse
    meshes: tuple[v1.Mesh, ...]
    """Those that this tick is the first to name."""


@dataclass(frozen=True)
class RecordedShot:
    tick: int
    shot: v1.Shot
    result: v1.ShotResult
    """A projectile's damage is not here, but in the `flights` of this and later ticks."""


class _Records:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name
        self._size = os.fstat(file.fileno()).st_size
        self._offset = 0
        header = file.read(_FILE_HEADER.size)
        if len(header) < _FILE_HEADER.size or not header.startswith(_MAGIC):
            raise FileError(f"{name}: this is not a Salvo recording")
        if (version := _FILE_HEADER.unpack(header)[1]) != _FORMAT_VERSION:
            raise FileError(
                f"{name}: this recording has format version {version}, "
                f"and this client reads up to {_FORMAT_VERSION}"
            )
        self._checksum = zlib.crc32(header)

    def next(self) -> tuple[int, bytes] | None:
        """None when no whole record is left."""
        self._offset = self._file.tell()
        if (header := self._checked(_RECORD_HEADER.size)) is None:
            return None
        kind, length = _RECORD_HEADER.unpack(header)
        content = self._checked(length)
        return None if content is None else (kind, content)

    def damage(self, problem: str) -> FileError:
        return FileError(
            f"{self._name}: the file is damaged: the record at byte {self._offset} {problem}"
        )

    def _checked(self, length: int) -> bytes | None:
        if length + _CHECKSUM.size > self._size - self._file.tell():
            return None
        content = self._file.read(length)
        self._checksum = zlib.crc32(content, self._checksum)
        if self._file.read(_CHECKSUM.size) == _CHECKSUM.pack(self._checksum):
            return content
        # After a power cut, a file may have its length but zeros for its last blocks.
        if self._size - self._file.seek(-1, os.SEEK_CUR) >= _LEAST_BLANK_BYTES and not any(
            block.strip(b"\0") for block in iter(lambda: self._file.read(65536), b"")
        ):
            return None
        raise self.damage("fails its checksum")


class Recording:
    """One stream's recording. It reads a tick at a time, so any length fits in memory.

    Raises:
        FileError: The file cannot be read. Damage is raised after the ticks before it.
    """

    results_version: int
    salvo_version: str
    started: datetime
    why_incomplete: str | None = None
    """Once all ticks have been read: why the file ends before the stream did, if it does."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        with self._open() as file:
            records = _Records(file, str(self._path))
            if (record := records.next()) is None:
                raise FileError(f"{self._path}: the file is cut short before its first tick")
        kind, content = record
        if kind != _START or len(content) < _START_NUMBERS.size:
            raise records.damage("is not the start of a match")
        self.results_version, microseconds = _START_NUMBERS.unpack_from(content)
        self.salvo_version = content[_START_NUMBERS.size :].decode(errors="replace")
        try:
            self.started = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=microseconds)
        except OverflowError:
            raise records.damage("has no valid date") from None

    def ticks(self) -> Iterator[RecordedTick]:
        with self._open() as file:
            records = _Records(file, str(self._path))
            records.next()
            try:
                yield from self._ticks_of(records)
            except (DecodeError, struct.error):
                raise records.damage("does not parse") from None

    def shots(self, *, shooter: int | None = None) -> Iterator[RecordedShot]:
        """Each shot with its result, but for those of ticks that failed."""
        for tick in self.ticks():
            for shot, result in zip(tick.request.shots, tick.response.results, strict=False):
                if shooter in (None, shot.shooter):
                    yield RecordedShot(tick.request.tick, shot, result)

    def _ticks_of(self, records: _Records) -> Iterator[RecordedTick]:
        meshes: list[v1.Mesh] = []
        while (record := records.next()) is not None:
            kind, content = record
            if kind == _MESH:
                meshes.append(v1.Mesh.FromString(content))
            elif kind == _TICK:
                end = _TICK_NUMBERS.size + _TICK_NUMBERS.unpack_from(content)[2]
                request = v1.PlayRequest.FromString(content[_TICK_NUMBERS.size : end])
                yield RecordedTick(request, v1.PlayResponse.FromString(content[end:]), (*meshes,))
                meshes.clear()
            elif kind == _END:
                self.why_incomplete = content.decode(errors="replace") or None
                return
            else:
                raise records.damage("is of a kind that does not belong there")
        self.why_incomplete = "the file is cut short, or is still being written"

    def _open(self) -> BinaryIO:
        try:
            return self._path.open("rb")
        except OSError as error:
            raise FileError(f"{self._path}: cannot be read: {error.strerror}") from None
