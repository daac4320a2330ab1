"""The forecaster, on processes whose answers are known."""

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.reading.table import ACTIVITY, CASE, TIME

DAY, ORIGIN, AS_OF = pd.Timedelta(days=1), pd.Timestamp("2024-01-01", tz="UTC"), "2024-09-01"


def two_step(starts, durations):
    ids = [f"c{number:05}" for number in range(len(starts))]
    times = ORIGIN + pd.to_timedelta(np.r_[starts, starts + durations] * 86_400 // 1, "s")
    return ppm.read_log(
        pd.DataFrame({CASE: ids * 2, ACTIVITY: np.repeat(["Open", "End"], len(ids)), TIME: times})
    )


def forecast(log, day, **options):
    return (
        ppm.Forecaster(["End"])
        .fit(log, ORIGIN + day * DAY)
        .forecast(log, ORIGIN + day * DAY, **options)
    )


@pytest.fixture(scope="module")
def log():
    return ppm.simulate_log(600)


@pytest.fixture(scope="module")
def fitted(log):
    return ppm.Forecaster(["Close"]).fit(log, AS_OF)


def test_open_cases_are_censored_so_a_memoryless_process_comes_out_right():
    rng = np.random.default_rng(0)
    table = forecast(
        two_step(rng.uniform(0, 200, 3000), rng.exponential(60, 3000)),
        200,
        deadline=250,
        by=ORIGIN + 230 * DAY,
    )
    assert table.remaining_days.median() == pytest.approx(60 * np.log(2), rel=0.12)
    assert table.remaining_low.median() == pytest.approx(-60 * np.log(0.9), rel=0.25)
    assert table.attrs["expected_done_by"] == pytest.approx(
        len(table) * (1 - np.exp(-0.5)), rel=0.1
    )


def test_a_recent_change_is_followed():
    rng = np.random.default_rng(1)
    starts = rng.uniform(0, 700, 2000)
    table = forecast(two_step(starts, np.where(starts > 600, 15, rng.gamma(8, 4, 2000))), 700)
    assert (table.remaining_days + table.idle_days).median() == pytest.approx(15, abs=0.5)


@pytest.mark.parametrize("day", [1020, 1100])
def test_an_export_selected_by_closing_date(day):
    rng = np.random.default_rng(2)
    starts, durations = rng.uniform(0, 1100, 12_000), rng.gamma(2, 20, 12_000)
    kept = (starts + durations > 1000) & (starts + durations < (1100 if day == 1100 else 9999))
    forecaster = ppm.Forecaster(["End"]).fit(
        two_step(starts[kept], durations[kept]), ORIGIN + day * DAY
    )
    fresh = two_step(np.array([1100.0]), np.array([1.0])).iloc[:1]
    assert forecaster.forecast(fresh).remaining_days[0] == pytest.approx(
        33.6, rel=0.15
    )  # The gamma's median


def test_nothing_after_as_of_changes_a_forecast(log):
    later = log[TIME] > pd.Timestamp(AS_OF, tz="UTC")
    changed = log.copy()
    changed.loc[later, [ACTIVITY, "product", "age_years"]] = ["Close", "Toaster", 99.0]
    changed.loc[later, TIME] += 50 * DAY
    with pytest.warns(ppm.PPMWarning, match="Inferred"):
        tables = [
            ppm.Forecaster().fit(each, AS_OF).forecast(each, AS_OF, "45d")
            for each in (log, changed, log[~later])
        ]
    for table in tables[1:]:
        pd.testing.assert_frame_equal(table, tables[0], check_exact=True)


def test_the_table_is_coherent(log, fitted):
    table = fitted.forecast(log, AS_OF, deadline="45d", by="2024-09-11")
    last = log[log[TIME] <= pd.Timestamp(AS_OF, tz="UTC")].groupby(CASE).last()
    assert table.case.tolist() == last.index[last[ACTIVITY] != "Close"].tolist()
    assert (table.remaining_low.gt(0) & table.remaining_low.lt(table.remaining_days)).all()
    assert table.remaining_days.lt(table.remaining_high).all()
    np.testing.assert_allclose(
        (table.expected_end - pd.Timestamp(AS_OF, tz="UTC")) / DAY, table.remaining_days, atol=1e-4
    )
    assert (table.p_done_by > 0.5).equals(table.remaining_days < 11)
    assert (table.p_late > 0.5).equals(table.elapsed_days + table.remaining_days > 45)
    assert table.overdue.equals(table.elapsed_days > 45)
    assert (fitted.forecast(log, AS_OF, level=0.95).remaining_high > table.remaining_high).all()


def test_deadline_columns_agree_with_a_duration(log, fitted):
    start = log.groupby(CASE)[TIME].transform("min")
    wide = log.assign(due=start + 45 * DAY, days=45, span=45 * DAY, text="1080h")
    expected = fitted.forecast(log, AS_OF, "45d").p_late
    for column in ("due", "days", "span", "text"):
        np.testing.assert_allclose(fitted.forecast(wide, AS_OF, column).p_late, expected, atol=1e-9)
    assert fitted.forecast(log.assign(due=np.nan), AS_OF, "due").p_late.isna().all()


@pytest.mark.parametrize(
    "options",
    [
        {"deadline": "3m"},
        {"deadline": -1},
        {"by": "2024-01-01"},
        {"level": 80},
        {"as_of": "01/09/2024"},
    ],
)
def test_bad_options_are_named(log, fitted, options):
    with pytest.raises(ppm.PPMError, match=f"{next(iter(options))}="):
        fitted.forecast(log, **options)


def test_a_saved_model_scores_an_export_of_open_cases_only(log, fitted, tmp_path):
    ppm.save(fitted, tmp_path / "model")
    still_open = log[log.groupby(CASE)[ACTIVITY].transform("last") != "Close"]
    table = ppm.load(tmp_path / "model").forecast(still_open, log[TIME].max())
    pd.testing.assert_frame_equal(table, fitted.forecast(log))


def test_a_very_long_silence_gets_a_note_and_finite_days(log, fitted):
    table = fitted.forecast(log, "2060-01-01")
    assert table.note.str.contains("idle for longer").all()
    assert np.isfinite(table.filter(like="remaining")).all(axis=None)


def test_logs_that_cannot_say_much(log, fitted):
    finished = log[log.groupby(CASE)[ACTIVITY].transform("last") == "Close"]
    with pytest.warns(ppm.PPMWarning, match="No case is open"):
        assert fitted.forecast(finished).shape == (0, 16)
    with pytest.raises(ppm.PPMError, match="at least 10"):
        ppm.Forecaster(["Close"]).fit(log, "2024-01-09")
    with pytest.warns(ppm.PPMWarning, match="against a usual"):
        ppm.Forecaster(["Close"]).fit(ppm.simulate_log(80), "2025-03-01")


@pytest.mark.parametrize("seed", range(6))
def test_small_and_odd_logs_give_finite_forecasts(seed):
    rng = np.random.default_rng(seed)
    count, unit = rng.integers(25, 90), 10.0 ** rng.integers(-3, 2)
    starts = np.sort(rng.uniform(0, 100, count)).round() * unit
    durations = [np.full(count, 7.0), rng.integers(0, 4, count) * 5.0, rng.pareto(1, count)][
        seed % 3
    ] * unit
    log = two_step(starts, durations)
    table = (
        ppm.Forecaster(["End"])
        .fit(log, ORIGIN + starts[-1] * DAY)
        .forecast(log[log[ACTIVITY] == "Open"], open_cases=log[CASE])
    )
    assert len(table) == count
    assert np.isfinite(table.filter(like="remaining")).all(axis=None)


def test_a_saved_model_holds_no_case_ids(log, tmp_path):
    named = log.assign(ticket="T" + log[CASE])
    ppm.save(ppm.Forecaster(["Close"], ["ticket", "product"]).fit(named), tmp_path / "model")
    content = (tmp_path / "model").read_bytes()
    assert b"Order part" in content
    assert not any(case.encode() in content for case in log[CASE].unique())


def test_a_date_whose_future_the_model_knows_is_refused(log, fitted):
    with pytest.raises(ppm.PPMError, match="training"):
        fitted.forecast(log, "2024-08-01")


def test_a_saved_model_remembers_how_its_log_was_read(log, tmp_path):
    export = log.rename(columns={CASE: "ref", ACTIVITY: "stage", TIME: "at"})
    export = export.assign(ref=export.ref.str[1:].astype(int), phase=export.stage.str.upper())
    read = ppm.read_log(export, case="ref", activity="phase", timestamp="at")
    ppm.save(ppm.Forecaster(["CLOSE"], []).fit(read), tmp_path / "model")
    table = ppm.load(tmp_path / "model").forecast(export)
    assert table.last_activity.str.isupper().all()
    assert table.merge(export, left_on="case", right_on="ref").case.nunique() == len(table)


def test_a_case_is_as_old_as_its_first_step(log):
    started = log.assign(start_timestamp=log[TIME] - DAY * (~log[CASE].duplicated()).astype(int))
    table = ppm.Forecaster(["Close"]).fit(started).forecast(started, deadline="45d")
    first = log.groupby(CASE)[TIME].min()[table.case]
    assert (table.due.array - first.array).round("s").unique().tolist() == [44 * DAY]
    np.testing.assert_allclose(table.elapsed_days, (log[TIME].max() - first) / DAY + 1)


def test_two_seeds_agree(log, fitted):
    first = fitted.forecast(log, AS_OF).remaining_days
    second = ppm.Forecaster(["Close"], seed=1).fit(log, AS_OF).forecast(log, AS_OF).remaining_days
    assert not first.equals(second)
    assert ((first - second).abs() < 0.1 * first).mean() >= 0.9


def test_helpdesk_closes_fifteen_days_after_resolving_in_2013(shared_logs):
    log = ppm.load_dataset("helpdesk")
    with pytest.warns(ppm.PPMWarning, match="Inferred"):
        table = ppm.Forecaster().fit(log, "2013-07-01").forecast(log, "2013-07-01")
    resolved = table[table.last_activity == "Resolve ticket"]
    assert (resolved.idle_days + resolved.remaining_days - 15).abs().median() < 1


def test_todays_status_is_left_out_of_a_fit_at_an_earlier_date(log):
    is_closed = log.groupby(CASE)[ACTIVITY].transform("last") == "Close"
    live = log.assign(phase=np.where(is_closed, "z", "y"))
    forecaster = ppm.Forecaster(["Close"]).fit(live, log[TIME].max() - 20 * DAY)
    assert "phase" in forecaster.left_out


def test_abandoned_cases_are_not_expected_to_close():
    rng = np.random.default_rng(0)
    durations = np.where(rng.random(1000) < 0.1, 5000, rng.exponential(5, 1000))
    table = forecast(two_step(rng.uniform(0, 400, 1000), durations), 400, by=ORIGIN + 428 * DAY)
    abandoned = table[table.idle_days > 60]
    assert abandoned.p_done_by.mean() < 0.05
    assert abandoned.remaining_high.min() > 200


def test_one_precedent_is_not_a_timer():
    rng = np.random.default_rng(0)
    log = two_step(
        np.r_[50, 300, rng.uniform(0, 400, 1000)], np.r_[130, 500, rng.exponential(5, 1000)]
    )
    case = forecast(log, 400, deadline="131d").iloc[0]
    assert case.remaining_high > 3 * case.remaining_low
    assert case.p_late > 0.2


def test_a_short_export_does_not_hide_the_breaches_to_come():
    rng = np.random.default_rng(0)
    durations = rng.exponential(30, 600)
    table = forecast(two_step(rng.uniform(0, 30, 600), durations), 30, deadline="60d")
    assert table.p_late.sum() == pytest.approx((durations > 60).sum(), rel=0.5)
