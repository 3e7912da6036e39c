"""One call's deadline, and its retries on servers that cannot be reached."""

import math
import time

from grpc import StatusCode

from salvo._errors import RpcError, error_for
from salvo._settings import Settings
from salvo._transport import Transport

_FIRST_PAUSE_SECONDS = 0.02
_LONGEST_PAUSE_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 1e6  # gRPC and the queues overflow on much more.


class Attempts:
    def __init__(self, settings: Settings, transport: Transport, timeout: float | None) -> None:
        self._settings = settings
        self._transport = transport
        self._timeout = settings.timeout if timeout is None else timeout
        self._deadline = math.inf if self._timeout is None else time.monotonic() + self._timeout
        self._give_up = math.inf
        self._pause_seconds = _FIRST_PAUSE_SECONDS
        self._failures = 0

    def seconds_left(self, at_most: float = math.inf) -> float | None:
        """None if there is no end."""
        seconds = min(self._deadline - time.monotonic(), at_most)
        return None if seconds > _LONGEST_WAIT_SECONDS else max(seconds, 0)

    def overdue(self, address: str) -> RpcError:
        within = "in time" if self._timeout is None else f"within {self._timeout:g} s"
        return error_for(StatusCode.DEADLINE_EXCEEDED, f"no answer from {address} {within}")

    async def failed(self, address: str, error: RpcError) -> None:
        """Returns when it is time to try the next address, or raises if it is time to stop."""
        now = time.monotonic()
        if now >= self._deadline:
            raise self.overdue(address) from error
        self._give_up = min(self._give_up, now + self._settings.retry_seconds)
        self._failures += 1
        if self._failures % len(self._settings.addresses):
            return
        if min(self._give_up, self._deadline) <= now + self._pause_seconds:
            raise error_for(StatusCode.UNAVAILABLE, f"no answer from {address}: {error}") from None
        await self._transport.sleep(self._pause_seconds)
        self._pause_seconds = min(2 * self._pause_seconds, _LONGEST_PAUSE_SECONDS)
