"""Where a command's table goes."""

import sys

import pandas as pd
import pytest

from ppm_nb.cli.output import show


def test_a_terminal_gets_a_lined_up_table(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    end = pd.Timestamp("2024-05-20 09:00:01Z")
    show(
        pd.DataFrame({"case": ["=1\x1b", "b"], "days": [12345.678, 0.00123], "end": [end, pd.NaT]}),
        None,
    )
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines == [
        ["case", "days", "end"],
        ["=1\\x1b", "12345.68", "2024-05-20", "09:00"],
        ["b", "0.00123"],
    ]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("forecast log.csv --out absent/result.csv", "Cannot write"),
        ("forecast log.csv --out result.txt", ".xlsx"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(refused, command, words):
    refused(command, words)
