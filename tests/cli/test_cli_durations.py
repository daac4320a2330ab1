"""The durations command."""

import pytest


def test_durations(run, table_of):
    table = table_of(run("durations log.csv --end Close --as-of 2024-04-01"))
    assert table["share"].sum() == pytest.approx(1, abs=1e-4)
    step = "durations log.csv --end Close --from Register --to Assess"
    assert table_of(run(step))["weight"].sum() == pytest.approx(1, abs=1e-4)
    posterior = table_of(run(f"{step} --bayes")).set_index("quantity")
    assert posterior.loc["mean[0]", "low"] < posterior.loc["mean[0]", "high"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("durations log.csv --from Test", "--to"),
        ("durations log.csv --bayes", "--from"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(refused, command, words):
    refused(command, words)
