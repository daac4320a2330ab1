"""How often do 90% intervals hold the truth, when two components overlap? It resumes."""

import warnings

import numpy as np
import pandas as pd
from report import RESULTS, write

import ppm_nb as ppm

TRUTH = ppm.SDPHMM(
    [0.6, 0.4],
    [1, 4],
    [ppm.PhaseType.hypoexponential(rates) for rates in ([1.5, 0.7], [1.2, 0.6])],
    sharpness=np.inf,
)
TRUE = {
    f"{name}[{k}]": TRUTH.summary().loc[k, name]
    for k in range(2)
    for name in ("weight", "delay", "mean")
}
TABLE = RESULTS / "durations_coverage.csv"


def trial(seed: int) -> pd.DataFrame:
    """Both methods' intervals for one data set of 1,000 values, with the fit's size given."""
    fit, tables = ppm.fit_sdphmm(TRUTH.rvs(1_000, seed), n_components=2, n_phases=2), []
    for method in ("joint", "componentwise"):
        table = (
            ppm.sample_posterior(fit, method)
            .summary()
            .loc[list(TRUE), ["low", "high", "ess"]]
            .reset_index()
        )
        tables.append(table.assign(truth=list(TRUE.values()), method=method, seed=seed))
    return pd.concat(tables)


if __name__ == "__main__":
    RESULTS.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", ppm.PPMWarning)  # Short chains count like any other.
    done = pd.read_csv(TABLE) if TABLE.exists() else pd.DataFrame({"seed": []}, dtype=int)
    for seed in sorted(set(range(100, 200)) - set(done["seed"])):
        done = pd.concat([done, trial(seed)])
        done.to_csv(TABLE, index=False, float_format="%.5g")
    held = done.assign(
        covered=done["truth"].between(done["low"], done["high"]), width=done["high"] - done["low"]
    )
    summary = held.groupby(["method", "parameter"], sort=False).agg(
        data_sets=("seed", "size"),
        covered=("covered", "mean"),
        width=("width", "median"),
        ess=("ess", "median"),
    )
    write("durations_coverage_summary", summary.reset_index())
    TABLE.unlink()
