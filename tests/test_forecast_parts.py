"""The forecaster's parts, against slow and plain answers."""

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.forecast.batches import find_batch_run
from ppm_nb.forecast.blend import combine, restrain, temper
from ppm_nb.forecast.distribution import LEVELS, MEDIAN, Quantiles
from ppm_nb.forecast.features import FAMILIES, describe
from ppm_nb.forecast.neighbours import survival_quantiles
from ppm_nb.forecast.timeline import Timeline, learn_timeline
from ppm_nb.forecast.waits import Landmarks
from ppm_nb.logs.queues import Queues
from ppm_nb.logs.survival import kaplan_meier
from ppm_nb.reading.table import event_days


@pytest.mark.parametrize("delayed", [False, True])
def test_rows_of_curves_agree_with_kaplan_meier(delayed):
    rng = np.random.default_rng(0)
    left = rng.integers(1, 30, (20, 80)).astype(float)
    ended, weights = rng.random(left.shape) < 0.7, rng.random(left.shape)
    entry = left - rng.uniform(0.5, 40, left.shape) if delayed else None
    quantiles = survival_quantiles(left, ended, weights, np.zeros(20), entry)
    for row, found in enumerate(quantiles):
        curve = kaplan_meier(left[row], ended[row], weights[row], entry[row] if delayed else None)
        expected = curve.quantile(LEVELS)
        np.testing.assert_allclose(found[np.isfinite(expected)], expected[np.isfinite(expected)])
        assert (found[np.isinf(expected)] >= left[row].max()).all()


def test_places_in_line_agree_with_a_count():
    rng = np.random.default_rng(0)
    lane, entered = rng.integers(3, size=300), np.sort(rng.uniform(0, 50, 300))
    left = np.zeros(300)
    for own in range(3):
        left[lane == own] = np.sort(entered[lane == own] + rng.exponential(4, (lane == own).sum()))
    left[left > 50] = np.inf
    moments = rng.uniform(entered, np.minimum(left, 50))
    present = (lane == lane[:, None]) & (entered <= moments[:, None]) & (left > moments[:, None])
    queues = Queues(lane, entered, left)
    np.testing.assert_array_equal(queues.waiting(lane, moments), present.sum(axis=1))
    ahead = present & (entered < entered[:, None])
    np.testing.assert_array_equal(queues.ahead(np.arange(300), moments), ahead.sum(axis=1))


@pytest.mark.parametrize(
    "frequency", ["W-THU", "2W-MON", "MS", "ME", "BME", "BMS", "SMS", "WOM-2TUE", "QE", "YS"]
)
def test_a_timetable_gives_the_next_runs(frequency):
    dates = pd.date_range(
        "2015-01-01", periods=12 if frequency in ("QE", "YS") else 30, freq=frequency
    )
    days = dates.to_numpy("datetime64[D]").astype(float) + 0.25
    rng = np.random.default_rng(0)
    strays = rng.uniform(days[0], days[-4], 40)
    run = find_batch_run("Pay", np.r_[np.repeat(days[:-3], 25), strays], days[-4])
    np.testing.assert_allclose(run.moments(days[-4] + 1, days[-1]), days[-3:])


@pytest.mark.parametrize("per_day", [0.3, 3, 30])
def test_ordinary_working_days_have_no_timetable(per_day):
    moments = np.random.default_rng(0).uniform(19_000, 19_700, int(700 * per_day))
    assert find_batch_run("Work", moments[(moments + 3) % 7 < 5], 19_700) is None


def test_no_feature_reads_past_its_landmark():
    log = ppm.simulate_desk(1500, swing=0.4, approval_hours="Thu 14:00-14:01")
    log = ppm.mark_finished(log, ["Closed"]).reset_index(drop=True)
    day = event_days(log)
    whole = learn_timeline(log, day.max(), ["Team", "Category"], ppm.Calendar("24/7"))
    assert whole.context.queues
    assert whole.context.batch_runs
    then = np.quantile(day, 0.7) + 0.01
    cut = Timeline(log[day <= then], then, whole.context)
    last = cut.bounds[1:] - 1
    last = last[cut.waits.gap[last] > 0]
    idle = then - cut.waits.day[last]
    known = describe(cut, Landmarks(last, idle), list(FAMILIES))
    later = describe(whole, Landmarks(cut.log.index[last].to_numpy(), idle), list(FAMILIES))
    pd.testing.assert_frame_equal(pd.DataFrame(known), pd.DataFrame(later), atol=1e-6)


def test_blends_are_distributions_and_calibration_keeps_the_median():
    rng = np.random.default_rng(0)
    opinions = np.sort(rng.lognormal(rng.normal(size=(3, 50, 1)), 1, (3, 50, len(LEVELS))))
    opinions[0, :10] = np.nan
    blend = combine(restrain(opinions, 1), rng.random((3, 50)))
    widened = temper(blend, 1.5, 2)
    assert (np.diff(widened) >= -1e-12).all()
    np.testing.assert_allclose(widened[:, MEDIAN], blend[:, MEDIAN])
    assert (widened[:, -5] > blend[:, -5]).all()
    np.testing.assert_allclose(
        Quantiles(blend).chance_within(Quantiles(blend).quantile(0.3)), 0.3, atol=1e-3
    )


def test_a_lone_claim_is_believed_only_as_far_as_it_could_be_checked():
    opinions = np.array([300.0, 10, 12])[:, None, None] * np.ones(len(LEVELS))
    assert restrain(opinions, reach=400)[0, 0, MEDIAN] == 300
    assert 50 < restrain(opinions, reach=50)[0, 0, MEDIAN] < 75
