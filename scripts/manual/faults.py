"""What can be found wrong with the site without a browser."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from manual.examples import missing_names
from manual.pages import Page


class Rendered(HTMLParser):
    """The anchors, links and undescribed images of a rendered page."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors: set[str | None] = set()
        self.links: list[str] = []
        self.undescribed: list[str | None] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        self.anchors.add(attributes.get("id"))
        self.links += [link for key in ("href", "src") if (link := attributes.get(key))]
        if tag == "img" and not attributes.get("alt"):
            self.undescribed.append(attributes.get("src"))


def _is_broken(link: str, path: Path, site: Path, rendered: Mapping[Path, Rendered]) -> bool:
    url = urlsplit(link)
    if url.scheme or url.netloc:
        return False
    folder = site if url.path.startswith("/") else path.parent
    target = (folder / unquote(url.path).lstrip("/")).resolve() if url.path else path
    if target.is_dir():
        target /= "index.html"
    if url.fragment and target in rendered:
        return unquote(url.fragment) not in rendered[target].anchors
    return not target.is_file() or target.suffix == ".ipynb"


def rendered_faults(site: Path) -> Iterator[str]:
    """Links within the site that lead nowhere, and figures without alt text."""
    rendered = {path: Rendered(path) for path in sorted(site.rglob("*.html"))}
    for path, page in rendered.items():
        name = path.relative_to(site)
        for link in dict.fromkeys(page.links):
            if _is_broken(link, path, site, rendered):
                yield f"{name} has a broken link to {link}"
        for image in page.undescribed:
            yield f'{name} has a figure without `#| fig-alt: "..."`: {image}'


def outline_faults(pages: Mapping[str, Page], sidebar: str) -> Iterator[str]:
    """Pages that a reader could not find, or could not tell apart."""
    titles = Counter(page.title for page in pages.values())
    for name, page in pages.items():
        if f" {name}\n" not in sidebar:
            yield f"{name} is not in the sidebar. Add it to OUTLINE in scripts/manual/sidebar.py"
        if titles[page.title] > 1:
            yield f'{name} shares its title, "{page.title}", with another page'
    for folder in sorted(set(map(posixpath.dirname, pages)) - {""}):
        if f"{folder}/index.ipynb" not in pages:
            yield f"{folder}/ has no overview, index.ipynb"


def example_faults(pages: Mapping[str, Page]) -> Iterator[str]:
    """Examples that would not run when pasted, and asserts in a guide."""
    for name, page in pages.items():
        if missing := sorted(missing_names(f"{page.preamble}\n{page.examples}")):
            yield f"{name} shows examples that use what a hidden cell made: {', '.join(missing)}"
        if name.startswith("guides/") and re.search(r"^ *assert ", page.examples, re.MULTILINE):
            yield f"{name} shows an assert. Move it to a cell marked `#| hide`"
