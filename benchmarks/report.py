"""Where the benchmarks write the tables that the site shows."""

from pathlib import Path

import pandas as pd

RESULTS = Path(__file__).parents[1] / "nbs" / "benchmarks" / "results"


def write(name: str, table: pd.DataFrame) -> None:
    """Store a table (without its index) and print it."""
    RESULTS.mkdir(parents=True, exist_ok=True)
    table.to_csv(RESULTS / f"{name}.csv", index=False, float_format="%.6g")
    print(table.to_string(index=False))
