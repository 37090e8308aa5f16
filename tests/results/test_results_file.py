import math
import os
import resource
import subprocess

import h5py
import pandas
import pytest

from harness import ROOT, busy_jobs, pool
from records import sge

EXAMPLE = ROOT / "examples/synthetic-sge.acct"
TABLES = [
    "summary",
    "jobs",
    "allocations",
    "hosts",
    "series",
    "users",
    "tags",
    "inputs",
    "assumptions",
    "caveats",
    "warnings",
]


def test_pandas_h5py_and_h5dump_read_the_same_rows_over_many_chunks(sim):
    count = 20_000
    rows = " / ".join(f"{i},1,1,Zoë{i % 7}" for i in range(count))
    path = sim.simulate(f"submit,runtime,cores,user / {rows}", pool()).path
    jobs = pandas.read_hdf(path, "jobs")
    assert list(jobs.end_s) == list(range(1, count + 1)) and jobs.user[count - 1] == "Zoë0"
    with h5py.File(path) as file:
        assert file.attrs["format_version"] == 1
        assert list(file["jobs"]["id"]) == list(range(1, count + 1)) and file["jobs"].dtype["id"] == "int64"
        assert file["jobs"].chunks[0] < count and file["jobs"].dtype["user"].itemsize == len("Zoë0".encode())
        assert all(file[name].shuffle and file[name].compression == "gzip" for name in TABLES)
        lengths = [len(file[name]) for name in TABLES]
    assert [len(pandas.read_hdf(path, name)) for name in TABLES] == lengths
    dump = subprocess.run(
        ["h5dump", "-d", "/jobs", "-s", str(count - 1), "-c", "1", path], check=True, capture_output=True
    )
    assert f"{count},".encode() in dump.stdout and b'"done"' in dump.stdout


def test_two_runs_give_the_same_bytes_whatever_the_machines_zone(sim):
    sim.call("run", EXAMPLE, "-o", "a.h5")
    sim.call("run", EXAMPLE, "-o", "b.h5", env={**os.environ, "TZ": "Asia/Tokyo"})
    assert (sim.folder / "a.h5").read_bytes() == (sim.folder / "b.h5").read_bytes()


@pytest.mark.threads
def test_a_large_file_has_every_row_and_the_same_bytes_on_one_thread_as_on_several(sim):
    count = 200_000
    rows = "".join(f"{i},1,1,{'late and long' if i == count - 2 else i % 7}\n" for i in range(count))
    scenario = sim.scenario(f"submit,runtime,cores,user\n{rows}", pool())
    sim.call("run", scenario, "-o", "several.h5")
    one_core = [min(os.sched_getaffinity(0))]
    sim.call("run", scenario, "-o", "one.h5", preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert (sim.folder / "several.h5").read_bytes() == (sim.folder / "one.h5").read_bytes()
    with h5py.File(sim.folder / "several.h5") as file:
        jobs = file["jobs"][:]
    assert list(jobs["end_s"]) == list(range(1, count + 1))
    assert list(jobs["user"][-3:]) == [b"%d" % ((count - 3) % 7), b"late and long", b"%d" % ((count - 1) % 7)]


@pytest.mark.parametrize("count", [1, 19, 20, 21, 40, 999, 3000])
def test_the_95th_percentile_is_that_of_the_sorted_waits(sim, count):
    results = sim.simulate(busy_jobs(count, count), pool(count=4))
    jobs = results.jobs.assign(wait=lambda rows: rows.start_s - rows.submit_s)

    def p95_and_max(waits):
        return [sorted(waits)[-(-95 * len(waits) // 100) - 1], max(waits)]

    assert [results.summary["wait_p95_s"], results.summary["wait_max_s"]] == p95_and_max(jobs.wait)
    assert results.users[["wait_p95_s", "wait_max_s"]].values.tolist() == [
        p95_and_max(own.wait) for _, own in jobs.groupby("user")
    ]


def test_the_summary_and_users_follow_their_definitions(sim):
    # Twenty jobs of 5 s in a row wait 0, 5, ... 95 s. The recorded starts are all 7 s after the submit.
    rows = " / ".join(f"0,5,4,{'ab'[i % 2]},7" for i in range(20))
    results = sim.simulate(f"submit,runtime,cores,user,start / {rows}", pool())
    expected = dict(
        jobs=20,
        core_seconds=400,
        makespan_s=100,
        utilization=1,
        wait_mean_s=47.5,
        wait_p95_s=90,
        wait_max_s=95,
        recorded_wait_mean_s=7,
        bounded_slowdown_mean=(1 + sum(range(10, 101, 5)) / 10) / 20,
    )
    assert {key: results.summary[key] for key in expected} == expected
    assert pandas.read_hdf(results.path, "summary").to_dict("records") == [results.summary]
    assert results.users.values.tolist() == [["a", 10, 200, 15000, 45, 90, 90, 7], ["b", 10, 200, 15000, 50, 95, 95, 7]]


def test_a_job_that_never_ran_has_no_times(sim):
    job = sim.simulate("submit,runtime,cores / 0,1,9 / 0,1,1", pool()).jobs.iloc[0]
    assert all(map(math.isnan, (job.start_s, job.end_s, job.recorded_start_s, job.ghz))) and job.energy_j == 0


def test_the_series_has_exact_means_in_bins_that_follow_the_clock(sim):
    series = sim.simulate("submit,runtime,cores / 30,60,4 / 30,40,2", pool(), "results.bin=1m").series
    assert series.values.tolist() == [
        [30, 30, 300, 4, 1, 1, 1, 0],
        [60, 60, 250, 3, 1, 0.5, 1, 0],
        [120, 10, 200, 2, 1, 0, 1, 0],
    ]


def test_a_long_run_gets_a_bounded_number_of_round_bins(sim):
    series = sim.simulate("submit,runtime,cores / 17,100,4 / 31536000,100,4", pool()).series
    assert len(series) <= 20_000 and set(series.duration_s[1:-1]) == {1800}
    assert series.power_w[0] == pytest.approx(100 + 200 * 100 / 1783)


def test_the_file_holds_what_is_needed_to_repeat_the_run(sim):
    first = sim.run(EXAMPLE, "--set", "placement.policy=spread", "--set", 'workload.pe."m p\\"i"=4')
    with h5py.File(first.path) as file:
        sim.write("elsewhere/again.toml", file["scenario"][()])
        assert f"joulesim {file.attrs['joulesim_version'].decode()}\n" == sim.call("--version").stdout
    again = sim.run("elsewhere/again.toml")
    assert (
        again.jobs.equals(first.jobs)
        and again.allocations.equals(first.allocations)
        and again.hosts.equals(first.hosts)
    )
    xxhsum = subprocess.run(["xxhsum", "-H2", EXAMPLE], check=True, capture_output=True, text=True).stdout
    assert first.inputs.values.tolist() == [[str(EXAMPLE), "sge", EXAMPLE.stat().st_size, xxhsum.split()[0]]]


def test_a_write_that_fails_midway_leaves_the_earlier_result(sim):
    sim.write("out.h5", "earlier")
    message = sim.error(
        *["run", EXAMPLE, "-o", "out.h5", "--force"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert "out.h5: cannot be written" in message
    assert [path.read_text() for path in sim.folder.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    "target, message",
    [
        ("no/such/a.h5", "cannot be written"),
        (".", "not a regular file"),
        ("new/", "not a regular file"),
        ("./trace", "is an input"),
    ],
)
def test_a_bad_target_is_refused_before_the_trace_is_read(sim, target, message):
    assert message in sim.error("run", sim.write("trace", "no trace at all"), "-o", target)


def test_a_result_can_be_replaced_while_it_is_open_and_through_a_link(sim):
    sim.call("run", sim.write("a.acct", sge()))
    (sim.folder / "link.h5").symlink_to("a.h5")
    with h5py.File(sim.folder / "a.h5"):
        sim.call("run", EXAMPLE, "-o", "link.h5")
    assert len(pandas.read_hdf(sim.folder / "a.h5", "jobs")) == 550


def test_another_trace_is_not_overwritten(sim):
    assert "is no results file" in sim.error("run", EXAMPLE, "-o", sim.write("other.acct", sge()))
    assert (sim.folder / "other.acct").read_text() == sge()
