"""The experiment runner: seeds, resuming, settings files, and a cluster that loses a worker."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ppm_nb as ppm
from ppm_nb.core.parallel import run_all
from ppm_nb.papers.experiments import read_experiment, reproduce
from ppm_nb.papers.simulation import Design, simulate_design
from ppm_nb.reading.table import CASE, case_ages
from ppm_nb.remaining.model import RemainingTimeLSTM

SMALL = {"cells": 8, "max_epochs": 2}
GRID = (
    "[riess2021]\nlogs = helpdesk\nlosses = mae, mse\ncells = 8\nreplications = 1\nmax_epochs = 1\n"
)


@pytest.fixture(scope="module")
def log():
    return ppm.mark_finished(ppm.simulate_log(200), ["Close"])


def stored(folder):
    return {file.name: file.read_text() for file in Path(folder).glob("*.json")}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_run_is_the_seeded_model_of_the_paper(log):
    runs = ppm.compare_losses(log, ["mae_mtd"], replications=2, seed=5, jobs=1, **SMALL)
    train, test = ppm.split_log(log)
    scores = ppm.evaluate(RemainingTimeLSTM.paper("mae_mtd", seed=6, **SMALL).fit(train), test)
    assert runs.loc[1, ["mae", "earliness"]].tolist() == pytest.approx(
        [scores.mae, scores.earliness], rel=1e-5
    )
    assert runs.mae[0] != runs.mae[1]


def test_other_settings_data_or_code_are_never_mixed_in(log, tmp_path):
    def run(data=log, power=1, **changes):
        losses = {
            "mine": lambda prediction, target, step, length: (
                (prediction - target).abs() ** power
            ).mean()
        }
        return ppm.compare_losses(
            data, losses, replications=1, folder=tmp_path, jobs=1, **SMALL | changes
        )

    first = run()
    others = [
        run(learning_rate=0.1),
        run(seed=1),
        run(power=2),
        run(log.assign(age_years=log.age_years % 3)),
    ]
    assert len(stored(tmp_path)) == 5
    assert all(other.mae[0] != first.mae[0] for other in others)
    assert run().equals(first)


def test_a_damaged_run_is_made_again(log, tmp_path):
    first = ppm.compare_losses(log, ["mae"], replications=1, folder=tmp_path, jobs=1, **SMALL)
    next(tmp_path.glob("*.json")).write_text('{"resu')
    assert ppm.compare_losses(
        log, ["mae"], replications=1, folder=tmp_path, jobs=1, **SMALL
    ).mae.equals(first.mae)


def test_a_killed_experiment_resumes_with_nothing_lost_or_repeated(log, tmp_path):
    program = f"""import ppm_nb as ppm
log = ppm.mark_finished(ppm.simulate_log(200), ["Close"])
ppm.compare_losses(log, replications=1000, folder={str(tmp_path)!r}, jobs=1, **{SMALL})"""
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        try:
            wait_until(lambda: len(stored(tmp_path)) >= 2)
        finally:
            process.kill()
    before = stored(tmp_path)
    replications = len(before) // 5 + 1
    runs = ppm.compare_losses(log, replications=replications, folder=tmp_path, jobs=1, **SMALL)
    assert len(runs) == len(stored(tmp_path)) == 5 * replications
    assert (
        before.items() <= stored(tmp_path).items()
    )  # A repeated run would have stored another time.


def test_a_cluster_finishes_after_a_worker_is_killed(log, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        victim, stored_at_kill = next(iter(client.run(os.getpid).values())), []

        def kill():
            wait_until(lambda: stored(tmp_path))
            os.kill(victim, signal.SIGKILL)
            stored_at_kill.append(len(stored(tmp_path)))

        killer = threading.Thread(target=kill)
        killer.start()
        runs = ppm.compare_losses(
            log, replications=2, folder=tmp_path, cluster=cluster.scheduler_address, **SMALL
        )
        killer.join()
        assert victim not in client.run(os.getpid).values()
    assert stored_at_kill[0] < len(runs) == len(stored(tmp_path)) == 10
    assert runs.mae.equals(ppm.compare_losses(log, replications=2, jobs=1, **SMALL).mae)


def test_a_cluster_with_no_worker_is_a_clear_error():
    distributed, dask = pytest.importorskip("distributed"), pytest.importorskip("dask")
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        pytest.raises(ppm.PPMError, match="dask worker"),
    ):
        list(run_all(pow, [(2, 3)], cluster=cluster.scheduler_address))


def test_loss_table_matches_a_worked_example():
    table = ppm.loss_table(pd.DataFrame({"loss": list("aaabbb"), "mae": [1.0, 2, 3, 4, 6, 8]}))
    assert table.loc["a", ["low", "high"]].tolist() == pytest.approx(
        2 + np.array([-1, 1]) * 4.302653 / 3**0.5
    )
    assert table.difference.tolist() == [0, 4]
    assert table.p_value.tolist() == pytest.approx([np.nan, 0.0202041], rel=1e-5, nan_ok=True)


def test_losses_are_paired_by_seed_and_size_and_corrected_for_their_number():
    rng = np.random.default_rng(0)
    luck = rng.normal(10, 2, 8)
    shifts = {"mae": 0, "near": 0.1, "far": -0.5}
    errors = {name: luck + rng.normal(shift, 0.1, 8) for name, shift in shifts.items()}
    keys = pd.DataFrame({"cells": [200] * 4 + [400] * 4, "seed": [0, 1, 2, 3] * 2})
    runs = pd.concat([keys.assign(loss=name, mae=values) for name, values in errors.items()])
    table = ppm.loss_table(runs.sample(frac=1, random_state=0))
    raw = {name: stats.ttest_rel(errors[name], errors["mae"]).pvalue for name in ("far", "near")}
    assert table.p_value[["far", "near"]].tolist() == pytest.approx([2 * raw["far"], raw["near"]])
    assert table.index[0] == "far"


def test_equal_losses_do_not_differ_and_one_run_has_no_test():
    runs = pd.DataFrame({"loss": ["mae", "same"] * 2, "seed": [0, 0, 1, 1], "mae": [1.0, 1, 2, 2]})
    assert ppm.loss_table(runs).p_value["same"] == 1
    assert ppm.loss_table(runs[:2]).p_value.isna().all()
    with pytest.raises(ppm.PPMError, match="speed"):
        ppm.loss_table(runs, "speed")


def test_the_baselines_are_rows_of_the_loss_table(log):
    runs = ppm.compare_losses(log, ["mae", "mse"], replications=2, jobs=1, **SMALL)
    train, test = ppm.split_log(log)
    baselines = ppm.evaluate(pd.Series(0.0, test.index), test, train).baselines
    table = ppm.loss_table(runs, "earliness")
    assert table["mean"][2:].to_dict() == {name: each.earliness for name, each in baselines.items()}
    assert len(ppm.loss_table(runs, "validation_mae")) == 2


@pytest.mark.parametrize(("name", "count"), [("riess2021", 320), ("search", 96)])
def test_the_project_grids_are_the_papers(name, count):
    experiment = read_experiment(Path(__file__).parents[1] / "settings.ini", name)
    settings = [run.model.settings for run in experiment.grid.runs(0)]
    assert len(experiment.logs) * len(settings) * experiment.grid.replications == count
    assert RemainingTimeLSTM.paper().settings in settings


@pytest.mark.parametrize("design", [Design(8, 0.1, 0.2), Design(16, 0.6, 0.6)])
def test_a_simulated_log_has_the_lengths_and_noise_asked_for(design):
    log = simulate_design(design, 2000, np.random.default_rng(0))
    lengths = log.groupby(CASE).size()
    assert lengths.mean() == pytest.approx(design.trace_length, rel=0.03)
    assert lengths.std() / lengths.mean() == pytest.approx(design.spread, rel=0.1)
    waits = pd.Series(case_ages(log), log.index).groupby(log[CASE]).diff()
    assert np.log(waits).groupby(log[CASE]).var().mean() == pytest.approx(design.noise**2, rel=0.1)


def test_a_study_tries_each_listed_value_on_fresh_logs_and_resumes(tmp_path):
    (tmp_path / "settings.ini").write_text(
        "[study]\ntrace_length = 4\nspread = 0.3\nnoise = 0.2, 0.6\ntrain_cases = 30\n"
        "test_cases = 20\nlosses = mae, mae_mtd:0, mae_mtd:2\ncells = 4\nreplications = 2\n"
        "max_epochs = 2\nbatch_size = 16, 32\n"
    )
    runs = reproduce(tmp_path / "settings.ini", jobs=1, experiment="study")
    errors = runs.pivot(index=["noise", "batch_size", "replication"], columns="loss", values="mae")
    assert errors.mae.nunique() == 8
    assert errors["mae_mtd:0"].equals(errors.mae)
    assert (errors["mae_mtd:2"] != errors.mae).all()
    assert runs.median_mae.nunique() == 4
    assert reproduce(tmp_path / "settings.ini", jobs=1, experiment="study").equals(runs)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("[other]", "riess2021"),
        ("logs = helpdesk", "Cannot read"),
        (GRID.replace("cells = 8\n", ""), "cells"),
        (GRID.replace("= 8", "= many"), "many"),
        (GRID.replace("mse", "msa"), "msa"),
        (GRID.replace("replications = 1", "replications = 0"), "empty"),
        (GRID.replace("mse", "mae_mtd:steep"), "steep"),
        (GRID + "patients = 3", "patients"),
        (GRID + "patience = long", "long"),
    ],
)
def test_bad_settings_are_refused_before_any_work(tmp_path, text, word):
    (tmp_path / "settings.ini").write_text(text)
    with pytest.raises(ppm.PPMError, match=word):
        reproduce(tmp_path / "settings.ini")


def test_reproduce_writes_runs_statistics_and_baselines(shared_logs, tmp_path):
    (tmp_path / "settings.ini").write_text(GRID)
    runs = reproduce(tmp_path / "settings.ini", jobs=1)
    assert pd.read_csv(tmp_path / "riess2021.csv").mae.tolist() == pytest.approx(
        runs.mae.tolist(), rel=1e-14
    )
    assert pd.read_csv(tmp_path / "riess2021_logs.csv").loc[
        0, ["train_cases", "test_cases"]
    ].tolist() == [3090, 1272]
    assert pd.read_csv(tmp_path / "riess2021_baselines.csv").mae.tolist() == pytest.approx(
        [10.81, 10.05], abs=0.02
    )
