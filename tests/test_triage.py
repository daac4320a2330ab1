"""The riskiest cases come first in the terminal, a pipe, a workbook and the plot."""

import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure

import ppm_nb as ppm
from ppm_nb.cli.output import show_forecast

NOW = pd.Timestamp("2024-06-03 09:00", tz="UTC")


@pytest.fixture
def table():
    """Cases c0 to c99 with rising risk; the last ten are overdue, and c0 has no deadline."""
    number = np.arange(100)
    slack = np.where(number == 0, np.nan, 89.5 - number)
    cases = {
        "case": [f"c{n}" for n in number],
        "last_activity": "[bold]Waiting\x1b[2J",
        "remaining_days": number + 1.0,
        "remaining_low": number + 0.5,
        "remaining_high": number + 2.0,
        "expected_end": NOW + pd.to_timedelta(number + 1, "D"),
        "due": NOW + pd.to_timedelta(slack, "D"),
        "days_to_deadline": slack,
        "overdue": slack < 0,
        "p_late": np.where(slack < 0, 1, number / 100 + 0 * slack),
        "reason": "waiting in Approval for 9 days, usually 2; rebuilds take 11 days longer",
    }
    return pd.DataFrame(cases).sample(frac=1, random_state=0)


def test_a_pipe_and_a_workbook_get_every_case_riskiest_first(table, capsys, tmp_path):
    expected = [f"c{n}" for n in range(99, -1, -1)]
    with pytest.warns(ppm.PPMWarning):
        show_forecast(table, None, NOW)
        show_forecast(table, str(tmp_path / "at_risk.xlsx"), NOW, ppm.SLA("5bd"), ["A note."])
    assert pd.read_csv(io.StringIO(capsys.readouterr().out))["case"].tolist() == expected
    cases, summary = openpyxl.load_workbook(tmp_path / "at_risk.xlsx")
    assert [cell.value for cell in cases["A"]] == ["case", *expected]
    assert [cell.value for cell in summary["A"]] == [
        "Open cases at 2024-06-03 09:00: 100.",
        "Overdue: 10. At risk (more likely late than not): 40. On track: 49. No deadline: 1.",
        "Expect about 40 more to miss their deadline.",
        "Deadline: 5 working days, counting Monday to Friday.",
        "A note.",
    ]


@pytest.mark.parametrize("width", [80, 120])
def test_a_terminal_gets_the_top_cases_within_its_width(table, capsys, monkeypatch, width):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("TTY_COMPATIBLE", "0")  # No colour codes, which would count as width
    with pytest.warns(ppm.PPMWarning, match="all 100 rows"):
        show_forecast(table, None, NOW)
    lines = (out := capsys.readouterr().out).splitlines()
    assert max(map(len, lines)) <= width and len(lines) < 45
    assert "Overdue: 10." in out and "[bold]" in out and "\x1b" not in out
    shown = [line.split()[0] for line in lines if line.strip().startswith("c")]
    assert shown == [f"c{n}" for n in (*range(99, 96, -1), *range(89, 82, -1))]


def test_the_plot_draws_the_riskiest_and_says_so(table):
    ax = ppm.plot_forecast(table, 3, Figure().subplots())
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert labels == ["c89 (89% late)", "c88 (88% late)", "c87 (87% late)"]
    assert ax.get_title() == "The 3 riskiest of 90 open cases not yet overdue (10 more are overdue)"
    ax = ppm.plot_forecast(table.drop(columns="p_late"), 1, Figure().subplots())
    assert [label.get_text() for label in ax.get_yticklabels()] == ["c99"]


def test_a_forecast_with_no_open_case_can_be_shown(table, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    show_forecast(table.iloc[:0], None, NOW)
    assert "09:00: 0." in capsys.readouterr().out
    assert (
        ppm.plot_forecast(table.iloc[:0], ax=Figure().subplots()).get_title() == "No case is open"
    )
