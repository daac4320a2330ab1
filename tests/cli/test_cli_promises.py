"""Calendars and SLAs from flags."""

import shlex
from argparse import ArgumentParser

import pytest

import ppm_nb as ppm
from ppm_nb.cli.promises import add_calendar_flags, add_sla_flags, read_deadline

HOURS = '--calendar "Mon-Fri 09:00-17:00"'


def deadline_of(flags):
    add_calendar_flags(parser := ArgumentParser())
    add_sla_flags(parser)
    return read_deadline(parser.parse_args(shlex.split(flags)))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", None),
        (f"--deadline 45 {HOURS}", ppm.SLA("45", unit="d")),
        (f"--sla Days {HOURS}", ppm.SLA("Days", calendar=ppm.Calendar(), unit="bd")),
        ("--deadline 5bd --pause Hold", ppm.SLA("5bd", pause=["Hold"])),
        (
            f'--sla "1 - High=4bh, Low, later=3bd" --sla P9=1w --sla-by P {HOURS} '
            "--holidays NL,2024-12-24",
            ppm.SLA(
                {"1 - High": "4bh", "Low, later": "3bd", "P9": "1w"},
                by="P",
                calendar=ppm.Calendar(holidays=["NL", "2024-12-24"]),
            ),
        ),
    ],
)
def test_flags_give_the_sla_that_python_would(flags, expected):
    assert deadline_of(flags) == expected


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sla P1=4h", "--sla-by"),
        ("--sla 4h --sla-by P", "P1=4bh"),
        ("--pause Hold", "give it with --sla"),
        ("--sla 5bd --holidays NL", "add --calendar"),
    ],
)
def test_half_an_sla_is_refused(flags, message):
    with pytest.raises(ppm.PPMError, match=message):
        deadline_of(flags)
