"""Headless Chromium, and a tab that records whatever a page should never do."""

import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser


class ReportTab:
    """A report, driven as a reader would. `faults` gathers console messages, errors, dialogs and requests."""

    def __init__(self, page, file):
        self.page, self.faults = page, []
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("pageerror", self.faults.append)
        page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda request: request.url.partition("#")[0] == file.as_uri() or self.faults.append(request.url)
        )
        page.route("http*://**", lambda route: route.abort())
        page.emulate_media(reduced_motion="reduce")  # so that nothing is still scrolling at the next click
        page.goto(file.as_uri())
        self.settle()

    def settle(self):
        self.page.wait_for_selector("#map[aria-busy=false]")

    def texts(self, selector):
        self.settle()
        return self.page.locator(selector).all_text_contents()

    def dots(self):
        self.settle()
        return self.page.locator("#map .players_shown path").count()

    def boxes(self, selector):
        self.settle()
        return self.page.locator(selector).evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")

    def pages(self):
        """How many sheets it prints on, of A4 and of Letter."""
        self.settle()
        return [len(re.findall(rb"/Type /Page\b", self.page.pdf(format=paper))) for paper in ("A4", "Letter")]

    def find(self, name):
        self.page.fill("#search", name)
        self.page.press("#search", "Enter")
        self.settle()
