"""The window opens at 1,000 s, and the record says what ran, waited and had been used by then."""

import re

import pytest
from pytest import approx

from harness import event, pool, table

FROM = "workload.from=+1000"
LAST = {"submit": 5000, "start": 5000, "user": "zed"}


@pytest.mark.parametrize(
    "rule",
    ["quotas.q.jobs=1", "power.cap_watts=150", "schedule.interval=1h", "backfill.policy=none", "resources.fluent=1"],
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


def test_a_running_job_goes_on_on_a_host_that_takes_no_new_ones(sim):
    site = pool() + event(0, "close")
    assert sim.simulate(table({"start": 0, "runtime": 1500}, LAST), site, FROM).ends[0] == 1500


def test_a_running_job_is_not_put_where_maintenance_would_end_it(sim):
    site = pool(count=2) + event(100, "maintenance", "n1", duration=50)
    results = sim.simulate(table({"start": 0, "runtime": 1500}, LAST), site, FROM)
    assert (results.ends[0], results.shares(0)) == (1500, {"n2": 1})


@pytest.mark.parametrize("minutes, start", [(10, 1000), (20, 1200)])
def test_a_licence_is_held_for_what_is_left_of_its_duration(sim, minutes, start):
    jobs = table({"start": 0, "runtime": 4000, "resources": f"x=1/{minutes}m"}, {"submit": 1000, "resources": "x=1"})
    assert sim.simulate(jobs, pool(), FROM, "resources.x=1").starts[1] == start


def test_queued_jobs_with_one_id_each_keep_their_own_age(sim):
    queued = [{"id": job, "submit": at, "start": 2000 + at, "limit": 100} for job, at in [(1, 10), (2, 500), (1, 900)]]
    jobs = table({"id": 9, "start": 0, "runtime": 1100}, *queued, {**LAST, "id": 5})
    results = sim.simulate(jobs, pool(cores=1), FROM, "priority.policy=expansion_factor")
    assert results.starts[1:4] == [1100, 1200, 1300]


def test_mdiag_shows_the_usage_from_before_the_window(sim):
    scenario = sim.scenario(table({"user": "ada", "start": 0, "runtime": 900, "cores": 4}, LAST), pool())
    shown = sim.call("mdiag", "-f", "--from", scenario, "--set", FROM, "--at", "+0s").stdout
    assert re.search(r"^ada\S* +100.00", shown, re.MULTILINE)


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
    # The first to wait has 1,000 s of age, which outweighs the newcomer's size or short limit. 10 s would not.
    jobs = table(
        {"start": 0, "runtime": 1010, "cores": 4},
        {"submit": 10, "start": 2000, "limit": 200},
        {"submit": 1000, "start": 3000, "cores": 4, "limit": 100},
    )
    assert sim.simulate(jobs, pool(), FROM, *(f"priority.{key}" for key in keys)).starts[1:] == [1010, 1110]


ADA_RAN = table(
    {"user": "ada", "start": 0, "runtime": 900}, {"user": "ada", "submit": 1000}, {"user": "bo", "submit": 1000}
)
FAIRSHARE = {"sge": [], "slurm": [], "lsf": [], "maui": ["priority.fsuserweight=1"]}


@pytest.mark.parametrize("policy", FAIRSHARE)
@pytest.mark.parametrize("warm, starts", [("true", [1100, 1000]), ("false", [1000, 1100])])
def test_usage_from_before_the_window_counts(sim, policy, warm, starts):
    keys = [f"priority.policy={policy}", f"workload.warm_start={warm}", *FAIRSHARE[policy]]
    assert sim.simulate(ADA_RAN, pool(cores=1), FROM, *keys).starts == starts


@pytest.mark.parametrize("policy", FAIRSHARE)
def test_the_usage_is_that_of_a_run_which_reproduces_the_record(sim, policy):
    past = [("ada", 0, 300, 2), ("bo", 100, 2000, 1), ("ada", 400, 500, 3), ("cy", 1200, 10, 1)]
    jobs = table(*({"user": user, "submit": at, "start": at, "runtime": s, "cores": n} for user, at, s, n in past))
    scenario = sim.scenario(jobs, pool() + f"[priority]\npolicy = '{policy}'")

    def usage(*more):
        accounts = sim.tickets(scenario, "1970-01-01T00:20:00Z", *FAIRSHARE[policy], *more).accounts
        return {name: row["usage"] for name, row in accounts.items()}

    whole = usage()
    assert max(whole.values()) > 1000
    assert usage(FROM) == approx(whole, rel=1e-9)


def test_usage_that_the_scenario_gives_replaces_that_of_the_record(sim):
    results = sim.simulate(ADA_RAN, pool(cores=1), FROM, "priority.policy=sge", "priority.usage.bo=10")
    assert results.starts == [1000, 1100]
