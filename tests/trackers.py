"""Ticket exports whose open cases are known."""

import numpy as np
import pandas as pd

FIRST_DAY = pd.Timestamp("2022-01-01", tz="UTC")
DAYS = 700


def _work(steps, day, stall, rng):
    """A round of work: its events, and the day it ends, or None if the ticket stalls."""
    events = []
    for step in steps:
        events.append((step, day, False))
        if rng.random() < stall:
            return events, None
        day += rng.lognormal(1.5, 1)
    return events, day


def tracker(steps, ends, cases=300, stall=0.0, follow_up=None, seed=0):
    """Tickets go through `steps` to one of `ends`, mostly the first. One in twenty is reopened.

    Beside case, activity and timestamp, `over` says if the ticket was finished after each event,
    `finished` if it is at the export, and `closed` when it last reached an end.
    """
    rng = np.random.default_rng(seed)
    rows = []
    for case in range(cases):
        events, day = _work(steps, rng.uniform(0, DAYS), stall, rng)
        while day is not None:
            events.append((ends[0] if rng.random() < 0.8 else ends[-1], day, True))
            if rng.random() > 0.05:
                break
            more, day = _work(steps[1:], day + rng.exponential(4), stall, rng)
            events += more
        if day is not None and follow_up and rng.random() < 0.6:
            events.append((follow_up, day + rng.exponential(2), True))
        rows += [(f"T{case:04}", *event) for event in events if event[1] < DAYS]
    table = pd.DataFrame(rows, columns=["case", "activity", "day", "over"])
    table["timestamp"] = (FIRST_DAY + pd.to_timedelta(table.pop("day"), "D")).dt.floor("s")
    table["finished"] = table.groupby("case")["over"].transform("last")
    end_times = table["timestamp"].where(table["activity"].isin(ends) & table["finished"])
    return table.assign(closed=end_times.groupby(table["case"]).transform("max"))


def events_of(table):
    return table[["case", "activity", "timestamp"]]


def truly_open(table):
    return set(table["case"][~table["finished"]])
