"""Calendars, the working clock, inferred hours and the simulated desk."""

import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from processes import after_office_hours, log_of

import ppm_nb as ppm
from ppm_nb.logs.calendar import WorkClock, working_minutes
from ppm_nb.logs.hours import infer_calendar, working_calendar
from ppm_nb.reading.table import ACTIVITY, CASE, START, TIME

NEW_YEAR = 19_723  # 1 January 2024
AMSTERDAM = ZoneInfo("Europe/Amsterdam")
WEEKS = {
    "Mon-Fri 09:00-17:00": lambda day, hour: (day < 5) & (hour >= 9) & (hour < 17),
    "Mon-Fri 08:30-12:00,13:00-17:00; Sat 09:00-13:00": lambda day, hour: np.where(
        day < 5,
        (hour >= 8.5) & (hour < 17) & (hour // 1 != 12),
        (day == 5) & (abs(hour - 10.999) < 2),
    ),
    "Sat-Sun 22:00-02:30": lambda day, hour: (
        ((day >= 5) & (hour >= 22)) | (np.isin(day, [6, 0]) & (hour < 2.5))
    ),
    "24/7": lambda day, hour: day >= 0,
}


@pytest.mark.parametrize("zone", ["Europe/Amsterdam", "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize("hours", WEEKS)
def test_the_clock_agrees_with_a_count_of_minutes(hours, zone):
    minutes = pd.date_range("2024-03-20", "2024-11-01", freq="min", tz="UTC")
    wall = minutes.tz_convert(zone).tz_localize(None)
    is_open = WEEKS[hours](wall.day_of_week, wall.hour + wall.minute / 60)
    is_open &= wall.normalize() != "2024-05-06"
    counted = np.r_[0, np.cumsum(is_open)][:-1]
    days = np.asarray((minutes - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1))
    clock = WorkClock(ppm.Calendar(hours, ["2024-05-06"]), ZoneInfo(zone), NEW_YEAR)
    some = np.arange(0, len(days), 7)
    np.testing.assert_allclose(1440 * clock.between(days[0], days[some]), counted[some], atol=1e-5)
    work = np.arange(30, counted[-1], 30)
    for side, rows in (("left", 0), ("right", -1)):
        found = clock.moment(clock.worked(days[0]) + work / 1440, side)
        expected = days[np.searchsorted(counted, work, side) + rows]
        np.testing.assert_allclose(found, expected, atol=1e-8, rtol=0)


def test_the_clock_reaches_any_distance_and_answers_alike_in_any_company():
    clock = WorkClock(ppm.Calendar(holidays="US-CA"), AMSTERDAM, NEW_YEAR)
    days = NEW_YEAR + np.array([-1e6, -4e4, -700.4, 1.5, 510.5, 3e3, 32_790.5, 1e5, 1e7])
    worked = clock.worked(days)
    assert (np.diff(worked) > 0).all()
    assert worked.tolist() == [clock.worked(day) for day in days]
    assert clock.moment(worked).tolist() == [clock.moment(reading) for reading in worked]
    np.testing.assert_allclose(clock.worked(clock.moment(worked)), worked, rtol=0, atol=1e-8)
    assert worked[-1] / 1e7 == pytest.approx(40 / 168, rel=1e-3)
    odd = [np.nan, np.inf, -np.inf]
    np.testing.assert_equal(clock.moment(clock.worked(odd)), odd)


def test_public_holidays_and_own_dates_are_closed():
    calendar = ppm.Calendar(
        holidays=["nl", datetime.date(2024, 12, 24), pd.Timestamp("2024-12-27")]
    )
    christmas_week = WorkClock(calendar, AMSTERDAM, NEW_YEAR).between(20_080, 20_087)
    assert 24 * christmas_week == pytest.approx(8)
    assert str(calendar) == "Mon-Fri 09:00-17:00, except public holidays in NL and 2 listed dates"


@pytest.mark.parametrize(
    ("hours", "a_week", "a_day"),
    [
        ("monday - friday 9-17", 40, 8),
        ("Mon,Wed 08:00-20:00, Sat 10:00-12:00", 26, 12),
        ("Sun-Thu 22:00-06:00", 40, 8),
        ("Mon-Fri", 120, 24),
    ],
)
def test_hours_as_people_write_them(hours, a_week, a_day):
    assert working_minutes(hours).sum() == 60 * a_week
    assert 24 * ppm.Calendar(hours).day_length == pytest.approx(a_day)


@pytest.mark.parametrize(
    "given",
    [{"hours": text} for text in ("", "office", "Mon-Fri 09:00", "Mon 09:00-25:00", 5)]
    + [{"holidays": value} for value in ("XX", "US-ZZ", "Holland", ["24/12/2024"], 5)],
)
def test_a_calendar_that_cannot_be_read_is_refused(given):
    with pytest.raises(ppm.PPMError):
        ppm.Calendar(**given)


def test_a_calendar_can_be_saved(tmp_path):
    ppm.save(calendar := ppm.Calendar("Mon-Sat 08:00-18:00", "DE"), tmp_path / "hours")
    assert ppm.load(tmp_path / "hours") == calendar


@pytest.mark.parametrize("hours", [*WEEKS, "Sun-Thu 22:00-06:00", "Mon-Fri", "Mon-Sat 06:00-22:00"])
def test_a_desks_hours_are_found_despite_night_arrivals_timers_and_jobs(hours):
    log = ppm.simulate_desk(2000, calendar=hours, agents={"All": 60}, close_after=2.4)
    resolved = log[log[ACTIVITY] == "Closed"]
    night = resolved[TIME].dt.normalize() + pd.Timedelta(hours=27)
    night += pd.to_timedelta(np.arange(len(night)) % 50, "min")
    log = ppm.read_log(pd.concat([log, resolved.assign(**{ACTIVITY: "Archived", TIME: night})]))
    assert (working_minutes(infer_calendar(log).hours) == working_minutes(hours)).all()


def test_customers_who_reply_at_all_hours_do_not_open_the_desk():
    log = ppm.simulate_desk(2000)
    replies = log[log[ACTIVITY] == "Assigned"].assign(**{ACTIVITY: "Comment"})
    replies[TIME] += pd.to_timedelta(np.random.default_rng(0).uniform(0, 7, len(replies)), "D")
    calendar, sentence = working_calendar(ppm.read_log(pd.concat([log, replies])))
    assert calendar == ppm.Calendar("Mon-Fri 09:00-17:00")
    assert "Mon-Fri 09:00-17:00 (Europe/Amsterdam)" in sentence


def test_dates_alone_show_weekdays_and_a_tiny_log_shows_nothing():
    log = ppm.simulate_desk(1000, calendar="Sun-Thu 09:00-17:00")
    assert infer_calendar(log.head(60)).always_open
    assert infer_calendar(log.assign(**{TIME: log[TIME].dt.normalize()})).hours == "Mon-Thu; Sun"


def test_quiet_nights_are_not_closed_hours():
    rng = np.random.default_rng(0)
    days = rng.uniform(0, 200, 20_000)
    days = days[rng.random(len(days)) < np.where(abs(days % 1 - 0.55) < 0.25, 1, 0.3)]
    times = pd.to_datetime(NEW_YEAR + days, unit="D")
    log = pd.DataFrame({"case": np.arange(len(days)) // 5, "activity": "A", "timestamp": times})
    assert infer_calendar(ppm.read_log(log)).always_open


def waits_after(log, activity):
    waits = -log.groupby(CASE)[TIME].diff(-1) / pd.Timedelta(days=1)
    return waits[log[ACTIVITY] == activity].dropna()


def test_the_desk_keeps_its_rules():
    log = ppm.simulate_desk(1500, complete=True, approval_hours="Thu 14:00-14:01")
    pd.testing.assert_frame_equal(log, ppm.read_log(log))
    assert (log.groupby(CASE)[ACTIVITY].last() == "Closed").all()
    np.testing.assert_allclose(waits_after(log, "Resolved"), 3, atol=1e-4)
    approved = log[TIME][log[ACTIVITY].shift() == "Approval"]
    assert set(approved.dt.strftime("%a %H")) == {"Thu 14"}
    queue = waits_after(log, "Assigned")
    assert queue.groupby(log["Priority"]).mean().is_monotonic_increasing
    assert queue.groupby(log["Team"]).mean().idxmax() == "West"


def test_no_team_works_on_more_tickets_than_it_has_agents():
    log = ppm.simulate_desk(1000, starts=True, complete=True)
    work = log[(log[START] < log[TIME]) & (log["Team"] == "West")]
    changes = pd.concat([pd.Series(-1, work[TIME]), pd.Series(1, work[START])])
    assert changes.groupby(level=0).sum().cumsum().max() == 4


def test_a_rerun_changes_only_what_was_changed():
    usual = ppm.simulate_desk(1500, complete=True)
    slow = ppm.simulate_desk(1500, complete=True, slow_month=("North", 2, 2.0))
    changed = usual[TIME] != slow[TIME]
    assert set(usual["Team"][changed]) == {"North"}
    assert usual[TIME][changed].min().month == 2


def test_a_timer_that_closes_half_of_the_cases_does_not_open_the_weekend():
    rng = np.random.default_rng(0)
    hours = rng.uniform(0, 2000, 3000)
    resolved = after_office_hours(hours)
    confirmed = after_office_hours(hours + rng.exponential(8, 3000))
    closed = np.where(rng.random(3000) < 0.5, resolved + 3, confirmed)
    log = log_of({"Resolve": resolved, "Close": closed})
    assert str(infer_calendar(log)) == "Mon-Fri 09:00-17:00"
