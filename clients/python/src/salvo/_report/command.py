"""`salvo-report`, from its arguments to its files."""

import re
import shutil
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tqdm import tqdm

from salvo import Client, FileError, LocalServer, SalvoError, Tls
from salvo._json_text import read_text
from salvo._report import armoury
from salvo._report.armoury import Entry, WeaponFile
from salvo._report.conditions import DEFAULT_RPM, UNITS_PER_METRE
from salvo._report.findings import measure
from salvo._report.firing_range import FiringRange
from salvo._report.options import conditions_from, make_parser
from salvo._report.table import write_csv
from salvo._report.target import body_from, soldier, trace_silhouette

_CALL_SECONDS = 600
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"


def _choose_entries(files: Sequence[WeaponFile], options: Namespace) -> list[Entry]:
    entries = armoury.list_entries(files)
    for entry, rpm in armoury.assignments(entries, options.rpm, "--rpm"):
        entry.rpm, entry.is_rpm_assumed = rpm, False
    for entry, rounds in armoury.assignments(entries, options.rounds, "--rounds"):
        entry.rounds, entry.is_rounds_assumed = rounds, False
    chosen = [each for name in options.weapon for each in armoury.named(entries, name, "--weapon")]
    return list({entry.label: entry for entry in chosen}.values()) or entries


def _check_outputs(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    """Before the long wait, and so that no weapon file is overwritten by a typo."""
    taken = {Path(name).resolve() for name in inputs if name != "-"}
    for name in outputs:
        path = Path(name).resolve()
        if path in taken or path.suffix.lower() == ".json":
            raise FileError(f"{name}: this looks like a weapon file or another output")
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else "its folder does not exist"
            raise FileError(f"{name}: cannot be written: {cause}")
        taken.add(path)


def _write(name: str, content: bytes) -> None:
    try:
        if name == "-":
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        else:
            Path(name).write_bytes(content)
    except OSError as error:
        raise FileError(f"{name}: cannot be written: {error.strerror}") from None


def _read_token(name: str) -> str:
    for line in read_text(name).split("\n"):
        if token := re.sub(r"(^|\s)#.*", "", line).strip():
            return token
    raise FileError(f"{name}: it holds no token")


@contextmanager
def _connect(options: Namespace) -> Iterator[Client]:
    tls = None
    if options.tls or options.tls_ca or options.tls_cert or options.tls_key:
        tls = Tls(ca=options.tls_ca, cert=options.tls_cert, key=options.tls_key)
    with ExitStack() as cleanup:
        if (address := options.server) is None:
            if tls or options.token_file:
                raise SalvoError("TLS and tokens are for a server that --server names")
            if not (program := options.salvo or shutil.which("salvo")):
                raise SalvoError(
                    "there is no `salvo` on PATH: give its path with --salvo "
                    "(scripts/build leaves it at build/release/salvo), or use --server"
                )
            address = cleanup.enter_context(LocalServer(program)).address
        elif options.salvo:
            raise SalvoError("give either --server or --salvo")
        token = _read_token(options.token_file) if options.token_file else None
        try:
            client = Client(
                address, tls=tls, token=token, insecure=options.insecure, timeout=_CALL_SECONDS
            )
        except ValueError as error:
            raise SalvoError(error) from None
        yield cleanup.enter_context(client)


def _run(options: Namespace) -> None:
    conditions = conditions_from(options)
    files = [armoury.read_weapon_file(name) for name in dict.fromkeys(options.files)]
    entries = _choose_entries(files, options)
    built_in = soldier(UNITS_PER_METRE[conditions.unit])
    target = built_in if options.body is None else body_from(files, options.body)
    _check_outputs([options.output, *filter(None, [options.csv])], options.files)

    with _connect(options) as client:
        server = client.get_info(timeout=30)
        silhouette = trace_silhouette(client, target)
        ranges = [FiringRange(client, entry, target, conditions) for entry in entries]
        steps = sum(len(firing.curve_distances()) for firing in ranges)
        with tqdm(desc="Firing", total=steps, disable=None, leave=False, bar_format=_BAR) as bar:
            findings = [measure(client, firing, conditions, bar.update) for firing in ranges]

    # Matplotlib is slow to load, and a fault in a file should not wait for it.
    from salvo._report.page import Report, render_page

    csv = write_csv(findings, conditions.unit)
    report = Report(options.title, conditions, target, silhouette, findings, server, csv)
    with tqdm(
        desc="Drawing", total=len(entries), disable=None, leave=False, bar_format=_BAR
    ) as bar:
        page = render_page(report, bar.update)
    _write(options.output, page)
    if options.csv:
        _write(options.csv, csv)
    if any(entry.is_rpm_assumed for entry in entries):
        print(
            f"note: times to kill assume {DEFAULT_RPM} rounds a minute; "
            "set rounds_per_minute, or see --rpm",
            file=sys.stderr,
        )


def main(arguments: Sequence[str] | None = None) -> int:
    options = make_parser().parse_intermixed_args(arguments)
    try:
        _run(options)
    except SalvoError as error:
        print(f"salvo-report: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
