"""Time and memory of the public functions, on a simulated desk and on one ten times as busy.

`python benchmarks/interfaces.py forecasts` measures one group; with no argument, all are measured.
Memory is read from Linux's /proc.
"""

import ctypes
import gc
import io
import re
import sys
import tempfile
import time
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pyarrow as pa
from report import write

import ppm_nb as ppm

WARM_UP, SMALL, LARGE = 0.1, 4, 40  # Multiples of 4,000 tickets over the same 250 working days
ENDS = ["Closed"]
HOURS = ppm.Calendar("Mon-Fri 09:00-17:00")


def desk(scale):
    """The simulated desk with `scale` times the tickets, and the agents to handle them."""
    agents = {"North": 6, "South": 5, "West": 4}
    return ppm.simulate_desk(
        round(4000 * scale),
        seed=71,
        per_day=16 * scale,
        agents={team: max(round(count * scale), 1) for team, count in agents.items()},
        starts=True,
    )


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


class Meter:
    """Calls a function, and notes its seconds and the memory that it took beyond its arguments."""

    def __init__(self):
        self.rows = {}

    def __call__(self, name, function, *args, **options):
        gc.collect()
        pa.default_memory_pool().release_unused()
        ctypes.CDLL("libc.so.6").malloc_trim(0)  # Or the call would reuse freed memory unseen.
        Path("/proc/self/clear_refs").write_text("5")  # Starts this process's peak afresh.
        before, started = megabytes("VmRSS"), time.perf_counter()
        result = function(*args, **options)
        seconds = time.perf_counter() - started
        self.rows[name] = {"seconds": seconds, "mb": megabytes("VmHWM") - before}
        return result

    def plot(self, function, *args):
        def draw():
            function(*args)
            plt.savefig(io.BytesIO())
            plt.close("all")

        self(function.__qualname__, draw)


def logs(measure, scale, folder):
    measure("simulate_log", ppm.simulate_log, round(4000 * scale), seed=71)
    log = measure("simulate_desk", desk, scale)
    for suffix, rows in (("csv", log), ("parquet", log), ("xlsx", log.head(len(log) // 10))):
        path = folder / f"{scale}.{suffix}"
        measure(f"write_table, {suffix}", ppm.write_table, rows, path)
        measure(f"read_log, {suffix}", ppm.read_log, path)
    measure("inspect_log", ppm.inspect_log, log)
    marked = measure("mark_finished, inferred", ppm.mark_finished, log)
    measure("split_log", ppm.split_log, marked)


def forecasts(measure, scale, folder):
    log = desk(scale)
    sla = ppm.SLA({"P1": "4bh", "P2": "2bd", "P3": "5bd"}, "Priority", ["On hold"], HOURS)
    measure(
        "save", ppm.save, measure("Forecaster.fit", ppm.Forecaster(ENDS).fit, log), folder / "model"
    )
    forecaster = measure("load", ppm.load, folder / "model")
    table = measure("Forecaster.forecast", forecaster.forecast, log, deadline=sla)
    measure("Forecaster.explain", forecaster.explain, log, table["case"].iloc[0])
    backlog = measure("Forecaster.backlog", forecaster.backlog, log)
    measure.plot(ppm.plot_forecast, table)
    measure.plot(ppm.plot_backlog, backlog)
    marked = ppm.mark_finished(log, ENDS)
    result = measure("backtest, one date", ppm.backtest, marked, dates=["2024-09-02"], deadline=sla)
    measure.plot(ppm.plot_backtest, result)
    measure.plot(ppm.plot_calibration, result)


def reports(measure, scale, folder):
    marked = ppm.mark_finished(desk(scale), ENDS)
    measure("write_report", ppm.write_report, marked, folder / "report.html", deadline="5bd")


def durations(measure, scale, folder):
    log = desk(scale)
    measure("activity_times", ppm.activity_times, log, "Resolved")
    waits = measure(
        "transition_times", ppm.transition_times, log, "On hold", "Reply received", calendar=HOURS
    )
    mixture = measure("fit_sdphmm", ppm.fit_sdphmm, waits)
    measure("goodness_of_fit", ppm.goodness_of_fit, mixture)
    # More data supports more components, which would make the large posterior another problem.
    two_modes = ppm.fit_sdphmm(waits, n_components=2, n_phases=2)
    posterior = measure("sample_posterior", ppm.sample_posterior, two_modes)
    for plot in (ppm.plot_qq, ppm.plot_history):
        measure.plot(plot, mixture)
    for plot in (ppm.plot_fit, ppm.plot_traces, ppm.plot_pairs):
        measure.plot(plot, posterior)


def processes(measure, scale, folder):
    marked = ppm.mark_finished(desk(scale), ENDS)
    table = measure("bottlenecks", ppm.bottlenecks, marked)
    measure("bottlenecks, by month", ppm.bottlenecks, marked, by="month")
    measure.plot(ppm.plot_bottlenecks, table)
    process = measure("fit_process", ppm.fit_process, marked)
    measure.plot(process.plot)
    measure("ProcessModel.next_steps", process.next_steps, marked)
    measure("ProcessModel.what_if", process.what_if, "Resolved", "Closed", scale=0.5)


def remaining(measure, scale, folder):
    train, test = ppm.split_log(ppm.mark_finished(desk(max(scale / 10, WARM_UP)), ENDS))
    model = measure("RemainingTimeLSTM.fit", ppm.RemainingTimeLSTM().fit, train)
    predictions = measure("RemainingTimeLSTM.predict", model.predict, test)
    scores = measure("evaluate", ppm.evaluate, predictions, test, train)
    measure.plot(ppm.plot_error_by_prefix, scores)


GROUPS = {one.__name__: one for one in (logs, forecasts, reports, durations, processes, remaining)}


def measured(group, scale):
    meter = Meter()
    with tempfile.TemporaryDirectory() as folder:
        group(meter, scale, Path(folder))
    return pd.DataFrame.from_dict(meter.rows, orient="index")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ppm.PPMWarning)
    for name in sys.argv[1:] or GROUPS:
        measured(GROUPS[name], WARM_UP)  # Loads the libraries and the compiled code.
        small, large = (measured(GROUPS[name], scale) for scale in (SMALL, LARGE))
        table = small.add_suffix("_small").join(large.add_suffix("_large"))
        write(f"interfaces_{name}", table.reset_index(names="function"))
