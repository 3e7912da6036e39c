"""The weapons and bodies in the files that the user names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from salvo import FileError, SalvoError, v1
from salvo._json_message import quoted, suggest, to_message
from salvo._json_text import Value, display_name, parse_file
from salvo._report.conditions import DEFAULT_ROUNDS, DEFAULT_RPM

T = TypeVar("T")


@dataclass(frozen=True)
class WeaponFile:
    name: str
    setup: v1.Setup
    weapon_names: list[str]
    """In the file's order, which the setup's map does not keep."""


@dataclass
class Entry:
    """One weapon of the report."""

    name: str
    label: str
    """The name, and its file if that is needed to tell it from another."""
    file: str
    weapon: v1.Weapon
    rpm: float = DEFAULT_RPM
    is_rpm_assumed: bool = True
    rounds: int = DEFAULT_ROUNDS
    is_rounds_assumed: bool = False
    magazine: int | None = None
    reload_seconds: float = 0

    @property
    def unbroken_rounds(self) -> int:
        """Those of the burst that come before a reload."""
        return min(self.rounds, self.magazine or self.rounds)

    @property
    def round_interval_seconds(self) -> float:
        return 60 / self.rpm


def _member(value: Value | None, name: str) -> Value | None:
    pairs = zip(value.keys, value.items, strict=False) if value else ()
    return next((item for key, item in pairs if key.text == name), None)


def read_weapon_file(path: str) -> WeaponFile:
    """The file is a setup, or a request that has one."""
    root = parse_file(path)
    if _member(root, "scenarios"):
        setup = to_message(root, v1.EstimateRequest, path).setup
    elif _member(root, "setup"):
        setup = to_message(root, v1.FireRequest, path).setup
    elif _member(root, "range"):
        raise FileError(
            f"{display_name(path)}: a weapon needs a name: "
            'write {"weapons": {"NAME": {"range": ...}}}'
        )
    else:
        setup = to_message(root, v1.Setup, path)
    weapons = _member(_member(root, "setup") or root, "weapons")
    if not setup.weapons and not setup.bodies:
        raise FileError(
            f"{display_name(path)}: it has no weapons; "
            'the least is {"weapons": {"rifle": {"range": 100, "damage": 30}}}'
        )
    return WeaponFile(
        display_name(path), setup, [key.text for key in weapons.keys] if weapons else []
    )


def list_entries(files: Sequence[WeaponFile]) -> list[Entry]:
    entries = [
        Entry(name, name, file.name, file.setup.weapons[name], is_rounds_assumed=True)
        for file in files
        for name in file.weapon_names
    ]
    if not entries:
        raise FileError(f"{files[0].name}: it has no weapons")
    for describe in (lambda file: Path(file).stem, str):
        counts = Counter(entry.label for entry in entries)
        for entry in entries:
            if counts[entry.label] > 1:
                entry.label = f"{entry.name} ({describe(entry.file)})"
    return entries


def named(entries: Sequence[Entry], name: str, option: str) -> list[Entry]:
    found = [entry for entry in entries if name in (entry.name, entry.label)]
    if not found:
        hint = suggest(name, [entry.label for entry in entries])
        raise SalvoError(f"{option}: the report has no weapon {quoted(name)}; {hint}")
    return found


def assignments(
    entries: Sequence[Entry], values: Iterable[tuple[str | None, T]], option: str
) -> list[tuple[Entry, T]]:
    """Those for all weapons come first, so that a named one has the last word."""
    return [
        (entry, value)
        for name, value in sorted(values, key=lambda pair: pair[0] is not None)
        for entry in (entries if name is None else named(entries, name, option))
    ]
