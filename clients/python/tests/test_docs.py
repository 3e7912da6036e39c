import re
import shutil
import subprocess

import pytest
from world import REPOSITORY

from salvo._report.options import make_parser


@pytest.mark.parametrize("page", ["docs/python.md", "clients/python/README.md"])
def test_the_examples_run(server, page):
    blocks = re.findall(r"```python\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks).replace("127.0.0.1:50051", server.address), {})


def test_the_tutorial_runs(server, program, tmp_path, monkeypatch, capsys):
    page = (REPOSITORY / "docs/tutorial.md").read_text()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(REPOSITORY / "examples")
    (tmp_path / "map.obj").write_text("v -99 0 99\nv 99 0 99\nv 0 0 -99\nf 1 2 3\n")
    shutil.copy(REPOSITORY / "tests/fuzz/seeds/skinned.gltf", "soldier.glb")
    for command in re.findall(r"^salvo ((?:convert|hitboxes) .*)", page, re.MULTILINE):
        subprocess.run([program, *command.replace("map.glb", "map.obj").split()], check=True)
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec("\n".join(blocks).replace("127.0.0.1:50051", server.address), {})
    lines = capsys.readouterr().out.splitlines()
    assert f"    {lines[0]}\n" in page
    assert lines[-1].startswith("tick 320: player 2"), "the blast, four seconds after tick 64"


def test_the_manual_has_every_option_of_the_report():
    def options_in(text):
        return set(re.findall(r"--[a-z][a-z-]+", text))

    manual = (REPOSITORY / "docs/weapon-report.md").read_text()
    assert options_in(make_parser().format_help()) - options_in(manual) == {
        "--help",
        "--output",
        "--version",
    }
