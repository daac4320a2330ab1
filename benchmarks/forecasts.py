"""Open cases on nine public logs: the forecaster with its defaults, beside the rival.

Each log is cut when 50%, 60% and 70% of its cases had started. A case ends at its last event, and
both are told which cases were open. The design was chosen on other dates: those of --validation.
"""

import os
import sys
import warnings
from pathlib import Path

import forecast_rival as rival
import numpy as np
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.logs.attributes import screen_attributes
from ppm_nb.reading.table import ACTIVITY, CASE, ENDS, TIME, case_bounds, event_days, moment_days

TEST_SHARES, VALIDATION_SHARES = (0.5, 0.6, 0.7), (0.35, 0.45, 0.8)
LOGS = [
    "helpdesk",
    "sepsis",
    "traffic_fines",
    "hospital_billing",
    "bpic2012",
    "bpic2020_domestic",
    "bpic2020_international",
    "servicenow.csv.gz",
    "bpic2013_incidents.xes.gz",
]
# The columns that ServiceNow's export holds as they were at each event.
SERVICENOW = """reassignment_count reopen_count contact_type category impact urgency priority
assignment_group knowledge"""
SAME_FORECAST = (
    0.1  # Two seeds agree if their medians differ by less than this share of their mean.
)


def marked(name):
    """The log with its ends marked, and the columns that both may learn from."""
    log = (
        ppm.read_log(Path(os.environ["PPM_NB_DATA"]) / name)
        if "." in name
        else ppm.load_dataset(name)
    )
    if name.startswith("servicenow"):
        log = log[[CASE, ACTIVITY, TIME, *SERVICENOW.split()]]
    log = ppm.mark_finished(log, open_cases=[]).reset_index(drop=True)
    return log, screen_attributes(log)[0]


def rival_days(log, attributes, date):
    known = log[log[TIME] <= date]
    events = known[attributes].assign(
        case=known[CASE], activity=known[ACTIVITY], day=event_days(known)
    )
    events["finished"] = known.groupby(CASE)[ENDS].transform("last")
    model = rival.train(events, attributes)
    return rival.forecast(model, events, moment_days(date, log))[0.5]


def measure(name, shares):
    log, attributes = marked(name)
    dates = log[TIME].iloc[case_bounds(log)[:-1]].quantile(shares).tolist()
    result = ppm.backtest(log, dates=dates)
    cases = result.cases
    rival_errors, agreements = [], []
    for date, own in cases.groupby("date"):
        rival_errors.append(
            np.abs(rival_days(log, attributes, date)[own.case].to_numpy() - own.actual_days).mean()
        )
        other = ppm.Forecaster(attributes=attributes, seed=1).fit(log, date).forecast(log, date)
        first, second = own.remaining_days.to_numpy(), other.remaining_days.to_numpy()
        agreements.append(np.mean(np.abs(first - second) <= SAME_FORECAST * (first + second) / 2))
    summary = result.summary()
    row = {
        "log": name.split(".")[0],
        **summary.loc["forecaster"],
        "rival_mae": np.mean(rival_errors),
    }
    row |= summary.loc["baseline", ["mae", "brier"]].add_prefix("baseline_").to_dict()
    row["seeds_agree"] = np.mean(agreements)
    print(row, flush=True)
    return row


if __name__ == "__main__":
    warnings.simplefilter("ignore", ppm.PPMWarning)
    validating = "--validation" in sys.argv
    table = pd.DataFrame(
        [measure(name, VALIDATION_SHARES if validating else TEST_SHARES) for name in LOGS]
    )
    if validating:
        print(table.to_string(index=False))
    else:
        write("forecasts", table)
