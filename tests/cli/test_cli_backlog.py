"""ppm-nb backlog."""

from pathlib import Path

import pytest


def test_a_pipe_gets_each_day_and_the_plot_is_drawn(run, table_of, open_at):
    result = run("backlog log.csv --end Close --as-of 2024-10-01 --days 10 --plot backlog.png")
    table = table_of(result)
    assert table["date"].str[:10].tolist() == [f"2024-10-{day:02}" for day in range(2, 12)]
    open_now = table["open"] - table["arrived"] + table["closed"]
    assert open_now.tolist() == pytest.approx([len(open_at("2024-10-01"))] * 10, abs=1e-3)
    assert "By 11 Oct 2024, expect" in result[2]
    assert Path("backlog.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "words"),
    [("backlog log.csv --days 400", "1 to 366"), ("backlog log.csv --plot a.gif", ".png")],
)
def test_a_mistake_is_one_message_before_any_training(refused, command, words):
    refused(command, words)
