import pytest

from harness import Browser


@pytest.fixture(scope="session")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    """A test also fails if the page logs an error, such as a load that its policy forbids."""
    chromium.complaints()
    yield chromium
    complaints, failure = chromium.complaints(), chromium.text("#failure")
    chromium.driver.get("about:blank")
    assert (complaints, failure) == ([], "")
