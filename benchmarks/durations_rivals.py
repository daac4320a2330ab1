"""The rival duration models, as the other benchmarks use them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, logsumexp
from scipy.stats import norm
from sklearn.mixture import GaussianMixture

import ppm_nb as ppm


@dataclass
class Gaussians:
    """A Gaussian mixture on the durations or on their logarithms."""

    weights: np.ndarray
    means: np.ndarray
    stds: np.ndarray
    logarithmic: bool

    def _scores(self, x: np.ndarray) -> np.ndarray:
        return ((np.log(x) if self.logarithmic else x)[:, None] - self.means) / self.stds

    def logpdf(self, x: np.ndarray) -> np.ndarray:
        """The log-density of the durations themselves."""
        density = logsumexp(norm.logpdf(self._scores(x)), b=self.weights / self.stds, axis=1)
        return density - np.log(x) if self.logarithmic else density

    def log_between(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The log-probability of each interval, taken in the nearer tail of each component."""
        left, right = self._scores(low), self._scores(high)
        far, near = log_ndtr(np.where(left > 0, [-right, -left], [left, right]))
        return logsumexp(near + np.log(-np.expm1(far - near)), b=self.weights, axis=1)


def gaussian_mixture(x: np.ndarray, logarithmic: bool = False) -> Gaussians:
    """scikit-learn's mixture of 1 to 15 components with the best BIC."""
    column = (np.log(x) if logarithmic else x)[:, None]
    fits = (
        GaussianMixture(size, covariance_type="diag", random_state=0).fit(column)
        for size in range(1, 16)
    )
    best = min(fits, key=lambda fit: fit.bic(column))
    return Gaussians(
        best.weights_, best.means_.ravel(), np.sqrt(best.covariances_.ravel()), logarithmic
    )


def phasedist_coxian(x: np.ndarray) -> ppm.PhaseType:
    """phasedist's Coxian of 7 phases, without a delay, after 100 EM iterations."""
    import phasedist

    unit = max(
        x.mean(), x.max() / 50
    )  # Its random start has rates near one, and underflows on long durations.
    fit = phasedist.fit(obs=x / unit, nphases=7, dtype="coxian", fixediter=100, seed=0)
    return ppm.PhaseType.coxian(
        np.diag(np.asarray(fit.getphasegen()), 1) / unit, np.ravel(fit.getexitrates()) / unit
    )
