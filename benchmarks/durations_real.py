"""Held-out log-probability on four real transitions, beside Gaussian mixtures."""

import numpy as np
import pandas as pd
from durations_rivals import gaussian_mixture
from report import write

import ppm_nb as ppm
from ppm_nb.durations.mixture import log_interval

TRANSITIONS = {
    "hospital_billing": [("NEW", "FIN"), ("CODE OK", "BILLED")],
    "helpdesk": [("Resolve ticket", "Closed"), ("Take in charge ticket", "Resolve ticket")],
}
SECOND = 1 / 86_400


def compare(x: np.ndarray) -> dict[str, float]:
    """Fit a random half of the positive values, and score the other half."""
    train, test = np.array_split(np.random.default_rng(0).permutation(x[x > 0]), 2)
    fit = ppm.fit_sdphmm(train)
    row = {
        "values": len(train),
        "components": len(fit.weights),
        "sdphmm": log_interval(fit, test, SECOND).mean(),
    }
    for name, logarithmic in {"gaussian": False, "log_gaussian": True}.items():
        rival = gaussian_mixture(train, logarithmic)
        row[f"{name}_components"] = len(rival.weights)
        row[name] = rival.log_between(test - SECOND / 2, test + SECOND / 2).mean()
    return row | {"lead": row["sdphmm"] - max(row["gaussian"], row["log_gaussian"])}


if __name__ == "__main__":
    rows = []
    for name, pairs in TRANSITIONS.items():
        log = ppm.load_dataset(name)
        for source, target in pairs:
            x = ppm.transition_times(log, source, target).to_numpy()
            rows.append({"log": name, "transition": f"{source} to {target}"} | compare(x))
    write("durations_real", pd.DataFrame(rows))
