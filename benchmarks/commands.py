"""Whole commands, each in a new process: seconds and peak memory. A first, untimed one compiles numba's code."""

import os
import subprocess
import sys
import time
from pathlib import Path

TRAIN = "import ppm_nb as p; p.RemainingTimeLSTM().fit(p.mark_finished(p.load_dataset('traffic_fines'), open_cases=[]))"
LINES = [
    "ppm-nb --help",
    "ppm-nb inspect helpdesk",
    "ppm-nb forecast demo",
    "ppm-nb forecast helpdesk --end Closed --as-of 2012-03-01",
    "ppm-nb forecast traffic_fines",
    "ppm-nb durations demo",
]
COMMANDS = {
    "import ppm_nb": ["python", "-c", "import ppm_nb"],
    **{line: line.split() for line in LINES},
    "RemainingTimeLSTM().fit on all of Traffic fines": ["python", "-c", TRAIN],
}


def measure(name, program, *arguments):
    started, words = time.perf_counter(), [Path(sys.executable).with_name(program), *arguments]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {name}")
    return {
        "command": name,
        "seconds": time.perf_counter() - started,
        "peak_mb": usage.ru_maxrss / 1024,
    }


if __name__ == "__main__":
    measure("compiling", "ppm-nb", "durations", "demo")
    rows = [measure(name, *words) for name, words in COMMANDS.items()]
    # Imported last, because a child's peak memory counts what its parent held when it was started.
    import pandas as pd
    from report import write

    write("commands", pd.DataFrame(rows))
