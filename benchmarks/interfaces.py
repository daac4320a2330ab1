"""Every public function on a simulated log and on one ten times its size."""

import io
import tempfile
import time
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.logs.attributes import screen_attributes
from ppm_nb.neural.features import fit_features


def functions(cases, folder):
    times = {}

    def timed(name, function, *args, **options):
        started = time.perf_counter()
        result = function(*args, **options)
        times[name] = time.perf_counter() - started
        return result

    def drawn(plot, *args):
        plot(*args)
        plt.savefig(io.BytesIO())
        plt.close("all")

    log = timed("simulate_log", ppm.simulate_log, cases, seed=7)
    for suffix in ("csv", "parquet"):
        timed(f"write_table, {suffix}", ppm.write_table, log, folder / f"{cases}.{suffix}")
        timed(f"read_log, {suffix}", ppm.read_log, folder / f"{cases}.{suffix}")
    timed(
        "write_table, xlsx of a tenth",
        ppm.write_table,
        log.head(len(log) // 10),
        folder / f"{cases}.xlsx",
    )
    timed("read_log, xlsx of a tenth", ppm.read_log, folder / f"{cases}.xlsx")
    timed("inspect_log", ppm.inspect_log, log)
    marked = timed("mark_finished, inferred", ppm.mark_finished, log)
    train, test = timed("split_log", ppm.split_log, marked)
    timed("features", lambda: fit_features(marked, screen_attributes(marked)[0]).encode(marked))
    model = timed("RemainingTimeLSTM.fit", ppm.RemainingTimeLSTM().fit, train)
    predictions = timed("RemainingTimeLSTM.predict", model.predict, test)
    timed(
        "plot_error_by_prefix",
        drawn,
        ppm.plot_error_by_prefix,
        timed("evaluate", ppm.evaluate, predictions, test, train),
    )
    forecaster = timed("Forecaster.fit", ppm.Forecaster(["Close"]).fit, log)
    timed("save", ppm.save, forecaster, folder / "model")
    table = timed(
        "Forecaster.forecast",
        timed("load", ppm.load, folder / "model").forecast,
        log,
        deadline="45d",
    )
    timed("plot_forecast", drawn, ppm.plot_forecast, table)
    timed("backtest, one date", ppm.backtest, marked, dates=["2024-08-01"])
    waits = timed("transition_times", ppm.transition_times, log, "Resolve", "Close")
    mixture = timed("fit_sdphmm", ppm.fit_sdphmm, waits)
    timed("goodness_of_fit", ppm.goodness_of_fit, mixture)
    posterior = timed("sample_posterior", ppm.sample_posterior, mixture)
    for plot in (ppm.plot_qq, ppm.plot_history):
        timed(plot.__name__, drawn, plot, mixture)
    for plot in (ppm.plot_fit, ppm.plot_traces, ppm.plot_pairs):
        timed(plot.__name__, drawn, plot, posterior)
    process = timed("fit_process", ppm.fit_process, marked)
    timed("ProcessModel.plot", drawn, process.plot)
    timed("ProcessModel.next_steps", process.next_steps, marked)
    timed("ProcessModel.what_if", process.what_if, "Resolve", "Close", 10)
    return {"events": len(log), "open cases": len(table)} | times


if __name__ == "__main__":
    warnings.simplefilter("ignore", ppm.PPMWarning)
    with tempfile.TemporaryDirectory() as folder:
        # The first size only loads the libraries and the compiled code.
        _, small, large = (functions(cases, Path(folder)) for cases in (300, 16_000, 160_000))
    table = pd.DataFrame({"small": small, "large": large})
    write("interfaces", table.assign(growth=table.large / table.small).reset_index(names="step"))
