"""The forecast command."""

import pandas as pd
import pytest


def test_forecast_save_and_reuse(run, table_of, open_at):
    options = "--as-of 2024-10-01 --deadline 45d --by 2024-10-15"
    first = run(f"forecast log.csv --end Close {options} --save model")
    table = table_of(first)
    assert sorted(table["case"]) == [f"'{case}" for case in open_at("2024-10-01")]
    assert table[["remaining_days", "p_late", "p_done_by"]].notna().all(axis=None)
    assert "Expected to finish by 2024-10-15" in first[2]
    assert run(f"forecast log.csv --model model --end Close {options}")[1] == first[1]
    assert "not trained with that --end" in run("forecast log.csv --model model --end Test")[2]
    assert run(f"forecast log.csv --model model {options} --out result.xlsx")[:2] == (0, "")
    assert sorted(pd.read_excel("result.xlsx", engine="openpyxl")["case"]) == open_at("2024-10-01")
    with open("open.txt", "w") as file:
        print(*open_at("2025")[:3], sep="\n", file=file)
    assert len(table_of(run("forecast log.csv --model model --open-cases open.txt"))) == 3


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("forecast log.csv --as-of 01/02/2024", '--as-of "01/02/2024"'),
        ("forecast log.csv --as-of 1999-01-01", '--as-of "1999'),
        ("forecast log.csv --by soon", "--by"),
        ("forecast log.csv --by 2024-01-01", "--by"),
        ("forecast log.csv --deadline soon", "--deadline"),
        ("forecast log.csv --attribute colour", "--attribute"),
        ("forecast log.csv --model log.csv", "not a ppm_nb model"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(refused, command, words):
    refused(command, words)
