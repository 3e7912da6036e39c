import os
import select
import signal

import grpc

TIMEOUT_SECONDS = 60
"""Long, so that a busy machine is not mistaken for a stalled server."""

_NOT_SERVING = b"\x08\x02"  # A serialized HealthCheckResponse.


def freeze(server):
    os.kill(server.pid, signal.SIGSTOP)
    os.waitid(os.P_PID, server.pid, os.WSTOPPED)


def start_draining(server):
    """Returns once the server's health says that it is draining."""
    with grpc.insecure_channel(server.address) as channel:
        states = channel.unary_stream("/grpc.health.v1.Health/Watch")(b"", timeout=TIMEOUT_SECONDS)
        next(states)
        os.kill(server.pid, signal.SIGTERM)
        assert next(states) == _NOT_SERVING


def wait_for_exit(pid):
    """Of any process, not only a child."""
    try:
        exited = os.pidfd_open(pid)
    except ProcessLookupError:
        return
    try:
        assert select.select([exited], [], [], TIMEOUT_SECONDS)[0]
    finally:
        os.close(exited)
