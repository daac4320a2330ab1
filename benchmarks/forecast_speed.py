"""`ppm-nb forecast` on Helpdesk beside the rival's script, each from a new process to its table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from report import write

AS_OF, REPEATS = "2012-03-01", 5


def seconds(command):
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def compare(task, ours, theirs):
    """The median of some runs, taken in turns."""
    runs = [(seconds(ours), seconds(theirs)) for _ in range(REPEATS)]
    own, rival = map(statistics.median, zip(*runs, strict=True))
    return {"task": task, "seconds": own, "rival_seconds": rival, "ratio": own / rival}


if __name__ == "__main__":
    log = Path(os.environ["PPM_NB_DATA"]) / "helpdesk.csv"
    ours = [Path(sys.executable).with_name("ppm-nb"), "forecast", log, "--as-of", AS_OF]
    script = [sys.executable, Path(__file__).with_name("forecast_rival.py")]
    with tempfile.TemporaryDirectory() as folder:
        own, theirs = Path(folder) / "own", Path(folder) / "theirs"
        rows = [
            compare(
                "train and forecast", [*ours, "--save", own], [*script, "train", log, AS_OF, theirs]
            ),
            compare(
                "forecast from a saved model",
                [*ours, "--model", own],
                [*script, "score", log, AS_OF, theirs],
            ),
        ]
    write("forecast_speed", pd.DataFrame(rows))
