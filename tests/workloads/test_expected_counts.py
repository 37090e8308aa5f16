"""Jobs and core seconds of whole files, against counts made without joulesim."""

import csv
import re

import pytest

from harness import FIXTURES

QUIRKS = {
    "slurm-pipe-in-name.sacct": (3, 1030),
    "slurm-special-values.sacct": (3, 172930),
    "slurm-requeue-reuse.sacct": (3, 7260),
    "ocs-json-lines.jsonl": (2, 401),
    "sge-extra-colons.acct": (3, 2 * 100 + 200 + 4 * 300),
    "uge-milliseconds.acct": (3, 100 + 4 * 100.25 + 2 * 0.5),
    "sge-failed-rerun-petask.acct": (4, 2 * 100 + 2 * 300 + 8 * 400 + 50),
    "lsf-quotes-newlines.acct": (4, 100 + 2 * 200 + 300 + 10),
    "lsf-never-started.acct": (3, 30 + 50 + 0),
    "swf-runtime-over-limit.swf": (3, 80 + 60 + 10),
    "swf-job-too-large.swf": (4, 400 + 3200 + 80 + 180),
    "swf-same-instant.swf": (4, 800 + 0 + 400 + 80),
}


@pytest.mark.parametrize("name", QUIRKS)
def test_a_quirk_is_read_and_runs(sim, name):
    found = sim.inspect(FIXTURES / name)
    assert (found["jobs"], found["core_seconds"]) == QUIRKS[name]
    assert sim.run(FIXTURES / name).summary["jobs_rejected"] == (2 if "too-large" in name else 0)


def test_each_recorded_trace_is_read_and_runs_whole(sim, data):
    with (data / "traces/EXPECTED.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) >= 20
    for row in rows:
        found = sim.inspect(data / "traces" / row["path"])
        assert found["format"] == re.match("[a-z]+", row["format"])[0]
        skipped = dict(part.rsplit(" ", 1) for part in row["skipped"].split(", ") if part)
        assert found["skipped"] == {reason: int(count) for reason, count in skipped.items()}, row["path"]
        span = found["last_end_s"] - found["first_submit_s"]
        assert span == pytest.approx(float(row["last_end"]) - float(row["first_submit"]), abs=1e-5), row["path"]
        assert found["format"] == "swf" or found["first_submit_s"] == float(row["first_submit"])
        for key in ("records", "jobs", "core_seconds", "users"):
            assert found[key] == float(row[key]), (row["path"], key)
        summary = sim.run(data / "traces" / row["path"]).summary
        assert (summary["jobs_done"], summary["core_seconds"]) == (found["jobs"], found["core_seconds"]), row["path"]
