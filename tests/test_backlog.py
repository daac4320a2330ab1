"""The backlog, on processes whose future is known."""

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.forecast.backlog import COUNTS, backlog_horizons, forecast_backlog
from ppm_nb.reading.table import ACTIVITY, CASE, ENDS, START, TIME

ORIGIN = pd.Timestamp("2022-01-03", tz="UTC")
DAY = pd.Timedelta(days=1)


def two_steps(starts, durations):
    """A marked log of cases that open and close on these days."""
    days = np.c_[starts, starts + durations].ravel()
    events = {"case": np.arange(len(days)) // 2, "activity": ["Open", "Close"] * len(starts)}
    log = pd.DataFrame(events | {"timestamp": ORIGIN + pd.to_timedelta(days, "D").round("s")})
    return ppm.mark_finished(log, ["Close"])


def arrivals(daily, seed=0):
    rng = np.random.default_rng(seed)
    days = np.repeat(np.arange(len(daily)), rng.poisson(daily))
    return days + rng.random(len(days))


def backlog_at(log, day, **options):
    as_of = ORIGIN + day * DAY
    return forecast_backlog(log[log[TIME] <= as_of], as_of, **options)


def truth_at(log, day, days=28):
    opened, closed = (
        (log[TIME][log[ENDS] == ends] - ORIGIN).to_numpy()[:, None] <= (day + np.r_[0, days]) * DAY
        for ends in (False, True)
    )
    counts = [np.diff(opened.sum(0))[0], np.diff(closed.sum(0))[0], (opened & ~closed)[:, 1].sum()]
    return dict(zip(COUNTS, counts, strict=True))


def test_a_clockwork_process_is_forecast_exactly():
    table = backlog_at(two_steps(np.arange(0.05, 200, 0.1), 5), 150)
    np.testing.assert_allclose(table["arrived"], 10 * np.arange(1, 29))
    np.testing.assert_allclose(table["closed"], 10 * np.arange(1, 29), rtol=0.01)
    np.testing.assert_allclose(table["open"], 50, rtol=0.01)
    assert table["date"].tolist() == [ORIGIN + day * DAY for day in range(151, 179)]
    assert table.attrs["open_so_far"] == [50] * 57


def test_a_rush_that_is_still_open_is_seen_coming():
    log = two_steps(arrivals(np.r_[[10] * 150, [40] * 10, [10] * 40]), 25)
    table = backlog_at(log, 170, days=20)
    assert table["closed"].iloc[-1] == pytest.approx(truth_at(log, 170, 20)["closed"], rel=0.1)


def test_a_lasting_change_in_arrivals_is_followed_and_noise_is_not():
    grown = backlog_at(two_steps(arrivals(np.linspace(5, 60, 200)), 3), 200)
    assert grown["arrived"].iloc[-1] > 28 * 54
    busy_week = np.r_[np.tile(np.repeat([10, 30], 7), 14)]
    steady = backlog_at(two_steps(arrivals(busy_week), 3), 196)
    assert steady["arrived"].iloc[-1] == pytest.approx(28 * 20, rel=0.12)


def test_a_yearly_season_is_expected_again():
    daily = np.where(np.arange(900) % 364 // 28 == 5, 30, 10)
    table = backlog_at(two_steps(arrivals(daily), 2), 728 + 140)
    assert table["arrived"].iloc[-1] > 28 * 22


def test_ranges_hold_when_cases_move_together():
    held = []
    for seed in range(24):
        rng = np.random.default_rng(seed)
        starts = arrivals(np.repeat(rng.lognormal(np.log(20), 0.6, 30), 7), seed)
        log = two_steps(starts, rng.exponential(4, len(starts)))
        table = backlog_at(log, 180)
        for days in (7, 28):
            row, truth = table.iloc[days - 1], truth_at(log, 180, days)
            held += [row[f"{name}_low"] <= truth[name] <= row[f"{name}_high"] for name in COUNTS]
    assert 0.7 <= np.mean(held) <= 0.9
    steady = backlog_at(two_steps(arrivals([20] * 180), 4), 180).iloc[-1]
    assert (
        steady["closed_high"] - steady["closed_low"] < (row["closed_high"] - row["closed_low"]) / 2
    )


def test_the_table_adds_up_and_rests_at_weekends():
    log = ppm.mark_finished(ppm.simulate_desk(1500), ["Resolved", "Closed"])
    as_of = pd.Timestamp("2024-03-20", tz="Europe/Amsterdam")
    log = log[log[TIME] <= as_of]
    table = forecast_backlog(log, as_of)
    open_now = (~log.groupby(CASE)[ENDS].last()).sum()
    np.testing.assert_allclose(table["open"], open_now + table["arrived"] - table["closed"])
    for name in COUNTS:
        assert table[name].between(table[f"{name}_low"], table[f"{name}_high"]).all()
    after_weekend_day = table["date"].dt.day_name().isin(["Sunday", "Monday"])
    assert (table["closed"].diff()[after_weekend_day] == 0).all()
    assert (table["date"].dt.hour == 0).all()
    assert backlog_horizons(log, as_of, 28)[-1] == pytest.approx(28 - 1 / 24)


def test_the_forecasters_chances_count():
    log = two_steps(np.arange(0.05, 200, 0.1), 40)
    never, at_once = (backlog_at(log, 150, chances=np.full((400, 28), p)) for p in (0.0, 1.0))
    np.testing.assert_allclose(at_once["closed"] - never["closed"], 200)


def test_a_case_arrives_at_its_start_and_a_reopened_one_closes_once():
    log = two_steps(np.arange(0.05, 200, 0.1), 5)
    started = log[log[ENDS]].assign(**{START: log[TIME][~log[ENDS]].array})
    assert backlog_at(started, 150).attrs["open_so_far"][0] == 50
    early = log[log[ENDS]].assign(**{TIME: log[TIME][log[ENDS]] - 3 * DAY})
    again = early.assign(**{TIME: early[TIME] + 0.001 * DAY, ACTIVITY: "Reopen", ENDS: False})
    table = backlog_at(ppm.read_log(pd.concat([log, early, again])), 150)
    assert table["closed"].iloc[-1] == pytest.approx(280, rel=0.02)


@pytest.mark.parametrize(
    ("day", "options", "message"),
    [
        (150, {"days": 0}, "from 1 to 366"),
        (150, {"days": 2.5}, "whole number"),
        (150, {"level": 80}, "between 0 and 1"),
        (4, {}, "0 finished cases"),
    ],
)
def test_what_cannot_be_answered_is_refused(day, options, message):
    with pytest.raises(ppm.PPMError, match=message):
        backlog_at(two_steps(np.arange(0.05, 200, 0.1), 5), day, **options)
