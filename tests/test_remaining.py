"""RemainingTimeLSTM and evaluate."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import ppm_nb as ppm
from ppm_nb.neural.layers import Head
from ppm_nb.neural.training import restored, weights_of
from ppm_nb.reading.table import ACTIVITY, CASE, TIME
from ppm_nb.remaining.targets import days_to_end

DAY_0 = pd.Timestamp("2024-01-01 09:00")
QUICK = {"members": 1, "max_epochs": 3, "cells": 8}


def log_of(traces):
    rows = [
        (case, activity, DAY_0 + pd.Timedelta(days=day))
        for case, events in traces.items()
        for activity, day in events
    ]
    log = ppm.read_log(pd.DataFrame(rows, columns=["case", "activity", "timestamp"]))
    return log.assign(ends_case=log[ACTIVITY] == "End")


@pytest.fixture(scope="module")
def log():
    return ppm.mark_finished(ppm.simulate_log(300), ["Close"])


@pytest.fixture(scope="module")
def model(log):
    return ppm.RemainingTimeLSTM(**QUICK).fit(log)


def test_scores_by_hand():
    test = log_of(
        {
            "a": [("A", 0), ("B", 4), ("End", 10)],
            "b": [("A", 0), ("End", 2)],
            "c": [("End", 0)],
            "d": [("A", 0)],
        }
    )
    scores = ppm.evaluate(pd.Series([7.0, 11, 99, 3, 99, 99, np.nan])[::-1], test, train=test)
    assert (
        scores.mae,
        scores.mae_per_prefix,
        scores.earliness,
        scores.consistency,
    ) == pytest.approx((2.5, 3, 2, 4))
    assert (scores.cases, scores.skipped, scores.predictions.index.tolist()) == (2, 2, [0, 1, 3])
    assert scores.by_prefix.mae.tolist() == pytest.approx([2, 5])
    assert scores.baselines["median"].mae_per_prefix == pytest.approx(8 / 3)


def test_a_missing_prediction_is_refused():
    with pytest.raises(ppm.PPMError, match="case 'a'"):
        ppm.evaluate(pd.Series([np.nan, 0]), log_of({"a": [("A", 0), ("End", 1)]}))


def test_time_runs_to_the_next_end_of_a_reopened_case():
    log = log_of(
        {"a": [("A", 0), ("End", 1), ("B", 5), ("End", 8), ("B", 9)], "b": [("A", 0), ("End", 2)]}
    )
    np.testing.assert_allclose(days_to_end(log), [1, 0, 3, 0, np.nan, 2, 0])


def test_learns_an_attribute_and_not_from_open_cases():
    kinds = np.random.default_rng(0).choice(["fast", "slow"], 200)
    traces = {
        f"c{i:03}": [("A", i), ("End", i + (2 if kind == "fast" else 20))]
        for i, kind in enumerate(kinds)
    }
    traces |= {f"open{i}": [("A", i), ("B", i + 0.1)] for i in range(400)}
    log = log_of(traces)
    log["kind"] = log[CASE].map(dict(zip(traces, kinds, strict=False))).fillna("slow")
    predicted = (
        ppm.RemainingTimeLSTM(members=1, attributes=["kind"], max_epochs=10).fit(log).predict(log)
    )
    first = log[ACTIVITY] == "A"
    assert predicted[first].groupby(log.kind).median().tolist() == pytest.approx([2, 20], abs=1)


@pytest.mark.parametrize(("days", "seasonal"), [(3 * 365, True), (500, False)])
def test_learns_the_time_of_year_only_from_a_log_of_years(days, seasonal):
    def cases(starts):
        return log_of(
            {
                f"c{day:04}": [("A", day), ("End", day + (20 if day % 365 < 120 else 2))]
                for day in starts
            }
        )

    model = ppm.RemainingTimeLSTM(members=1, max_epochs=30).fit(cases(range(100, 100 + days)))
    winter, summer = model.predict(cases([4 * 365 + 60, 4 * 365 + 60 + 26 * 7]))[
        ::2
    ]  # The same weekday
    assert winter - summer == pytest.approx(18 * seasonal, abs=2 if seasonal else 1e-4)


@pytest.mark.parametrize(("count", "known"), [(1200, 1), (400, 21)])
def test_a_category_that_has_fallen_out_of_use_is_not_learnt(count, known):
    log = log_of({f"c{i:04}": [("A", i / 10), ("End", i / 10 + 1)] for i in range(count)})
    old = "old" + (log[CASE].str[1:].astype(int) % 20).astype(str)
    log["budget"] = np.where(log[CASE] < f"c{count // 2:04}", old, "new")
    model = ppm.RemainingTimeLSTM(attributes=["budget"], **QUICK).fit(log)
    assert len(model.features.labels["budget"]) == known
    paper = ppm.RemainingTimeLSTM.paper(cells=4, max_epochs=1).fit(log)
    assert len(paper.features.labels["budget"]) == 21


@pytest.mark.parametrize(
    "kinds",
    [
        ["fast", "slow"] * 80 + ["fast"] * 40,
        ["fast"] * 170 + ["slow"] * 30,
        (["fast"] * 19 + ["slow"]) * 8 + ["fast"] * 40,
        ["slow"] * 100 + ["fast"] * 900,
    ],
    ids=["ends fast", "a new kind", "a rare kind", "a kind not seen lately"],
)
def test_every_kind_is_learnt_when_the_latest_cases_are_all_of_one(kinds):
    days = {"fast": 2, "slow": 20}
    traces = {
        f"c{i:03}": [("A", i / 2), ("End", i / 2 + days[kind])] for i, kind in enumerate(kinds)
    }
    log = log_of(traces).assign(kind=np.repeat(kinds, 2))
    model = ppm.RemainingTimeLSTM(members=1, attributes=["kind"], max_epochs=35)
    predicted = model.fit(log).predict(log)
    by_kind = predicted[log[ACTIVITY] == "A"].groupby(log.kind).median()
    assert by_kind.to_dict() == pytest.approx(days, abs=1)


def test_the_calendar_is_used_for_a_monthly_run_and_not_without_need(model, tmp_path):
    runs = (pd.date_range("2024-01-25", periods=20, freq=pd.DateOffset(months=1)) - DAY_0).days
    starts = np.sort(np.random.default_rng(0).uniform(0, 500, 500))
    ends = runs[np.searchsorted(runs, starts)]
    log = log_of({f"c{i:03}": [("A", starts[i]), ("End", ends[i])] for i in range(500)})
    train, test = ppm.split_log(log)
    ppm.save(ppm.RemainingTimeLSTM(members=1, max_epochs=30).fit(train), tmp_path / "model")
    scores = ppm.evaluate(ppm.load(tmp_path / "model"), test)
    assert scores.mae < 0.3 * scores.baselines["median"].mae
    assert model.context.calendar is None


def test_a_queue_is_learnt_if_asked_for_and_reads_nothing_later(log):
    rng = np.random.default_rng(0)
    load = 1 + 0.8 * np.sin(np.arange(1500) / 17)
    starts = np.cumsum(rng.exponential(0.22 * load))
    ends = [0.0]
    for start in starts:  # One server, first come first served
        ends.append(max(ends[-1], start) + 0.2)
    line = log_of({f"c{i:04}": [("A", starts[i]), ("End", ends[i + 1])] for i in range(1500)})
    train, test = ppm.split_log(line)
    model = ppm.RemainingTimeLSTM(members=1, max_epochs=12, queues=True).fit(train)
    predicted = model.predict(line)
    scores = ppm.evaluate(model, test)
    assert scores.mae < 0.4 * scores.baselines["median"].mae
    known = line[line[TIME] <= line[TIME].median()]
    np.testing.assert_allclose(model.predict(known), predicted[known.index], atol=1e-4)
    assert not ppm.RemainingTimeLSTM(**QUICK).fit(train).context.main_lines
    assert not ppm.RemainingTimeLSTM(queues=True, **QUICK).fit(log).context.main_lines


def test_young_open_cases_do_not_push_out_a_category_that_is_set_late():
    traces = {f"c{i:03}": [("A", i), ("B", i + 1), ("End", i + 2)] for i in range(50)}
    log = log_of(traces | {f"open{i}": [("A", 60)] for i in range(600)})
    log["verdict"] = np.where(log[ACTIVITY] == "B", "repair", None)
    assert ppm.RemainingTimeLSTM(attributes=["verdict"], **QUICK).fit(log).features.labels[
        "verdict"
    ] == ["repair"]


def test_the_second_opinion_does_not_spoil_an_exact_timetable():
    steps = [("A", 0), ("B", 300), ("C", 330), ("D", 331), ("End", 331.5)]
    log = log_of({f"c{i:03}": [(activity, i + day) for activity, day in steps] for i in range(100)})
    assert ppm.evaluate(ppm.RemainingTimeLSTM(members=1).fit(log), log).mae < 0.5


def test_a_seed_repeats_and_leaves_the_callers_random_numbers(log, model):
    state = torch.get_rng_state()
    again, other = (
        ppm.RemainingTimeLSTM(seed=seed, **QUICK).fit(log).predict(log) for seed in (0, 1)
    )
    assert again.equals(model.predict(log))
    assert not again.equals(other)
    assert torch.equal(state, torch.get_rng_state())


def test_seeded_fits_in_threads_leave_each_other_alone(log, model):
    def fit(seed):
        torch.rand(3)
        return ppm.RemainingTimeLSTM(seed=seed, **QUICK).fit(log).predict(log)

    with ThreadPoolExecutor(3) as threads:
        first, _, again = threads.map(fit, [0, 1, 0])
    assert first.equals(model.predict(log))
    assert again.equals(first)


@pytest.mark.parametrize("weighting", ["case", "prefix"])
def test_a_loss_trains_alike_however_it_is_spelt(log, model, weighting):
    spellings = [
        {"loss": "mae", "weighting": weighting},
        {"loss": ppm.TemporalLoss("mae"), "weighting": weighting},
        {"loss": ppm.TemporalLoss("mae", weighting=weighting)},
        {"loss": lambda days, target, *_: (days - target).abs(), "weighting": weighting},
    ]
    first, *others = (
        ppm.RemainingTimeLSTM(**spelling, **QUICK).fit(log).predict(log) for spelling in spellings
    )
    assert all(other.equals(first) for other in others)
    assert first.equals(model.predict(log)) == (weighting == "case")


def test_two_weightings_must_agree():
    assert ppm.RemainingTimeLSTM.paper(ppm.TemporalLoss(weighting="prefix")).weighting == "prefix"
    with pytest.raises(ppm.PPMError, match="differ in weighting"):
        ppm.RemainingTimeLSTM(ppm.TemporalLoss(weighting="case"), weighting="prefix")


def test_weights_outlive_a_rename_and_a_misfit_is_a_clear_error():
    class Renamed(torch.nn.Module):
        def __init__(self, hidden=3):
            super().__init__()
            self.first, self.second = Head(2, hidden, 1, np.random.default_rng(1)).children()

        def tags(self):
            return {"0": self.first, "2": self.second}

    original = Head(2, 3, 1, np.random.default_rng(0))
    assert torch.equal(restored(Renamed, weights_of(original)).first.weight, original.hidden.weight)
    with pytest.raises(ppm.PPMError, match=r"0\.weight"):
        restored(lambda: Renamed(hidden=4), weights_of(original))


def test_predictions_use_nothing_after_their_event(log, model):
    later = log.groupby(CASE).cumcount() >= 2
    changed = log.drop(columns="ends_case")
    changed.loc[later, [ACTIVITY, "product", "age_years"]] = ["Other", "Toaster", 1e9]
    changed.loc[later, TIME] += pd.Timedelta(days=400)
    predicted = model.predict(changed)
    np.testing.assert_allclose(predicted[~later], model.predict(log)[~later], atol=1e-4)
    assert np.isfinite(predicted).all()


def test_predictions_follow_the_callers_index_and_zone(log, model):
    shuffled = log.sample(frac=1, random_state=0)
    expected = model.predict(log)[shuffled.index]
    shuffled = shuffled.set_axis(["same"] * len(log)).assign(
        **{TIME: lambda x: x[TIME].dt.tz_convert("Asia/Tokyo")}
    )
    predicted = model.predict(shuffled)
    assert predicted.index.equals(shuffled.index)
    np.testing.assert_allclose(predicted, expected, atol=1e-4)


def test_missing_values_and_columns(log, model):
    assert np.isfinite(model.predict(log.assign(age_years=np.nan, product=None))).all()
    with pytest.warns(ppm.PPMWarning, match="product"):
        assert np.isfinite(model.predict(log.drop(columns="product"))).all()


def test_variant_columns_are_left_out(log):
    paths = log.groupby(CASE)[ACTIVITY].transform(" ".join)
    model = ppm.RemainingTimeLSTM(**QUICK).fit(
        log.assign(Variant="Variant " + pd.Series(paths.factorize()[0]).astype(str))
    )
    assert list(model.left_out) == ["Variant"]


@pytest.mark.parametrize("reduce", [lambda terms: terms, torch.mean])
def test_a_loss_of_ones_own_steers_the_model(log, model, reduce, tmp_path):
    def cautious(prediction, target, step, trace_length):
        return reduce(torch.maximum(0.9 * (target - prediction), 0.1 * (prediction - target)))

    high = ppm.RemainingTimeLSTM(loss=cautious, members=1, max_epochs=8).fit(log)
    assert high.predict(log).mean() > model.predict(log).mean() + 5
    ppm.save(high, tmp_path / "model")
    assert ppm.load(tmp_path / "model").predict(log).equals(high.predict(log))


def test_the_papers_recipe_keeps_its_best_epoch(log):
    model = ppm.RemainingTimeLSTM.paper(cells=16, peephole=True, batch_size=128).fit(log)
    finished = log[log.groupby(CASE).ends_case.transform("any")]
    starts = finished.groupby(CASE)[TIME].min().sort_values()
    held = finished[finished[CASE].isin(starts.index[int(0.8 * len(starts)) :])]
    assert ppm.evaluate(model, held).mae == pytest.approx(
        model.history.validation_mae.min(), rel=1e-4
    )
    assert model.history.validation_mae.iloc[-1] > model.history.validation_mae.min()


def test_the_papers_recipe_refuses_inputs_that_it_would_ignore():
    with pytest.raises(ppm.PPMError, match="queue"):
        ppm.RemainingTimeLSTM.paper(queues=True)


def test_five_like_cases_are_enough():
    log = log_of({f"c{i}": [("A", i), ("End", i + 1)] for i in range(5)})
    model = ppm.RemainingTimeLSTM(queues=True, members=1, max_epochs=1).fit(log)
    assert ppm.evaluate(model, log).mae < 1e-3


def test_a_given_calendar_foresees_holidays():
    closed = DAY_0.normalize() + pd.to_timedelta(np.arange(5, 700, 11), "D")
    calendar = ppm.Calendar("Mon-Sun 08:00-18:00", holidays=list(closed.date))
    days = [day for day in range(700) if day % 11 != 5]  # Each case takes one working day.
    traces = [[("A", day), ("End", day + 1 + (day % 11 == 4))] for day in days * 2]
    log = log_of(dict(enumerate(traces)))
    train, test = ppm.split_log(log)
    model = ppm.RemainingTimeLSTM(calendar=calendar, members=1, max_epochs=30).fit(train)
    scores = ppm.evaluate(model, test)
    assert scores.mae < 0.5 * scores.baselines["median"].mae


def test_too_little_to_learn_from():
    with pytest.raises(ppm.PPMError, match="at least 5"):
        ppm.RemainingTimeLSTM().fit(log_of({"a": [("A", 0), ("End", 1)]}))
    with pytest.raises(ppm.PPMError, match="fit"):
        ppm.RemainingTimeLSTM().predict(ppm.simulate_log(5))


def test_baselines_match_the_published_protocol(shared_logs):
    benchmark = ppm.load_benchmark("helpdesk", "pgtnet")
    scores = benchmark.evaluate(pd.Series(0.0, benchmark.test.index))
    assert len(scores.predictions) == 2579
    assert scores.baselines["median by last activity"].mae_per_prefix == pytest.approx(
        12.28, abs=0.02
    )


def test_predictions_are_not_laid_on_a_table_with_a_row_per_case():
    model = ppm.load(Path(__file__).parent / "format1" / "lstm.ppm")
    created = pd.date_range("2024-01-01 09:00", periods=30, freq="31h")
    table = pd.DataFrame(
        {
            "key": range(30),
            "created": created,
            "resolved": created + pd.to_timedelta(range(9, 39), "h"),
        }
    )
    with pytest.raises(ppm.PPMError, match="row per case"):
        model.predict(table)
