"""Changes to the rendered pages for which Quarto has no setting."""

from __future__ import annotations

import html
import json
import re
from pathlib import Path

LONGEST_UNBROKEN_CELL = 25  # Characters: a timestamp with its zone. Longer text may wrap.

# Quarto loads these from the web on any page with a table, for widgets that the site lacks.
_WIDGET_SCRIPT = re.compile(
    r"<script [^>]*(?:/jquery@[^>]*>|/requirejs@[^>]*>|>define\('jquery'[^<]*)</script>"
)
_FIGURE = re.compile(r'<img src="([^"]+)"[^>]*>')
_PRINTED = re.compile(r"(?<=<pre><code>).*?(?=</code></pre>)", re.DOTALL)
_LINED_UP = re.compile(r"^.*\S {2,}\S.*$", re.MULTILINE)
_DATA_FRAME = re.compile(r'<table class="dataframe.*?</table>', re.DOTALL)
_CELL = re.compile(r"(<t[dh]\b[^>]*>)([^<]+)")


def _let_cell_wrap(cell: re.Match[str]) -> str:
    tag, text = cell.groups()
    is_long = len(html.unescape(text)) > LONGEST_UNBROKEN_CELL
    return f'{tag}<span class="prose">{text}</span>' if is_long else cell[0]


def _let_table_wrap(table: re.Match[str]) -> str:
    head, end_of_head, body = table[0].partition("</thead>")
    head = _CELL.sub(lambda cell: cell[1] + cell[2].replace("_", "_<wbr>"), head)
    return head + end_of_head + _CELL.sub(_let_cell_wrap, body)


def _keep_columns(printed: re.Match[str]) -> str:
    """Printed sentences wrap; the rows of a printed table must not."""
    return _LINED_UP.sub(r'<span class="lined-up">\g<0></span>', printed[0])


def finish_page(path: Path) -> None:
    """Make a page work offline and fit its column, and let a click enlarge a figure."""
    text = _WIDGET_SCRIPT.sub("", path.read_text(encoding="utf-8"))
    text = _FIGURE.sub(r'<a class="enlarge" href="\1" title="Enlarge">\g<0></a>', text)
    text = _PRINTED.sub(_keep_columns, text)
    text = _DATA_FRAME.sub(_let_table_wrap, text)
    path.write_text(text, encoding="utf-8")


def add_search_words(index: Path, words: dict[str, list[str]]) -> None:
    """Give each search word an entry of its own, which outranks a mention in passing."""
    entries = json.loads(index.read_text(encoding="utf-8"))
    by_address = {entry["href"].partition("#")[0]: entry for entry in entries}
    extra = [
        entry | {"objectID": f"{address} {word}", "href": address, "section": word, "text": word}
        for address, entry in by_address.items()
        for word in words.get(address, [])
    ]
    index.write_text(json.dumps(extra + entries), encoding="utf-8")
