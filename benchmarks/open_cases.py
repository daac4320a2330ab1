"""How well the open cases are found, untold, on each public log.

The log is cut at the 50%, 60% and 70% quantiles of its cases' starts. A case is truly open at such a date if it has a
later event. Counts are pooled over the three dates. The rival calls an activity an end if it is the last event of its
case in at least half of its occurrences.
"""

import numpy as np
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.logs.endings import fit_endings
from ppm_nb.reading.table import ACTIVITY, CASE, TIME, case_bounds, cut_log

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


def score(log, quantiles=(0.5, 0.6, 0.7)):
    """Precision and recall of "open", for the inference and for the rival."""
    truth, chances, rival = [], [], []
    for date in log[TIME].iloc[case_bounds(log)[:-1]].quantile(quantiles):
        known, as_of = cut_log(log, date)
        last = known.iloc[case_bounds(known)[1:] - 1]
        truth.append(last[CASE].isin(log[CASE][log[TIME] > as_of].unique()))
        chances.append(fit_endings(known, as_of).p_open(known, as_of))
        rival.append(
            last[ACTIVITY].map(last[ACTIVITY].value_counts() / known[ACTIVITY].value_counts()) < 0.5
        )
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
    write(
        "open_cases",
        pd.DataFrame([{"log": name, **score(ppm.load_dataset(name))} for name in LOGS]),
    )
