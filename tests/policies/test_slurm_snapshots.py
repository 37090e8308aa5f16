"""Decisions of a real Slurm 22.05, each put through the engine by scripts/replay-slurm-snapshot."""

import json
import subprocess

import pytest

from harness import FIXTURES, ROOT

SNAPSHOTS = sorted((FIXTURES / "slurm/snapshots").glob("*.json"))
OUTCOMES = ("result", "after_main", "after_first_cycle", "repeat")


def replay(folder, path, *options):
    """Returns what the script prints for a copy without the outcomes, and the recorded result."""
    snapshot = json.loads(path.read_text())
    (folder / path.name).write_text(json.dumps({key: snapshot[key] for key in snapshot if key not in OUTCOMES}))
    printed = subprocess.check_output([ROOT / "scripts/replay-slurm-snapshot", folder / path.name, *options])
    return json.loads(printed), snapshot["result"]


def test_the_same_jobs_start_on_the_same_nodes(tmp_path):
    differ = []
    for path in SNAPSHOTS:
        started, result = replay(tmp_path, path)
        if started != {job["id"]: [part["node"] for part in job["alloc"]] for job in result["started"]}:
            differ.append(path.stem)
    print("differ:", differ)
    assert len(SNAPSHOTS) == 59 and len(differ) <= 2


def test_expected_starts_are_within_three_minutes(tmp_path):
    errors = []
    for path in SNAPSHOTS:
        planned, result = replay(tmp_path, path, "--planned")
        errors += [
            abs(planned.get(job["id"], float("inf")) - job["expected_start_s"])
            for job in result["pending"]
            if job["sched_nodes"]
        ]
    near = sum(error <= 180 for error in errors)
    print(near, "of", len(errors))
    assert len(errors) > 200 and near >= 0.9 * len(errors)


@pytest.mark.parametrize("name", ["d02", "d17", "d18", "d30", "d31", "d32", "d33", "d34", "d35", "d36"])
def test_pending_jobs_have_slurms_reason(tmp_path, name):
    reasons, result = replay(tmp_path, next(path for path in SNAPSHOTS if path.name.startswith(name)), "--reasons")
    assert reasons == {job["id"]: job["reason"].replace("_", " ") for job in result["pending"]}
