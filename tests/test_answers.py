"""Milestones, SLAs with pauses, reasons and explanations."""

import numpy as np
import pandas as pd
import pytest
from processes import DAY, NOW, ORIGIN, arrivals, log_of, noise

import ppm_nb as ppm
from ppm_nb.reading.table import ACTIVITY, CASE, TIME

AS_OF = ORIGIN + NOW * DAY
MONDAY = pd.Timestamp("2024-06-03 09:00", tz="Europe/Amsterdam")


@pytest.fixture(scope="module")
def desk():
    return ppm.simulate_desk(2500, complete=True)


@pytest.fixture(scope="module")
def until_resolved(desk):
    return ppm.Forecaster(["Closed"], until="Resolved").fit(desk, MONDAY)


def test_until_lists_the_cases_short_of_the_milestone_and_times_it(desk, until_resolved):
    table = until_resolved.forecast(desk, MONDAY)
    resolved = desk[desk[ACTIVITY] == "Resolved"].groupby(CASE)[TIME].min()
    started = desk.groupby(CASE)[TIME].min()
    assert set(table.case) == set(started.index[(started <= MONDAY) & (resolved > MONDAY)])
    truth = (resolved[table.case] - MONDAY).to_numpy() / DAY
    assert 0.65 < np.mean((table.remaining_low <= truth) & (truth <= table.remaining_high)) < 0.95


def test_an_office_that_only_ends_cases_at_work_gets_no_weekend_ends(desk, until_resolved):
    ends = until_resolved.forecast(desk, MONDAY).expected_end.dt
    assert (ends.day_of_week < 5).all()
    assert ends.hour.to_numpy().min() >= 9
    assert ends.hour.to_numpy().max() <= 17


def test_a_case_that_ends_before_the_milestone_is_timed_to_its_end():
    rng = np.random.default_rng(0)
    start = arrivals(rng, 1500)
    is_spam = rng.random(len(start)) < 0.4
    steps = {"Open": start, "Reply": np.where(is_spam, np.nan, start + 6)}
    log = log_of(steps | {"End": start + np.where(is_spam, 3, 20)}, spam=is_spam)
    table = ppm.Forecaster(["End"], until=["Reply"]).fit(log, AS_OF).forecast(log, AS_OF)
    np.testing.assert_allclose(
        table.elapsed_days + table.remaining_days, np.where(table.spam, 3, 6), atol=1e-3
    )
    with pytest.raises(ppm.PPMError, match="Did you mean 'Reply'"):
        ppm.Forecaster(["End"], until=["Replied"]).fit(log)


def test_p_late_allows_for_a_pause_to_come():
    """60% of the cases get five days of work and a hold of ten; the others nine days of work."""
    rng = np.random.default_rng(0)
    start = arrivals(rng, 3000)
    is_held = rng.random(len(start)) < 0.6
    steps = {"Open": start, "Hold": np.where(is_held, start + 3, np.nan)}
    log = log_of(
        steps | {"Work": start + np.where(is_held, 13, 3), "End": start + np.where(is_held, 15, 9)}
    )
    forecaster = ppm.Forecaster(["End"]).fit(log, AS_OF)
    table = forecaster.forecast(log, AS_OF, ppm.SLA("7d", pause=["Hold"]))
    assert table[table.last_activity == "Open"].p_late.mean() == pytest.approx(0.4, abs=0.08)
    assert table[table.last_activity == "Hold"].p_late.max() < 0.03
    assert forecaster.forecast(log, AS_OF, "7d").p_late.min() > 0.97


def test_p_late_on_a_desk_matches_the_breaches(desk):
    sla = ppm.SLA("3bd", pause=["On hold"], calendar="Mon-Fri 09:00-17:00")
    forecaster = ppm.Forecaster(["Closed"], until=["Resolved"])
    result = ppm.backtest(desk, forecaster, ["2024-05-14 11:00", "2024-06-13 15:00"], sla)
    decided = result.cases.dropna(subset="late")
    assert decided.p_late.mean() == pytest.approx(decided.late.mean(), abs=0.1)
    assert result.summary().brier["forecaster"] < 0.8 * decided.late.var()
    assert np.isnan(result.summary().brier["baseline"])


@pytest.fixture(scope="module")
def causes():
    """Rebuilds, large amounts and escalations each treble the wait. Three columns are noise."""
    rng = np.random.default_rng(0)
    start = arrivals(rng, 6000)
    kind = rng.choice(["repair", "swap", "rebuild"], len(start), p=[0.5, 0.3, 0.2])
    amount = rng.lognormal(8, 1, len(start)).round()
    is_escalated = rng.random(len(start)) < 0.2
    mean = 3 * 3.0 ** np.sum([kind == "rebuild", amount > 7000, is_escalated], axis=0)
    steps = {"Open": start, "Escalate": np.where(is_escalated, start + 0.01, np.nan)}
    steps |= {"Accept": np.where(is_escalated, np.nan, start + 0.01), "Assign": start + 0.02}
    steps |= {"Work": start + 0.03, "End": start + 0.03 + rng.gamma(8, mean / 8)}
    owner = rng.integers(40, size=len(start)).astype(str)
    log = log_of(
        steps, kind=kind, amount=amount, owner=np.char.add("u", owner), **noise(rng, len(start))
    )
    return log, ppm.Forecaster(["End"]).fit(log, AS_OF), is_escalated


def test_reasons_name_the_planted_causes_and_no_noise(causes):
    log, forecaster, is_escalated = causes
    table = forecaster.forecast(log, AS_OF)
    affected = {
        "kind = rebuild": table.kind == "rebuild",
        "amount = ": table.amount > 7000,
        "been through Escalate": pd.Series(is_escalated[table.case.astype(int)]),
    }
    for words, cases in affected.items():
        is_named = table.reason.str.contains(words)
        assert is_named[cases].mean() >= 0.9, words
        assert is_named[~cases].mean() <= 0.1, words
    assert table.reason.str.contains("channel|score|owner").mean() <= 0.01


def test_an_explanation_agrees_with_the_table(causes):
    log, forecaster, _ = causes
    table = forecaster.forecast(log, AS_OF)
    row = table[table.kind == "rebuild"].iloc[-1]
    explanation = forecaster.explain(log, row.case, AS_OF)
    assert explanation.forecast.reason == row.reason
    assert explanation.distribution.set_index("chance").days[0.5] == pytest.approx(
        row.remaining_days
    )
    assert explanation.history.waited_days.sum() == pytest.approx(row.elapsed_days)
    assert explanation.factors.set_index("factor").days["kind = rebuild"] > 3
    assert explanation.similar.next_activity[0] == "End"
    assert row.case in repr(explanation)
    for case, words in (("000000", "has finished"), ("none", "is not in the log")):
        with pytest.raises(ppm.PPMError, match=words):
            forecaster.explain(log, case, AS_OF)


def test_an_attribute_named_like_a_result_keeps_its_values(causes):
    log, forecaster, _ = causes
    table = forecaster.forecast(log.assign(reason="=mine", p_late="x"), AS_OF)
    assert "p_late" not in table
    assert (table["reason (log)"] == "=mine").all()
    assert table.reason.str.contains("in ").all()
