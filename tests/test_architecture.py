"""Imports run one way, and nothing heavy is loaded before it is needed."""

import ast
import pydoc
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import ppm_nb as ppm
from ppm_nb.cli.main import build_parser

PACKAGE = Path(ppm.__file__).parent
LAYERS = [
    "core",
    "reading",
    "logs",
    "neural",
    "remaining",
    "durations",
    "forecast",
    "process",
    "report",
    "papers",
    "cli",
]
MODULES = sorted(
    path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py") if not path.name.startswith("_")
)


def imports(module):
    package = ".".join(["ppm_nb", *module.parent.parts])
    tree = ast.parse((PACKAGE / module).read_text(encoding="utf-8"))
    tree.body = [
        node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING:")
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield resolve_name("." * node.level + (node.module or ""), package).split(".")


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_imports_run_one_way(module):
    own, found = module.with_suffix("").parts[0], list(imports(module))
    for _, other, *_ in (parts for parts in found if parts[0] == "ppm_nb" and len(parts) > 1):
        assert LAYERS.index(other) <= LAYERS.index(own)
    libraries = {parts[0] for parts in found}
    assert "torch" not in libraries or own in ("neural", "remaining", "forecast", "papers")
    assert "matplotlib" not in libraries or module.stem.endswith(("plots", "style"))


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import ppm_nb, ppm_nb.cli.main", "numpy pandas torch"),
        ("from ppm_nb import fit_sdphmm, fit_process, sample_posterior", "torch matplotlib pm4py"),
        ("from ppm_nb import Forecaster", "matplotlib emcee pm4py"),
    ],
)
def test_heavy_libraries_wait(code, absent):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not set(absent.split()) & set(loaded.split())


def test_every_public_name_resolves():
    assert all(getattr(ppm, name).__name__ == name for name in dir(ppm))


def test_help_describes_every_public_name():
    text = pydoc.plaintext.document(ppm)
    for name in dir(ppm):
        assert re.search(rf"^    (class )?{name}\(", text, re.MULTILINE), name
        assert getattr(ppm, name).__doc__, name


def message_texts(module):
    """The literal text in each of a module's errors and warnings."""
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("PPMError", "warn"):
            yield from (str(one.value) for one in ast.walk(node) if isinstance(one, ast.Constant))


def test_messages_leave_it_to_option_to_spell_a_keyword_that_has_a_flag():
    commands = build_parser()[1].values()
    keywords = {one.dest for command in commands for one in command._actions if one.option_strings}
    spelt = re.compile(rf"(?<![\w(])({'|'.join(keywords)})=")
    texts = ((str(module), text) for module in MODULES for text in message_texts(module))
    assert [(module, text) for module, text in texts if spelt.search(text)] == []
