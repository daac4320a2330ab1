"""What a container or a scheduler does to a program: read-only folders, and SIGTERM."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import ppm_nb as ppm
from ppm_nb.core.files import atomic_path

SAVING = """
import time
from ppm_nb.core.files import atomic_path
with atomic_path("model") as scratch:
    scratch.write_text("half")
    print("ready", flush=True)
    time.sleep(60)
"""
WORKING = """
import time
from ppm_nb.core.parallel import run_all
for _ in run_all(time.sleep, [(0,), (60,), (60,), (60,)], jobs=2):
    print("ready", flush=True)
    time.sleep({pause})
"""
DOUBLING = """
from ppm_nb.core.compiled import compiled
print(compiled()(lambda number: 2 * number)(21))
"""


def terminate(code, folder):
    """Send SIGTERM once the program is ready; gives its status and the children that it had."""
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as program:
        assert program.stdout.readline() == "ready\n"
        children = psutil.Process(program.pid).children(recursive=True)
        program.terminate()
        return program.wait(30), children


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_sigterm_during_a_save_leaves_only_the_old_file(tmp_path):
    (tmp_path / "model").write_text("old")
    assert terminate(SAVING, tmp_path)[0] == 143
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"model": "old"}


@pytest.mark.parametrize("pause", [0, 60], ids=["while waiting", "while storing a result"])
def test_sigterm_ends_the_workers(tmp_path, pause):
    status, workers = terminate(WORKING.format(pause=pause), tmp_path)
    deadline = time.monotonic() + 10
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    survivors = list(filter(is_running, workers))
    for survivor in survivors:
        survivor.kill()
    assert len(workers) >= 2
    assert (status, survivors) == (143, [])


@pytest.mark.parametrize("handler", [signal.SIG_DFL, print])
def test_the_programs_own_handler_is_kept(tmp_path, handler):
    before = signal.signal(signal.SIGTERM, handler)
    try:
        with atomic_path(tmp_path / "model") as scratch:
            scratch.touch()
            during = signal.getsignal(signal.SIGTERM)
        assert signal.getsignal(signal.SIGTERM) == handler
        assert (during is print) == (handler is print)
    finally:
        signal.signal(signal.SIGTERM, before)


@pytest.mark.parametrize("writable", [True, False])
def test_compiled_code_is_cached_where_it_can_be(tmp_path, writable):
    (tmp_path / "doubling.py").write_text(DOUBLING)
    if not writable:  # A file in a folder's place stops root too, which permissions do not.
        (tmp_path / "__pycache__").touch()
    assert without_a_home(tmp_path, "import doubling") == "42\n"
    assert bool(list(tmp_path.rglob("*.nbc"))) == writable


def test_every_compiled_module_imports_from_a_read_only_install(tmp_path):
    package = tmp_path / "ppm_nb"
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(ppm.__file__).parent, package, ignore=caches)
    modules = []
    for path in list(package.rglob("*.py")):
        (path.parent / "__pycache__").touch()
        if any(word in path.read_text(encoding="utf-8") for word in ("njit", "@compiled")):
            modules.append(".".join(path.relative_to(tmp_path).with_suffix("").parts))
    code = f"import {', '.join(modules)}; print(ppm_nb.__path__[0])"
    assert without_a_home(tmp_path, code) == f"{package}\n"


def without_a_home(folder, code):
    """Run code in `folder`, where the user's cache folder cannot be made."""
    nowhere = {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull, "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=os.environ | nowhere, text=True)
