"""Fitting and sampling: recovery of known truths, awkward samples, and saved files."""

from pathlib import Path

import emcee
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ppm_nb as ppm
from ppm_nb.durations.binning import Binner
from ppm_nb.durations.chains import relabel
from ppm_nb.durations.em import quantile_start
from ppm_nb.durations.goodness import goodness_of_fit
from ppm_nb.durations.likelihood import Objective
from ppm_nb.durations.sample import find_resolution, make_sample
from ppm_nb.durations.scoring import improve
from ppm_nb.durations.target import Target, start_walkers

TRUTH = ppm.SDPHMM(
    [0.6, 0.4], [1, 9], [ppm.PhaseType.hypoexponential(rates) for rates in ([2, 1], [0.5])]
)
X = TRUTH.rvs(2000, 0)
WAITS = np.random.default_rng(0).exponential(2, 400)


@pytest.fixture(scope="module")
def fit():
    return ppm.fit_sdphmm(X)


def test_recovers_the_truth(fit):
    assert fit.summary()["n_phases"].tolist() == [2, 1]
    np.testing.assert_allclose(fit.summary(), TRUTH.summary(), rtol=0.1)
    assert (fit.history.query("stage == 'em'")["step"].max(), fit.sharpness > 200) == (30, True)
    assert goodness_of_fit(fit)["ks_distance"] == pytest.approx(stats.kstest(X, fit.cdf).statistic)


@pytest.mark.parametrize("factor", [86_400, 1 / 365])
def test_the_unit_of_time_does_not_matter(fit, factor):
    scaled = ppm.fit_sdphmm(X * factor).summary()
    np.testing.assert_allclose(scaled / [1, factor, 1, factor, factor], fit.summary(), rtol=1e-6)


def test_weights_are_repeats_and_order_does_not_matter():
    days = np.rint(X)
    values, counts = np.unique(days, return_counts=True)
    assert ppm.fit_sdphmm(days[::-1]) == ppm.fit_sdphmm([*values, 500], weights=[*counts, 0])


def test_censored_exponential_has_its_textbook_mean():
    seen = np.minimum(WAITS, 1.5)
    fit = ppm.fit_sdphmm(seen, 1, 1, censored=WAITS > 1.5)
    assert fit.mean() == pytest.approx(seen.sum() / (WAITS <= 1.5).sum(), rel=0.02)


def test_zeros_and_a_spike_among_whole_days():
    fit = ppm.fit_sdphmm(np.r_[np.zeros(100), np.full(500, 60), np.ceil(10 * WAITS)])
    summary = fit.summary()
    assert summary.iloc[0].tolist() == [0.1, 0, 0, 0, 0] and fit.cdf(0) == 0.1
    assert summary.iloc[-1][["weight", "mean"]].tolist() == pytest.approx([0.5, 60], abs=0.01)
    assert "60 days, almost exactly" in fit.describe()


@pytest.mark.parametrize(
    "x",
    [[5], [5] * 50, [1, 2.5], [0, 0], [0, 0, 4], [30] * 9 + [60] * 5, [*WAITS, 1e7], 1e6 + WAITS],
)
def test_awkward_samples_give_sensible_fits(x):
    fit = ppm.fit_sdphmm(x)
    assert (
        np.isfinite(fit.summary().to_numpy()).all()
        and -30 < goodness_of_fit(fit)["mean_log_likelihood"] < 30
    )
    assert fit.mean() == pytest.approx(np.mean(x), rel=0.3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("noise", [0, 1e-11])
def test_a_spike_of_short_waits_beside_a_long_tail(noise):
    generator = np.random.default_rng(0)
    spike = (1 + noise * generator.integers(0, 3, 500)) / 86_400
    x = np.r_[spike, generator.lognormal(3, 2, 30)]
    fit = ppm.fit_sdphmm(x)
    assert fit.mean() == pytest.approx(x.mean(), rel=0.1)
    assert fit.sf(x.max() / 2) > 1e-4


def test_a_real_fit_keeps_its_sample_moments(shared_logs):
    """Unchecked, one component buys a soft onset with a tail, and the mean is 58% too high."""
    log = ppm.load_dataset("bpic2020_domestic")
    pair = [f"Declaration APPROVED by {who}" for who in ("ADMINISTRATION", "BUDGET OWNER")]
    x = np.random.default_rng(0).permutation(ppm.transition_times(log, *pair))[:1410]
    fit = ppm.fit_sdphmm(x)
    assert fit.mean() == pytest.approx(x.mean(), rel=0.1) and 1 / 1.5 < fit.std() / x.std() < 1.5


def test_the_schedule_is_obeyed():
    def sharpnesses(**settings):
        fit = ppm.fit_sdphmm(X, 2, 2, schedule=ppm.Schedule(**settings), refine=False)
        assert fit.sharpness == fit.history["sharpness"].iloc[-1]
        return fit.history.groupby("step")["sharpness"].first().tolist()

    assert sharpnesses(start=10, growth=2, iterations=5) == [20, 40, 80, 160, 320]
    with pytest.warns(ppm.PPMWarning, match="blurred"):
        assert 2 < len(sharpnesses(tolerance=1e-3)) < 30
    assert ppm.fit_sdphmm(X, 2, 2, schedule=ppm.Schedule(1, 10, 3)).sharpness == 1000
    for settings in ({"start": 0}, {"growth": 0.9}, {"iterations": 0}, {"growth": 9}):
        with pytest.raises(ppm.PPMError, match="schedule"):
            ppm.Schedule(**settings)


def test_algorithm_1_takes_the_users_move_and_iterations(fit):
    class Counted(emcee.moves.StretchMove):
        steps = 0

        def propose(self, model, state):
            self.steps += 1
            return super().propose(model, state)

    for iterations in (1, 4):
        move = Counted()
        ppm.sample_posterior(fit, "componentwise", 0, move, 1, max_steps=20, iterations=iterations)
        assert move.steps == iterations * 2 * 20
    for options in ({"moves": "gibbs"}, {"moves": [print]}, {"iterations": 2}):
        with pytest.raises(ppm.PPMError, match=next(iter(options))):
            ppm.sample_posterior(fit, **options)


def test_structure_and_prior_are_obeyed():
    x = ppm.PhaseType.coxian([0.3], [2, 0.1]).rvs(1000, 0)
    assert ppm.fit_sdphmm(x, 1, 2).phases[0].exit_rates[0] == pytest.approx(2, rel=0.2)
    assert ppm.fit_sdphmm(x, 1, 2, "hypoexponential").phases[0].exit_rates[0] == 0
    sure = ppm.fit_sdphmm(
        [16.2, 17.1, 19.6], prior=ppm.Prior(delay=14, delay_sd=0.01, work=8, work_strength=1e4)
    )
    assert (sure.delays[0], sure.mean()) == pytest.approx((14, 22), rel=0.01)


@pytest.mark.parametrize("step", [1 / 86_400, 0.1, 7])
def test_resolution_is_found(step):
    assert find_resolution(np.unique(np.ceil(15 * WAITS / step) * step)) == pytest.approx(step)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, 2, -3], {}, "position 2 .* negative"),
        (pd.Series([1, None], dtype="Float64"), {}, "position 1 .* missing"),
        ([np.inf], {}, "position 0 .* infinite"),
        ([], {}, "no durations"),
        (["soon"], {}, "list of numbers"),
        ([1, 2], {"censored": [True, True]}, "is censored"),
        ([1, 2], {"censored": [0, 2]}, "True or False"),
        ([1, 2], {"weights": [1]}, "one for each"),
        ([1, 2], {"n_components": 3}, "distinct"),
        ([1, 2], {"n_phases": 0}, "n_phases="),
        ([1, 2], {"structure": "erlang"}, "structure="),
        ([1, 2], {"resolution": -1}, "resolution="),
        ([1, 2], {"schedule": [1, 2]}, "takes a Schedule"),
        ([1, 2], {"refine": False}, "cannot choose a size"),
    ],
)
def test_bad_input_is_explained(x, options, message):
    with pytest.raises(ppm.PPMError, match=message):
        ppm.fit_sdphmm(x, **options)


def test_doubtful_fits_warn():
    with pytest.warns(ppm.PPMWarning, match="weights add up to 1"):
        ppm.fit_sdphmm(WAITS, 1, weights=np.full(400, 1 / 400))
    with pytest.warns(ppm.PPMWarning, match="leaves out 1 "):
        ppm.fit_sdphmm([*WAITS, 1e4], 1, 1)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"moves": "metropolis"},
        {"method": "componentwise"},
        {"moves": emcee.moves.StretchMove()},
    ],
)
def test_posterior_matches_the_conjugate_answer(options):
    """With the delay pinned, an exponential's mean has an inverse-gamma posterior."""
    fit = ppm.fit_sdphmm(3 + WAITS, 1, 1, prior=ppm.Prior(delay=3, delay_sd=1e-4))
    row = ppm.sample_posterior(fit, ess=1500, **options).summary().loc["mean[0]"]
    exact = 3 + stats.invgamma(400, scale=WAITS.sum()).ppf([0.05, 0.5, 0.95])
    np.testing.assert_allclose(row[["low", "median", "high"]], exact, atol=0.025)


def test_short_chains_say_so_and_repeat_by_seed(fit):
    with pytest.warns(ppm.PPMWarning, match=r"effective sample size .* max_steps=\d+"):
        first, second = (ppm.sample_posterior(fit, max_steps=30, seed=3) for _ in range(2))
    pd.testing.assert_frame_equal(first.draws, second.draws)
    with pytest.raises(ppm.PPMError, match="fit_sdphmm"):
        ppm.sample_posterior(TRUTH)


def test_switched_labels_are_switched_back():
    objective = Objective(Binner(make_sample(X)).cells(50), ppm.Prior())
    estimate = improve(objective, quantile_start(objective, 2, 2))
    target = Target(objective, estimate, objective.hyper(estimate))
    walkers = start_walkers(target, 6, np.random.default_rng(0))
    switched = np.array([walkers, np.roll(walkers, target.ends[0], axis=1)])
    np.testing.assert_array_equal(relabel(target, switched), [walkers, walkers])


def test_saved_objects_come_back_whole(tmp_path):
    posterior = ppm.sample_posterior(ppm.fit_sdphmm(np.r_[np.zeros(100), WAITS]), ess=100)
    assert posterior.summary().loc["weight[0]", ["low", "high"]].tolist() == pytest.approx(
        [0.172, 0.231], abs=0.01
    )
    ppm.save(posterior, tmp_path / "posterior")
    loaded = ppm.load(tmp_path / "posterior")
    assert (
        loaded.fit == posterior.fit
        and repr(loaded) == repr(posterior)
        and loaded.sf(3) == posterior.sf(3)
    )
    pd.testing.assert_frame_equal(ppm.sample_posterior(loaded.fit, ess=100).draws, posterior.draws)


def test_format_1_files_keep_their_values():
    fit, posterior = (
        ppm.load(Path(__file__).parent / "format1" / f"durations_{name}.ppm")
        for name in ("fit", "posterior")
    )
    assert [fit.mean(), fit.sf(10), goodness_of_fit(fit)["ks_distance"]] == pytest.approx(
        [6.49607389, 0.299417899, 0.0310103796]
    )
    assert [
        posterior.summary().loc["delay[2]", "high"],
        posterior.estimate().sf(10),
    ] == pytest.approx([9.11538496, 0.294179147])
