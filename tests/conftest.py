import gc
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.skips"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"
# The shell is the same engine without a browser's own pages, and takes half the time.
CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@pytest.fixture(scope="session")
def shared():
    """The third-party reference data, which is kept beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent, so nothing is checked against LIGHT's data or Prolific's OpenAPI")
    return SHARED


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        on_path = filter(None, map(shutil.which, CHROMIUMS))
        executable = next(on_path, playwright.chromium.executable_path)
        if not Path(executable).exists():
            pytest.skip("there is no Chromium (install it, or run 'playwright install chromium')")
        chromium = playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A fresh page whose test fails if a script on it throws."""
    context = browser.new_context()
    page = context.new_page()
    errors = []
    page.on("pageerror", errors.append)
    yield page
    context.close()
    assert not errors


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would go through all of torch and transformers again.


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
