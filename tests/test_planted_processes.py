"""The forecaster on processes whose best forecast is known, and each part's share in that."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import processes
import pytest
from processes import DAY, ORIGIN, forecast_of, with_truth

import ppm_nb as ppm
from ppm_nb.forecast import features, learners, timeline
from ppm_nb.forecast.prediction import Model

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
    due = ORIGIN + pd.to_timedelta(process.end[process.log[processes.CASE].astype(int)] + 1, "D")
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


def test_each_generalist_is_right_alone_and_has_a_say():
    process = planted("kinds")
    as_of = ORIGIN + process.now * DAY
    forecaster = ppm.Forecaster(["End"]).fit(process.log, as_of)
    model = forecaster.model
    for name in ("similar cases", "similar finished cases", "boosted trees"):
        assert model.blend.weights[list(model.blend.learners).index(name), 1:].min() > 0.1
        alone = replace(model.blend, learners={name: model.blend.learners[name]})
        alone = replace(alone, weights=np.ones_like(alone.weights[:1]))
        with mock.patch.object(Model, "boosted", model.boosted):
            forecaster.model = replace(model, blend=alone)
            assert excess_error(with_truth(process, forecaster.forecast(process.log, as_of))) < 1


def test_an_export_of_open_cases_alone_shows_the_line_but_not_its_pace():
    process = planted("queue")
    as_of = ORIGIN + process.now * DAY
    forecaster = ppm.Forecaster(["End"]).fit(process.log, as_of)
    still_open = process.log[process.end[process.log[processes.CASE].astype(int)] > process.now]
    with pytest.warns(ppm.PPMWarning, match="hides how fast the queue"):
        table = forecaster.forecast(still_open, as_of)
    assert excess_error(with_truth(process, table)) < 1
    assert table.reason.iloc[-1].endswith(f"{len(table) - 1} cases are ahead of it")
