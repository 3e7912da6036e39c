"""How fast the two pages answer, each time beside a floor from the same run."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
import zlib
from collections.abc import Callable
from pathlib import Path

from harness import PROGRAM, Browser, serving
from selenium.webdriver.support.select import Select

# Sets a control, and reports the milliseconds until an element's text has been written, and
# the frame that has it is finished.
_EDIT = """
const [control, value, watched, done] = arguments;
const start = performance.now();
new MutationObserver((_, observer) => {
  observer.disconnect();
  requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now() - start)));
}).observe(document.querySelector(watched), {childList: true});
const input = document.querySelector(control);
input.value = value;
input.dispatchEvent(new Event("input"));
"""


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def spread_of(milliseconds: list[float]) -> str:
    return f"median {statistics.median(milliseconds):.0f} ms, worst {max(milliseconds):.0f} ms"


def settle(browser: Browser) -> None:
    browser.until(lambda: browser.text("#trials") and not browser.all("#trials.working"))
    browser.drawn()


def time_edits(browser: Browser) -> None:
    with serving("range") as (address, _):
        browser.open(address)
        for weapon in ("assault-rifle", "shotgun", "hand-cannon", "magnum-sniper", "hand-grenade"):
            Select(browser.find("#weapon")).select_by_visible_text(weapon)
            time.sleep(1)
            waits = []
            for damage in range(31, 36):
                settle(browser)
                box = 'input[type=number][aria-label="damage"]'
                waits.append(browser.driver.execute_async_script(_EDIT, box, damage, "#trials"))
            print(f"first curve after an edit of {weapon}: {spread_of(waits)}", flush=True)
        browser.driver.get("about:blank")


def checksum(path: Path) -> None:
    with path.open("rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            zlib.crc32(block)


def call_milliseconds(address: str, name: str, body: dict[str, int]) -> float:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return 1000 * seconds_of(lambda: direct.open(address + name, json.dumps(body).encode()).read())


def time_match(browser: Browser, minutes: float, folder: Path) -> None:
    recorder = Path(PROGRAM).with_name("salvo_service_bench")
    subprocess.run([recorder, "record", str(minutes), folder], check=True)
    (recording,) = folder.iterdir()
    floor = seconds_of(lambda: checksum(recording))
    start = time.perf_counter()
    with serving("watch", recording) as (address, pid):
        read = time.perf_counter() - start
        browser.open(address)
        shown = time.perf_counter() - start
        size = recording.stat().st_size
        print(f"{minutes:g} minutes, {size / 1e6:.0f} MB, {browser.text('#file-status')}")
        print(f"  read in {read:.2f} s, {read / floor:.1f} x its checksum; drawn at {shown:.2f} s")

        places = [60 * minutes * (n * 0.618 % 1) for n in range(1, 21)]
        seeks = []
        for place in places:
            browser.drawn()
            seeks.append(browser.driver.execute_async_script(_EDIT, "#scrubber", place, "#clock"))
        reels = [call_milliseconds(address, "reel", {"second": int(at)}) for at in places]
        shots = [call_milliseconds(address, "shot", {"shot": int(40 * at)}) for at in places]
        print(f"  a seek, until its frame is drawn: {spread_of(seeks)}")
        print(f"  of that in salvo: {spread_of(reels)}; a shot's replay: {spread_of(shots)}")
        status = Path(f"/proc/{pid}/status").read_text()
        peak = int(status.split("VmHWM:")[1].split()[0])
        print(f"  peak memory {peak / 1024:.0f} MiB", flush=True)
        browser.driver.get("about:blank")


def main(lengths: list[float]) -> None:
    browser = Browser()
    try:
        time_edits(browser)
        for minutes in lengths:
            with tempfile.TemporaryDirectory() as folder:
                time_match(browser, minutes, Path(folder))
    finally:
        browser.driver.quit()


if __name__ == "__main__":
    main([float(minutes) for minutes in sys.argv[1:]] or [10, 60])
