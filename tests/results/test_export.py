"""`export`."""

import csv
import io
import json

import h5py
import pandas
import pytest

from harness import OFF, busy_jobs, members, pool, table

BATSIM = (
    "job_id,workload_name,profile,submission_time,requested_number_of_resources,requested_time,success,final_state,"
    "starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch,allocated_resources,"
    "consumed_energy,metadata"
)
# One done, one killed at its limit after a wait, and one rejected.
FATES = table(
    {"submit": 1000, "cores": 6, "limit": 200, "user": "ada"},
    {"submit": 1010, "cores": 4, "limit": 50, "user": "bo"},
    {"submit": 1020, "cores": 9, "limit": 200, "user": "ada"},
)


def test_every_table_reads_back_equal_from_csv_and_json_lines(sim):
    results = sim.simulate(
        busy_jobs(1, 30), "sleep.policy = 'idle_timeout'\ngrid.price = 5\n" + pool(count=4, extra=OFF)
    )
    with h5py.File(results.path) as file:
        names = [name for name in file if file[name].dtype.names and len(file[name])]
    assert len(names) >= 10
    for name in names:
        stored = results.table(name)
        texts = {column: str for column in stored if stored[column].dtype == object}
        as_csv = io.StringIO(sim.call("export", results.path, "--table", name).stdout)
        read = pandas.read_csv(as_csv, dtype=texts, float_precision="round_trip").fillna(dict.fromkeys(texts, ""))
        lines = sim.call("export", results.path, "--table", name, "--format", "jsonl").stdout.splitlines()
        for frame in (read, pandas.DataFrame(map(json.loads, lines))):
            pandas.testing.assert_frame_equal(frame.astype(stored.dtypes), stored, check_exact=True)


def test_swf_has_the_simulated_schedule(sim):
    results = sim.simulate(FATES, pool(count=2), "workload.overrun=kill")
    sim.call("export", results.path, "-o", "out.swf")
    lines = (sim.folder / "out.swf").read_text().splitlines()
    assert "; UnixStartTime: 1000" in lines and "; MaxProcs: 8" in lines
    assert [line for line in lines if line[0] != ";"] == [
        "1 0 0 100 6 -1 -1 6 200 -1 1 1 -1 -1 -1 -1 -1 -1",
        "2 10 90 50 4 -1 -1 4 50 -1 0 2 -1 -1 -1 -1 -1 -1",
        "3 20 -1 -1 -1 -1 -1 9 200 -1 5 1 -1 -1 -1 -1 -1 -1",
    ]


def test_swf_replays_to_the_waits_that_it_records(sim):
    results = sim.simulate(busy_jobs(2), pool(count=4))
    sim.call("export", results.path, "-o", "out.swf")
    again = sim.run("out.swf")
    assert again.starts == list(again.jobs.recorded_start_s) == results.starts


def test_batsims_jobs_csv(sim):
    results = sim.simulate(FATES, pool(count=2), "workload.overrun=kill")
    assert sim.call("export", results.path, "--format", "batsim").stdout.splitlines() == [
        BATSIM,
        "1,run1,default,0,6,200,1,COMPLETED_SUCCESSFULLY,0,100,100,0,100,1,0-5,45000,ada",
        "2,run1,default,10,4,50,0,COMPLETED_WALLTIME_REACHED,100,50,150,90,140,2.8,0-3,15000,bo",
        "3,run1,default,20,9,200,0,REJECTED,,,,,,,,,ada",
    ]


def test_batsims_resources_are_never_held_twice_and_lie_on_the_jobs_hosts(sim):
    results = sim.simulate(busy_jobs(3), pool(count=4))
    rows = csv.DictReader(io.StringIO(sim.call("export", results.path, "--format", "batsim").stdout))
    free_at = [0] * 16
    for row, shares in sorted(zip(rows, results.all_shares), key=lambda pair: float(pair[0]["starting_time"])):
        cores = members(row["allocated_resources"].replace(" ", ","))
        assert pandas.Series([f"n{core // 4 + 1}" for core in cores]).value_counts().to_dict() == shares
        for core in cores:
            assert free_at[core] <= float(row["starting_time"])
            free_at[core] = float(row["finish_time"])


@pytest.mark.parametrize("name", ["=cmd|'/c calc'!A1", "+x", "-x", "@SUM(1)"])
def test_a_name_is_no_formula_in_csv_and_is_untouched_in_json(sim, name):
    path = sim.simulate(table({"user": name, "name": 'a,"b";c'}), pool()).path
    (row,) = csv.DictReader(io.StringIO(sim.call("export", path).stdout))
    assert (row["user"], row["name"]) == ("'" + name, 'a,"b";c')
    assert sim.call("export", path, "--format", "batsim").stdout.endswith(f'"\'{name}"\n')
    assert json.loads(sim.call("export", path, "--format", "jsonl").stdout)["user"] == name


def test_bad_requests_harm_no_file(sim):
    jobs = table({})
    path = sim.simulate(jobs, pool()).path
    assert "'series'" in sim.error("export", path, "--table", "seris", "-o", "new.csv")
    assert "only for csv" in sim.error("export", path, "--table", "hosts", "--format", "swf")
    sim.error("export", path, "-o", "jobs.csv")
    sim.error("export", path, "-o", path)
    assert (sim.folder / "jobs.csv").read_bytes().decode() == jobs and not (sim.folder / "new.csv").exists()
