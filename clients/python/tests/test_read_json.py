import json
import re
import subprocess

import pytest
from world import REPOSITORY

import salvo
from salvo import v1

CLEAN = '{"setup": {"weapons": {"épée//": {\n"range": 9,\n"recoil": {"top_degrees": 2}}}}}\n'
WEAPON = v1.Weapon(range=9, recoil=v1.Recoil(top_degrees=2))


def read(tmp_path, data):
    path = tmp_path / "file.json"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return salvo.read_json(path, v1.FireRequest)


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.replace("\n", " // a note\r\n"),
        CLEAN.replace("\n", " // a note\r"),
        CLEAN.replace(": ", ": /* a\n note */ "),
        CLEAN.replace("}", ",}"),
        CLEAN.replace("top_degrees", "topDegrees"),
        CLEAN.replace("9", '"0.9e1", "spread": null'),
        json.dumps(json.loads(CLEAN)),
    ],
)
def test_a_file_as_people_save_it_is_the_clean_one(tmp_path, data):
    assert dict(read(tmp_path, data).setup.weapons) == {"épée//": WEAPON}


def test_a_map_may_hold_numbers(tmp_path):
    request = read(tmp_path, CLEAN.replace("9", '9, "zone_multipliers": {"head": 1.5}'))
    assert request.setup.weapons["épée//"].zone_multipliers == {"head": 1.5}


def test_whole_numbers_keep_all_their_bits(tmp_path):
    text = '{"setup": {"seed": 18446744073709551615, "recoil_seed": "1.8446744073709551614e19"}}'
    setup = read(tmp_path, text).setup
    assert (setup.seed, setup.recoil_seed) == (2**64 - 1, 2**64 - 2)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN.replace("range", "rnage"), 'line 2: .*no field "rnage"; did you mean "range"'),
        (CLEAN.replace("top_degrees", "top"), 'line 3: .*did you mean "top_degrees"'),
        (CLEAN.replace("range", "Range"), 'line 2: .*did you mean "range"'),
        (CLEAN.replace("range", "colour"), "line 2: .*it has range, damage, falloff"),
        (CLEAN.replace("2}", '2,\n"topDegrees": 3}'), "line 4: .*this field is given twice"),
        (CLEAN.replace('{"ép', '{"épée//": {},\n"ép'), "line 2: .*this key is given twice"),
        (CLEAN.replace("9", '"9,5"'), 'line 2: .*range: found "9,5", but expected a number'),
        (CLEAN.replace("9", "9,5"), "line 2: .*expected a field's name"),
        (CLEAN.replace("9", "1e39"), "line 2: .*number"),
        (CLEAN.replace("9", '9, "pellets": 1.5'), "line 2: .*expected a whole number"),
        (CLEAN.replace("9", '9, "pellets": -1'), "line 2: .*expected a whole number"),
        (CLEAN.replace("9", '9, "zone_multipliers": {"a": {}}'), r'line 2: .*"a"\]: .*a number'),
        (CLEAN.replace("9", '9, "falloff": {}'), r"line 2: .*expected a list"),
        (CLEAN.replace("9", '9, "falloff": [null]'), r"line 2: .*falloff\[0\]: expected an obj"),
        (CLEAN.replace("9", '9, "spread": {"ball": {}, "cone": {}}'), "line 2: .*only one of"),
        (CLEAN.replace('"range"', "“range”"), "line 2: .*straight double quotes"),
        (CLEAN.replace("9,", "9"), "line 3: .*expected a comma or }"),
        (CLEAN.replace("é", "\\ud800"), "line 1: .*"),
        (CLEAN.encode("cp1252"), "line 1: this is not valid UTF-8"),
        (CLEAN[:-3], "line 3: .*the file ends too early"),
        (CLEAN + "{}", "line 4: more text follows"),
        ('{"detail": "HITS"}', 'line 1: .*did you mean "DETAIL_HITS"'),
        ('{"setup": {"seed": "12x"}}', "line 1: setup.seed: expected a whole number"),
        ("[" * 5000, "line 1: "),
        (" \n", "the file is empty"),
    ],
)
def test_a_fault_is_reported_as_the_salvo_program_does(program, tmp_path, data, message):
    with pytest.raises(salvo.FileError, match=message):
        read(tmp_path, data)
    command = [program, "fire", "--backend", "reference", tmp_path / "file.json"]
    theirs = subprocess.run(command, capture_output=True, text=True, check=False)
    assert re.search(message, theirs.stderr)


def test_an_example_request_gives_the_answer_in_its_comment(server):
    request = salvo.read_json(REPOSITORY / "examples/requests/unreal-shotgun.json", v1.FireRequest)
    with salvo.Client(server.address) as client:
        assert client.fire(request).results[0].damage[1].amount == 150


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("1.000000059604644775390625", 1),  # Halfway to the next float, so it goes to the even one.
        ("1.000000059604644775390626", 1 + 2**-23),
        ("1.000000178813934326171874", 1 + 2**-23),
        ("-1.000000059604644775390626", -1 - 2**-23),
        ("1e-99999999999999999999", 0),
    ],
)
def test_a_float_is_rounded_once(tmp_path, text, nearest):
    path = tmp_path / "vector.json"
    path.write_text(f'{{"x": {text}}}')
    assert salvo.read_json(path, v1.Vec3).x == nearest
