"""What a reader needs in order to paste a page's examples and have them run."""

from __future__ import annotations

import ast
import builtins
import symtable
from collections.abc import Iterable, Sequence

Import = ast.Import | ast.ImportFrom


def bound_names(code: str) -> set[str]:
    """The names that code assigns, defines or imports at its top level."""
    symbols = symtable.symtable(code, "page", "exec").get_symbols()
    return {one.get_name() for one in symbols if one.is_assigned() or one.is_imported()}


def _global_names(table: symtable.SymbolTable) -> set[str]:
    own = {one.get_name() for one in table.get_symbols() if one.is_global()}
    return own.union(*map(_global_names, table.get_children()))


def missing_names(code: str) -> set[str]:
    """The names that code uses and does not provide."""
    used = _global_names(symtable.symtable(code, "page", "exec"))
    return used - bound_names(code) - set(dir(builtins)) - {"display"}  # Jupyter provides it.


def imports_of(names: set[str], statements: Iterable[ast.stmt]) -> list[str]:
    """The import statements among these, cut down to `names`."""
    lines = []
    for statement in statements:
        if not isinstance(statement, Import):
            continue
        aliases = [
            one for one in statement.names if (one.asname or one.name.split(".")[0]) in names
        ]
        if aliases and isinstance(statement, ast.Import):
            lines.append(ast.unparse(ast.Import(aliases)))
        elif aliases:
            lines.append(ast.unparse(ast.ImportFrom(statement.module, aliases, statement.level)))
    return list(dict.fromkeys(lines))


def _import_order(line: str) -> tuple[bool, bool, str]:
    return "ppm_nb" in line, line.startswith("from"), line


def preamble(examples: str, unseen: Sequence[ast.stmt], module: str, source: str) -> str:
    """The imports that `examples` lack, taken from the page's unseen cells and from its module."""
    missing = missing_names(examples)
    lines = imports_of(missing, unseen)
    own = (missing & bound_names(source)) - bound_names("\n".join(lines))
    if own:
        lines.append(f"from {module} import {', '.join(sorted(own))}")
    return "\n".join(sorted(lines, key=_import_order))
