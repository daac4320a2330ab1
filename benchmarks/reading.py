"""Reading traffic_fines.xes.gz beside pm4py's Python parser and r4pm, and comparing the events."""

import time
import warnings
from collections.abc import Callable

import pandas as pd
import pm4py
import r4pm
from report import write

from ppm_nb import read_log
from ppm_nb.logs.datasets import dataset_path
from ppm_nb.reading.table import ACTIVITY, CASE, TIME

ROUNDS = 2
READERS = {
    "ppm_nb": read_log,
    "r4pm": lambda path: r4pm.df.import_xes(path)[0].to_pandas(),
    "pm4py (iterparse)": lambda path: pm4py.read_xes(
        path, variant="iterparse", show_progress_bar=False
    ),
}


def events(log: pd.DataFrame) -> list[list[object]]:
    """Cases, activities and times, in one order."""
    table = pd.DataFrame(
        {CASE: log[CASE], ACTIVITY: log[ACTIVITY], TIME: log[TIME].dt.as_unit("us")}
    )
    return [
        column.tolist()
        for _, column in table.sort_values(CASE, kind="stable").astype({TIME: "int64"}).items()
    ]


def timed(reader: Callable[[str], pd.DataFrame], path: str) -> tuple[float, float, pd.DataFrame]:
    """The CPU time and the wall-clock time of reading, and the log."""
    cpu, wall = time.process_time(), time.perf_counter()
    log = reader(path)
    return time.process_time() - cpu, time.perf_counter() - wall, log


def main() -> None:
    warnings.simplefilter("ignore")
    path, rows = str(dataset_path("traffic_fines")), []
    for name, reader in READERS.items():
        runs = [timed(reader, path) for _ in range(ROUNDS)]
        cpu, wall, log = min(runs, key=lambda run: run[0])
        if name == "ppm_nb":
            ours = events(log)
        same = events(log) == ours
        rows.append(
            {
                "reader": name,
                "events": len(log),
                "same_events": same,
                "seconds": wall,
                "cpu_seconds": cpu,
            }
        )
    table = pd.DataFrame(rows)
    write("reading", table.assign(times_slower=table.cpu_seconds / table.cpu_seconds[0]))


if __name__ == "__main__":
    main()
