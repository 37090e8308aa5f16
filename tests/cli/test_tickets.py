"""`tickets`, and the replay that it shares with `mdiag`."""

import json

import h5py
import pytest

from harness import FIXTURES, pool

JOBS = "id,task,submit,runtime,cores,user / 1,0,1000,100,4,ada / " + " / ".join(
    f"2,{n},1001,10,1,bo" for n in (1, 2, 3)
)
SGE = pool() + "[priority]\npolicy = 'sge'\nhalftime = 0"
SNAPSHOT = FIXTURES / "gridengine/sharetree/22_arrays.json"


def test_the_text_has_accounts_and_then_jobs_with_an_array_in_one_row(sim):
    lines = sim.call("tickets", "--from", sim.scenario(JOBS, SGE), "--at", "+50s").stdout.splitlines()
    assert lines[0].split() == ["Time", "1970-01-01T00:17:30Z"]
    assert [line.split()[:5] for line in lines[4:]] == [
        ["account", "shares", "usage", "qacct_total", "long_term"],
        ["ada", "1.00", "200.0", "0.0", "0.50000"],
        ["bo", "1.00", "0.0", "0.0", "0.50000"],
        [],
        ["job", "state", "user", "project", "queue"],
        ["1", "r", "ada", "-", "-"],
        ["2.1", "+2", "qw", "bo", "-"],
    ]


def test_a_policy_without_shares_still_has_its_order_and_the_totals(sim):
    report = sim.tickets(sim.scenario(JOBS, pool()), 1100)
    assert report.json["accounts"] == [{"name": "ada", "qacct_total": 400}, {"name": "bo", "qacct_total": 0}]
    assert [row["state"] for row in report.json["qstat"]] == ["r"] * 3


@pytest.mark.parametrize("at", ["1050", "+50", "1970-01-01T00:17:30"])
def test_a_results_file_gives_what_its_scenario_does_even_without_it(sim, at):
    results = sim.simulate(JOBS, SGE)
    expected = sim.tickets("scenario.toml", 1050).json
    (sim.folder / "scenario.toml").unlink()
    assert sim.tickets(results.path, at).json == expected


def test_a_trace_that_moved_or_changed_is_an_error_until_it_is_given(sim):
    path = sim.simulate(JOBS, SGE).path
    (sim.folder / "jobs.csv").rename(sim.folder / "old.csv")
    assert "jobs.csv, which is gone" in sim.error("tickets", "--from", path)
    sim.write("jobs.csv", "submit,runtime,cores\n0,1,1\n")
    assert "has changed" in sim.error("tickets", "--from", path)
    assert "no --trace has its content" in sim.error("tickets", "--from", path, "--trace", "jobs.csv")
    assert "2.1 +2" in sim.call("tickets", "--from", path, "--trace", "old.csv").stdout


def test_trace_replaces_that_of_a_scenario(sim):
    sim.write("it's.csv", "submit,runtime,cores,user\n0,5,1,cy\n")
    assert "cy" in sim.call("tickets", "--from", sim.scenario(JOBS, SGE), "--trace", "it's.csv").stdout


def test_a_replay_that_departs_from_the_stored_jobs_is_an_error(sim):
    path = sim.simulate(JOBS, SGE).path
    with h5py.File(path, "r+") as file:
        rows = file["jobs"][:]
        rows["start_s"][1] = 1020
        file["jobs"][:] = rows
    assert sim.tickets(path, 1010).order == [2, 2, 2]
    assert "job 2 runs at another time" in sim.error("tickets", "--from", path, "--at", 1030)


def test_a_replay_has_the_tags_that_the_run_began_with_and_saves_none(sim):
    jobs = "submit,runtime,cores,user,name / 0,100,4,ada,a / 1,100,4,ada,a / 2,100,4,ada,a"
    policy = "[frequency]\npolicy = 'minimize_energy'\nthreshold_runtime_var = 100\n"
    first, second = (
        sim.simulate(jobs, pool() + policy + "[tags]\ndatabase = 'tags.db'\nsave = true") for _ in range(2)
    )
    assert (first.starts, second.starts) == ([0, 100, 270], [0, 170, 340])
    (sim.folder / "tags.db").unlink()
    assert (sim.tickets(first.path, 150).order, sim.tickets(second.path, 150).order) == ([3], [2, 3])
    assert not (sim.folder / "tags.db").exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([], "--from is missing"),
        (["--from", "run1.h5", "--at", "999"], "--at is before the first submit"),
        (["--from", "run1.h5", "--at", "noon"], "--at cannot be 'noon'"),
        (["--from", "run1.h5", "--set", "seed=2"], "cannot change a run that is stored"),
        (["--from", "none.h5"], "no such file"),
        (["run1.h5"], "give it with --from"),
        ([SNAPSHOT, "--at", "5"], "takes no option but --json"),
        (["jobs.csv"], "jobs.csv:1: bad JSON"),
    ],
)
def test_bad_usage(sim, arguments, message):
    sim.simulate(JOBS, SGE)
    assert message in sim.error("tickets", *arguments)


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda state: state.pop("jobs"), "needs 'jobs'"),
        (lambda state: state["jobs"][0].update(state="done"), "at id 1: snapshot.jobs.state cannot be 'done'"),
        (lambda state: state["jobs"][2].update(id=2), "that id twice"),
        (lambda state: state.update(tree={"alice": 3}), "unknown key 'snapshot.tree.alice'"),
        (lambda state: state["jobs"][0].update(slot=2), "Did you mean 'slots'?"),
        (lambda state: state["tree"]["children"][0].update(shares=-1), "cannot be '-1'"),
        (lambda state: state["tree"]["children"][0].update(name="bob"), "'bob' twice among siblings"),
        (lambda state: state["config"].update(halftime=0.001), "NaN"),
    ],
)
def test_a_bad_snapshot(sim, change, message):
    state = json.loads(SNAPSHOT.read_text())
    change(state)
    error = sim.error("tickets", sim.write("state.json", json.dumps(state)))
    assert "state.json" in error and message in error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_snapshot_as_windows_saves_it(sim, encoding):
    saved = sim.write("state.json", SNAPSHOT.read_text().replace("\n", "\r\n").encode(encoding))
    assert sim.call("tickets", saved).stdout == sim.call("tickets", SNAPSHOT).stdout


def test_a_misspelt_key_of_a_snapshot_is_pointed_out(sim):
    saved = sim.write("state.json", SNAPSHOT.read_text().replace('"usage"', '"useage"'))
    assert "Did you mean 'usage'?" in sim.call("tickets", saved).stderr


def test_an_array_that_is_partly_running_is_listed_twice(sim):
    jobs = [{"id": 1, "user": "a", "state": state, "tasks": 2} for state in ("running", "pending")]
    state = {"jobs": jobs, "free_slots": 1, "config": {"shares": {"a": 1}}}
    report = json.loads(sim.call("tickets", "--json", sim.write("state.json", json.dumps(state))).stdout)
    assert report["dispatch_order"] == [[1, 3], [1, 4]] and report["qstat"][2]["stckt"] == 333333
