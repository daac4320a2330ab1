"""The phase-type density's error against mpmath, on chains that are hard to evaluate."""

import mpmath
import numpy as np
import pandas as pd
from report import write

import ppm_nb as ppm

CHAINS = {
    "equal rates": ppm.PhaseType.hypoexponential([2, 2, 2, 2]),
    "near-equal rates": ppm.PhaseType.hypoexponential([1, 1 + 1e-9, 1 - 1e-6]),
    "stiff rates": ppm.PhaseType.hypoexponential([1e6, 1, 1e-3]),
    "stiff Coxian": ppm.PhaseType.coxian([1e-2, 5e5], [1e3, 5e5, 1e-3]),
}
MEANS = np.array([1e-9, 1e-4, 0.1, 1, 3, 30, 1e3, 1e4])  # Times, as multiples of the mean


def errors(chain: ppm.PhaseType) -> dict[str, float]:
    """Absolute errors, or relative ones where the logarithm is beyond one."""
    onward, exits = (list(map(mpmath.mpf, rates)) for rates in chain.chain())
    generator = mpmath.diag([-going - ending for going, ending in zip(onward, exits, strict=True)])
    for j, going in enumerate(onward[:-1]):
        generator[j, j + 1] = going
    times = MEANS * chain.mean()
    rows = [list(mpmath.expm(generator * time)[0, :]) for time in times]
    exact = np.array(
        [[float(mpmath.log(mpmath.fdot(row, exits))), float(mpmath.log(sum(row)))] for row in rows]
    ).T
    worst = (
        np.abs([chain.logpdf(times), chain.logsf(times)] - exact) / np.maximum(1, np.abs(exact))
    ).max(axis=1)
    return {
        "log_density_error": worst[0],
        "log_survival_error": worst[1],
        "lowest_log_survival": exact[1].min(),
    }


if __name__ == "__main__":
    with mpmath.workdps(120):
        write(
            "durations_kernel",
            pd.DataFrame([{"rates": name} | errors(chain) for name, chain in CHAINS.items()]),
        )
