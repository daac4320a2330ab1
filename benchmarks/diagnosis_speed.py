"""Seconds of CPU and peak memory of the diagnosis, on a desk and on one ten times its size."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import pandas as pd
import pm4py
from report import write

import ppm_nb as ppm

ENDS = ["Closed"]


def tasks(log: pd.DataFrame) -> dict[str, Callable[[], object]]:
    """What is timed. pm4py's graph gives mean waits in working time, with no causes."""
    process = ppm.fit_process(log, ENDS, only=[])
    return {
        "bottlenecks": partial(ppm.bottlenecks, log, None, ENDS),
        "bottlenecks by team and month": partial(ppm.bottlenecks, log, ["Team", "month"], ENDS),
        "fit_process": partial(ppm.fit_process, log, ENDS, jobs=1),
        "what_if": partial(process.what_if, "Resolved", "Closed", 1, deadline="5bd"),
        "pm4py, in business hours": partial(pm4py.discover_performance_dfg, log, True),
    }


def seconds(task: Callable[[], object]) -> float:
    """The CPU time of one run."""
    start = time.process_time()
    task()
    return time.process_time() - start


def megabytes(task: Callable[[], object]) -> float:
    """The most memory that one run allocates."""
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    for task in tasks(ppm.simulate_desk(300)).values():
        task()  # Compiles and imports
    rows = []
    for size in (1, 10):
        agents = dict.fromkeys(("North", "South", "West"), 5 * size)
        log = ppm.simulate_desk(4000 * size, per_day=16 * size, agents=agents)
        for name, task in tasks(log).items():
            memory = megabytes(task) if name.startswith("bottlenecks") else None
            rows.append((name, 4000 * size, seconds(task), memory))
    write("diagnosis_speed", pd.DataFrame(rows, columns=["task", "cases", "seconds", "megabytes"]))
