import os
from pathlib import Path

import pytest

from harness import Joulesim


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"skipped under --no-skips: {report.longrepr}"


@pytest.fixture(scope="session", autouse=True)
def preload_into_no_other_program():
    os.environ.pop("LD_PRELOAD", None)


@pytest.fixture
def sim(tmp_path):
    return Joulesim(tmp_path)


@pytest.fixture
def data():
    """The folder of recorded traces, which are not part of the project."""
    folder = os.environ.get("JOULESIM_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("JOULESIM_DATA does not name the folder of recorded traces")
    return Path(folder).resolve()
