import pytest
from selenium.webdriver.common.keys import Keys

from harness import serving
from matches import CHEATER, CHEATS, MARKUP, bot_ticks, with_cheater


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("match")
    recording = with_cheater(folder / "match", bot_ticks(folder / "bots", 3), MARKUP, MARKUP)
    with serving("watch", recording) as (address, _):
        yield address


@pytest.fixture
def page(address, browser):
    browser.open(address)
    return browser


def players(page, selector="tbody tr"):
    return [int(row.get_attribute("data-player")) for row in page.all(selector)]


def test_the_scoreboard_flags_the_cheater_and_no_honest_bot_and_sorts(page):
    assert sorted(players(page)) == [*range(1, 11), CHEATER]
    assert players(page, "tr.flagged") == [CHEATER]
    evidence = page.text(".evidence")
    assert f"{CHEATS - 1} of {CHEATS} shots came sooner than the weapon's rate" in evidence
    assert f"{CHEATS} of {CHEATS} shots left from farther off the shooter's body" in evidence
    assert [cell.text for cell in page.all("tr.flagged td")][:5] == [
        "13",
        "100%",
        "13",
        "1,560",
        "15.6 ms",
    ]

    page.find("thead button").click()
    assert players(page) == [*range(1, 11), CHEATER]
    page.find("thead button").click()
    assert players(page)[0] == CHEATER


def test_a_click_in_a_lane_explains_the_shot_and_names_stay_text(page):
    lanes, lane = page.find("#lanes"), players(page).index(CHEATER)
    width, height = lanes.size["width"], lanes.size["height"]
    # The cheating starts half way through the match, and lasts 0.2 s.
    x, y = 58 + (width - 66) * 1.6 / 3, 18 + 14 * lane + 7
    page.actions().move_to_element_with_offset(
        lanes, round(x - width / 2), round(y - height / 2)
    ).click().perform()
    assert f"by {CHEATER} {MARKUP}" in page.find("#inspection h2").text
    assert page.text(".harm") == "120 damage to 1, head"
    assert "Replayed to the byte" in page.text(".verified")
    assert 'hit part 0 "head" of entity 1' in page.text("#explanation")
    assert page.text("#match-name") == MARKUP
    assert not page.all("body img, body script")
    assert page.driver.title == "Salvo watch"


def test_each_camera_and_the_rewind_slider_change_the_picture(page):
    page.find("tbody tr:not(.flagged) button").click()
    page.find("#stage").send_keys(Keys.ARROW_RIGHT, "n")
    page.find("#inspection")
    while not page.all(".harm b"):
        shown = page.text("#inspection h2")
        page.find("#next").click()
        page.until(lambda before=shown: page.text("#inspection h2") != before)

    pictures = set()
    for selector, key in (("#stage", "1"), ("#stage", "2"), ("#stage", "3"), ("#rewind", Keys.END)):
        page.find(selector).send_keys(key)
        page.drawn()
        pictures.add(page.find("#stage").screenshot_as_png)
    assert len(pictures) == 4
    assert page.text("#inspection output") == "0 ms back"


def test_it_seeks_and_plays_to_its_end_by_keyboard(page):
    page.find("#stage").send_keys(Keys.ARROW_RIGHT * 2, "." * 16)
    page.until(lambda: page.text("#clock").startswith("0:02.50"))
    page.find("#stage").send_keys(" ")
    page.until(lambda: len(set(page.text("#clock").split(" / "))) == 1)
    assert page.text("#play") == "Play"
