"""What the project does not ship: folders of other people's files, and a browser."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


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


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
