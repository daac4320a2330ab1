"""Phase-type distributions and mixtures: known answers and properties."""

import dataclasses

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ppm_nb as ppm
from ppm_nb.durations.mixture import log_interval
from ppm_nb.durations.words import amount


def random_mixture(seed, sharpness):
    generator, phases = np.random.default_rng(seed), []
    for n in generator.integers(1, 5, 3):
        exits = np.append(
            generator.uniform(0, 1, n - 1) * generator.integers(0, 2, n - 1),
            generator.uniform(0.4, 3),
        )
        phases.append(ppm.PhaseType.coxian(generator.uniform(0.4, 3, n - 1), exits))
    return ppm.SDPHMM(
        0.9 * generator.dirichlet([2] * 3), [0, *generator.uniform(0, 9, 2)], phases, 0.1, sharpness
    )


@pytest.mark.parametrize(
    ("onward", "exits"),
    [
        ([2, 2], [0, 0, 2]),
        ([1, 1 + 1e-9], [0, 0, 1 - 1e-7]),
        ([1e6, 1], [0, 0, 1e-3]),
        ([1e-2, 5e5], [1e3, 5e5, 1e-3]),
    ],
)
def test_kernel_matches_mpmath(onward, exits):
    chain = ppm.PhaseType.coxian(onward, exits)
    with mpmath.workdps(80):
        generator = -mpmath.diag(
            [mpmath.mpf(a) + b for a, b in zip([*onward, 0], exits, strict=True)]
        )
        generator[0, 1], generator[1, 2] = onward
        for time in chain.mean() * np.array([1e-8, 0.3, 5, 2000]):
            row = list(mpmath.expm(generator * time)[0, :])
            assert chain.logpdf(time) == pytest.approx(
                float(mpmath.log(mpmath.fdot(row, exits))), abs=1e-10
            )
            assert chain.logsf(time) == pytest.approx(float(mpmath.log(sum(row))), abs=1e-10)
            assert chain.cdf(time) == pytest.approx(float(1 - sum(row)), rel=1e-10, abs=0)


def test_scipy_conventions():
    ours, theirs = ppm.PhaseType.hypoexponential([3] * 4), stats.gamma(4, scale=1 / 3)
    x, q = (
        np.array([[2, -1, np.nan], [0, 0.5, 1e200]]),
        np.array([0, 1e-30, 0.5, 1 - 1e-12, 1, 2, np.nan]),
    )
    for name in ("pdf", "logpdf", "cdf", "sf"):
        np.testing.assert_allclose(getattr(ours, name)(x), getattr(theirs, name)(x), rtol=1e-12)
    np.testing.assert_allclose(ours.ppf(q), theirs.ppf(q), rtol=1e-10)
    assert (ours.sf(np.inf), ours.pdf([]).shape, ours.rvs((2, 3), 0).shape) == (0, (0,), (2, 3))
    assert isinstance(ours.rvs(), float) and isinstance(ours.ppf(0.3), float)


def test_unreachable_phases_do_not_matter():
    assert ppm.PhaseType.coxian([0], [5, 1e-3]).logsf(1e4) == pytest.approx(-5e4)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sharpness", [2, 237])
def test_curves_moments_and_draws_agree(seed, sharpness):
    mixture, x = random_mixture(seed, sharpness), np.append(0, np.geomspace(1e-7, 120, 150_000))
    density = mixture.pdf(x)
    running = 0.1 + np.append(0, np.cumsum(np.diff(x) * (density[1:] + density[:-1]) / 2))
    assert running[-1] == pytest.approx(1, abs=1e-5)
    np.testing.assert_allclose([running, 1 - mixture.sf(x)], [mixture.cdf(x)] * 2, atol=1e-5)
    assert np.trapezoid(x * density, x) == pytest.approx(mixture.mean(), rel=1e-5)
    assert np.trapezoid(x**2 * density, x) == pytest.approx(
        mixture.mean() ** 2 + mixture.std() ** 2, rel=1e-5
    )
    q = np.linspace(0.11, 0.999, 30)
    np.testing.assert_allclose(mixture.cdf(mixture.ppf(q)), q, atol=1e-12)
    np.testing.assert_allclose(
        np.mean(mixture.rvs(40_000, seed)[:, None] <= mixture.ppf(q), axis=0), q, atol=0.01
    )
    assert mixture.ppf(0.05) == 0


def test_large_sharpness_gives_the_hard_delay():
    x = np.linspace(0.01, 30, 500)
    gaps = [
        np.abs(random_mixture(0, c).cdf(x) - random_mixture(0, np.inf).cdf(x)).max()
        for c in (3, 30, 300, 3e6)
    ]
    assert gaps == sorted(gaps, reverse=True) and gaps[-1] < 1e-6


def test_log_probabilities_are_finite_far_from_the_mass():
    mixture = ppm.SDPHMM([1], [100], [ppm.PhaseType.hypoexponential([3, 2, 1])])
    assert np.isfinite(log_interval(mixture, [1, 99.9, 1e5], 0.01)).all()
    assert (np.diff(mixture.logpdf([1, 50, 99.9, 100.5])) > 0).all()


def test_mixture_is_immutable_sorted_and_keeps_the_callers_index():
    mixture = ppm.SDPHMM(
        [0.3, 0.7], [9, 1], [ppm.PhaseType.hypoexponential([rate]) for rate in (1, 2)]
    )
    assert mixture.summary()["mean"].tolist() == pytest.approx([1.5, 10], rel=1e-4)
    assert mixture.membership(pd.Series([1.2, 11], ["a", "b"])).idxmax(axis=1).to_dict() == {
        "a": 0,
        "b": 1,
    }
    with pytest.raises(dataclasses.FrozenInstanceError):
        mixture.delays = (0, 0)
    with pytest.raises(ppm.PPMError, match="no delay"):
        mixture.with_delay(2, 1.0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ppm.PhaseType.hypoexponential([]),
        lambda: ppm.PhaseType.hypoexponential([1, 0]),
        lambda: ppm.PhaseType.hypoexponential([1, np.nan]),
        lambda: ppm.PhaseType.coxian([1, 1], [1, 1]),
        lambda: ppm.SDPHMM([0.5], [0], [ppm.PhaseType.hypoexponential([1])]),
        lambda: ppm.Prior(delay=-1),
        lambda: ppm.Prior(delay_sd=1),
        lambda: ppm.Prior(concentration=0.5),
    ],
)
def test_impossible_parameters_are_refused(make):
    with pytest.raises(ppm.PPMError):
        make()


def test_amounts_read_naturally():
    assert [amount(value, "days") for value in (1, 0.25, 1 / 144, 1234.5)] == [
        "1 day",
        "6 hours",
        "10 minutes",
        "1,234 days",
    ]


def test_a_description_has_five_lines_with_like_components_merged_and_rules_first():
    humps = [ppm.PhaseType.hypoexponential([1 / mean]) for mean in np.geomspace(0.01, 30, 9)]
    spikes = [ppm.PhaseType.hypoexponential([5000])] * 3
    mixture = ppm.SDPHMM(
        [0.08] * 9 + [0.2, 0.04, 0.04], [0] * 9 + [15, 14.958, 15.042], humps + spikes
    )
    first, *rest = mixture.describe().splitlines()
    assert first == "28% take 15 days, almost exactly." and len(rest) == 4
    assert sum(int(line.split("%")[0]) for line in rest) == 72
    assert not any("exactly" in line for line in rest)
