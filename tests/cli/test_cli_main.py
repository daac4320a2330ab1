"""The command line: exit statuses, and the safety of files."""

import os
import subprocess
import sys

import pytest

PYTHON = [sys.executable, "-c"]
MAIN = "import sys; from ppm_nb.cli.main import main; sys.exit(main())"


def test_ctrl_c(run, monkeypatch):
    def interrupt(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("ppm_nb.cli.main.check_outputs", interrupt)
    assert run("forecast log.csv") == (130, "", "ppm-nb: stopped.\n")


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PYTHON, MAIN, "inspect", "demo"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_help_imports_nothing_heavy():
    probe = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    out = subprocess.check_output([*PYTHON, f"{probe}; {MAIN}", "forecast", "--help"], text=True)
    assert "--deadline" in out
    assert "ppm_nb.cli.forecast" in out.split()
    assert not {"numpy", "pandas", "torch", "rich"} & set(out.split())


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "COMMAND"),
        ("forecast", "LOG"),
        ("forecast log.csv --level 80", "--level"),
        ("forecast log.csv --seed -1", "--seed"),
        ("forecast log.csv --save .", "Cannot write"),
        ("forecast log.csv --out ./log.csv", "overwrite"),
        ("forecast log.csv --save link.csv", "overwrite"),
        ("forecast log.csv --out hard.csv", "overwrite"),
        ("forecast log.csv --out a.csv --save a.csv", "overwrite"),
        ("forecast log.csv --open-cases a.csv --out a.csv", "overwrite"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(refused, command, words):
    refused(command, words)
