"""The backtest: its baseline, its dates and its verdict."""

import numpy as np
import pandas as pd
import pytest
from processes import DAY, NOW, ORIGIN, arrivals, log_of

import ppm_nb as ppm
from ppm_nb.reading.table import CASE, TIME


def exported(start, end, **attributes):
    log = log_of({"Open": start, "End": end}, **attributes)
    return log[log[TIME] < ORIGIN + NOW * DAY]


def test_cases_that_are_still_open_are_kept():
    rng = np.random.default_rng(3)
    start = arrivals(rng, 1500)
    end = start + rng.exponential(40, 1500)
    result = ppm.backtest(
        exported(start, end), ppm.Forecaster(["End"]), [ORIGIN + 335 * DAY], level=0.5
    )
    cases, scores = result.cases, result.summary()
    truth, horizon = end[cases.case.astype(int)] - 335, cases.horizon_days[0]
    assert cases.actual_days.isna().mean() > 0.25
    capped = np.abs(np.minimum(truth, horizon) - np.minimum(cases.remaining_days, horizon)).mean()
    assert scores.mae["forecaster"] == pytest.approx(capped, rel=1e-4)


@pytest.fixture(scope="module")
def two_speeds():
    rng = np.random.default_rng(0)
    start = arrivals(rng, 1200)
    is_slow = rng.random(1200) < 0.3
    log = exported(start, start + np.where(is_slow, 30, 5), slow=is_slow)
    return log, ppm.backtest(log, ppm.Forecaster(["End"]))


def test_the_baseline_knows_the_idle_time(two_speeds):
    cases = two_speeds[1].cases
    total = np.where(cases.idle_days >= 5, 30, 5)
    np.testing.assert_allclose(cases.baseline_days + cases.idle_days, total, atol=1e-3)


def test_default_dates_are_spread_and_leave_time_to_see_the_ends(two_speeds):
    days = np.array([(date - ORIGIN) / DAY for date in two_speeds[1].cases.date.unique()])
    assert len(days) == 5
    assert days[0] < 0.45 * NOW
    assert 0.8 * NOW < days[-1] < NOW - 29


def test_a_good_forecaster_is_trusted_and_its_scores_are_explained(two_speeds):
    result = two_speeds[1]
    assert result.trusted
    assert "better than" in result.verdict
    assert all(f"\n{score}: " in repr(result) for score in result.summary())


def test_intervals_that_do_not_hold_are_warned_of():
    rng = np.random.default_rng(0)
    start = arrivals(rng, 1500)
    end = start + rng.gamma(30, 0.5, 1500)
    log = exported(start, np.where(end > 200, end + 40, end))
    with pytest.warns(ppm.PPMWarning, match="too narrow"):
        assert not ppm.backtest(log, ppm.Forecaster(["End"]), [ORIGIN + 200 * DAY]).trusted


def test_losing_to_the_baseline_is_warned_of():
    rng = np.random.default_rng(0)
    start = arrivals(rng, 2500)
    kind = rng.random(2500) < 0.5
    # The kinds swap speeds on day 199, and only cases from after that are open on day 200.
    start = np.where((start > 187) & (start <= 199), start + 100, start)
    start = np.where((start > 199) & (start < 205), 199 + (start - 199) / 6, start)
    log = exported(start, start + np.where(kind ^ (start > 199), 4, 12), kind=kind)
    with pytest.warns(ppm.PPMWarning, match="worse than"):
        ppm.backtest(log, ppm.Forecaster(["End"]), [ORIGIN + 200 * DAY])


def test_workers_give_the_same_result(two_speeds):
    log, result = two_speeds
    dates = result.cases.date.unique()[:2]
    shared = ppm.backtest(log, ppm.Forecaster(["End"]), dates, jobs=2).cases
    pd.testing.assert_frame_equal(shared, result.cases.iloc[: len(shared)])
    assert shared.case.isin(log[CASE]).all()


def test_a_pause_that_first_occurs_after_a_date_is_accepted():
    start = arrivals(np.random.default_rng(0), 600)
    log = log_of(
        {"Open": start, "Hold": np.where(start > 300, start + 1, np.nan), "End": start + 30}
    )
    sla = ppm.SLA("20d", pause=["Hold"])
    assert ppm.backtest(log, ppm.Forecaster(["End"]), [ORIGIN + 200 * DAY], sla).trusted
