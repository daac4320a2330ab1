"""A notebook becomes a page: nbdev's own processors, and ours in place of some of them."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from execnb.shell import CaptureShell
from fastcore.nbio import NbCell, mk_cell, read_nb, write_nb
from nbdev import processors
from nbdev.frontmatter import FrontmatterProc
from nbdev.process import NBProcessor, Processor

from manual import NBS
from manual.definitions import Definition, read_definitions
from manual.examples import Import, preamble
from manual.names import Names, is_exported, module_of, shown_names


class KeepOpening(Processor):
    """Move prose out of the title's cell, of which nbdev keeps only the title and the summary."""

    def begin(self) -> None:
        first = self.nb.cells[0]
        if match := re.fullmatch(r"(# [^\n]+\n+(?:>[^\n]+\n)+)\s*(\S.*)", first.source, re.DOTALL):
            first.source = match[1]
            opening = mk_cell(match[2], "markdown")
            opening.directives_ = {}
            self.nb.cells.insert(1, opening)


PROCESSORS = [
    KeepOpening,
    FrontmatterProc,
    processors.populate_language,
    processors.insert_warning,
    processors.strip_ansi,
    processors.hide_line,
    processors.filter_stream_,
    processors.clean_magics,
]


def page_names() -> list[str]:
    """Every notebook, relative to nbs/."""
    paths = (path.relative_to(NBS) for path in NBS.rglob("*.ipynb"))
    visible = (path for path in paths if not any(part[0] in "._" for part in path.parts))
    return sorted(path.as_posix() for path in visible)


def _statements(cells: Iterable[NbCell]) -> list[ast.stmt]:
    return [one for cell in cells if cell.cell_type == "code" for one in cell.parsed_() or []]


def _code(cells: Iterable[NbCell]) -> str:
    return "\n".join(map(ast.unparse, _statements(cells)))


def _only_imports(cell: NbCell) -> bool:
    """Whether a cell opens with an import and has nothing else, some perhaps under an `if`."""
    statements = _statements([cell])
    if not statements or not isinstance(statements[0], Import):
        return False
    bodies = (one.body if isinstance(one, ast.If) else [one] for one in statements)
    return all(isinstance(one, Import) for body in bodies for one in body)


def _is_example(cell: NbCell) -> bool:
    """Whether the page shows this cell as code to run. Imports are gathered in a preamble."""
    unseen = "hide" in cell.directives_ or cell.directives_.get("echo") == "false"
    is_source = is_exported(cell) or shown_names(cell) or _only_imports(cell)
    return bool(_statements([cell])) and not (unseen or is_source)


def _markdown_output(cell: NbCell) -> str:
    data = (output.get("data", {}) for output in cell.get("outputs", []))
    return "\n\n".join("".join(one["text/markdown"]) for one in data if "text/markdown" in one)


def _folded(cell: NbCell) -> NbCell:
    defined = [node for node in cell.parsed_() if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names = ", ".join(dict.fromkeys(f"`{node.name}`" for node in defined))
    summary = f"Source of {names}" if names else "Source"
    directives = f'#| code-fold: true\n#| code-summary: "{summary}"'
    return mk_cell(f"{directives}\n{cell.source}", metadata={"language": "python"})


def _described(definition: Definition, names: Names) -> NbCell:
    return mk_cell(definition.markdown(heading=names.is_public(definition)), "markdown")


class Page:
    """One notebook, with its directives read."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.notebook = read_nb(NBS / name)
        NBProcessor(nb=self.notebook, procs=PROCESSORS, rm_directives="quarto").process()
        self.cells: list[NbCell] = self.notebook.cells
        for cell in self.cells:
            cell.setdefault("directives_", {})
        self.title: str = self.notebook.frontmatter_.get("title", "")
        self.prose = "\n\n".join(one.source for one in self.cells if one.cell_type == "markdown")
        self.examples = _code(filter(_is_example, self.cells))
        source = _code(cell for cell in self.cells if is_exported(cell) and not _only_imports(cell))
        unseen = _statements(cell for cell in self.cells if not _is_example(cell))
        self.preamble = preamble(self.examples, unseen, module_of(name), source)

    def write(self, path: Path, names: Names, link: Callable[[str, str], str]) -> None:
        """Write the notebook that Quarto renders; `link` rewrites a page's Markdown."""
        self._refresh_outputs()
        first_example = next(filter(_is_example, self.cells), None)
        cells = []
        for cell in self.cells:
            if cell is first_example and self.preamble:
                cells.append(mk_cell(self.preamble))
            cells += self._as_shown(cell, names)
        for cell in cells:
            if cell.cell_type == "markdown":
                cell.source = link(cell.source, self.name)
        self.notebook.cells = cells
        path.parent.mkdir(parents=True, exist_ok=True)
        write_nb(self.notebook, path)

    def _refresh_outputs(self) -> None:
        """Run the cells marked `exec_doc`, whose output must follow the code."""
        if not any("exec_doc" in cell.directives_ for cell in self.cells):
            return
        shell = CaptureShell()
        for cell in self.cells:
            if "exec_doc" in cell.directives_ or _only_imports(cell):
                shell.cell(cell)
                if shell.exc:
                    raise shell.exc

    def _as_shown(self, cell: NbCell, names: Names) -> Iterator[NbCell]:
        if "hide" in cell.directives_:
            return
        if cell.cell_type != "code" or _is_example(cell):
            yield cell
        elif not _statements([cell]) or _only_imports(cell):
            return
        elif is_exported(cell):
            yield from self._definitions(cell, names)
            yield _folded(cell)
        elif shown_names(cell):
            yield from (self._show_doc(name, names) for name in shown_names(cell))
        elif "exec_doc" in cell.directives_ and (markdown := _markdown_output(cell)):
            yield mk_cell(markdown, "markdown")
        else:
            yield cell

    def _definitions(self, cell: NbCell, names: Names) -> Iterator[NbCell]:
        for definition in read_definitions(cell.source, self.name):
            if names.shown.get(definition.name) != self.name:
                yield _described(definition, names)
            yield from (_described(member, names) for member in names.unplaced_members(definition))

    def _show_doc(self, name: str, names: Names) -> NbCell:
        if (definition := names.find(name, self.name)) is None:
            raise LookupError(f"{self.name} shows {name}, which no notebook exports")
        return _described(definition, names)
