"""A case's start, and the Kaplan-Meier curve."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ppm_nb as ppm
from ppm_nb.logs.survival import case_starts, kaplan_meier
from ppm_nb.reading.table import CASE, START, TIME


def test_a_case_starts_with_its_earliest_step():
    log = ppm.simulate_log(3)
    first = log.groupby(CASE)[TIME].first().reset_index(drop=True)
    assert case_starts(log).equals(first)
    hour = pd.Timedelta(hours=1)
    log[START] = (log[TIME] - hour).mask(log[CASE] == "R2")
    assert case_starts(log).tolist() == [first[0] - hour, first[1], first[2] - hour]


@pytest.mark.parametrize("seed", range(3))
def test_the_curve_is_scipys_and_weights_are_repeats(seed):
    rng = np.random.default_rng(seed)
    days, ended, weights = rng.integers(0, 12, 80), rng.random(80) < 0.7, rng.integers(0, 4, 80)
    sample = stats.CensoredData.right_censored(days.repeat(weights), ~ended.repeat(weights))
    ages = np.arange(-1, 14, 0.5)
    assert np.allclose(
        kaplan_meier(days, ended, weights).at(ages), stats.ecdf(sample).sf.evaluate(ages)
    )


def test_delayed_entry_undoes_the_selection_of_long_cases():
    rng = np.random.default_rng(0)
    days, entry = rng.exponential(10, 20_000), rng.uniform(-5, 20, 20_000)
    seen = days > entry
    curve = kaplan_meier(days[seen], np.ones(seen.sum()), entry=entry[seen])
    assert curve.quantile(0.5) == pytest.approx(10 * np.log(2), rel=0.06)
    assert np.median(days[seen]) > 11


def test_quantiles_that_are_never_reached():
    assert kaplan_meier([1, 2], [True, False]).quantile([0.5, 0.6]).tolist() == [1, np.inf]
    assert kaplan_meier([], []).at(3) == 1
