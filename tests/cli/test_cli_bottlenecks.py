"""The bottlenecks command."""

from pathlib import Path

import pytest


def test_bottlenecks(run, table_of):
    table = table_of(run("bottlenecks log.csv --end Close --by product --plot waits.svg"))
    assert list(table.columns[:3]) == ["activity", "product", "count"]
    assert table["share"].sum() == pytest.approx(1, abs=1e-4) and table["closed_days"].sum() == 0
    assert table["activity"][0] == "Resolve" and "wait 30" in table["rule"][0]
    assert "<svg" in Path("waits.svg").read_text()


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("bottlenecks log.csv --end Close --by prodcut", "--by"),
        ("bottlenecks log.csv --plot waits.txt", ".png"),
        ("bottlenecks log.csv --end Close --calendar never", "working hours"),
    ],
)
def test_a_mistake_is_one_message(refused, command, words):
    refused(command, words)
