"""All that it takes to resume a match: the latest checkpoint, and the ticks that it asks for."""

from dataclasses import dataclass

from salvo import v1

# Checkpoints are spaced so as to add little to the traffic.
_LEAST_TICKS = 32
_SENT_BYTES_PER_CHECKPOINT_BYTE = 20

_WANT_CHECKPOINT = v1.PlayRequest(want_checkpoint=True).SerializeToString()


@dataclass(eq=False)
class Tick:
    payload: bytes
    may_need_meshes: bool
    has_meshes: bool
    wants_checkpoint: bool
    response: v1.PlayResponse | None = None


def tick_of(request: v1.PlayRequest) -> Tick:
    return Tick(
        request.SerializeToString(),
        request.HasField("setup") or request.HasField("resume") or bool(request.add_bodies),
        bool(request.setup.meshes or request.add_meshes),
        request.want_checkpoint,
    )


class Journal:
    def __init__(self) -> None:
        self.resumption: list[Tick] = []
        """What to send a new stream before anything else."""
        self._checkpoint_bytes = self._sent_ticks = self._sent_bytes = 0

    def prepare(self, request: v1.PlayRequest) -> Tick:
        """Asks for a checkpoint, if one is due."""
        tick = tick_of(request)
        self._sent_ticks += 1
        self._sent_bytes += len(tick.payload)
        least_bytes = _SENT_BYTES_PER_CHECKPOINT_BYTE * self._checkpoint_bytes
        if self._sent_ticks >= _LEAST_TICKS and self._sent_bytes >= least_bytes:
            tick.payload += _WANT_CHECKPOINT  # On the wire, joining messages merges them.
            self._sent_ticks = self._sent_bytes = 0
        return tick

    def note(self, tick: Tick, response: v1.PlayResponse) -> None:
        """For each tick that succeeded, in order."""
        self.resumption.append(Tick(tick.payload, tick.may_need_meshes, tick.has_meshes, False))
        if response.HasField("checkpoint"):
            self._checkpoint_bytes = response.checkpoint.ByteSize()
            dropped = len(self.resumption) - response.checkpoint.ticks_to_keep
            self.resumption[:dropped] = [tick_of(v1.PlayRequest(resume=response.checkpoint))]
