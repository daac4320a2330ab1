"""Render the site into _docs/ from the notebooks' stored outputs, then check it."""

from __future__ import annotations

import ast
import inspect
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbdev.processors
import nbdev.showdoc
import yaml
from fastcore.docments import docments
from nbdev.quarto import nbdev_docs

ROOT = Path(__file__).resolve().parents[1]
NBS, SITE = ROOT / "nbs", ROOT / "_docs"
KATEX = "katex@0.16.22"
WIDGET_SCRIPTS = re.compile(
    r"<script [^>]*(?:/jquery@[^>]*>|/requirejs@[^>]*>|>define\('jquery'[^<]*)</script>"
)


class ParameterTable:
    """Show a definition as its signature, its docstring and a table of its commented parameters."""

    def __init__(self, symbol, name=None, title_level=3):
        self.is_property = isinstance(symbol, property) or not callable(symbol)
        self.symbol = getattr(symbol, "fget", None) or getattr(symbol, "func", symbol)
        self.name, self.title_level = name or self.symbol.__qualname__, title_level

    def _parameters(self):
        try:
            return [
                item
                for item in inspect.signature(self.symbol).parameters.values()
                if item.name != "self"
            ]
        except ValueError:  # An exception class has no signature.
            return []

    def _repr_markdown_(self):
        parameters = [
            item.replace(default=...) if len(repr(item.default)) > 70 else item
            for item in self._parameters()
        ]
        comments = field_comments(self.name) | {
            name: comment
            for name, comment in (
                docments(self.symbol, args_kwargs=True) if parameters else {}
            ).items()
            if comment
        }
        rows = [
            (
                f"`{item.name}`",
                _code(item.annotation),
                _code(item.default, repr),
                comments.get(item.name) or "",
            )
            for item in parameters
        ]
        if comments.get("return"):
            returned = inspect.signature(self.symbol).return_annotation
            rows.append(("**Returns**", _code(returned), "", comments["return"]))
        bare = inspect.Signature([item.replace(annotation=item.empty) for item in parameters])
        call = self.name if self.is_property else f"{self.name}{bare}"
        parts = [f"```python\n{call}\n```", inspect.getdoc(self.symbol) or ""]
        if any(row[3] for row in rows):
            table = [
                ("Parameter", "Type", "Default", "Meaning"),
                ("---", "----", "---", "--------"),
                *rows,
            ]
            parts.append("\n".join("| " + " | ".join(row) + " |" for row in table))
        return "\n\n".join(
            [f"{'#' * self.title_level} {self.name}", "::: {.signature}", *parts, ":::"]
        )


def _code(value, show=str):
    text = (
        "" if value is inspect.Parameter.empty else show(getattr(value, "__forward_arg__", value))
    )
    # nbdev links any known name in backticks, but a private one has no heading to link to.
    return f"<code>{text}</code>" if text.startswith("_") else text and f"`{text}`"


def field_comments(class_name):
    """The comments on a class's fields and constructor, which `docments` cannot find in a notebook's class."""
    pattern = re.compile(rf"^class {re.escape(class_name)}\b.*\n(?:(?: .*)?\n)*", re.MULTILINE)
    found = (
        pattern.search(path.read_text(encoding="utf-8")) for path in (ROOT / "ppm_nb").rglob("*.py")
    )
    body = next((match[0] for match in found if match), "")
    constructor = re.search(r"def __init__\(.*?\n    \)", body, re.DOTALL)
    arguments = re.findall(
        r"^ +\**(\w+): .*  # (.+)$", constructor[0] if constructor else "", re.MULTILINE
    )
    return dict(re.findall(r"^    (\w+): .*  # (.+)$", body, re.MULTILINE) + arguments)


def fold_source(cell):
    """Show a notebook's exported code folded, where nbdev would drop it, and leave out a chapter's imports."""
    if cell.cell_type != "code" or not cell.source:
        return
    statements, exported = cell.parsed_() or [], cell.directives_.keys() & {"export", "exporti"}
    only_imports = statements and all(
        isinstance(one, ast.Import | ast.ImportFrom) for one in statements
    )
    if cell.directives_.keys() & {"hide", "default_exp"} or (
        only_imports and "import ppm_nb as" not in cell.source
    ):
        del cell["source"]
    elif exported:
        names = ", ".join(
            f"`{one.name}`" for one in statements if isinstance(one, ast.FunctionDef | ast.ClassDef)
        )
        cell.source = f'#| code-fold: true\n#| code-summary: "Source{" of " * bool(names)}{names}"\n{cell.source}'


class Page(HTMLParser):
    """The anchors and the links of a rendered page."""

    def __init__(self, path):
        super().__init__()
        self.anchors, self.links = set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.anchors.add(attributes.get("id"))
        self.links += [attributes[key] for key in ("href", "src") if attributes.get(key)]


def broken_links(site):
    """Each link within the site whose file or anchor does not exist."""
    pages = {path.resolve(): Page(path) for path in site.rglob("*.html")}
    for path, page in pages.items():
        for link in dict.fromkeys(page.links):
            url = urlsplit(link)
            if url.scheme or url.netloc:
                continue
            folder = site if url.path.startswith("/") else path.parent
            target = (folder / unquote(url.path).lstrip("/")).resolve() if url.path else path
            target = target / "index.html" if target.is_dir() else target
            lost_anchor = (
                url.fragment
                and target in pages
                and unquote(url.fragment) not in pages[target].anchors
            )
            if lost_anchor or not target.is_file():
                yield f"{path.relative_to(site.resolve())} has a broken link to {link}"


def sidebar_faults():
    """Pages that the sidebar lacks, and entries of it that have no page."""
    listed = set(re.findall(r"[\w/-]+\.(?:ipynb|qmd)", (NBS / "sidebar.yml").read_text()))
    paths = [path.relative_to(NBS) for path in NBS.rglob("*") if path.suffix in (".ipynb", ".qmd")]
    pages = {path.as_posix() for path in paths if not any(part[0] in "._" for part in path.parts)}
    yield from (f"nbs/sidebar.yml lacks {page}" for page in sorted(pages - listed))
    yield from (
        f"nbs/sidebar.yml lists {page}, which does not exist" for page in sorted(listed - pages)
    )


def fetch_katex(folder):
    """Put KaTeX's script, style sheet and fonts beside the pages, so that maths is typeset offline."""
    if (folder / "katex.min.js").exists():
        return
    if not (npm := shutil.which("npm")):
        sys.exit(
            "The site's maths needs KaTeX, which is fetched with npm. Install Node.js from https://nodejs.org."
        )
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([npm, "pack", "--loglevel=error", KATEX], cwd=scratch, check=True)
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            archive.extractall(scratch, filter="data")
        package = Path(scratch) / "package"
        shutil.copytree(package / "dist" / "fonts", folder / "fonts", dirs_exist_ok=True)
        for name in ("LICENSE", "dist/katex.min.css", "dist/katex.min.js"):
            shutil.copy(package / name, folder)


def main():
    if not shutil.which("quarto"):
        sys.exit(
            "The site is built with Quarto, which is not on PATH. Get it from https://quarto.org."
        )
    if faults := list(sidebar_faults()):
        sys.exit("\n".join(faults))
    os.chdir(ROOT)
    shutil.rmtree(
        ROOT / "_proc", ignore_errors=True
    )  # nbdev's cache misses changes to other pages' names.
    fetch_katex(NBS / "assets" / "katex")
    # Set here and not in pyproject.toml, so that neither the package nor the notebooks need this script.
    nbdev.showdoc.BasicMarkdownRenderer, nbdev.processors.rm_export = ParameterTable, fold_source
    nbdev_docs.__wrapped__(n_workers=0)
    for page in SITE.rglob(
        "*.html"
    ):  # Quarto adds these to any page with a table, for widgets that the site lacks.
        page.write_text(WIDGET_SCRIPTS.sub("", page.read_text(encoding="utf-8")), encoding="utf-8")
    faults = list(broken_links(SITE))
    footer = yaml.safe_load((ROOT / "_quarto.yml").read_text())["website"]["page-footer"]
    if footer not in (SITE / "index.html").read_text(encoding="utf-8"):
        faults.append(
            "The home page lacks the footer of _quarto.yml, so that file's settings were not applied"
        )
    if faults:
        sys.exit("\n".join(faults))
    print(
        f"The site is in {SITE.name}/. To read it with search: python -m http.server -b 127.0.0.1 -d {SITE.name}"
    )


if __name__ == "__main__":
    main()
