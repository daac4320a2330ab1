"""The forecaster on processes whose best forecast is known, and each part's share in that."""

import numpy as np
import processes
import pytest
from processes import DAY, ORIGIN, forecast_of

from ppm_nb.forecast import features, learners, timeline

UNCERTAIN = ["kinds", "threshold", "history", "memoryless"]
SURE = [
    "timer",
    "working_timer",
    "dates_only",
    "weekly_run",
    "monthly_run",
    "yearly_run",
    "queue",
    "queues_by_team",
    "changed_rule",
    "longer_rule",
    "timer_from_the_start",
]


def planted(name):
    return getattr(processes, name)(np.random.default_rng(0))


def excess_error(table):
    """The error over the best possible, as a share of what is allowed."""
    error, best = (
        (table[column] - table.truth).abs().mean() for column in ("remaining_days", "best")
    )
    return (error - best) / (0.15 * best or 0.05 * table.truth.mean())


@pytest.mark.parametrize("name", UNCERTAIN)
def test_the_error_is_near_the_best_possible(name):
    table = forecast_of(planted(name), deadline="8d")
    assert excess_error(table) < 1
    assert 0.7 < table.truth.between(table.remaining_low, table.remaining_high).mean() < 0.9
    if name == "kinds":
        assert table[table.kind == "repair"].p_late.min() > 0.97


@pytest.mark.parametrize("name", SURE)
def test_a_sure_end_is_forecast_as_sure(name):
    process = planted(name)
    due = ORIGIN + (process.end[process.log[processes.CASE].astype(int)] + 1) * DAY
    process = process._replace(log=process.log.assign(due=due.round("s")))
    table = forecast_of(process, deadline="due")
    assert excess_error(table) < 1
    assert table.p_late.quantile(0.95) < 0.03
    if "timer" in name and name != "timer_from_the_start":
        assert (table.remaining_high - table.remaining_low).max() < 1e-4
    if name == "dates_only":
        assert (table.expected_end == table.last_event + 7 * DAY).all()


@pytest.mark.parametrize(
    ("family", "name"),
    [("attributes", "kinds"), ("calendar", "longer_rule"), ("load", "queue")],
)
def test_each_feature_family_is_needed(family, name, monkeypatch):
    monkeypatch.setitem(features.FAMILIES, family, lambda *_: {})
    assert excess_error(forecast_of(planted(name))) > 1


def test_the_history_is_needed(monkeypatch):
    def last_activity(timeline, landmarks):
        return {"activity": timeline.activity[landmarks.rows], "idle": landmarks.idle}

    monkeypatch.setitem(features.FAMILIES, "history", last_activity)
    assert excess_error(forecast_of(planted("history"))) > 1


def test_a_timetable_makes_a_run_exact(monkeypatch):
    process = planted("monthly_run")
    assert (forecast_of(process).eval("remaining_days - truth").abs() < 1e-4).all()
    monkeypatch.setattr(timeline, "find_batch_run", lambda *_: None)
    assert excess_error(forecast_of(process)) > 1


def test_a_specialist_that_does_not_help_is_not_fitted(monkeypatch):
    efforts = []
    recipe = learners.RECIPES["working time"]

    def fit(timeline, waits, rng, effort):
        efforts.append(effort)
        return recipe.fit(timeline, waits, rng, effort)

    monkeypatch.setitem(learners.RECIPES, "working time", recipe._replace(fit=fit))
    start = processes.after_office_hours(np.random.default_rng(0).uniform(0, 2200, 3000))
    forecast_of(processes.exact({"Open": start, "Resolve": start + 0.001, "End": start + 3}))
    assert efforts
    assert max(efforts) < 1
