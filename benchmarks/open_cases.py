"""How well the open cases are found, untold, on each public log.

The log is cut at the 50%, 60% and 70% quantiles of its cases' starts. A case is truly open at such
a date if it has a later event. Counts are pooled over the three dates. The rival calls an activity
an end if it is the last event of its case in at least half of its occurrences.

The ticket exports are also read whole, as of their last event, and compared with their own record.
"""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.logs.finished import InferredEnds, case_status
from ppm_nb.reading.table import ACTIVITY, CASE, TIME, case_bounds, cut_log

TICKET_EXPORTS = {  # Each file, and the last statuses that its system counts as finished
    "servicenow.csv.gz": ["Closed"],
    "bpic2013_incidents.xes.gz": ["Closed", "In Call", "Cancelled"],
    "avro_transitions.csv.gz": ["Resolved", "Closed"],
    "avro_issues.csv.gz": ["resolutiondate"],
}
LOGS = [
    "helpdesk",
    "traffic_fines",
    "hospital_billing",
    "bpic2012",
    "bpic2020_domestic",
    "bpic2020_international",
    "sepsis",
    "production",
]


def rival_calls_open(log):
    """For each case, whether its last activity is mostly followed by another."""
    last = log[ACTIVITY].iloc[case_bounds(log)[1:] - 1]
    return last.map(last.value_counts() / log[ACTIVITY].value_counts()) < 0.5


def count_open(file):
    """The open cases of a whole ticket export: by its statuses, as inferred, and by the rival."""
    log = ppm.read_log(Path(os.environ["PPM_NB_DATA"]) / file)
    last = log.iloc[case_bounds(log)[1:] - 1]
    status = last["lifecycle:transition" if "incidents" in file else ACTIVITY]
    truth = ~status.isin(TICKET_EXPORTS[file]).to_numpy()
    called = case_status(log).is_open
    return {
        "log": file.split(".")[0],
        "cases": len(last),
        "open_cases": truth.sum(),
        "wrong": np.sum(called != truth),
        "end_activity_wrong": np.sum(rival_calls_open(log) != truth),
    }


def score(log, quantiles=(0.5, 0.6, 0.7)):
    """Precision and recall of "open", for the inference and for the rival."""
    truth, chances, rival = [], [], []
    for date in log[TIME].iloc[case_bounds(log)[:-1]].quantile(quantiles):
        known, as_of = cut_log(log, date)
        last = known.iloc[case_bounds(known)[1:] - 1]
        truth.append(last[CASE].isin(log[CASE][log[TIME] > as_of].unique()))
        chances.append(case_status(known, as_of=as_of).p_open)
        rival.append(rival_calls_open(known))
    truth, chances, rival = (np.concatenate(parts) for parts in (truth, chances, rival))
    row = {
        "open_cases": truth.sum() / len(quantiles),
        "expected_open": chances.sum() / len(quantiles),
    }
    for prefix, called in (("", chances >= 0.5), ("end_activity_", rival)):
        row[f"{prefix}precision"], row[f"{prefix}recall"] = (
            truth[called].mean(),
            called[truth].mean(),
        )
    return row


if __name__ == "__main__":
    warnings.simplefilter("ignore", InferredEnds)
    write("open_tickets", pd.DataFrame([count_open(file) for file in TICKET_EXPORTS]))
    write(
        "open_cases",
        pd.DataFrame([{"log": name, **score(ppm.load_dataset(name))} for name in LOGS]),
    )
