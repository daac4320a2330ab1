"""The command line: results, notes, exit statuses and the safety of files."""

import io
import os
import subprocess
import sys

import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.cli import commands
from ppm_nb.cli.main import _with_flags, main
from ppm_nb.reading.table import ACTIVITY, CASE, TIME

PYTHON = [sys.executable, "-c"]
MAIN = "import sys; from ppm_nb.cli.main import main; sys.exit(main())"


@pytest.fixture(scope="module")
def log():
    events = ppm.simulate_log(150)
    return events.assign(**{CASE: "=" + events[CASE]})


@pytest.fixture
def run(log, tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds log.csv; gives the status, the output and the notes."""
    monkeypatch.chdir(tmp_path)
    log.to_csv("log.csv", index=False)

    def run(command, *more):
        try:
            status = main([*command.split(), *more])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def table_of(result):
    status, out, notes = result
    assert status == 0, notes
    return pd.read_csv(io.StringIO(out))


def open_at(log, moment):
    last = log[log[TIME] <= moment].groupby(CASE)[ACTIVITY].last()
    return sorted(last.index[last != "Close"])


def test_forecast_save_and_reuse(run, log):
    options = "--as-of 2024-10-01 --deadline 45d --by 2024-10-15"
    first = run(f"forecast log.csv --end Close {options} --save model")
    table = table_of(first)
    assert sorted(table["case"]) == [f"'{case}" for case in open_at(log, "2024-10-01")]
    assert table[["remaining_days", "p_late", "p_done_by"]].notna().all(axis=None)
    assert "Expected to finish by 2024-10-15" in first[2]
    assert run(f"forecast log.csv --model model --end Close {options}")[1] == first[1]
    assert "not trained with that --end" in run("forecast log.csv --model model --end Test")[2]
    assert run(f"forecast log.csv --model model {options} --out result.xlsx")[:2] == (0, "")
    assert sorted(pd.read_excel("result.xlsx", engine="openpyxl")["case"]) == open_at(
        log, "2024-10-01"
    )
    with open("open.txt", "w") as file:
        print(*open_at(log, "2025")[:3], sep="\n", file=file)
    assert len(table_of(run("forecast log.csv --model model --open-cases open.txt"))) == 3


def test_evaluate(run):
    table = table_of(run("evaluate log.csv --end Close"))
    assert table["predictor"].tolist() == ["model", "median", "median by last activity"]
    assert (table["mae"] > 0).all()


def test_backtest(run, log):
    table = table_of(run("backtest log.csv --end Close --date 2024-08-01"))
    assert table["method"].tolist() == ["forecaster", "baseline"]
    assert (table["open_cases"] == len(open_at(log, "2024-08-01"))).all()


def test_durations(run):
    table = table_of(run("durations log.csv --end Close --as-of 2024-04-01"))
    assert table["share"].sum() == pytest.approx(1, abs=1e-4)
    step = "durations log.csv --end Close --from Register --to Assess"
    assert table_of(run(step))["weight"].sum() == pytest.approx(1, abs=1e-4)
    posterior = table_of(run(f"{step} --bayes")).set_index("quantity")
    assert posterior.loc["mean[0]", "low"] < posterior.loc["mean[0]", "high"]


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


def test_a_public_log_by_name_unless_a_file_has_it(run, shared_logs):
    assert "4,543" in run("inspect production")[1]
    os.rename("log.csv", "production")
    assert "4,543" not in run("inspect production")[1]


@pytest.mark.parametrize(
    "content",
    ["007\r\n\r\n=1\r\n", '"007"\n =1 \n', "Case ID;Owner\n007;x\n'=1;y\n", "case\n007\n=1"],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lists_of_open_cases(tmp_path, content, encoding):
    (tmp_path / "open").write_bytes(content.encode(encoding))
    assert commands._open_cases(str(tmp_path / "open")) == ["007", "=1"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "COMMAND"),
        ("forecast", "LOG"),
        ("forecast absent.csv", "absent.csv"),
        ("forecast ~$log.xlsx", "No such file"),
        ("forecast helpdsk", "helpdesk"),
        ("forecast log.csv --case Ticket", '--case "Ticket"'),
        ("forecast log.csv --end Closed", "Did you mean 'Close'"),
        ("forecast log.csv --end Close --open-cases open.txt", "not allowed with"),
        ("forecast log.csv --open-cases absent.txt", "absent.txt"),
        ("forecast log.csv --as-of 01/02/2024", "--as-of '01/02/2024'"),
        ("forecast log.csv --as-of 1999-01-01", "--as-of 1999"),
        ("forecast log.csv --by soon", "--by"),
        ("forecast log.csv --by 2024-01-01", "--by"),
        ("forecast log.csv --deadline soon", "--deadline"),
        ("forecast log.csv --level 80", "--level"),
        ("forecast log.csv --seed -1", "--seed"),
        ("forecast log.csv --timezone Mars", "--timezone"),
        ("forecast log.csv --attribute colour", "--attribute"),
        ("forecast log.csv --model log.csv", "not a ppm_nb model"),
        ("forecast log.csv --out absent/result.csv", "Cannot write"),
        ("forecast log.csv --out result.txt", ".xlsx"),
        ("forecast log.csv --save .", "Cannot write"),
        ("forecast log.csv --out ./log.csv", "overwrite"),
        ("forecast log.csv --save link.csv", "overwrite"),
        ("forecast log.csv --out hard.csv", "overwrite"),
        ("forecast log.csv --out a.csv --save a.csv", "overwrite"),
        ("forecast log.csv --open-cases a.csv --out a.csv", "overwrite"),
        ("evaluate log.csv --end Close --train-share 0.001", "--train-share"),
        ("evaluate log.csv --end Close --loss other", "mae_etd"),
        ("durations log.csv --from Test", "--to"),
        ("durations log.csv --bayes", "--from"),
        ("reproduce", "settings.ini"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(run, monkeypatch, tmp_path, command, words):
    for training in ("ppm_nb.forecast.forecaster.learn", "torch.Tensor.backward"):
        monkeypatch.setattr(training, lambda *args, **options: pytest.fail("Training started"))
    os.symlink("log.csv", "link.csv")
    os.link("log.csv", "hard.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, notes = run(command)
    assert (status, out, notes.count("ppm-nb"), "=" in notes) == (
        2,
        "",
        1 + ("--help" in notes),
        False,
    )
    assert words in notes.splitlines()[-1]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_users_text_is_not_reworded():
    assert _with_flags("Cannot read dates=1/case=2.csv: 'by=me' at as_of=2024") == (
        "Cannot read dates=1/case=2.csv: 'by=me' at --as-of 2024"
    )


def test_a_terminal_gets_a_lined_up_table(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    end = pd.Timestamp("2024-05-20 09:00:01Z")
    commands._show(
        pd.DataFrame({"case": ["=1\x1b", "b"], "days": [12345.678, 0.00123], "end": [end, pd.NaT]}),
        None,
    )
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines == [
        ["case", "days", "end"],
        ["=1\\x1b", "12345.68", "2024-05-20", "09:00"],
        ["b", "0.00123"],
    ]


def test_ctrl_c(run, monkeypatch):
    def interrupt(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(commands, "_read", interrupt)
    assert run("forecast log.csv") == (130, "", "ppm-nb: stopped.\n")


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PYTHON, MAIN, "inspect", "demo"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_help_imports_nothing_heavy():
    probe = "import atexit, sys; atexit.register(lambda: print({'numpy', 'pandas', 'torch'} & set(sys.modules)))"
    out = subprocess.check_output([*PYTHON, f"{probe}; {MAIN}", "forecast", "--help"], text=True)
    assert "--deadline" in out and out.endswith("set()\n")
