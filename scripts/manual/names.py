"""Where each name is defined, and which names in a page's prose become links."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator, Mapping

from fastcore.nbio import NbCell

import ppm_nb
from manual.definitions import Definition, read_definitions

# A fenced block, a heading or a link is matched whole, so that the code in it is left alone.
_CODE = re.compile(
    r"^```.*?^```|^#+ [^\n]*|\[[^\[\]]*\]\([^)]*\)|`(?P<code>[^`\n]+)`", re.DOTALL | re.MULTILINE
)
_NAME = re.compile(r"(?P<prefix>ppm\.)?(?P<name>[\w.]+)(?P<call>\(\))?")


def module_of(page: str) -> str:
    parts = [] if page == "init.ipynb" else page.removesuffix(".ipynb").split("/")
    return ".".join(["ppm_nb", *parts])


def is_exported(cell: NbCell) -> bool:
    return cell.cell_type == "code" and bool({"export", "exporti"} & cell.directives_.keys())


def shown_names(cell: NbCell) -> list[str]:
    """The names that a cell passes to `show_doc`."""
    if cell.cell_type != "code":
        return []
    return re.findall(r"^show_doc\((?:ppm\.)?([\w.]+)", cell.source, re.MULTILINE)


class Names:
    """Every definition of every page."""

    def __init__(self, cells: Mapping[str, list[NbCell]]) -> None:
        self.by_name: dict[str, list[Definition]] = {}
        for page in cells:
            for cell in filter(is_exported, cells[page]):
                for definition in read_definitions(cell.source, page):
                    self.by_name.setdefault(definition.name, []).append(definition)
        self.shown = {
            name: page for page in cells for cell in cells[page] for name in shown_names(cell)
        }

    def is_public(self, definition: Definition) -> bool:
        """Whether `ppm_nb` offers this definition, or the class that it belongs to."""
        return ppm_nb._HOMES.get(definition.name.partition(".")[0]) == module_of(definition.page)

    def find(self, name: str, page: str) -> Definition | None:
        """What `name` means on a page: the page's own, else the public one, else the only one."""
        owner, _, member = name.partition(".")
        candidates = self.by_name.get(owner, [])
        own = [one for one in candidates if one.page == page]
        found = own or list(filter(self.is_public, candidates)) or candidates
        if len(found) != 1:
            return None
        if not member:
            return found[0]
        return next((one for one in self._members(found[0]) if one.node.name == member), None)

    def _members(self, cls: Definition) -> Iterator[Definition]:
        yield from cls.members()
        for base in cls.node.bases if isinstance(cls.node, ast.ClassDef) else []:
            if parent := self.find(ast.unparse(base), cls.page):
                yield from self._members(parent)

    def unplaced_members(self, cls: Definition) -> list[Definition]:
        """A public class's documented methods that no `show_doc` puts elsewhere."""
        return [
            member
            for member in cls.members()
            if self.is_public(cls) and member.docstring and member.name not in self.shown
            if not member.node.name.startswith("_")
        ]

    def _target(self, code: str, page: str) -> str | None:
        if not (match := _NAME.fullmatch(code)):
            return None
        if not (definition := self.find(match["name"], page)):
            return None
        # A plain word such as `train` is more often a variable or a column than our function.
        is_plain_word = code.isalpha() and code.islower()
        is_near = posixpath.dirname(definition.page) == posixpath.dirname(page)
        is_class = definition.name[0].isupper()
        if not (self.is_public(definition) or ((is_near or is_class) and not is_plain_word)):
            return None
        home = self._home(definition)
        return home and f"/{home}#{definition.anchor}"

    def _home(self, definition: Definition) -> str | None:
        """The page that describes a definition. Most methods of internal classes have none."""
        owner, _, member = definition.name.partition(".")
        if not member or definition in self.unplaced_members(self.find(owner, definition.page)):
            return definition.page
        return self.shown.get(definition.name)

    def link(self, markdown: str, page: str) -> str:
        """`markdown`, with each name in backticks linked to its definition."""

        def replace(match: re.Match[str]) -> str:
            target = match["code"] and self._target(match["code"], page)
            return f"[{match[0]}]({target})" if target else match[0]

        return _CODE.sub(replace, markdown)
