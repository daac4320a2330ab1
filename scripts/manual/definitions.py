"""A function or class as the site shows it: signature, docstring and commented parameters.

Everything is read from the source text, so building the site imports no model.
"""

from __future__ import annotations

import ast
import io
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass

Node = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: str
    default: str
    comment: str


class Comments:
    """The comments of one cell, by line."""

    def __init__(self, source: str) -> None:
        tokens = tokenize.generate_tokens(io.StringIO(source).readline)
        comments = [token for token in tokens if token.type == tokenize.COMMENT]
        comments = [token for token in comments if not token.string.startswith("# type:")]
        self.text = {token.start[0]: token.string.lstrip("# ") for token in comments}
        self.alone = {token.start[0] for token in comments if token.line.lstrip()[0] == "#"}

    def about(self, first: ast.expr | ast.stmt | ast.arg, last: ast.expr | None = None) -> str:
        """The comments beside these nodes, and on lines of their own just above."""
        start, end = first.lineno, (last or first).end_lineno or first.lineno
        while start - 1 in self.alone:
            start -= 1
        return " ".join(self.text[line] for line in range(start, end + 1) if line in self.text)


def _text(node: ast.expr | None) -> str:
    return "" if node is None else ast.unparse(node)


def _arguments(function: ast.FunctionDef, comments: Comments) -> Iterator[Parameter]:
    def parameter(argument: ast.arg, default: ast.expr | None = None, stars: str = "") -> Parameter:
        comment = comments.about(argument, default) if argument.lineno > function.lineno else ""
        return Parameter(stars + argument.arg, _text(argument.annotation), _text(default), comment)

    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    required = [None] * (len(positional) - len(arguments.defaults))
    for argument, default in zip(positional, [*required, *arguments.defaults], strict=True):
        if argument.arg not in ("self", "cls"):
            yield parameter(argument, default)
    if arguments.vararg:
        yield parameter(arguments.vararg, stars="*")
    elif arguments.kwonlyargs:
        yield Parameter("*", "", "", "")
    yield from map(parameter, arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        yield parameter(arguments.kwarg, stars="**")


def _fields(cls: ast.ClassDef, comments: Comments) -> Iterator[Parameter]:
    for field in cls.body:
        if not isinstance(field, ast.AnnAssign) or _text(field.target).startswith("_"):
            continue
        default = _text(field.value)
        if "init=False" in default or "ClassVar" in _text(field.annotation):
            continue
        if isinstance(field.value, ast.Call) and _text(field.value.func) == "field":
            options = {option.arg: _text(option.value) for option in field.value.keywords}
            factory = options.get("default_factory")
            default = f"{factory}()" if factory else options.get("default", "")
        yield Parameter(
            _text(field.target), _text(field.annotation), default, comments.about(field)
        )


def _code(text: str) -> str:
    return f"`{text}`" if text else ""


@dataclass(frozen=True)
class Definition:
    name: str  # Such as `Forecaster` or `Forecaster.fit`
    page: str  # Its notebook, relative to nbs/
    node: Node
    comments: Comments

    @property
    def anchor(self) -> str:
        return f"def-{self.name}"

    @property
    def docstring(self) -> str:
        return ast.get_docstring(self.node) or ""

    def members(self) -> list[Definition]:
        """A class's methods and properties."""
        body = self.node.body if isinstance(self.node, ast.ClassDef) else []
        return [
            Definition(f"{self.name}.{node.name}", self.page, node, self.comments)
            for node in body
            if isinstance(node, ast.FunctionDef)
        ]

    def parameters(self) -> list[Parameter]:
        if isinstance(self.node, ast.FunctionDef):
            return list(_arguments(self.node, self.comments))
        for member in self.members():
            if member.node.name == "__init__":
                return member.parameters()
        return list(_fields(self.node, self.comments))

    def _call(self) -> str:
        if any(_text(decorator).endswith("property") for decorator in self.node.decorator_list):
            return self.name
        listed = [
            f"{one.name}={one.default}" if one.default else one.name for one in self.parameters()
        ]
        return f"{self.name}({', '.join(listed)})"

    def _table(self) -> str:
        rows = [
            (_code(one.name), _code(one.annotation), _code(one.default), one.comment)
            for one in self.parameters()
            if one.name != "*"
        ]
        returns = self.node.returns if isinstance(self.node, ast.FunctionDef) else None
        if returns and (comment := self.comments.about(returns)):
            rows.append(("**Returns**", _code(_text(returns)), "", comment))
        if not any(comment for *_, comment in rows):
            return ""
        header = [("Parameter", "Type", "Default", "Meaning"), ("----", "----", "---", "---------")]
        return "\n".join(f"| {' | '.join(row)} |" for row in [*header, *rows])

    def markdown(self, heading: bool) -> str:
        """The definition's block on a page. Without a heading, it stays out of the contents."""
        title = f"### {self.name} {{#{self.anchor}}}" if heading else f"[]{{#{self.anchor}}}"
        parts = [f"```python\n{self._call()}\n```", self.docstring, self._table()]
        return "\n\n".join([title, "::: {.signature}", *parts, ":::"])


def read_definitions(source: str, page: str) -> list[Definition]:
    """The functions and classes that one cell defines, without its private ones."""
    comments = Comments(source)
    found = {  # Of overloads, the last is the real one.
        node.name: Definition(node.name, page, node, comments)
        for node in ast.parse(source).body
        if isinstance(node, Node) and not node.name.startswith("_")
    }
    return list(found.values())
