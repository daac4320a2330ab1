"""Whole commands, each in a new process: seconds and peak memory.

`python benchmarks/commands.py forecasts` measures one group; with no argument, all are measured.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = {"small": 1, "large": 10}  # Multiples of 4,000 tickets
ON_THE_DESK = {
    "forecasts": [
        "forecast --deadline 5bd --out at_risk.xlsx",
        "backlog",
        "backtest --deadline 5bd",
    ],
    "reports": ["inspect", "bottlenecks", "durations", "report --deadline 5bd --out report.html"],
    "remaining": ["evaluate"],
}
AS_TYPED = [
    "--help",
    "forecast demo",
    "inspect helpdesk",
    "forecast helpdesk --end Closed --as-of 2012-03-01",
    "forecast traffic_fines",
    "bottlenecks traffic_fines",
]
WRITE_DESK = (
    "import sys, interfaces; interfaces.desk(int(sys.argv[1])).to_csv(sys.argv[2], index=False)"
)


def measure(arguments, folder):
    command = [Path(sys.executable).with_name("ppm-nb"), *arguments.split()]
    started = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: ppm-nb {arguments}")
    return {"seconds": time.perf_counter() - started, "mb": usage.ru_maxrss / 1024}


def on_the_desk(arguments, folder):
    row = {"command": f"ppm-nb {arguments}"}
    for size, scale in SIZES.items():
        path = Path(folder) / f"{size}.csv"
        if not path.exists():
            writing = [sys.executable, "-c", WRITE_DESK, str(scale), path]
            subprocess.run(writing, cwd=Path(__file__).parent, check=True)
        measured = measure(f"{arguments} {path.name} --end Closed", folder)
        row |= {f"{unit}_{size}": amount for unit, amount in measured.items()}
    return row


def rows_of(group, folder):
    if group == "typed":
        return [{"command": f"ppm-nb {line}"} | measure(line, folder) for line in AS_TYPED]
    return [on_the_desk(line, folder) for line in ON_THE_DESK[group]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for command in ("forecast", "durations", "bottlenecks"):  # These compile numba's code.
            measure(f"{command} demo", folder)
        tables = {
            group: rows_of(group, folder) for group in sys.argv[1:] or ["typed", *ON_THE_DESK]
        }
    # Imported last, because a child's peak memory counts what its parent held when it was started.
    import pandas as pd
    from report import write

    for group, rows in tables.items():
        write(f"commands_{group}", pd.DataFrame(rows))
