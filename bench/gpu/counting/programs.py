"""Runs the project's programs."""

import pathlib
import subprocess
from typing import Any

Json = dict[str, Any]

ROOT = pathlib.Path(__file__).resolve().parents[3]
EMULATOR = str(ROOT / "tests/emulator/run")


class CountError(Exception):
    """There is nothing to count, for a reason that the message gives."""


def run(command: list[str], text: str | None = None) -> str:
    """Returns the standard output of a command that must succeed."""
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode != 0:
        raise CountError(f"{' '.join(command)} failed:\n{(done.stderr or done.stdout)[-2000:]}")
    return done.stdout


def release_program(target: str) -> str:
    """Returns the path of a program in build/release, which is built if it is missing."""
    path = ROOT / "build/release" / target
    if not path.exists():
        subprocess.run([ROOT / "scripts/build", "release", target], check=True)
    return str(path)
