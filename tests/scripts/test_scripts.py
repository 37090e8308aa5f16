import subprocess
import sys

import pytest

from harness import ROOT


def test_the_bundled_examples_are_what_their_script_makes(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/make_examples.py", tmp_path], check=True)
    for name in ("synthetic-sge.acct", "synthetic-lsf.acct", "synthetic-memory.csv", "synthetic-gpu.csv"):
        assert (tmp_path / name).read_text() == (ROOT / "examples" / name).read_text()
        assert (tmp_path / name).read_text().startswith("# Synthetic")


def test_the_demo_replays_both_examples():
    output = subprocess.run([ROOT / "scripts/demo"], check=True, capture_output=True, text=True).stdout
    assert output.count("550 from 9 users: all done") == 2


@pytest.mark.parametrize(
    "file, header, allowed",
    [
        ("sim/a.cpp", '"policies/policy.hpp"', True),
        ("sim/a.cpp", "<simgrid/s4u.hpp>", True),
        ("policies/a.cpp", '"sim/execution.hpp"', False),
        ("policies/a.cpp", "<sim/execution.hpp>", False),
        ("models/a.cpp", '"models/../sim/execution.hpp"', False),
        ("studies/a.cpp", "<hdf5.h>", False),
        ("sim/a.hpp", "<simgrid/s4u.hpp>", False),
    ],
)
def test_a_wrong_include_fails_the_check(sim, file, header, allowed):
    sim.write(file, f"#include {header}\n")
    check = subprocess.run(
        [sys.executable, ROOT / "scripts/check_includes.py", file], cwd=sim.folder, capture_output=True
    )
    assert check.returncode == (0 if allowed else 1)
