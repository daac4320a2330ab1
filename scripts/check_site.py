"""Open every page of _docs/ in Chromium, as on a laptop and on a phone, and try the search."""

from __future__ import annotations

import re
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from pathlib import Path

import yaml
from playwright.sync_api import Page, Route, sync_playwright

from manual import NBS, SAMPLE_REPORT, SITE

LAPTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}
ELSEWHERE = re.compile(r"^https?://(?!127\.0\.0\.1:)")
LAYOUT_FAULTS = (Path(__file__).parent / "manual" / "layout_faults.js").read_text(encoding="utf-8")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *details: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """The address of a local server for `folder`; the search does not work from disk."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def page_faults(tab: Page, site: str, name: str) -> Iterator[str]:
    """What is cut off, squeezed or not typeset, at either width."""
    tab.goto(f"{site}/{name}")
    for size in (LAPTOP, PHONE):
        tab.set_viewport_size(size)
        for fault in tab.evaluate(LAYOUT_FAULTS, size == LAPTOP):
            yield f"{name} at {size['width']} px: {fault}"


def navigation_faults(tab: Page, site: str) -> Iterator[str]:
    """A linked heading must land in view, and the phone's menu must fit its screen."""
    for size in (LAPTOP, PHONE):
        tab.set_viewport_size(size)
        tab.goto(f"{site}/reference.html")
        tab.click("main a[href$='#def-Forecaster']")
        tab.wait_for_url("**#def-Forecaster")
        tab.wait_for_timeout(500)  # The header slides as the page scrolls.
        heading = tab.locator("#def-Forecaster > h3").bounding_box()
        header = tab.locator("#quarto-header").bounding_box()
        if not header["y"] + header["height"] <= heading["y"] < size["height"] / 2:
            yield f"At {size['width']} px, a linked heading lands at {heading['y']:.0f} px"
    tab.goto(f"{site}/forecast/forecaster.html")
    tab.click(".quarto-btn-toggle")
    tab.wait_for_selector("#quarto-sidebar.show")
    if (width := tab.locator("#quarto-sidebar").bounding_box()["width"]) > PHONE["width"]:
        yield f"The phone's menu is {width:.0f} px wide"


def search_faults(tab: Page, site: str) -> Iterator[str]:
    """Each of the search words must offer its page first."""
    tab.set_viewport_size(LAPTOP)
    tab.goto(f"{site}/limits.html")
    tab.click("#quarto-search button")
    pages = yaml.safe_load((NBS / "search_words.yml").read_text(encoding="utf-8"))
    for expected, words in pages.items():
        if not (SITE / expected).exists():
            yield f"search_words.yml names {expected}, which is not a page"
            continue
        for word in words:
            tab.fill(".aa-Input", word)
            results = tab.locator(f'a.search-result-link[href*="q={word}"]')
            first = results.first.evaluate("link => link.pathname")
            if first != f"/{expected}":
                yield f'A search for "{word}" offers {first} first, and not {expected}'


def main(*only: str) -> None:
    chromium = shutil.which("chromium") or sys.exit("The check needs chromium on PATH.")
    everything = {path.relative_to(SITE).as_posix() for path in SITE.rglob("*.html")}
    names = only or sorted(everything - {SAMPLE_REPORT})
    faults = []

    def report(fault: str) -> None:
        faults.append(fault)
        print(fault, flush=True)

    def refuse(route: Route) -> None:
        report(f"{route.request.frame.url} needs a connection, for {route.request.url}")
        route.abort()

    with serving(SITE) as site, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        tab.route(ELSEWHERE, refuse)
        checks = [page_faults(tab, site, name) for name in names]
        if not only:
            checks += [navigation_faults(tab, site), search_faults(tab, site)]
        for fault in chain(*checks):
            report(fault)
    if faults:
        sys.exit(f"The site has {len(faults)} faults.")
    print(f"{len(names)} pages fit a laptop and a phone.")


if __name__ == "__main__":
    main(*sys.argv[1:])
