"""Time and peak memory of reading simulated logs of up to 3 million events, and long traces."""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from report import write

from ppm_nb import read_log, simulate_log
from ppm_nb.reading.table import CASE, TIME

RUNS = [(events, 0, suffix) for suffix in ("csv", "parquet") for events in (300_000, 3_000_000)]
RUNS += [(300_000, 10_000, "csv")]


def export(events: int, trace: int, path: Path) -> None:
    """Write a simulated log in order of time; with `trace`, each case has that many events."""
    log = simulate_log(events // 6).iloc[:events]
    if trace:
        log[CASE] = (np.arange(events) // trace).astype(str)
    table = pa.Table.from_pandas(log.sort_values(TIME), preserve_index=False)
    (pyarrow.csv.write_csv if path.suffix == ".csv" else pyarrow.parquet.write_table)(table, path)


def measure(path: Path) -> dict[str, object]:
    """Read the file; the peak is that of the whole process."""
    wall, cpu = time.perf_counter(), time.process_time()
    log = read_log(path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    size = {
        "events": len(log),
        "longest_trace": log[CASE].value_counts().max(),
        "file_mb": path.stat().st_size / 1e6,
    }
    return {
        "format": path.suffix[1:],
        **size,
        "seconds": wall,
        "cpu_seconds": cpu,
        "peak_mb": peak / 1e6,
    }


def main() -> None:
    rows, context = [], multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as fresh,
    ):
        for events, trace, suffix in RUNS:
            fresh.submit(export, events, trace, path := Path(folder) / f"log.{suffix}").result()
            rows.append(fresh.submit(measure, path).result())
    write("reading_scale", pd.DataFrame(rows))


if __name__ == "__main__":
    main()
