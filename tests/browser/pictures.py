"""Takes a picture of each screen. The docs have some of them."""

import io
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from aiming import CHEST_HEIGHT, point_at
from harness import Browser, serving
from matches import bot_ticks, with_cheater

SIZE = (1440, 810)


def take(browser: Browser, path: Path) -> None:
    """Drawn large and scaled down, since the page smooths no edges without a GPU."""
    browser.driver.execute_script("document.activeElement.blur()")
    browser.drawn()
    with Image.open(io.BytesIO(browser.driver.get_screenshot_as_png())) as picture:
        picture.convert("RGB").resize(SIZE, Image.Resampling.LANCZOS).save(path, optimize=True)


def settled(browser: Browser) -> None:
    browser.until(lambda: browser.text("#trials") and not browser.all("#trials.working"))
    time.sleep(0.3)
    browser.until(lambda: not browser.all("#trials.working"))


def picture_range(browser: Browser, folder: Path) -> None:
    with serving("range") as (address, _):
        browser.open(address)
        browser.find('input[type=number][aria-label="damage"]').send_keys(
            Keys.CONTROL, "a", Keys.NULL, "32"
        )
        browser.find("#lag").send_keys(Keys.PAGE_UP * 5)
        settled(browser)
        point_at(browser, 10, 15, 0.9).click_and_hold().perform()
        browser.until(lambda: 0 < int(browser.text("#ammunition").split(" ")[0] or 0) <= 25)
        browser.actions().release().perform()
        take(browser, folder / "range.png")

        browser.find("#undo").click()
        Select(browser.find("#weapon")).select_by_visible_text("hand-cannon")
        point_at(browser, 10, -20, CHEST_HEIGHT).perform()
        settled(browser)
        take(browser, folder / "range-assist.png")

        Select(browser.find("#weapon")).select_by_visible_text("hand-grenade")
        settled(browser)
        point_at(browser, 10, -6, 0.6).click().perform()
        time.sleep(3.9)
        take(browser, folder / "range-grenade.png")

        Select(browser.find("#weapon")).select_by_visible_text("marksman-rifle")
        browser.find('input[type=number][aria-label="inertia.aim_share"]').send_keys(Keys.HOME, "1")
        browser.find("#field-error")
        take(browser, folder / "range-error.png")


def picture_watch(browser: Browser, folder: Path, scratch: Path) -> None:
    ticks = bot_ticks(scratch / "bots", 12)
    match = with_cheater(scratch / "match", ticks, "Quarter-final, map 2", "assault-carbine")
    with serving("watch", match) as (address, _):
        browser.open(address)
        browser.find("#stage").send_keys(Keys.ARROW_RIGHT * 6, "." * 6)
        browser.until(lambda: browser.text("#clock").startswith("0:06"))
        take(browser, folder / "watch.png")
        browser.find("tbody tr:not(.flagged) button").click()
        take(browser, folder / "watch-follow.png")
        while not browser.all(".harm b"):
            shown = browser.text("#inspection h2")
            browser.find("#stage").send_keys("n")
            browser.until(lambda before=shown: browser.text("#inspection h2") != before)  # type: ignore[misc]
        for view in ("shooter", "victim", "free"):
            browser.find(f"#view-{view}").click()
            take(browser, folder / f"watch-{view}.png")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for picture in ("range", "watch"):
        browser = Browser(SIZE, 2)
        try:
            with tempfile.TemporaryDirectory() as scratch:
                if picture == "range":
                    picture_range(browser, folder)
                else:
                    picture_watch(browser, folder, Path(scratch))
        finally:
            print(*browser.complaints(), sep="\n", end="")
            browser.driver.quit()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
