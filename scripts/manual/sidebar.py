"""The sidebar, from the folders' overviews: each lists its pages in the order it links them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from manual.pages import Page

# A name without .ipynb is a folder.
OUTLINE = [
    {"text": "Start", "href": "index.ipynb"},
    "which_model.ipynb",
    "guides",
    "command_line.ipynb",
    "reference.ipynb",
    {
        "section": "How it works",
        "contents": [
            "reading",
            "logs",
            "forecast",
            "report",
            "durations",
            "process",
            "neural",
            "remaining",
        ],
    },
    "papers",
    "benchmarks",
    "limits.ipynb",
    {"section": "Maintaining", "contents": ["maintainers.ipynb", "init.ipynb", "core", "cli"]},
]


def reading_order(folder: str, pages: Mapping[str, Page]) -> list[str]:
    """A folder's pages without its overview: those that it links, then any others."""
    overview = f"{folder}/index.ipynb"
    prose = pages[overview].prose if overview in pages else ""
    links = re.findall(r"\]\(([\w./-]+\.ipynb)", prose)
    linked = [posixpath.normpath(f"{folder}/{link}") for link in links]
    own = [name for name in pages if posixpath.dirname(name) == folder and name != overview]
    return [name for name in dict.fromkeys([*linked, *own]) if name in own]


def sidebar(pages: Mapping[str, Page], outline: list[Any] = OUTLINE) -> list[Any]:
    """The outline with each folder opened into a section, as Quarto takes it."""

    def entry(item: Any) -> Any:
        if isinstance(item, dict) and "contents" in item:
            return item | {"contents": sidebar(pages, item["contents"])}
        if isinstance(item, dict) or item.endswith(".ipynb"):
            return item
        overview = f"{item}/index.ipynb"
        section = {"section": item, "contents": reading_order(item, pages)}
        if overview in pages:
            section |= {"section": pages[overview].title, "href": overview}
        return section

    return [entry(item) for item in outline]
