import json
import math
import subprocess
import urllib.error
import urllib.request

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from aiming import CHEST_HEIGHT, EYE_HEIGHT, HEAD_HEIGHT, point_at
from harness import PROGRAM, serving
from matches import MARKUP

WEAPONS = f"""// Tuned for the spring patch.
{{
  "weapons": {{
    "rifle": {{
      "range": 100,
      "damage": 30.0,  // Four to the chest.
      "rounds_per_minute": 600,
      /* Weak from afar. */
      "falloff": [{{"distance": 5, "scale": 1}}, {{"distance": 45, "scale": 0.9}}],
      "attachments": [{{"name": "magnum", "modifiers": [{{"field": "range", "add": 1}}]}}],
    }},
    {json.dumps("z" + MARKUP)}: {{
      "range": 9, "damage": 10, "zone_multipliers": {{{json.dumps(MARKUP)}: 2}},
      "recoil": {{"top_degrees": 1, "recovery_seconds": 0.01}},
      "attachments": [{{"name": {json.dumps(MARKUP)},
                       "modifiers": [{{"field": "damage", "add": 40}}]}}]
    }}
  }}
}}
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "weapons.json"
    path.write_text(WEAPONS)
    return path


@pytest.fixture
def address(file):
    with serving("range", file) as (address, _):
        yield address


@pytest.fixture
def page(address, browser):
    browser.open(address)
    return browser


def control(page, field, kind="number"):
    return page.find(f'input[type={kind}][aria-label="{field}"]')


def type_into(page, field, text):
    control(page, field).send_keys(Keys.CONTROL, "a", Keys.NULL, text)


def wait_for(page, selector, text):
    page.until(lambda: text in page.text(selector))


def test_a_click_on_a_head_shows_the_damage_that_salvo_fire_gives(page, file):
    head = {"sphere": {"center": {"y": HEAD_HEIGHT}, "radius": 0.12}, "damage_multiplier": 3}
    rest = {
        "snapshots": [{"entities": [{"id": 1, "body": "head", "pose": {"position": {"z": -10}}}]}],
        "shots": [{"id": 1, "weapon": "rifle", "origin": {"y": EYE_HEIGHT}, "aim": {"z": -1}}],
    }
    setup = WEAPONS.replace(
        '"weapons"', f'"bodies": {json.dumps({"head": {"parts": [head]}})}, "weapons"'
    )
    request = f'{{"setup": {setup}, {json.dumps(rest)[1:]}'
    answer = subprocess.check_output(
        [PROGRAM, "fire", "-", "--backend", "cpu"], input=request, text=True
    )
    damage = json.loads(answer)["results"][0]["damage"][0]["amount"]
    assert math.isclose(damage, 90 * (1 - 0.1 * 4.88 / 40), rel_tol=1e-4)

    point_at(page, 10, 15, HEAD_HEIGHT).click().perform()
    assert page.find("#shot-log li.critical").text == f"{damage:.4g} head, 10 m"


def test_a_slider_moves_the_curve_and_undo_moves_it_back(page):
    wait_for(page, "#time-to-kill", "0.3")
    chart = "return document.querySelector('#charts canvas').toDataURL()"
    before = page.driver.execute_script(chart)
    control(page, "damage", "range").send_keys(Keys.END)
    assert control(page, "damage").get_attribute("value") == "60"
    wait_for(page, "#shots-to-kill", "2 to the chest")
    assert page.text("#time-to-kill").startswith("0.1")
    assert page.driver.execute_script(chart) != before
    page.actions().key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
    wait_for(page, "#shots-to-kill", "4 to the chest")


def test_save_changes_only_the_edited_numbers_and_another_editor_shows_at_once(page, file):
    type_into(page, "damage", "32.5")
    file.write_text(theirs := WEAPONS.replace('"range": 100', '"range": 120'))
    page.until(lambda: control(page, "range").get_attribute("value") == "120")
    page.actions().drag_and_drop_by_offset(
        page.find('circle[aria-label="Point 2"]'), 0, 200
    ).perform()
    page.find("#save").click()
    page.until(lambda: page.text("#file-status").endswith(".json"))
    saved = file.read_text()
    assert saved == theirs.replace("30.0", "32.5").replace("0.9", "0")

    file.write_text(saved.replace('"range": 120,', '"range": 120'))
    wait_for(page, "#file-status", "weapons.json, line 6:")
    assert control(page, "damage").get_attribute("value") == "32.5"


def test_an_error_shows_beside_its_field_and_blocks_saving(page):
    type_into(page, "falloff[1].distance", "2")
    error = page.find('[data-path="falloff[1].distance"].invalid + #field-error')
    assert "must be above 5" in error.text
    assert not page.find("#save").is_enabled()
    type_into(page, "falloff[1].distance", "20")
    page.until(lambda: not page.all("#field-error") and page.find("#save").is_enabled())


def test_it_works_by_keyboard_in_a_laptops_window(page):
    size = "const root = document.documentElement; return [root.scrollWidth, root.scrollHeight]"
    assert page.driver.execute_script(size) == [1366, 660]
    page.actions().send_keys(Keys.TAB * 2, " ").perform()
    wait_for(page, "#shot-log", "miss")
    page.find('circle[aria-label="Point 1"]').send_keys(Keys.ARROW_RIGHT)
    assert float(control(page, "falloff[0].distance").get_attribute("value")) > 5


def test_a_name_full_of_markup_stays_text_and_its_attachment_comes_off(page):
    Select(page.find("#weapon")).select_by_index(1)
    assert page.text("#weapon option:last-child") == "z" + MARKUP
    assert page.text('[data-path="attachments[0]"] summary span') == MARKUP
    assert not page.all("body img, body script")
    assert page.driver.title == "Salvo range"

    point_at(page, 5, 26, CHEST_HEIGHT).click().perform()
    wait_for(page, "#shot-log", "50 chest, 5 m")
    page.find('[data-path="attachments[0]"] summary input').click()
    point_at(page, 5, 26, CHEST_HEIGHT).click().perform()
    wait_for(page, "#shot-log", "10 chest, 5 m")
    assert not page.find("#save").is_enabled()


def test_a_request_without_the_token_is_refused(address, file):
    root = address.rsplit("/", 2)[0]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for url, body in ((f"{root}/", None), (f"{root}/files", b""), (f"{root}/{'0' * 32}/save", b"")):
        with pytest.raises(urllib.error.HTTPError, match="403") as refusal:
            direct.open(url, body)
        refusal.value.close()
    with direct.open(address + "files", b'{"versions": []}') as answer:
        assert json.load(answer)[0]["name"] == str(file)
