"""Does the automatic fit find random mixtures? Beside the truth and a Gaussian mixture."""

import numpy as np
import pandas as pd
from durations_rivals import gaussian_mixture
from report import write

import ppm_nb as ppm


def random_mixture(generator: np.random.Generator) -> ppm.SDPHMM:
    """Two to five components with hard delays and one to four phases; half have early exits."""
    size, phases = generator.integers(2, 6), []
    for _ in range(size):
        n = generator.integers(1, 5)
        totals = np.exp(generator.uniform(-1.5, 1.5, n))
        leaving = np.append(generator.uniform(0, 0.5, n - 1) * (generator.random() < 0.5), 1)
        phases.append(ppm.PhaseType.coxian((totals * (1 - leaving))[:-1], totals * leaving))
    return ppm.SDPHMM(
        generator.dirichlet([3] * size), generator.uniform(0, 25, size), phases, sharpness=np.inf
    )


def trial(seed: int) -> dict[str, float]:
    """Fit 5,000 values, and score 50,000 others."""
    generator = np.random.default_rng(seed)
    truth = random_mixture(generator)
    train, test = truth.rvs(5_000, generator), truth.rvs(50_000, generator)
    fit, gaussian, best = ppm.fit_sdphmm(train), gaussian_mixture(train), truth.logpdf(test).mean()
    return {
        "seed": seed,
        "true_components": len(truth.weights),
        "components": len(fit.weights),
        "shortfall": best - fit.logpdf(test).mean(),
        "gaussian_components": len(gaussian.weights),
        "gaussian_shortfall": best - gaussian.logpdf(test).mean(),
    }


if __name__ == "__main__":
    write("durations_recovery", pd.DataFrame([trial(seed) for seed in range(40)]))
