"""The inspect command."""

import pandas as pd


def test_inspect_takes_the_reading_flags(run):
    with open("odd.csv", "w", encoding="cp1251") as file:
        file.write("Дело;Шаг;Когда\n1;Приём;01/02/2024\n1;Конец;03/04/2024\n")
    command = "inspect odd.csv --encoding cp1251 --case Дело --activity Шаг --timestamp Когда"
    assert "Pass --dayfirst or --no-dayfirst." in run(command)[2]
    out = run(f"{command} --no-dayfirst --timezone Asia/Tokyo")[1]
    assert all(
        words in out
        for words in ("MM/DD/YYYY", "Asia/Tokyo", "2024-01-02 00:00 to 2024-03-04", "--end")
    )
    assert run(f"{command} --dayfirst --out report.csv")[0] == 0
    assert "DD/MM/YYYY" in " ".join(pd.read_csv("report.csv")["value"])
