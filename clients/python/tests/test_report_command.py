import base64
import csv
import io
import json
import os
import pty
import signal
import subprocess
import sys
import termios
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from processes import wait_for_exit
from world import REPOSITORY

from salvo._report.command import main

COMMAND = Path(sys.executable).with_name("salvo-report")
QUICK = ["--trials", "20", "--ranges", "10"]
RIFLE = {"range": 100, "damage": 30}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.attributes = set(), [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data.strip())

    @property
    def addresses(self):
        return [value for name, value in self.attributes if name in ("src", "href")]

    def embedded(self, media_type):
        start = f"data:{media_type};base64,"
        found = (address for address in self.addresses if address.startswith(start))
        return [base64.b64decode(address.removeprefix(start)) for address in found]


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def report(server):
    return lambda *arguments: main(
        ["-o", "page.html", "--server", server.address, *QUICK, *map(str, arguments)]
    )


def write_weapons(name, weapons, **more):
    Path(name).write_text(json.dumps({"weapons": weapons, **more}))
    return name


def rows_at(distance, path="table.csv"):
    text = Path(path).read_text(encoding="utf-8-sig")
    rows = csv.DictReader(io.StringIO(text))
    return {row["weapon"]: row for row in rows if row["distance"] == distance}


def test_names_stay_text_in_the_page_the_charts_and_the_table(report):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =2"]
    others = ["<script>", "$x$", r"$\oops{$", "_hidden", '"><img src=x>', "{{7*7}}", "步枪", "a;=1"]
    weapons = write_weapons("names.json", dict.fromkeys([*formulas, *others, "bell\a"], RIFLE))
    assert (
        report(weapons, "--csv", "table.csv", "--title", "</title><script>", "--rpm", "=1+1=60")
        == 0
    )

    page = Page("page.html")
    assert "script" not in page.tags
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    shown = {name.strip() for name in (*formulas, *others, "bell\ufffd")}
    assert {*shown, "</title><script>"} <= set(page.texts)
    charts = page.embedded("image/svg+xml")
    assert len(charts) == 4
    for chart in charts:
        assert shown <= {text.strip() for text in ElementTree.fromstring(chart).itertext()}

    rows = rows_at("10")
    assert list(rows) == [*("'" + name for name in formulas), *others, "bell\a"]
    assert rows["'=1+1"]["median_kill_seconds"] == "3"
    assert b'\n"a;=1",' in Path("table.csv").read_bytes()
    assert page.embedded("text/csv") == [Path("table.csv").read_bytes()]


def test_one_weapon_in_two_files_is_compared_with_itself(report, capsys):
    before = write_weapons("before.json", {"rifle": RIFLE, "spare": RIFLE})
    after = write_weapons("after.json", {"rifle": RIFLE | {"damage": 50}})
    rates = ["--rpm", "rifle (after)=120", "--rpm", "60"]
    assert report(before, *rates, after, "--weapon", "rifle", "--csv", "table.csv") == 0
    seconds = {name: row["median_kill_seconds"] for name, row in rows_at("10").items()}
    assert seconds == {"rifle (before)": "3", "rifle (after)": "0.5"}
    assert {"3.00\xa0s", "0.50\xa0s"} <= set(Page("page.html").texts)
    assert capsys.readouterr().err == ""


def test_a_request_in_centimetres_with_its_own_body(report):
    request = REPOSITORY / "examples/requests/unreal-shotgun.json"
    given = ["--unit", "cm", "--body", "player", "--ranges", "100,20000", "--csv", "table.csv"]
    assert report(request, *given) == 0
    assert rows_at("100")["shotgun"]["mean_damage"] == "200"  # 34 cm covers all 11.3 degrees.
    assert rows_at("20000")["shotgun"]["difficulty"] == "impossible"
    assert "out of range" in Page("page.html").texts


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ('{"weapons": {"a": {\n"rang": 1}}}', [], 'w.json, line 2: weapons["a"]: Weapon has no'),
        ('{"weapons": {"a": {"damage": 1}}}', [], 'w.json: weapons["a"].range must be above 0'),
        ('{"range": 1}', [], "w.json: a weapon needs a name"),
        ("{}", [], "w.json: it has no weapons"),
        (None, ["lost.json"], "lost.json: cannot be read"),
        (None, ["--rpm", "rifel=60"], 'no weapon "rifel"; did you mean "rifle"?'),
        (None, ["--body", "orc"], 'no body "orc"'),
        (None, ["-o", "w.json"], "w.json: this looks like a weapon file"),
        (None, ["--csv", "page.html"], "another output"),
        (None, ["-o", "no/page.html"], "its folder does not exist"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(report, capsys, text, arguments, message):
    text = text or json.dumps({"weapons": {"rifle": RIFLE}})
    Path("w.json").write_text(text)
    assert report("w.json", *arguments) == 1
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"w.json": text}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "there is no `salvo` on PATH"),
        (["--salvo", "./lost"], "cannot start ./lost"),
        (["--salvo", "./broken"], "did not start serving: out of luck"),
    ],
)
def test_a_server_that_does_not_start_is_explained(monkeypatch, capsys, arguments, message):
    monkeypatch.setenv("PATH", "")
    Path("broken").write_text("#!/bin/sh\necho out of luck >&2\n")
    Path("broken").chmod(0o755)
    assert main([write_weapons("w.json", {"rifle": RIFLE}), "-o", "page.html", *arguments]) == 1
    assert message in capsys.readouterr().err


@pytest.fixture
def start_command(program, tmp_path):
    """With a `salvo` on PATH that notes its process id."""
    Path("salvo").write_text(
        f'#!/bin/sh\necho $$ >pid.new; mv pid.new pid; exec "{program}" "$@"\n'
    )
    Path("salvo").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    return lambda *arguments, **options: subprocess.Popen(
        [COMMAND, "-o", "page.html", *arguments], env=environment, **options
    )


def open_terminal():
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(its_end, (24, 80))
    return terminal, its_end


def read_terminal(terminal, until=None):
    shown = b""
    with suppress(OSError):  # Which is how a terminal ends.
        while not (until and until in shown) and (more := os.read(terminal, 4096)):
            shown += more
    return shown


def server_pid():
    return int(Path("pid").read_text())


def test_the_command_draws_every_kind_of_picture_with_progress_and_stops_its_server(start_command):
    names = ("assault-rifle", "hand-cannon", "tactical-carbine")
    terminal, its_end = open_terminal()
    files = (REPOSITORY / f"examples/weapons/{name}.json" for name in names)
    command = start_command(*files, *QUICK, stderr=its_end)
    os.close(its_end)
    shown = read_terminal(terminal)
    os.close(terminal)
    assert command.wait() == 0
    assert b"Firing:" in shown
    assert b"assume 600 rounds a minute" in shown
    assert not Path(f"/proc/{server_pid()}").exists()
    page = Page("page.html")
    assert {"Recoil diamond", "Recoil through a burst", "critical 0.6°", "graze"} <= set(page.texts)
    assert len(page.embedded("image/png")) == 6


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_server_stops_when_the_command_is_stopped(start_command, stop):
    # Tests that run in the background ignore SIGINT, and so would the command.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    weapons = REPOSITORY / "examples/weapons/shotgun.json"
    terminal, its_end = open_terminal()
    with start_command(weapons, "--trials", "100000", stderr=its_end) as command:
        os.close(its_end)
        try:
            assert b"Firing:" in read_terminal(terminal, until=b"Firing:")
        finally:
            command.send_signal(stop)
        assert b"Traceback" not in read_terminal(terminal)
    os.close(terminal)
    wait_for_exit(server_pid())
    assert not Path("page.html").exists()
