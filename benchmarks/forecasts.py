"""The open-case backtest on seven public logs and the simulated one, with the defaults."""

import warnings

import pandas as pd
from report import write

import ppm_nb as ppm

# The better of LightGBM and the median by last activity, each less the idle time: errors in days at the same dates.
USUAL_PRACTICE = {
    "helpdesk": 5.31,
    "sepsis": 72.31,
    "traffic_fines": 219.58,
    "hospital_billing": 85.99,
    "bpic2012": 9.55,
    "bpic2020_domestic": 18.94,
    "bpic2020_international": 46.07,
}


def marked(name):
    if name == "simulated":
        return ppm.mark_finished(ppm.simulate_log(10_000), end_activities=["Close"])
    log = ppm.load_dataset(name).drop(
        columns="isClosed", errors="ignore"
    )  # An outcome flag cannot be detected.
    return ppm.mark_finished(log, open_cases=[])


def measure(name):
    summary = ppm.backtest(marked(name)).summary()
    row = {"log": name, **summary.loc["forecaster"], "usual_practice": USUAL_PRACTICE.get(name)}
    row |= (
        summary.loc["baseline", ["mae", "brier", "total_error"]].add_prefix("baseline_").to_dict()
    )
    print(row, flush=True)
    return row


if __name__ == "__main__":
    warnings.simplefilter("ignore", ppm.PPMWarning)
    write("forecasts", pd.DataFrame([measure(name) for name in [*USUAL_PRACTICE, "simulated"]]))
