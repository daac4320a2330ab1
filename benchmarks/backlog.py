"""Four weeks' closings on each public log, against repeating the last eight weeks' pace.

Each log is cut when 50%, 55%, ... 80% of its cases had started. The forecaster is told which cases
were open, and learns from nothing later. A case ends at its last event, except in the issue
tracker, where many never do. The design was chosen on other dates: those of --validation.
"""

import os
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.logs.attributes import screen_attributes
from ppm_nb.logs.datasets import DATASETS
from ppm_nb.logs.survival import case_starts
from ppm_nb.reading.table import ACTIVITY, CASE, ENDS, TIME

TEST_SHARES = np.linspace(0.5, 0.8, 7)
VALIDATION_SHARES = [0.3, 0.375, 0.45, 0.85, 0.9]
DAYS, PACE_DAYS = 28, 56
FEWEST_ENDS = 20  # A date is skipped if fewer cases had ended by then.
DAY = pd.Timedelta(days=1)


def marked_logs():
    """Each log, with its ends marked and without the columns that were written later."""
    folder = Path(os.environ["PPM_NB_DATA"])
    sources = {name: partial(ppm.load_dataset, name) for name in DATASETS}
    for file in ("servicenow.csv.gz", "bpic2013_incidents.xes.gz", "avro_transitions.csv.gz"):
        sources[file.split(".")[0]] = partial(ppm.read_log, folder / file)
    for name, read in sources.items():
        ends = {"end_activities": ["Resolved", "Closed"]} if "avro" in name else {"open_cases": []}
        log = ppm.mark_finished(read(), **ends)
        yield name, log[[CASE, ACTIVITY, TIME, ENDS, *screen_attributes(log)[0]]]


def score(log, as_of):
    """The errors of the backlog and of the pace rule at one date, and whether each range held."""
    starts = case_starts(log)
    is_work = ~log[ENDS]
    after_work = is_work[::-1].groupby(log[CASE]).cumsum()[::-1] == 0
    ends = log[TIME][after_work].groupby(log[CASE]).first()
    known = log.assign(**{ENDS: after_work})[log[TIME] <= as_of]
    last = ppm.Forecaster().fit(known, as_of).backlog(known, as_of, DAYS).iloc[-1]
    truth = {
        "arrived": starts.between(as_of, last["date"], "right").sum(),
        "closed": ends.between(as_of, last["date"], "right").sum(),
        "open": (starts <= last["date"]).sum() - (ends <= last["date"]).sum(),
    }
    history = min(PACE_DAYS, (as_of - starts.min()) / DAY)
    pace = ends.between(as_of - PACE_DAYS * DAY, as_of, "right").sum() / history
    return {
        "closings": truth["closed"],
        "error": abs(last["closed"] - truth["closed"]),
        "pace_error": abs(DAYS * pace - truth["closed"]),
    } | {
        f"{name}_held": last[f"{name}_low"] <= count <= last[f"{name}_high"]
        for name, count in truth.items()
    }


def main(validation):
    warnings.simplefilter("ignore", ppm.PPMWarning)
    rows = []
    for name, log in marked_logs():
        dates = case_starts(log).quantile(VALIDATION_SHARES if validation else TEST_SHARES)
        dates = dates[dates > log[TIME][log[ENDS]].nsmallest(FEWEST_ENDS).max()]
        scores = pd.DataFrame([score(log, as_of) for as_of in dates])
        rows.append({"log": name, "dates": len(scores), **scores.mean()})
    table = pd.DataFrame(rows)
    table.insert(5, "ratio", table["error"] / table["pace_error"])
    if validation:
        print(table.to_string(index=False))
    else:
        write("backlog", table)


if __name__ == "__main__":
    main("--validation" in sys.argv)
