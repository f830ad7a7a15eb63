import shutil

import pytest

PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    playwright.expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def new_tab(browser):
    """Opens a tab with its own storage. A script error, a dialog or a foreign load is a fault."""
    faults, contexts = [], []

    def open_tab(**options):
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(60_000)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_tab):
    return new_tab()


@pytest.fixture
def phone(new_tab):
    return new_tab(viewport=PHONE, has_touch=True)
