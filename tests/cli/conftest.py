"""Fixtures that run a command in a folder that holds log.csv."""

import io
import os

import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.cli.main import main
from ppm_nb.reading.table import ACTIVITY, CASE, TIME


@pytest.fixture(scope="module")
def log():
    events = ppm.simulate_log(150)
    return events.assign(**{CASE: "=" + events[CASE]})


@pytest.fixture
def run(log, tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds log.csv; gives the status, the output and the notes."""
    monkeypatch.chdir(tmp_path)
    log.to_csv("log.csv", index=False)

    def run(command, *more):
        try:
            status = main([*command.split(), *more])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def table_of():
    """The table that a successful run printed."""

    def table_of(result):
        status, out, notes = result
        assert status == 0, notes
        return pd.read_csv(io.StringIO(out))

    return table_of


@pytest.fixture
def open_at(log):
    """The ids of the cases that were open at a moment."""

    def open_at(moment):
        last = log[log[TIME] <= moment].groupby(CASE)[ACTIVITY].last()
        return sorted(last.index[last != "Close"])

    return open_at


@pytest.fixture
def refused(run, monkeypatch, tmp_path):
    """Check that a mistake gives one message with these words, before any training or writing."""

    def refused(command, words):
        for training in ("ppm_nb.forecast.forecaster.fit_model", "torch.Tensor.backward"):
            monkeypatch.setattr(training, lambda *args, **options: pytest.fail("Training started"))
        os.symlink("log.csv", "link.csv")
        os.link("log.csv", "hard.csv")
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        status, out, notes = run(command)
        assert (status, out) == (2, "")
        assert notes.count("ppm-nb") == 1 + ("--help" in notes)
        assert "=" not in notes
        assert words in notes.splitlines()[-1]
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

    return refused
