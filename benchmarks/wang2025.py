"""Three case studies for the Wang et al. page. Writes curves and summaries, and no raw data."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from durations_rivals import gaussian_mixture, phasedist_coxian

import ppm_nb as ppm
from ppm_nb.durations.mixture import log_interval

RESULTS = Path(__file__).parents[1] / "nbs" / "papers" / "results"
CASES = [  # The log, the transition, and the days that the figure shows
    ("traffic_fines", "Create Fine", "Payment", 40),
    ("helpdesk", "Wait", "Resolve ticket", 60),
    ("hospital_billing", "CODE OK", "BILLED", 40),
]
COMPONENTS = 6  # The most that a reader can take in; the automatic fit is scored beside it.


def study(x: np.ndarray, shown: int) -> dict[str, pd.DataFrame]:
    """Fit up to 5,000 positive values, and score up to as many others."""
    train, test = np.array_split(np.random.default_rng(0).permutation(x[x > 0])[:10_000], 2)
    automatic = ppm.fit_sdphmm(train)
    fit = automatic if len(automatic.weights) <= COMPONENTS else ppm.fit_sdphmm(train, COMPONENTS)
    posterior, step = ppm.sample_posterior(fit), fit.sample.resolution or 1 / 86_400
    low, high = test - step / 2, test + step / 2
    # On whole days a Gaussian would collapse onto each value, so they are spread over their day.
    spread = train + np.random.default_rng(0).uniform(-step / 2, step / 2, len(train))
    gaussians = [gaussian_mixture(spread, logarithmic) for logarithmic in (False, True)]
    gaussian, coxian = (
        max(gaussians, key=lambda one: one.log_between(low, high).mean()),
        phasedist_coxian(train),
    )
    scores = [
        ("sDPHMM", len(fit.weights), log_interval(fit, test, step).mean()),
        ("sDPHMM, automatic", len(automatic.weights), log_interval(automatic, test, step).mean()),
        ("Gaussian mixture", len(gaussian.weights), gaussian.log_between(low, high).mean()),
        ("Coxian, no delay", 1, log_interval(coxian, test, step).mean()),
    ]
    edges = np.arange(shown + 1) + 0.5 if step > 0.5 else np.linspace(1e-9, shown, 81)
    widths, drawn = np.diff(edges), [np.diff(mixture.cdf(edges)) for mixture in posterior.mixtures]
    curves = {
        "held out": np.histogram(test, edges)[0] / len(test),
        "sDPHMM": np.mean(drawn, axis=0),
        "low": np.quantile(drawn, 0.05, axis=0),
        "high": np.quantile(drawn, 0.95, axis=0),
        "Gaussian mixture": np.exp(gaussian.log_between(edges[:-1], edges[1:])),
        "Coxian, no delay": np.diff(coxian.cdf(edges)),
    }
    return {
        "scores": pd.DataFrame(scores, columns=["model", "components", "log_probability"]).assign(
            values=len(train)
        ),
        "curves": pd.DataFrame(curves).div(widths, axis=0).assign(start=edges[:-1], end=edges[1:]),
        "posteriors": posterior.summary().reset_index(),
        "readings": pd.DataFrame({"reading": posterior.describe().splitlines()}),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", ppm.PPMWarning)  # The tables carry each effective sample size.
    studies = {
        name: study(ppm.transition_times(ppm.load_dataset(name), source, target).to_numpy(), shown)
        for name, source, target, shown in CASES
    }
    RESULTS.mkdir(parents=True, exist_ok=True)
    for kind in ("scores", "curves", "posteriors", "readings"):
        table = pd.concat(
            {name: tables[kind] for name, tables in studies.items()}, names=["log"]
        ).droplevel(1)
        table.to_csv(RESULTS / f"wang2025_{kind}.csv", float_format="%.6g")
