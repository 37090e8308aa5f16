"""`explain`."""

import json
import random

import pytest
from pytest import approx

from harness import OFF, event, pool, table

GPU = "gpus = 1\ngpu_idle_watts = 10\ngpu_busy_watts = 100\n"
HOURS = "utc,eur\n1970-01-01T00:00Z,100\n1970-01-01T01:00Z,10\n1970-01-01T02:00Z,50\n"


def explain(sim, job, source, *options):
    return json.loads(sim.call("explain", job, "--from", source, "--json", *options).stdout)


def parts(explanation):
    return {cause: seconds for cause, seconds in explanation["waited_s"].items() if seconds}


@pytest.mark.parametrize(
    "cause, wait, jobs, text",
    [
        ("priority", 100, [{"cores": 2}, {"cores": 3}, {"runtime": 500}], "backfill.policy = 'none'\n" + pool()),
        ("cores", 100, [{"cores": 3}, {"cores": 2}], pool()),
        ("memory", 100, [{"memory": "6G"}] * 2, pool(extra="memory = '8G'")),
        ("gpus", 100, [{"gpus": 1}] * 2, pool(extra=GPU)),
        ("quota", 100, [{"user": "ada"}] * 2, "quotas.each.jobs = 1\n" + pool()),
        ("cap", 100, [{"cores": 2}] * 2, "power.cap_watts = 250\n" + pool()),
        ("boot", 100, [{}, {"submit": 900}], "sleep = { policy = 'idle_timeout', after = 10 }\n" + pool(extra=OFF)),
        ("dependency", 100, [{}, {"after": 1}], pool()),
        ("begin", 70, [{"begin": 70}], pool()),
        (
            "hold",
            3600,
            [{"limit": 100}],
            "grid = { file = 'h.csv', price = 'eur', hold = { max_delay = '2h', for = 'price' } }" + pool(),
        ),
        ("resource", 100, [{"resources": "lic=1"}] * 2, "resources.lic = 1\n" + pool()),
        ("hosts", 60, [{}], pool() + event(0, "close") + event(60, "open")),
        ("cycle", 50, [{}, {"submit": 10}], "schedule.interval = 60\n" + pool()),
        ("rerun", 40, [{}], pool(count=2) + event(40, "down", "n1")),
    ],
)
def test_each_cause_can_be_the_whole_wait(sim, cause, wait, jobs, text):
    sim.write("h.csv", HOURS)
    results = sim.simulate(table(*jobs), text)
    explanation = explain(sim, len(jobs), results.path)
    assert parts(explanation) == {cause: wait} and explanation["wait_s"] == wait
    assert f" {cause} " in sim.call("explain", len(jobs), "--from", results.path).stdout


def test_a_wait_is_split_where_its_cause_changes(sim):
    jobs = table(
        {"runtime": 30}, {"cores": 2, "runtime": 70}, {"memory": "6G"}, {"cores": 3, "memory": "3G", "after": 1}
    )
    explanation = explain(sim, 4, sim.scenario(jobs, pool(extra="memory = '8G'")))
    spells = [(spell["cause"], spell["from_s"], spell["to_s"]) for spell in explanation["spells"]]
    assert [(cause, to) for cause, _, to in spells] == [("dependency", 30), ("cores", 70), ("memory", 100)]
    assert parts(explain(sim, 4, "scenario.toml", "--at", "+50")) == {"dependency": 30, "cores": 20}


@pytest.mark.parametrize("seed, priority", enumerate(["fifo", "sge", "lsf", "maui", "slurm", "expansion_factor"]))
@pytest.mark.parametrize("backfill", ["easy", "conservative"])
def test_the_parts_add_up_to_the_wait_in_the_results(sim, seed, priority, backfill):
    rng = random.Random(seed)
    jobs = [
        {
            "submit": 45 * at + 2000 * (at // 20),
            "runtime": rng.randint(0, 300),
            "cores": rng.randint(1, 8),
            "memory": f"{rng.randint(1, 7)}G",
            "gpus": int(rng.random() < 0.3),
            "user": rng.choice("abc"),
            "after": rng.randint(1, at) if at and rng.random() < 0.2 else "",
        }
        for at in range(40)
    ]
    text = (
        f"priority.policy = '{priority}'\nbackfill.policy = '{backfill}'\nquotas.each.jobs = 2\npower.cap_watts = 950\n"
    )
    text += "sleep = { policy = 'idle_timeout', after = 30 }\n" + pool(count=3, extra="memory = '8G'\n" + GPU + OFF)
    results = sim.simulate(table(*jobs), text)
    causes = set()
    for job in list(results.jobs.dropna(subset="start_s").itertuples())[::3]:
        explanation = explain(sim, job.id, results.path)
        assert sum(explanation["waited_s"].values()) == approx(job.start_s - job.submit_s)
        assert (explanation["end_s"], explanation["energy_j"]) == approx((job.end_s, job.energy_j))
        causes |= set(parts(explanation))
    assert len(causes) >= 3


def test_it_says_where_a_job_ran_and_why_at_that_frequency(sim):
    jobs = table(*[{"submit": at, "cores": 8, "user": "ada", "name": "x", "energy_tag": "x"} for at in (0, 500)])
    text = "frequency = { policy = 'minimize_energy', threshold_runtime_var = 20 }\napplications.default.beta = 0.1\n"
    scenario = sim.scenario(jobs, text + pool(count=2))
    first, second = (explain(sim, job, scenario) for job in (1, 2))
    assert [(row["first"], row["last"], row["cores"]) for row in second["hosts"]] == [("n1", "n2", 4)]
    assert first["frequency"]["pools"][0]["ghz"] == 2 and "tag" in first["frequency"]["pools"][0]["reason"]
    (chosen,) = second["frequency"]["pools"]
    assert chosen["ghz"] == 1
    assert {"ghz": 1, "time_ratio": approx(1.1), "energy_ratio": approx(1.1 * 140 / 300)} in chosen["predicted"]
    assert "<- chosen" in sim.call("explain", 2, "--from", scenario).stdout


def test_jobs_that_never_start_are_explained(sim):
    results = sim.simulate(table({"cores": 9}, {"after": 3}, {"submit": 20}), pool() + event(10, "close"))
    assert explain(sim, 1, results.path)["state"] == "rejected"
    stuck = explain(sim, 2, results.path)
    assert (stuck["state"], stuck["reason"]) == ("unfinished", "it comes after job 3")


def test_tasks_and_unknown_jobs(sim):
    scenario = sim.scenario(table(*[{"id": 7, "task": task, "cores": 4, "user": "\x1b[2J"} for task in (1, 2)]), pool())
    assert [explain(sim, name, scenario)["wait_s"] for name in ("7.1", "7.2", "7[2]", "row:1")] == [0, 100, 100, 100]
    process = sim.call("explain", 7, "--from", scenario)
    assert "The next is 7.2" in process.stderr and "\x1b" not in process.stdout
    assert "no job '8'" in sim.error("explain", 8, "--from", scenario)
    assert "names no job" in sim.error("explain", "x", "--from", scenario)


def test_hosts_that_are_kept_for_a_preempted_job_are_named(sim):
    urgent = {"cores": 2, "queue": "high", "submit": 40, "runtime": 20}
    jobs = table({"cores": 4, "queue": "low"}, urgent, {"queue": "low", "submit": 45})
    text = pool() + "[queues]\nlow.priority = 1\nhigh = { priority = 2, preempts = 'low' }"
    assert "kept for a preempted job" in sim.call("explain", 3, "--from", sim.scenario(jobs, text)).stdout
