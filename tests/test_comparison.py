"""The strict protocol, and one call that compares models."""

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.logs.protocols import PROTOCOLS
from ppm_nb.papers.simulation import Design, simulate_design
from ppm_nb.reading.table import CASE, ENDS, TIME
from ppm_nb.remaining.published import Published
from ppm_nb.remaining.results import Comparison
from ppm_nb.remaining.targets import days_to_end

DAY_0 = pd.Timestamp("2024-01-01", tz="UTC")
ALONE = {"rivals": [], "jobs": 1}


@pytest.fixture(scope="module")
def log():
    return ppm.mark_finished(ppm.simulate_log(300), ["Close"])


def off_by_seed(train, test, seed):
    return pd.Series(days_to_end(test) + seed, test.index)


def test_weytjens_by_hand():
    # Case i starts on day i and takes 4 days, but for one that is over the cap of 4.
    days = {f"c{i:02}": [i, i + 1, i + 4] for i in range(30)} | {"slow": [0, 1, 90]}
    rows = [
        (case, activity, DAY_0 + pd.Timedelta(days=day))
        for case in days
        for activity, day in zip("ABC", days[case], strict=True)
    ]
    events = ppm.read_log(pd.DataFrame(rows, columns=["case", "activity", "timestamp"]))
    doubled = pd.concat([events[:1], events])
    train, test, scored = PROTOCOLS["weytjens"].split(doubled, "")
    # The last time is day 33, so nothing after day 29 is scored. The separation is on day 24.
    assert train[CASE].value_counts().to_dict() == {f"c{i:02}": 3 for i in range(20)}
    assert test[CASE].value_counts().to_dict() == {f"c{i:02}": 3 for i in range(20, 30)}
    scored_days = (test[TIME][scored] - DAY_0).dt.days
    assert sorted(scored_days) == sorted([24, 25, 26, 27, 28, 29] * 2)


def test_weytjens_on_bpic2012_has_the_authors_cap_and_months(shared_logs):
    benchmark = ppm.load_benchmark("bpic2012", protocol="weytjens")
    both = pd.concat([benchmark.train, benchmark.test]).groupby(CASE)[TIME].agg(["min", "max"])
    assert 32 < (both["max"] - both["min"]).max() / pd.Timedelta(days=1) <= 32.28
    assert both["max"].max() < pd.Timestamp("2012-03-01", tz="UTC")
    assert benchmark.train[TIME].max() < benchmark.test[TIME][benchmark.scored].min()


def test_a_log_too_short_for_its_cases_is_refused(log):
    one_day = log[log.groupby(CASE)[TIME].transform("min") < DAY_0 + pd.Timedelta(days=10)]
    with pytest.raises(ppm.PPMError, match="too short"):
        ppm.compare_models(logs={"short": one_day}, **ALONE)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_function_is_scored_on_each_log_and_seed(log, protocol):
    logs = {"b": log, "a": log[log[CASE] < "R200"]}
    comparison = ppm.compare_models({"mine": off_by_seed}, logs, protocol, [1, 3], **ALONE)
    table = comparison.table
    assert table.index.tolist() == ["mine", "median", "median by last activity"]
    assert table.loc["mine"].to_dict() == pytest.approx({"b": 2, "a": 2, "geometric mean": 2})
    assert comparison.measure == ("mae" if protocol == "riess2021" else "mae_per_prefix")
    assert "2.00 ± 1.41" in repr(comparison)


def test_an_object_is_copied_and_seeded(log):
    model = ppm.RemainingTimeLSTM(members=1, max_epochs=1, cells=4)
    runs = ppm.compare_models({"mine": model}, {"log": log}, seeds=2, **ALONE).runs
    assert not model.networks
    assert runs.mae[runs.model == "mine"].nunique() == 2


def test_the_trees_learn_a_plain_rule():
    log = simulate_design(Design(4, spread=0.01, noise=0), 400, np.random.default_rng(0))
    table = ppm.compare_models(None, {"log": log}, seeds=1, rivals=["LightGBM"], jobs=1).table
    assert table.log["LightGBM"] < 0.2 * table.log["median by last activity"]


def test_predictions_stand_beside_the_published_error(shared_logs):
    test = ppm.load_benchmark("helpdesk", "pgtnet").test
    predictions = {"helpdesk": [off_by_seed(None, test, days)[::-1] for days in (1, 2)]}
    table = ppm.compare_models({"mine": predictions}, "helpdesk", "pgtnet", **ALONE).table
    assert table.helpdesk.tolist() == pytest.approx([1.5, 13.71, 12.29, 4.80], abs=0.01)


def test_latex_escapes_names_and_marks_ties_gaps_and_doubts():
    runs = pd.DataFrame(
        {"model": ["R&D_1", "R&D_1", "b"], "log": ["x_1", "y", "x_1"], "mae": [3.428, 12, 4]}
    )
    published = {"x_1": Published(3.43, "A"), "y": Published(3, "B", "It leaks.")}
    lines = Comparison(runs, "mae", published).to_latex().splitlines()
    assert r" & x\_1 & y & geometric mean \\" in lines
    assert r"R\&D\_1 & \textbf{3.43} & 12.00 & 6.41 \\" in lines
    assert r"b & 4.00 & - & - \\" in lines
    assert r"best published & \textbf{3.43} & \textbf{3.00$^\dagger$} & \textbf{3.21} \\" in lines
    assert lines[-1].endswith("It leaks.")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"models": {"mine": 3}}, "function"),
        ({"models": off_by_seed}, "by name"),
        ({"models": {"median": off_by_seed}}, "Rename"),
        ({"models": {"mine": {"other": pd.Series()}}}, "other"),
        ({"models": {"mine": lambda train, test, seed: test[ENDS] * np.nan}}, "'mine' on 'log'"),
        ({"rivals": ["XGBoost"]}, "LightGBM"),
        ({"protocol": "random"}, "weytjens"),
        ({"seeds": 0}, "seeds"),
        ({"logs": {}}, "helpdesk"),
    ],
)
def test_mistakes_are_named(log, changes, words):
    with pytest.raises(ppm.PPMError, match=words):
        ppm.compare_models(**{"logs": {"log": log}, **ALONE} | changes)
