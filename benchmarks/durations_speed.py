"""Seconds of CPU for the kernel, the fits and the posterior, beside rivals, once compiled."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from durations_rivals import gaussian_mixture, phasedist_coxian
from report import write
from scipy.linalg import expm

import ppm_nb as ppm

CHAINS = [
    ppm.PhaseType.hypoexponential(rates) for rates in ([1.5, 2.5], [0.9, 1.4, 2.0], [0.5, 0.7])
]
TRUTH = ppm.SDPHMM([0.35, 0.40, 0.25], [1, 8, 20], CHAINS)


def timed(work: Callable[[], object], repeats: int = 1) -> tuple[float, object]:
    """The least CPU time of several runs, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def expm_logpdf(chain: ppm.PhaseType, x: np.ndarray) -> np.ndarray:
    """The textbook log-density, by one batched matrix exponential."""
    onward, exits = chain.chain()
    generator = np.diag(onward[:-1], 1) - np.diag(onward + exits)
    return np.log(expm(x[:, None, None] * generator)[:, 0] @ exits)


if __name__ == "__main__":
    ppm.sample_posterior(ppm.fit_sdphmm(TRUTH.rvs(300, 0), 1), ess=1, max_steps=20)
    rows, x, many, test = [], TRUTH.rvs(20_000, 0), TRUTH.rvs(1_000_000, 0), TRUTH.rvs(50_000, 1)
    work = CHAINS[1].rvs(20_000, 0)
    for model, logpdf in {
        "ppm_nb": CHAINS[1].logpdf,
        "scipy.linalg.expm": partial(expm_logpdf, CHAINS[1]),
    }.items():
        rows.append(
            ("log-density, 20,000 values", model, timed(partial(logpdf, work), 5)[0], np.nan)
        )
    for task, model, fit, repeats in [
        ("fit, 20,000 values", "ppm_nb, 3 components", partial(ppm.fit_sdphmm, x, 3), 3),
        ("fit, 20,000 values", "ppm_nb, automatic", partial(ppm.fit_sdphmm, x), 3),
        (
            "fit, 20,000 values",
            "scikit-learn, Gaussian mixture by BIC",
            partial(gaussian_mixture, x),
            1,
        ),
        ("fit, 20,000 values", "phasedist, Coxian of 7 phases", partial(phasedist_coxian, x), 1),
        ("fit, 1,000,000 values", "ppm_nb, 3 components", partial(ppm.fit_sdphmm, many, 3), 3),
        ("fit, 1,000,000 values", "ppm_nb, automatic", partial(ppm.fit_sdphmm, many), 3),
    ]:
        seconds, fitted = timed(fit, repeats)
        rows.append((task, model, seconds, fitted.logpdf(test).mean()))
    seconds, _ = timed(partial(ppm.sample_posterior, ppm.fit_sdphmm(x)))
    rows.append(("posterior, 20,000 values", "ppm_nb, joint", seconds, np.nan))
    write(
        "durations_speed",
        pd.DataFrame(rows, columns=["task", "model", "seconds", "held_out_log_likelihood"]),
    )
