"""The flags that read a log."""

import os
from argparse import ArgumentParser

import pytest

from ppm_nb.cli.inputs import add_log_flags, read_events, read_open_cases
from ppm_nb.reading.table import ACTIVITY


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
    assert read_open_cases(str(tmp_path / "open")) == ["007", "=1"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("forecast absent.csv", "absent.csv"),
        ("forecast ~$log.xlsx", "No such file"),
        ("forecast helpdsk", "helpdesk"),
        ("forecast log.csv --case Ticket", '--case "Ticket"'),
        ("forecast log.csv --end Closed", "Did you mean 'Close'"),
        ("forecast log.csv --end Close --open-cases open.txt", "not allowed with"),
        ("forecast log.csv --open-cases absent.txt", "absent.txt"),
        ("forecast log.csv --timezone Mars", "--timezone"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(refused, command, words):
    refused(command, words)


def test_flags_for_joined_activities_milestones_and_cases(run, tmp_path):
    rows = "id,state,reason,opened,solved\na,Wait,User,2024-05-20,2024-05-21\n"
    (tmp_path / "list.csv").write_text(rows)
    (tmp_path / "cases.csv").write_text("ticket,team\na,North\n")

    def read(flags):
        add_log_flags(parser := ArgumentParser())
        return read_events(parser.parse_args(["list.csv", *flags.split()]))

    joined = read("--activity state --activity reason --timestamp opened --cases cases.csv")
    assert joined[[ACTIVITY, "team"]].to_numpy().tolist() == [["Wait+User", "North"]]
    assert read("--timestamp opened --timestamp solved")[ACTIVITY].tolist() == ["opened", "solved"]
