"""Columns that know the future are left out, and fair ones stay."""

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.logs.attributes import screen_attributes
from ppm_nb.reading.table import ACTIVITY, CASE, TIME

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
