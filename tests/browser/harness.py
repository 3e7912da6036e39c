"""A page of `salvo`, in headless Chromium."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

T = TypeVar("T")

REPOSITORY = Path(__file__).parents[2]
PROGRAM = os.environ.get("SALVO_PROGRAM", str(REPOSITORY / "build/release/salvo"))
LAPTOP_WINDOW = (1366, 660)
TIMEOUT_SECONDS = 60


@contextmanager
def serving(*arguments: str | Path) -> Iterator[tuple[str, int]]:
    """The page's address, and the id of its process."""
    command = [PROGRAM, *map(str, arguments), "--backend", "cpu"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            found = re.search(r"http://\S+", process.stdout.readline())
            assert found, "salvo printed no address"
            yield found[0], process.pid
        finally:
            process.kill()


class Browser:
    def __init__(self, window: tuple[int, int] = LAPTOP_WINDOW, scale: float = 1) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = "/usr/bin/chromium"
        # The sandbox needs privileges that a container lacks. The page starts with its dummies
        # frozen for those who prefer less motion, and so draws only on demand.
        for flag in (
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--use-angle=swiftshader",
            "--enable-unsafe-swiftshader",
            "--disable-accelerated-2d-canvas",
            "--disable-gpu-compositing",
            "--force-prefers-reduced-motion",
        ):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver"))
        metrics = {"width": window[0], "height": window[1], "deviceScaleFactor": scale}
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", metrics | {"mobile": False}
        )

    def open(self, address: str) -> None:
        self.driver.get(address)
        self.find("#stage")
        self.drawn()

    def until(self, condition: Callable[[], T]) -> T:
        wait = WebDriverWait(self.driver, TIMEOUT_SECONDS, 0.02, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def all(self, selector: str) -> list[WebElement]:
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector: str) -> WebElement:
        return self.until(lambda: self.all(selector))[0]

    def text(self, selector: str) -> str:
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        return str(self.driver.execute_script(script, selector))

    def actions(self) -> ActionChains:
        return ActionChains(self.driver, duration=0)

    def drawn(self) -> None:
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def complaints(self) -> list[str]:
        """The console's errors, but for calls that the program refused, which the page shows."""
        entries = self.driver.execute("getLog", {"type": "browser"})["value"]
        errors = [entry["message"] for entry in entries if entry["level"] == "SEVERE"]
        return [error for error in errors if "status of 400" not in error]
