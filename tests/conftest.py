"""Folders of other people's files, which the project does not ship."""

import os
from pathlib import Path

import pytest


def folder(variable):
    if not os.environ.get(variable) or not Path(os.environ[variable]).is_dir():
        pytest.skip(f"{variable} does not name a folder")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def shared_logs():
    return folder("PPM_NB_DATA")


@pytest.fixture(scope="session")
def shared_inputs():
    return folder("PPM_NB_INPUTS")
