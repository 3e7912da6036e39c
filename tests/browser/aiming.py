"""Where the range's dummies are on the screen, from the geometry of its camera."""

import math

from selenium.webdriver.common.action_chains import ActionChains

from harness import Browser

EYE_HEIGHT, HEAD_HEIGHT, CHEST_HEIGHT = 1.65, 1.67, 1.3
PITCH, FIELD_OF_VIEW = math.radians(-3), math.radians(36)


def point_at(browser: Browser, metres: float, left_degrees: float, height: float) -> ActionChains:
    """Moves the pointer there, in the view that the range starts with."""
    stage = browser.find("#stage")
    bearing, rise = math.radians(left_degrees), height - EYE_HEIGHT
    right, ahead = -metres * math.sin(bearing), metres * math.cos(bearing)
    up = rise * math.cos(PITCH) - ahead * math.sin(PITCH)
    depth = rise * math.sin(PITCH) + ahead * math.cos(PITCH)
    pixels = stage.size["height"] / 2 / math.tan(FIELD_OF_VIEW / 2) / depth
    return browser.actions().move_to_element_with_offset(
        stage, round(right * pixels), round(-up * pixels)
    )
