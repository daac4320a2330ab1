"""Deadlines of every kind, against a count of minutes and against worked examples."""

import datetime

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.forecast.deadlines import Duration, parse_by, parse_duration
from ppm_nb.forecast.sla import check_deadline, sla_standing
from ppm_nb.reading.table import ACTIVITY, CASE, START, TIME

ZONE = "Europe/Amsterdam"
OFFICE = ppm.Calendar("Mon-Fri 09:00-17:00", holidays=["2024-04-01"])


def at(text):
    return pd.Timestamp(text, tz=ZONE)


def one_case(*times, activities=None, **columns):
    events = {"case": "a", "activity": activities or "New", "timestamp": times, **columns}
    return ppm.read_log(pd.DataFrame(events), timezone=ZONE)


def due_by_counting(events, minutes, is_open, budget, now):
    """Tick through every minute, and stop when the budget is spent."""
    last = np.searchsorted(pd.DatetimeIndex(events[TIME]), minutes, "right") - 1
    on_hold = (events[ACTIVITY].to_numpy() == "On hold")[last] & (minutes < now)
    ticks = np.flatnonzero((last >= 0) & is_open & ~on_hold)
    return minutes[ticks[budget - 1] + 1]


@pytest.mark.parametrize("now", ["2024-04-03 11:30", "2024-04-05 20:00"])
def test_due_and_overdue_agree_with_a_count_of_minutes(now):
    log = ppm.simulate_desk(1150, hold_share=0.6)
    log[TIME] = log[TIME].dt.floor("min")
    log = log[log.groupby(CASE)[TIME].transform("first") > at("2024-03-25")]
    log = log[log[TIME] <= at(now)]
    sla = ppm.SLA({"P1": "30h", "P2": "4bh", "P3": "2bd"}, "Priority", ["On hold"], OFFICE)
    standing = sla_standing(log, sla, at(now))
    minutes = pd.date_range(at("2024-03-25"), at("2024-04-12"), freq="min", unit="us")
    office = (minutes.day_of_week < 5) & (minutes.hour >= 9) & (minutes.hour < 17)
    office &= minutes.normalize() != at("2024-04-01")
    rules = {"P1": (True, 1800), "P2": (office, 240), "P3": (office, 960)}
    counted = [
        due_by_counting(events, minutes, *rules[events["Priority"].iloc[0]], at(now))
        for _, events in log.groupby(CASE)
    ]
    assert standing.due.tolist() == counted
    assert standing.overdue.tolist() == [due < at(now) for due in counted]
    assert 10 < standing.overdue.sum() < len(counted) - 10


@pytest.mark.parametrize(
    ("start", "deadline", "due"),
    [
        ("2024-06-05 10:00", "5bd", "2024-06-12 10:00"),
        ("2024-06-08 10:00", "1 business day", "2024-06-11 00:00"),
        ("2024-06-05", "3bd", "2024-06-10"),
        ("2024-03-28", "5d", "2024-04-02"),
        ("2024-06-08 10:00", ppm.SLA("1bd", calendar=OFFICE), "2024-06-10 17:00"),
        ("2024-06-07 16:00", ppm.SLA("1bd 2bh", calendar=OFFICE), "2024-06-11 10:00"),
        ("2024-06-07 16:00", "days", "2024-06-09 16:00"),
        ("2024-06-07 16:00", ppm.SLA("days", calendar=OFFICE), "2024-06-11 16:00"),
        ("2024-06-07 16:00", ppm.SLA("days", unit="bh", calendar=OFFICE), "2024-06-10 10:00"),
        ("2024-06-07 16:00", ppm.SLA({"2": "1h"}, by="days"), "2024-06-07 17:00"),
        ("2024-06-07 16:00", ppm.SLA({2.0: datetime.timedelta(1)}, by="days"), "2024-06-08 16:00"),
        ("2024-06-07 16:00", "date", "2024-06-21 23:59:59.999"),
        ("2024-06-22 16:00", "date", "2024-06-21 23:59:59.999"),
        ("2024-06-07 16:00", "time", "2024-06-21 12:00"),
    ],
)
def test_worked_examples(start, deadline, due):
    log = one_case(start, days=2, date="2024-06-21", time="2024-06-21 12:00")
    assert sla_standing(log, deadline, at(start)).due[0] == at(due)


@pytest.mark.parametrize("start", ["2024-06-07", "2024-06-07 16:00"])
def test_a_bare_due_date_allows_that_day_and_no_more(start):
    log = one_case(start, date="2024-06-21")
    assert not sla_standing(log, "date", at("2024-06-21 23:59")).overdue[0]
    assert sla_standing(log, "date", at("2024-06-22")).overdue[0]


def test_by_includes_a_bare_date_but_not_a_stated_midnight():
    log = one_case("2024-03-01 10:00")
    for bare in ("2024-03-31", datetime.date(2024, 3, 31), np.datetime64("2024-03-31")):
        assert parse_by(bare, log) == at("2024-03-31 23:59:59.999")
    for exact in ("2024-03-31 00:00", "2024-03-31T00", datetime.datetime(2024, 3, 31)):
        assert parse_by(exact, log) == at("2024-03-31")


def test_the_clock_starts_at_the_first_start_and_follows_the_latest_priority():
    log = one_case("2024-06-04 10:00", "2024-06-04 11:00", Priority=["P3", "P1"])
    log[START] = log[TIME] - pd.Timedelta(days=1)
    sla = ppm.SLA({"P1": "4bh", "P3": "5bd"}, by="Priority")
    assert sla_standing(log, sla, calendar=OFFICE).due[0] == at("2024-06-03 14:00")


@pytest.mark.parametrize(
    ("deadline", "message"),
    [
        ("4bh", "which hours"),
        ("3m", "neither a duration"),
        (0, "neither a duration"),
        ("Priority", "'P1' for case 'a'"),
        (ppm.SLA("3d", pause="new"), "Did you mean 'New'"),
        (ppm.SLA({"High": "3d"}, by="Priority"), "no duration for Priority 'P1'"),
        (ppm.SLA({"P1": "3d"}, by="Prio"), "not one of the log's columns"),
    ],
)
def test_a_deadline_that_does_not_fit_is_refused(deadline, message):
    with pytest.raises(ppm.PPMError, match=message):
        check_deadline(one_case("2024-06-04 10:00", Priority="P1"), deadline)


@pytest.mark.parametrize(
    "given",
    [({"P1": "4h"},), ("4h", "Priority"), ({"P1": "soon"}, "Priority"), (4, None, (), None, "x")],
)
def test_an_sla_that_cannot_be_read_is_refused(given):
    with pytest.raises(ppm.PPMError):
        ppm.SLA(*given)


def test_cases_that_an_sla_leaves_out_are_counted_and_never_overdue():
    log, sla = ppm.simulate_desk(100), ppm.SLA({"P1": "1min", "P2": "1min"}, by="Priority")
    is_p3 = (log.groupby(CASE)["Priority"].last() == "P3").to_numpy()
    with pytest.warns(ppm.PPMWarning, match=f"'P3', so {is_p3.sum()} of"):
        check_deadline(log, sla)
    standing = sla_standing(log, sla, log[TIME].max() + pd.Timedelta(days=30))
    assert standing.due.isna().tolist() == is_p3.tolist() == (~standing.overdue).tolist()


def test_a_calendar_that_an_elapsed_duration_ignores_is_pointed_out():
    with pytest.warns(ppm.PPMWarning, match="8bh"):
        check_deadline(one_case("2024-06-04 10:00"), ppm.SLA("8h", calendar=OFFICE))


def test_durations():
    assert parse_duration("2 Weeks") == parse_duration(14) == Duration(elapsed=14)
    assert parse_duration("2 working days 6bh") == Duration(working_days=2, working_time=0.25)
    assert [parse_duration(text) for text in ("3m", "1d 4bh", "2bw", "-1", "5days!")] == [None] * 5


def test_an_sla_reads_as_words():
    assert str(ppm.SLA("5bd")) == "5 working days, counting Monday to Friday"
    assert str(ppm.SLA({"P1": "36h", "P2": 1}, "Priority", "Hold", "Mon-Fri 9-17")) == (
        "36 hours for P1, 1 working day for P2 (by Priority), counting Mon-Fri 9-17; "
        "the clock rests during 'Hold'"
    )


def test_a_column_of_numbers_beside_a_calendar_is_pointed_out():
    with pytest.warns(ppm.PPMWarning, match="elapsed days"):
        check_deadline(one_case("2024-06-04 10:00", days=5), "days", OFFICE)
