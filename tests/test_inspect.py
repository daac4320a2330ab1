"""The report on a log."""

import pandas as pd
import pytest

from ppm_nb import inspect_log, simulate_log
from ppm_nb.reading.table import ACTIVITY, CASE, TIME

LOG = simulate_log(300)


def facts(source, section, **options):
    return " ".join(inspect_log(source, **options).table.query("section == @section")["value"])


def test_a_sound_log_has_no_faults():
    assert facts(LOG, "What looks wrong") == "No fault was found."


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (LOG.assign(**{CASE: range(len(LOG))}), "only one event"),
        (LOG.assign(**{ACTIVITY: range(len(LOG))}), "Few activities"),
        (LOG.assign(**{TIME: LOG.groupby(CASE)[TIME].transform("min")}), "at one moment"),
        (LOG.assign(**{TIME: LOG[TIME] + pd.DateOffset(years=150)}), "in the future"),
        (LOG.assign(**{ACTIVITY: LOG[ACTIVITY].mask(LOG.index == 0, "REGISTER")}), "letter case"),
        (LOG.assign(cost=["about 5", *map(str, range(1, len(LOG)))]), 'because of "about 5"'),
        (LOG[(LOG[TIME] < "2024-11-01") | (LOG[TIME] == LOG[TIME].max())], "thins out"),
    ],
)
def test_faults_of_a_whole_export(log, words):
    assert words in facts(log, "What looks wrong", open_cases=[])


def test_finished_cases_as_told_or_not_known():
    closed = LOG[CASE][LOG[ACTIVITY] == "Close"].nunique()
    told = facts(LOG, "Finished and open cases", end_activities=["Close"])
    assert f"{closed} cases are finished and {300 - closed} open" in told
    assert "end_activities=" in facts(LOG.iloc[:1], "Finished and open cases")


def test_users_text_is_inert():
    report = inspect_log(LOG.rename(columns={"product": "<b>\x1b[2J"}))
    assert "<b>\\x1b[2J" in repr(report) and not hasattr(report, "_repr_html_")


def test_a_log_with_one_attribute():
    table = inspect_log(LOG[[CASE, ACTIVITY, TIME, "product"]]).table
    assert table.query("section == 'Attributes'")["item"].tolist() == ["used as categories"]


FINISHED = LOG[CASE].isin(LOG[CASE][LOG[ACTIVITY] == "Close"])
IS_TENTH = LOG[CASE].str[-1] == "0"


@pytest.mark.parametrize(
    ("log", "options", "words"),
    [
        (LOG[LOG[TIME] < "2024-01-04"], {}, "not known which cases are finished"),
        (LOG[FINISHED], {}, "No case is open"),
        (LOG[~IS_TENTH | (LOG[ACTIVITY] == "Register")], {}, "open cases have been silent"),
        (LOG.assign(code=FINISHED), {}, "filled in after their cases began: 'code'"),
        (
            LOG.assign(
                **{ACTIVITY: LOG[ACTIVITY].mask(IS_TENTH & (LOG[ACTIVITY] == "Close"), "Zed")}
            ),
            {"end_activities": ["Close"]},
            "also end with 'Zed'",
        ),
    ],
)
def test_faults_in_what_is_open(log, options, words):
    assert words in facts(log, "What looks wrong", **options)
