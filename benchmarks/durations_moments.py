"""Do fits keep their sample's mean and deviation? The 12 commonest transitions of eight logs."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.process.visits import visits
from ppm_nb.reading.table import ENDS, TIME

LOGS = ["helpdesk", "sepsis", "traffic_fines", "hospital_billing", "bpic2012"]
LOGS += ["bpic2020_domestic", "bpic2020_international"]


def ratios(log: pd.DataFrame) -> pd.DataFrame:
    """Each fit's moments over those of its sample: a random half, of at most 5,000 values."""
    table = visits(log.assign(**{ENDS: False}), log[TIME].max())
    waits, rows = table.groupby(["source", "target"])["days"], []
    for pair in waits.size().nlargest(12).index:
        shuffled = np.random.default_rng(0).permutation(waits.get_group(pair))[:10_000]
        x = np.array_split(shuffled, 2)[0]
        if x.any():
            fit = ppm.fit_sdphmm(x)
            rows.append((fit.mean() / x.mean(), fit.std() / x.std() if np.ptp(x) else np.nan))
    return pd.DataFrame(rows, columns=["mean_ratio", "std_ratio"])


if __name__ == "__main__":
    logs = {name: ratios(ppm.load_dataset(name)) for name in LOGS}
    logs["servicenow"] = ratios(ppm.read_log(Path(os.environ["PPM_NB_DATA"], "servicenow.csv.gz")))
    write("durations_moments", pd.concat(logs, names=["log"]).reset_index("log"))
