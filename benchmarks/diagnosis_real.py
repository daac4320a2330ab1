"""What the diagnosis says of three real logs whose rules are known, when it is told nothing."""

import os
import warnings
from pathlib import Path

import pandas as pd
from report import write

import ppm_nb as ppm


def reading(log: pd.DataFrame) -> list[str]:
    """The description down to its rules, and the first change in a whole step."""
    marked = ppm.mark_finished(log)
    whole, rules, *_ = ppm.fit_process(marked, only=[]).describe().split("\n\n")
    findings = ppm.bottlenecks(marked).attrs["findings"]
    changes = [text for text in findings if "here " not in text]
    return [" ".join(whole.splitlines()[:2]), *map(str.strip, rules.splitlines()[1:]), *changes[:1]]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ppm.PPMWarning)
    logs = {
        "Helpdesk": ppm.load_dataset("helpdesk"),
        "Traffic fines": ppm.load_dataset("traffic_fines"),
        "ServiceNow": ppm.read_log(Path(os.environ["PPM_NB_DATA"], "servicenow.csv.gz")),
    }
    rows = [(name, line) for name, log in logs.items() for line in reading(log)]
    write("diagnosis_real", pd.DataFrame(rows, columns=["log", "line"]))
