import json
import subprocess

import pytest
from google.protobuf import json_format
from world import REPOSITORY

import salvo
from salvo import v1

FIXTURE = REPOSITORY / "tests/store/fixtures/duel.salvo"


def test_a_released_recording_has_the_ticks_that_were_played():
    played = (REPOSITORY / "tests/store/duel.jsonl").read_text().splitlines()
    recording = salvo.Recording(FIXTURE)
    assert (recording.results_version, recording.salvo_version) == (1, "0.1.0")
    ticks = list(recording.ticks())
    # The tick that failed is not in this file.
    sent = [
        json_format.Parse(line, v1.PlayRequest()) for line in played if '"tick": 102' not in line
    ]
    assert [tick.request.shots for tick in ticks] == [request.shots for request in sent]
    assert isinstance(ticks[0].meshes[0], v1.Mesh)
    assert recording.why_incomplete is None


def test_its_shots_are_those_that_salvo_lists(program):
    listed = subprocess.check_output(
        [program, "replay", FIXTURE, "--shots", "--json", "--shooter", "3"]
    )
    shots = list(salvo.Recording(FIXTURE).shots(shooter=3))
    assert shots
    assert [(row["tick"], row["shot"], row["damage"]) for row in json.loads(listed)] == [
        (each.tick, each.shot.id, sum(damage.amount for damage in each.result.damage))
        for each in shots
        if each.result.status != v1.STATUS_INVALID and not each.shot.dry
    ]


@pytest.mark.parametrize("zeros", [0, 4096])
def test_a_file_that_is_cut_short_gives_its_whole_ticks(tmp_path, zeros):
    (tmp_path / "cut").write_bytes(FIXTURE.read_bytes()[:-30] + bytes(zeros))
    recording = salvo.Recording(tmp_path / "cut")
    assert list(recording.ticks()) == list(salvo.Recording(FIXTURE).ticks())[:-1]
    assert "cut short" in recording.why_incomplete


def test_any_changed_byte_is_reported(tmp_path):
    whole = FIXTURE.read_bytes()
    for offset in range(0, len(whole), 7):
        changed = tmp_path / str(offset)
        changed.write_bytes(whole[:offset] + bytes([whole[offset] ^ 1]) + whole[offset + 1 :])
        with pytest.raises(salvo.FileError, match=r"damaged|not a Salvo recording|format version"):
            list(salvo.Recording(changed).ticks())


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(salvo.FileError, match="absent: cannot be read"):
        salvo.Recording(tmp_path / "absent")
