"""Render the site into _docs/ and the README from the notebooks' stored outputs, and check them.

With arguments such as guides/own_log.ipynb, only those pages are rendered again.
"""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import yaml

from manual import NBS, ROOT, SAMPLE_REPORT, SITE, STAGE
from manual.faults import example_faults, outline_faults, rendered_faults
from manual.finish import add_search_words, finish_page
from manual.names import Names
from manual.pages import Page, page_names
from manual.sample_report import write_sample
from manual.sidebar import sidebar

KATEX = "katex@0.16.22"


def program(name: str, source: str) -> str:
    return shutil.which(name) or sys.exit(f"The site needs {name}. Get it from {source}.")


def quarto(*arguments: str, folder: Path) -> None:
    command = [program("quarto", "https://quarto.org"), "render", *arguments]
    subprocess.run([*command, "--log-level", "warning"], cwd=folder, check=True)


def fetch_katex(folder: Path) -> None:
    """Put KaTeX's script, style sheet and fonts beside the pages, so that maths works offline."""
    if (folder / "katex.min.js").exists():
        return
    npm = program("npm", "https://nodejs.org")
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([npm, "pack", "--loglevel=error", KATEX], cwd=scratch, check=True)
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            for member in archive:
                name = member.name.removeprefix("package/").removeprefix("dist/")
                if re.fullmatch(r"LICENSE|katex\.min\.(css|js)|fonts/[\w-]+\.\w+", name):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(archive.extractfile(member).read())


def stage(pages: dict[str, Page], names: Names, contents: str) -> None:
    """Fill _proc/ with the Quarto project: the pages, the sidebar and the settings."""
    shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(NBS, STAGE, ignore=shutil.ignore_patterns(".*", "*.ipynb", "results"))
    (STAGE / "sidebar.yml").write_text(contents, encoding="utf-8")
    for name, page in pages.items():
        page.write(STAGE / name, names, names.link)


def link_into_nbs(markdown: str, page: str) -> str:
    return re.sub(r"\]\((?=[\w/]+\.ipynb)", "](nbs/", markdown)


def write_readme(names: Names) -> None:
    """Render the home page as README.md, with its links leading to the notebooks."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        Page("index.ipynb").write(folder / "index.ipynb", names, link_into_nbs)
        quarto("index.ipynb", "-o", "README.md", "-t", "gfm", "-M", "wrap:preserve", folder=folder)
        shutil.copy(folder / "README.md", ROOT)
        shutil.rmtree(ROOT / "index_files", ignore_errors=True)
        shutil.copytree(folder / "index_files", ROOT / "index_files")


def render(only: tuple[str, ...]) -> None:
    """Render the staged project, and move the result into _docs/."""
    quarto(*only, folder=STAGE)
    rendered = STAGE / SITE.name
    for path in rendered.rglob("*.html"):
        finish_page(path)
    if only:  # Quarto has written stand-ins for what needs every page.
        (rendered / "search.json").unlink()
        if "index.ipynb" not in only:
            (rendered / "index.html").unlink(missing_ok=True)
    else:
        words = yaml.safe_load((NBS / "search_words.yml").read_text(encoding="utf-8"))
        add_search_words(rendered / "search.json", words)
        write_sample(rendered / SAMPLE_REPORT)
        shutil.rmtree(SITE, ignore_errors=True)
    shutil.copytree(rendered, SITE, dirs_exist_ok=True)


def main(*only: str) -> None:
    pages = {name: Page(name) for name in page_names()}
    contents = yaml.safe_dump({"website": {"sidebar": {"contents": sidebar(pages)}}})
    fetch_katex(NBS / "assets" / "katex")
    names = Names({name: page.cells for name, page in pages.items()})
    stage(pages, names, contents)
    render(only)
    if not only or "index.ipynb" in only:
        write_readme(names)
    faults = [*outline_faults(pages, contents), *example_faults(pages), *rendered_faults(SITE)]
    if faults and not only:
        sys.exit("\n".join(faults))
    print(f"To read the site, with search: python -m http.server -b 127.0.0.1 -d {SITE.name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
