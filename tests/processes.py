"""Small processes whose best forecast is known.

Each gives a whole log, with its future, and each case's best median end as of `NOW`.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import ppm_nb as ppm
from ppm_nb.reading.table import ACTIVITY, CASE, TIME

DAY = pd.Timedelta(days=1)
ORIGIN = pd.Timestamp("2024-01-01", tz="UTC")  # A Monday
NOW = 374.45  # A Thursday morning


class Process(NamedTuple):
    log: pd.DataFrame
    end: np.ndarray  # By case, in days since ORIGIN
    best: np.ndarray
    now: float = NOW


def log_of(steps, **attributes):
    """A log from each activity's day for each case; NaN where a case skips it."""
    parts = [
        pd.DataFrame({CASE: np.arange(len(days)), ACTIVITY: activity, "day": days, **attributes})
        for activity, days in steps.items()
    ]
    events = pd.concat(parts, ignore_index=True).dropna(subset="day")
    events[TIME] = ORIGIN + pd.to_timedelta(np.round(events.pop("day") * 86_400), "s")
    return ppm.read_log(events.assign(**{CASE: events[CASE].map("{:06}".format)}))


def arrivals(rng, count=4000, until=NOW):
    return np.sort(rng.uniform(0, until, count))


def noise(rng, count):
    return {"channel": rng.choice(list("ABCDE"), count), "score": rng.normal(size=count).round(2)}


def last_wait(rng, since, mean):
    """A gamma wait's end, and its median end given that it outlasts NOW."""
    wait = stats.gamma(30, scale=mean / 30)
    end = since + wait.rvs(len(since), random_state=rng)
    return end, since + wait.isf(np.maximum(wait.sf(NOW - since), 1e-12) / 2)


def kinds(rng):
    start = arrivals(rng)
    is_repair = rng.random(len(start)) < 0.3
    end, best = last_wait(rng, start, np.where(is_repair, 20, 2))
    kind = np.where(is_repair, "repair", "question")
    return Process(
        log_of({"Open": start, "End": end}, kind=kind, **noise(rng, len(end))), end, best
    )


def threshold(rng):
    start = arrivals(rng)
    amount = rng.lognormal(8, 1, len(start)).round()
    end, best = last_wait(rng, start, np.where(amount > 5000, 20, 4))
    return Process(
        log_of({"Open": start, "End": end}, amount=amount, **noise(rng, len(end))), end, best
    )


def history(rng):
    start = arrivals(rng)
    is_escalated = rng.random(len(start)) < 0.3
    end, best = last_wait(rng, start + 0.04, np.where(is_escalated, 20, 4))
    steps = {"Open": start, "Escalate": np.where(is_escalated, start + 0.01, np.nan)}
    steps |= {"Accept": np.where(is_escalated, np.nan, start + 0.01)}
    steps |= {"Assign": start + 0.02, "Work": start + 0.04, "End": end}
    return Process(log_of(steps, **noise(rng, len(end))), end, best)


def exact(steps, now=NOW, **attributes):
    return Process(log_of(steps, **attributes), steps["End"], steps["End"], now)


def timer(rng):
    start = arrivals(rng)
    return exact({"Open": start, "Resolve": start + 0.01, "End": start + 7.01})


def timer_from_the_start(rng):
    start = arrivals(rng)
    comments = np.sort(rng.uniform(0, 14, (2, len(start))), axis=0)
    return exact(
        {"Open": start, "Ask": start + comments[0], "Reply": start + comments[1], "End": start + 14}
    )


def after_office_hours(hours):
    """The day on which so many hours of Monday to Friday, 9 to 5, have passed."""
    days, hour = np.divmod(hours, 8)
    return days // 5 * 7 + days % 5 + (9 + hour) / 24


def working_timer(rng):
    hours = arrivals(rng, until=NOW / 7 * 40 + 40)
    steps = {"Open": hours, "Resolve": hours + 0.1, "End": hours + 28.1}
    return exact({name: after_office_hours(values) for name, values in steps.items()})


def dates_only(rng):
    start = arrivals(rng).round()
    return exact({"Open": start, "Resolve": start, "End": start + 7}, now=int(NOW))


def next_of(runs, days):
    return runs[np.searchsorted(runs, days)]


def weekly_run(rng):
    start = arrivals(rng)
    tuesdays = np.arange(1 + 14 / 24, 500, 7)
    return exact({"Open": start, "End": next_of(tuesdays, start)})


def days_of(dates):
    return np.asarray((dates - ORIGIN) / DAY)


def monthly_run(rng):
    start = arrivals(rng)
    months = days_of(pd.date_range(ORIGIN, periods=20, freq="MS"))
    return exact({"Open": start, "End": next_of(months + 24.5, start)})


def yearly_run(rng):
    start = arrivals(rng, until=1700)
    years = days_of(pd.date_range(ORIGIN, periods=7, freq="YS"))
    return exact({"Open": start, "End": next_of(years + 14.5, start)}, now=1700)


def queue(rng, teams=1):
    """Each team serves its line in order, at a steady pace, while the load swings."""
    start = arrivals(rng, 12_000 * teams)
    team = rng.integers(teams, size=len(start))
    load = 1 + 0.8 * np.sin(start / 9 + 3.6 + 2 * team) * (1 + 0.25 * np.sin(start / 40))
    is_kept = rng.random(len(start)) < load / 2
    start, team = start[is_kept], team[is_kept]
    end = np.zeros(len(start))
    free = np.zeros(teams)
    for case, (day, own) in enumerate(zip(start, team, strict=True)):
        end[case] = free[own] = max(free[own], day) + 1 / 17.5
    return exact({"Open": start, "End": end}, team=np.array(["North", "South"])[team])


def queues_by_team(rng):
    return queue(rng, teams=2)


def changed_rule(rng):
    start = arrivals(rng)
    return exact({"Open": start, "End": start + np.where(start > NOW - 45, 10, 21)})


def longer_rule(rng):
    start = arrivals(rng)
    return exact({"Open": start, "End": start + np.where(start > NOW - 45, 12, 5)})


def memoryless(rng):
    """So slow that the finished cases are a poor guide."""
    start = arrivals(rng)
    end = start + rng.exponential(200, len(start))
    return Process(
        log_of({"Open": start, "End": end}), end, np.full(len(end), NOW + 200 * np.log(2))
    )


def forecast_of(process, **options):
    """The forecast table, with each case's true and best days left."""
    as_of = ORIGIN + process.now * DAY
    forecaster = ppm.Forecaster(["End"]).fit(
        process.log.drop(columns="due", errors="ignore"), as_of
    )
    return with_truth(process, forecaster.forecast(process.log, as_of, **options))


def with_truth(process, table):
    cases = table.case.astype(int)
    return table.assign(
        truth=process.end[cases] - process.now, best=process.best[cases] - process.now
    )
