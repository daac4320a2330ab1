"""Columns that know the future are left out, and fair ones stay."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.logs.attributes import screen_attributes
from ppm_nb.reading.table import ACTIVITY, CASE, ENDS, TIME

DAY = pd.Timedelta(days=1)


def columns(log):
    """Unfair and fair columns for a log, by name."""
    rng, cases = np.random.default_rng(1), log.groupby(CASE)
    start, end, number = (
        cases[TIME].transform("first"),
        cases[TIME].transform("last"),
        cases.ngroup(),
    )
    days, trace = (end - start) / DAY, log[CASE].map(cases[ACTIVITY].agg(",".join))
    wall = end.dt.tz_localize(None)
    unfair = {
        "trace": trace,
        "trace number": trace.rank(method="dense").astype(int),
        "trace category": trace.astype("category"),
        "closed": end,
        "closed, blank while open": end.where(cases[ACTIVITY].transform("last") == "Close"),
        "closed, no zone": wall,
        "closed, another clock": wall + pd.Timedelta(hours=7),
        "closed, date": wall.dt.date,
        "closed, text": end.dt.strftime("%m/%d/%Y %H:%M"),
        "closed, iso": end.astype("str"),
        "closed, digits": end.dt.strftime("%Y%m%d").astype(int),
        "closed, unix": (wall - pd.Timestamp(0)) // pd.Timedelta(seconds=1),
        "closed, spreadsheet": (wall - pd.Timestamp("1899-12-30")) / DAY,
        "resolved": log[TIME]
        .where(log[ACTIVITY] == "Resolve")
        .groupby(log[CASE])
        .transform("first"),
        "days": days,
        "whole days": np.floor(days),
        "calendar days": (end.dt.normalize() - start.dt.normalize()).dt.days + 1,
        "working days": np.busday_count(
            *(t.dt.tz_localize(None).to_numpy("datetime64[D]") for t in (start, end))
        ),
        "weeks": (days / 7).round(),
        "shifts": (days * 3).round(1),
        "milliseconds": (days * 8.64e7).round(),
        "span": end - start,
        "span, text": (end - start).astype("str"),
        "remaining": (end - log[TIME]) / DAY,
        "next wait": (cases[TIME].shift(-1) - log[TIME]).dt.total_seconds(),
        "events": cases[TIME].transform("size"),
        "last step": cases[ACTIVITY].transform("last"),
        "row": np.arange(len(log)),
        "event id": log[TIME].rank(method="first").astype(int) * 7 + 1000,
        "case number": number,
        "reference": "REF-" + log[CASE],
        "step name": log[ACTIVITY].str.upper(),
        "constant": "x",
        "empty": np.nan,
    }

    def per_case(values):
        return values[number]

    n = cases.ngroups
    fair = {
        "price": per_case(rng.lognormal(5, 1, n).round(2)),
        "cents": per_case(rng.integers(1000, 10**7, n)),
        "customer": per_case(rng.integers(0, n // 4, n).astype(str)),
        "opened": start,
        "due": start + per_case(rng.choice([10, 30, 45], n)) * DAY,
        "promised": (end + per_case(rng.normal(0, 3, n)) * DAY).dt.normalize(),
        "estimate": (days * per_case(rng.lognormal(0, 0.1, n))).round(),
        "allowance": np.ceil(days * per_case(rng.uniform(1, 2, n))),
        "size class": pd.qcut(days, 3, labels=False),
        "elapsed": (log[TIME] - start) / DAY,
        "position": cases.cumcount(),
        "closed, on the last row": end.where(log[TIME] == end),
        "flag": pd.Series("yes", log.index).where(per_case(rng.random(n) < 0.1)),
        "mixed": pd.Series(
            per_case(rng.choice(np.array([1, "a", None, 2.5], object), n)), dtype=object
        ),
        "nullable": pd.Series(per_case(rng.choice([1, 2, None], n)), dtype="Int64"),
        "infinite": per_case(rng.choice([1, 2, 3, 4, 5, 6, np.inf], n)),
    }
    return unfair, fair


@pytest.mark.parametrize(
    ("n_cases", "date"), [(1500, "2025-01-01"), (4000, "2024-04-01"), (200, "2024-10-01")]
)
def test_each_kind_of_column(n_cases, date):
    log = ppm.simulate_log(n_cases)
    unfair, fair = columns(log)
    log = log.assign(**unfair, **fair)
    used, left_out = screen_attributes(log[log[TIME] <= date])
    assert set(left_out) == set(unfair)
    assert used == ["product", "channel", "region", "age_years", *fair]


def test_a_type_that_picks_the_route_and_a_deadline_that_is_always_met_are_fair():
    rng = np.random.default_rng(0)
    kind = rng.choice(list("abc"), 300).repeat(3)
    start = pd.Series(
        pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(np.arange(300).repeat(3), "D")
    )
    steps = np.tile(["Open", "Work", "Close"], 300)
    log = pd.DataFrame(
        {CASE: np.arange(300).repeat(3).astype(str), ACTIVITY: np.char.add(steps, kind)}
    )
    log = log.assign(
        **{TIME: start + np.tile([0, 3, 30], 300) * DAY},
        kind=kind,
        Variant=kind,
        due=start + 30 * DAY,
    )
    assert screen_attributes(log)[0] == ["kind", "due"]


def test_a_list_is_taken_as_given():
    log = ppm.simulate_log(50).assign(row=lambda log: range(len(log)))
    assert screen_attributes(log, ["row"]) == (["row"], {})
    assert screen_attributes(log, []) == ([], {})
    with pytest.raises(ppm.PPMError, match=r"colour.*product"):
        screen_attributes(log, ["colour"])


@pytest.mark.parametrize(
    ("name", "fair"),
    [
        ("helpdesk", ["customer", "product"]),
        ("hospital_billing", ["caseType"]),
        ("traffic_fines", ["amount"]),
    ],
)
def test_public_logs_keep_their_fair_attributes(shared_logs, name, fair):
    log = ppm.load_dataset(name)
    variants = [column for column in log if column.startswith("Variant")]
    hidden = {
        column: f"column {number}" for number, column in enumerate(variants)
    }  # The name must not be needed.
    log = log.rename(columns=hidden)
    for known in (log, log[log[TIME] <= log[TIME].quantile(0.3)]):
        used, left_out = screen_attributes(known)
        assert set(fair) <= set(used)
        assert set(hidden.values()) <= set(left_out)
        assert "isClosed" not in used


def live_export(seed=0):
    """A marked log, and for each row its case's number, whether that is finished, and a code."""
    log = ppm.mark_finished(ppm.simulate_log(2000, seed), end_activities=["Close"])
    number = log.groupby(CASE).ngroup().to_numpy()
    code = pd.Series(np.random.default_rng(seed).choice(list("ABCDE"), 2000)[number])
    return log, number, log.groupby(CASE)[ENDS].transform("last"), code


@pytest.mark.parametrize("seed", range(3))
def test_a_live_export_shows_what_was_written_later(seed):
    log, number, finished, code = live_export(seed)
    rng = np.random.default_rng(seed + 10)
    cases = log.groupby(CASE)
    start, now = cases[TIME].transform("first"), log[TIME].max()
    touched = (start + rng.exponential(30, 2000)[number] * DAY).clip(upper=now)
    is_slow = log["product"] == "Printer"
    later = {
        "flag": finished,
        "code": code.where(finished),
        "patchy code": code.where(finished & (rng.random(2000) < 0.7)[number], "NA"),
        "milestone code": code.where(log[CASE].isin(log[CASE][log[ACTIVITY] == "Repair"])),
        "count": rng.poisson(2 * cases.size())[number],
        "overwritten": code.where(~finished | (rng.random(2000) < 0.3)[number], "Archive"),
        "touched": touched,
        "days untouched": (now - cases[TIME].transform("last")) / DAY,
    }
    fair = {
        "due": start + np.where(is_slow, 30, 10) * DAY,
        "optional": code.where(~is_slow),
        "new": code.where((start < "2024-11-15") | (code < "C"), "New"),
        "new and slow": code.where((start < "2024-11-01") | ~is_slow, "New"),
        "retired": code.where((start > "2024-10-01") | (code < "C"), "Old"),
        "screen resolution": code,
    }
    used, left_out = screen_attributes(log.assign(**later, **fair))
    assert set(left_out) == set(later) and used[4:] == list(fair)


def test_a_kind_that_decides_the_duration_is_fair():
    rng = np.random.default_rng(0)
    is_slow = rng.random(3000) < 0.3
    days = np.c_[np.zeros(3000), np.where(is_slow, 60, 0.01)] + rng.uniform(0, 365, (3000, 1))
    table = pd.DataFrame({"case": np.arange(3000).repeat(2), "activity": ["Open", "Close"] * 3000})
    table["timestamp"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(days.ravel(), "D")
    log = ppm.mark_finished(table.assign(kind=is_slow.repeat(2)), ["Close"], as_of="2024-12-30")
    assert screen_attributes(log) == (["kind"], {})


def test_names_decide_where_no_case_is_open():
    log, _, finished, code = live_export()
    outcomes = dict.fromkeys(["resolution", "closed_code", "finalGroup"], code)
    outcomes |= {"isClosed": code > "A", "Status": np.where(code > "A", "Done", "Cancelled")}
    fair = dict.fromkeys(["target resolution", "state"], code)
    fair["close code"] = code.where(log[ACTIVITY] == "Resolve")
    export = log.assign(**outcomes, **fair)[finished]
    assert set(screen_attributes(export)[1]) == set(outcomes)
    assert screen_attributes(export, ["resolution"]) == (["resolution"], {})


def test_later_dates_in_whole_minutes_or_days():
    log = ppm.simulate_log(500)
    log[TIME] = log[TIME].dt.floor("min")
    start = log.groupby(CASE)[TIME].transform("first")
    tested = log[TIME].where(log[ACTIVITY] == "Test").groupby(log[CASE]).transform("last")
    export = log.assign(minute=tested, day=tested.dt.normalize(), due=start + 14 * DAY)
    assert set(screen_attributes(export)[1]) == {"minute", "day"}
    small = ppm.read_log(Path(__file__).parent / "forecasts" / "later-date.csv")
    assert screen_attributes(small.rename(columns={"resolved_at": "x"}))[0] == []


def test_a_backtest_does_not_learn_from_them(monkeypatch):
    log, _, finished, code = live_export()
    learnt = []

    def stop(log, now, used, calendar):
        learnt.extend(used)
        raise InterruptedError

    monkeypatch.setattr("ppm_nb.forecast.forecaster.learn_timeline", stop)
    with pytest.raises(InterruptedError):
        ppm.backtest(log.assign(code=code.where(finished)), dates=["2024-07-01"])
    assert learnt == ["product", "channel", "region", "age_years"]


@pytest.mark.parametrize(
    ("file", "later", "fair"),
    [
        (
            "servicenow.csv.gz",
            "resolved_at closed_at closed_code resolved_by",
            "priority reopen_count",
        ),
        ("avro_issues.csv.gz", "status updated resolution days_in_current_status", "issue_type"),
    ],
)
def test_ticket_exports(shared_logs, file, later, fair):
    used, left_out = screen_attributes(ppm.read_log(shared_logs / file))
    assert set(later.split()) <= set(left_out) and set(fair.split()) <= set(used)
