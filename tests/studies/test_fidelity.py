"""The `recorded` policy, and `compare --recorded`."""

import json

import pytest
from pytest import approx

from harness import pool, table

RECORDED = "priority.policy=recorded"
HOUR = 3600


def test_jobs_start_as_recorded_whatever_the_rules_and_one_that_does_not_fit_is_late(sim):
    jobs = table(
        {"start": 50, "cores": 6, "hosts": 1, "memory": "99G", "after": 2},
        {"start": 60, "cores": 4},
        {"start": 70, "cores": 2, "runtime": 500},
    )
    rules = "schedule.interval = 45\nbackfill.policy = 'none'\nquotas.each.jobs = 1\n" + pool(
        count=2, extra="memory = '8G'"
    )
    results = sim.simulate(jobs, rules, RECORDED)
    assert results.starts == [50, 150, 70]
    assert (results.summary["jobs_late"], results.summary["late_mean_s"]) == (1, 90)
    assert results.summary["energy_j"] == approx(200 * 570 + 50 * (600 + 400 + 1000))


@pytest.mark.parametrize(
    "trace", ["soge-8.1.9-wynton.acct", "lsf-6.0-gratia.acct", "lsf-7.02-gratia.acct", "xdmod-pozidriv.sacct.gz"]
)
def test_every_start_of_a_real_trace_is_reproduced(sim, data, trace):
    results = sim.run(data / "traces" / trace, "--set", RECORDED)
    assert results.starts == list(results.jobs.recorded_start_s) and results.summary["jobs_late"] == 0


def test_riccs_record_does_not_fit_its_machine(sim, data):
    ricc = data / "traces/RICC-2010-2.swf.gz"
    results = sim.run(ricc, "--set", RECORDED)
    assert sim.inspect(ricc)["cores_peak"] == 28416 and results.series.cores_busy.max() <= 8192
    assert 0 < results.summary["jobs_late"] == (results.jobs.start_s > results.jobs.recorded_start_s).sum()
    assert "peaks at 28,416" in fidelity(sim, results.path)["hints"][0]["text"]


def fidelity(sim, *arguments):
    return json.loads(sim.call("compare", "--recorded", "--json", *arguments).stdout)


def test_the_figures_are_those_of_arithmetic(sim):
    jobs = table(
        {"start": 0, "cores": 4, "queue": "a", "energy": 20000},
        {"start": 1100, "cores": 4, "queue": "a"},
        {"submit": 200, "start": 230, "cores": 2, "queue": "b", "energy": 10000},
    )
    found = fidelity(sim, sim.scenario(jobs, pool()))
    pair = lambda recorded, simulated: approx({"recorded": recorded, "simulated": simulated})  # noqa: E731
    assert found["metrics"]["wait_mean_s"] == pair(1130 / 3, 100 / 3) and found["metrics"]["wait_p50_s"] == pair(30, 0)
    assert found["metrics"]["energy_jobs_j"] == pair(30000, 45000) and found["same_start"] == approx(2 / 3)
    assert (found["queues"][0]["wait_mean_s"], found["sizes"][0]["wait_p95_s"]) == (pair(550, 50), pair(30, 0))
    assert (found["periods"][2]["utilization"], found["periods"][2]["jobs_pending"]) == (pair(0.35, 0.5), pair(1.3, 0))
    assert "1.50 times their recorded energy" in sim.call("compare", "--recorded", "scenario.toml").stdout
    assert fidelity(sim, "scenario.toml", "--warmup", 1)["jobs"] == 1
    results = sim.run("scenario.toml")
    assert results.summary["recorded_energy_j"] == 30000 and list(results.jobs.recorded_energy_j.fillna(0)) == [
        20000,
        0,
        10000,
    ]


def test_users_are_listed_by_how_far_their_waiting_is_off(sim):
    jobs = table({"user": "ada", "start": 10}, {"user": "bo", "start": 500}, {"user": "bo", "start": 100})
    found = fidelity(sim, sim.scenario(jobs, pool()))
    assert [(user["name"], user["wait_mean_s"]["recorded"]) for user in found["users"]] == [("bo", 300), ("ada", 10)]
    assert [hint["kind"] for hint in found["hints"]][-1] == "fit"


@pytest.mark.parametrize(
    "command",
    [
        ["compare", "--with", "backfill.policy=none"],
        ["compare", "--with", "backfill.policy=none", "--json"],
        ["plan", "--vary", "hosts.n.count=1..3", "--require", "wait_max_s <= 10"],
        ["plan", "--vary", "hosts.n.count=1..3", "--require", "wait_max_s <= 10", "--warmup", "1", "--json"],
        ["report", "--with", "backfill.policy=none", "-o", "r.html"],
    ],
)
def test_a_study_says_how_far_its_baseline_is_from_the_record(sim, command):
    jobs = [{"cores": 4}, {"cores": 4, "submit": 10}, {"cores": 4, "submit": 900}]
    recorded = [{**job, "start": start} for job, start in zip(jobs, (0, 130, 900))]
    text = "has a mean wait of 30 s, against 40 s in the record (-25%)"

    def shown(rows):
        printed = sim.call(command[0], sim.scenario(table(*rows), pool()), *command[1:]).stdout
        return (sim.folder / "r.html").read_text() if "r.html" in command else printed

    assert text in shown(recorded) and " s in the record" not in shown(jobs)


def test_a_trace_without_starts_is_said(sim):
    assert "column start" in sim.error("compare", "--recorded", sim.write("a.csv", table({})))
    assert "no start for 1 job" in sim.run("a.csv", "--set", RECORDED).stderr


def test_json_comes_with_the_warnings_of_the_run(sim):
    results = sim.simulate(table({"start": 5, "colour": "red"}), pool())
    assert "'colour' is unknown" in sim.call("compare", "--recorded", "--json", results.path).stderr
