"""ppm-nb report."""

from functools import partial
from pathlib import Path

import pytest

import ppm_nb as ppm


def test_a_report_is_written_with_its_progress(run, open_at, monkeypatch):
    monkeypatch.setattr(
        "ppm_nb.report.contents.backtest", partial(ppm.backtest, dates="2024-07-01")
    )
    status, out, notes = run(
        "report log.csv --end Close --deadline 20bd --as-of 2024-10-01 --title Q3"
    )
    assert (status, out) == (0, "")
    assert notes.startswith("[1/5] Reading") and notes.endswith("Wrote report.html.\n")
    page = Path("report.html").read_text(encoding="utf-8")
    assert f"<b>{len(open_at('2024-10-01'))}</b> <span>open" in page
    assert "<h1>Q3</h1>" in page and "20 working days" in page


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("report log.csv --out report.pdf", ".html"),
        ("report log.csv --out log.csv", "overwrite"),
        ("report log.csv --days 0", "--days 0"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(refused, command, words):
    refused(command, words)


@pytest.mark.parametrize(
    ("flags", "words"), [("--deadline 4bh", "--calendar"), ("--by Team", "Team")]
)
def test_a_question_that_the_log_cannot_answer_is_refused_before_training(run, flags, words):
    status, _, notes = run(f"report log.csv --end Close {flags}")
    assert status == 2 and words in notes.splitlines()[-1]
    assert "Forecasting" not in notes and not Path("report.html").exists()
