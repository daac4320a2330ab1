"""The backtest command."""


def test_backtest(run, table_of, open_at):
    table = table_of(run("backtest log.csv --end Close --date 2024-08-01"))
    assert table["method"].tolist() == ["forecaster", "baseline"]
    assert (table["open_cases"] == len(open_at("2024-08-01"))).all()
