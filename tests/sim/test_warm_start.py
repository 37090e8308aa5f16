"""The window opens at 1,000 s, and the record says what ran, waited and had been used by then."""

import pytest
from pytest import approx

from harness import pool, table

FROM = "workload.from=+1000"
LAST = {"submit": 5000, "start": 5000, "user": "zed"}


@pytest.mark.parametrize(
    "rule",
    ["quotas.q.jobs=1", "power.cap_watts=200", "schedule.interval=1h", "backfill.policy=none", "resources.fluent=1"],
)
def test_running_jobs_go_on_whatever_the_rules_say(sim, rule):
    running = {"start": 0, "runtime": 1500, "cores": 2, "resources": "fluent=1"}
    assert sim.simulate(table(running, running, LAST), pool(), FROM, rule).ends[:2] == [1500, 1500]


def test_running_jobs_go_on_although_their_order_would_fragment_the_hosts(sim):
    jobs = [{"start": 0, "runtime": 1500, "cores": cores, "hosts": 1} for cores in (1, 1, 3, 3)]
    results = sim.simulate(table(*jobs, LAST), pool(count=2), FROM)
    assert results.ends[:4] == [1500] * 4
    assert [len(shares) for shares in results.all_shares[:4]] == [1] * 4


def test_a_running_job_goes_on_where_the_record_overbooked_memory(sim):
    running = {"start": 0, "runtime": 1500, "memory": "6G"}
    assert sim.simulate(table(running, running, LAST), pool(extra="memory = '8G'"), FROM).ends[:2] == [1500, 1500]


def test_one_for_which_there_are_no_cores_waits(sim):
    running = {"start": 0, "runtime": 1500, "cores": 3}
    assert sim.simulate(table(running, running, LAST), pool(), FROM).ends[:2] == [1500, 2000]


@pytest.mark.parametrize(
    "keys",
    [
        ["policy=slurm", "priority_weight_fairshare=0", "priority_weight_age=6048000", "priority_weight_job_size=1000"],
        ["policy=maui", "queuetimeweight=60", "procweight=100", "resweight=1"],
        ["policy=sge", "weight_urgency=1", "weight_ticket=0", "weight_waiting_time=10"],
        ["policy=expansion_factor"],
    ],
)
def test_a_queued_job_keeps_its_age(sim, keys):
    # By 1,010 s the first to wait has 1,000 s of age, which outweighs the newcomer's size or short limit. 10 s would not.
    jobs = table(
        {"start": 0, "runtime": 1010, "cores": 4},
        {"submit": 10, "start": 2000, "limit": 200},
        {"submit": 1000, "start": 3000, "cores": 4, "limit": 100},
    )
    assert sim.simulate(jobs, pool(), FROM, *(f"priority.{key}" for key in keys)).starts[1:] == [1010, 1110]


FAIRSHARE = {"sge": [], "slurm": [], "lsf": [], "maui": ["priority.fsuserweight=1"]}


@pytest.mark.parametrize("policy", FAIRSHARE)
@pytest.mark.parametrize("warm, starts", [("true", [1100, 1000]), ("false", [1000, 1100])])
def test_usage_from_before_the_window_counts(sim, policy, warm, starts):
    jobs = table({"user": "ada", "start": 0, "runtime": 900}, {"user": "ada", "submit": 1000}, {"user": "bo", "submit": 1000})
    keys = [f"priority.policy={policy}", f"workload.warm_start={warm}", *FAIRSHARE[policy]]
    assert sim.simulate(jobs, pool(cores=1), FROM, *keys).starts == starts


@pytest.mark.parametrize("policy", FAIRSHARE)
def test_the_usage_is_that_of_a_run_which_reproduces_the_record(sim, policy):
    past = [("ada", 0, 300, 2), ("bo", 100, 2000, 1), ("ada", 400, 500, 3), ("cy", 1200, 10, 1)]
    jobs = table(*({"user": user, "submit": at, "start": at, "runtime": s, "cores": cores} for user, at, s, cores in past))
    scenario = sim.scenario(jobs, pool() + f"[priority]\npolicy = '{policy}'")

    def usage(*more):
        accounts = sim.tickets(scenario, "1970-01-01T00:20:00Z", *FAIRSHARE[policy], *more).accounts
        return {name: row["usage"] for name, row in accounts.items()}

    whole = usage()
    assert max(whole.values()) > 1000
    assert usage(FROM) == approx(whole, rel=1e-9)


def test_usage_that_the_scenario_gives_replaces_that_of_the_record(sim):
    jobs = table({"user": "ada", "start": 0, "runtime": 900}, {"user": "ada", "submit": 1000}, {"user": "bo", "submit": 1000})
    assert sim.simulate(jobs, pool(cores=1), FROM, "priority.policy=sge", "priority.usage.bo=10").starts == [1000, 1100]
