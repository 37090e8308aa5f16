"""Quotas on hosts, memory and licences, advance reservations, and what backfill's reservations cover."""

import random

import pytest

from harness import event, pool, table

BACKFILL = ["none", "greedy", "easy", "conservative"]
PLANNERS = ["easy", "conservative", "sge"]


def run(sim, jobs, site, backfill="easy", *more):
    """Jobs ask for a reservation, and their limits are their run times."""
    rows = [{"limit": job.get("runtime", 100), "reserve": backfill == "sge", **job} for job in jobs]
    keys = ["backfill.max_reservation=9", "backfill.duration_offset=0"] if backfill == "sge" else []
    return sim.simulate(table(*rows), site, f"backfill.policy={backfill}", *keys, *more)


# Quotas.


@pytest.mark.parametrize("backfill", BACKFILL)
@pytest.mark.parametrize("key, column", [("qos", "qos"), ("accounts", "account")])
def test_a_quota_covers_a_qos_or_an_account(sim, key, column, backfill):
    jobs = [{column: name, "user": user} for name, user in [("x", "ada"), ("x", "bo"), ("y", "ada")]]
    assert run(sim, jobs, pool() + f"[quotas.q]\n{key} = 'x'\njobs = 1", backfill).starts == [0, 100, 0]


@pytest.mark.parametrize("backfill", BACKFILL)
@pytest.mark.parametrize(
    "amount, asked",
    [
        ("memory = '5G'", {"memory": "2G"}),
        ("resources.fluent = 5", {"resources": "fluent=2"}),
        ("hosts = 2", {"exclusive": True}),
    ],
)
def test_a_quota_counts_memory_licences_or_hosts_and_blocks_no_other(sim, amount, asked, backfill):
    jobs = [{"user": user, **asked} for user in ("ada", "ada", "ada", "bo")]
    site = pool(count=4, extra="memory = '64G'") + f"[resources]\nfluent = 99\n[quotas.q]\n{amount}"
    assert run(sim, jobs, site, backfill).starts == [0, 0, 100, 0]


def test_a_host_counts_once_however_many_jobs_share_it(sim):
    results = run(sim, [{}] * 6, pool(count=3) + "[quotas.q]\nhosts = 1", "easy", "placement.policy=spread")
    assert results.starts == [0, 0, 0, 0, 100, 100]
    assert {host for shares in results.all_shares[:4] for host in shares} == {"n1"}


def test_a_job_that_needs_more_hosts_than_its_quota_is_rejected(sim):
    results = run(sim, [{"cores": 9}, {"cores": 8}], pool(count=3) + "[quotas.q]\nhosts = 2")
    assert list(results.jobs.state) == ["rejected", "done"]
    assert results.jobs.reason[0] == "needs more than quota 'q' allows"


@pytest.mark.parametrize("backfill", BACKFILL)
def test_a_quota_on_some_hosts_sends_jobs_to_the_others(sim, backfill):
    site = pool(count=3) + "[quotas.q]\nhosts = 'n[1-2]'\ncores = 2"
    results = run(sim, [{"cores": 2, "hosts": 1}] * 4, site, backfill)
    assert (results.starts, results.all_shares[:3]) == ([0, 0, 0, 100], [{"n1": 2}, {"n3": 2}, {"n3": 2}])


def test_only_the_part_of_a_job_on_those_hosts_counts(sim):
    results = run(sim, [{"cores": 6}], pool(count=3) + "[quotas.q]\nhosts = 'n[1-2]'\ncores = 2")
    assert results.shares(0) == {"n1": 2, "n3": 4}


def test_a_job_is_split_around_two_quotas_that_share_a_host(sim):
    site = pool(count=3) + "[quotas.p]\nhosts = 'n[1-2]'\ncores = 4\n[quotas.q]\nhosts = 'n[1,3]'\ncores = 4"
    assert run(sim, [{"cores": 6}], site).shares(0) == {"n2": 4, "n3": 2}


def test_a_job_too_wide_for_the_queues_whose_quotas_admit_it_is_rejected_and_blocks_no_other(sim):
    site = pool(count=2) + "[queues]\nx.hosts = 'n1'\ny.hosts = 'n2'\n[quotas.q]\nqueues = 'x'\ncores = 2"
    results = run(sim, [{"cores": 8}, {"submit": 10, "user": "bo"}], site)
    assert (results.jobs.state[0], results.starts[1]) == ("rejected", 10)


def test_a_quota_for_each_host(sim):
    site = pool(count=2) + "[quotas.q]\nper = ['user', 'host']\ncores = 2"
    results = run(sim, [{"cores": 4}, {}, {"user": "bo"}], site)
    assert (results.starts, results.shares(0)) == ([0, 100, 0], {"n1": 2, "n2": 2})


@pytest.mark.parametrize("backfill", BACKFILL)
def test_a_quota_holds_only_from_one_time_to_another(sim, backfill):
    jobs = [{"runtime": 1000}, {"runtime": 1000}, {"submit": 60}, {"submit": 70, "cores": 2, "user": "bo"}]
    site = pool(cores=8) + "[quotas.q]\ncores = 1\nfrom = '+50'\nto = '+500'"
    assert run(sim, jobs, site, backfill).starts == [0, 0, 500, 500]


@pytest.mark.parametrize("seed", range(6))
def test_no_user_ever_has_more_hosts_or_more_cores_on_some_than_the_quotas_allow(sim, seed):
    rng = random.Random(seed)
    jobs = [{"submit": 5 * at, "runtime": rng.randint(5, 90), "user": rng.choice("ab"),
             "cores": (cores := rng.randint(1, 7)), "hosts": rng.choice([0, -(-cores // 3)])} for at in range(80)]
    site = pool(count=6) + "[quotas.few]\nhosts = 3\n[quotas.some]\nhosts = 'n[1-2]'\ncores = 3"
    placement = f"placement.policy={rng.choice(['pack', 'spread'])}"
    results = run(sim, jobs, site, [*BACKFILL, "sge", "easy"][seed], placement)
    assert results.summary["jobs_done"] == 80
    runs = list(zip(jobs, results.starts, results.ends, results.all_shares))
    for job, now, _, _ in runs:
        held = [shares for other, start, end, shares in runs if other["user"] == job["user"] and start <= now < end]
        assert len({host for shares in held for host in shares}) <= 3
        assert sum(shares.get("n1", 0) + shares.get("n2", 0) for shares in held) <= 3


# Licences.


@pytest.mark.parametrize("backfill", ["none", *PLANNERS])
def test_a_job_that_waits_for_licences_has_a_reservation(sim, backfill):
    later = [{"submit": 60 * at, "resources": "fluent=1"} for at in range(1, 200)]
    jobs = [{"resources": "fluent=1"}, {"submit": 1, "runtime": 10, "resources": "fluent=2"}, *later]
    assert run(sim, jobs, pool(cores=16) + "[resources]\nfluent = 2", backfill).starts[:3] == [0, 100, 110]


@pytest.mark.parametrize("backfill", PLANNERS)
def test_a_licence_that_is_given_back_in_time_delays_no_reservation(sim, backfill):
    asks = ["fluent=1", "fluent=2", "fluent=1/2m", "fluent=1/1m", ""]
    jobs = [{"submit": at, "runtime": 100 if at < 2 else 500, "resources": ask} for at, ask in enumerate(asks)]
    assert run(sim, jobs, pool(cores=16) + "[resources]\nfluent = 2", backfill).starts == [0, 100, 200, 3, 4]


@pytest.mark.parametrize("cores", [1, 4])
@pytest.mark.parametrize("by, low_ends", [("suspend", 10100), ("requeue", 10200)])
def test_preemption_frees_a_licence(sim, by, low_ends, cores):
    queues = f"[queues]\nlow.priority = 1\nurgent = {{ priority = 5, preempts = ['low'], preempt_by = '{by}' }}\n"
    jobs = [{"runtime": 10000, "queue": "low", "resources": "fluent=1"},
            {"submit": 100, "queue": "urgent", "resources": "fluent=1"}]
    results = run(sim, jobs, pool(cores=cores) + "[resources]\nfluent = 1\n" + queues)
    assert (results.ends, results.summary["preemptions"]) == ([low_ends, 200], 1)


def test_a_suspended_job_gets_its_licence_back_before_others_of_its_queue(sim):
    queues = "[queues]\nlow.priority = 1\nurgent = { priority = 5, preempts = ['low'] }\n"
    jobs = [{"submit": at, "queue": queue, "resources": "fluent=1"}
            for at, queue in [(0, "low"), (10, "urgent"), (20, "low")]]
    assert run(sim, jobs, pool(count=2) + "[resources]\nfluent = 1\n" + queues).ends == [200, 110, 300]


# Maintenance and advance reservations.


@pytest.mark.parametrize("backfill", PLANNERS)
def test_a_reservation_counts_on_the_end_of_a_maintenance(sim, backfill):
    # The wide job needs n2 back at 500 s. So n1 takes only a job that ends by then.
    jobs = [{}, {"submit": 20, "cores": 8}, {"submit": 30, "runtime": 900}, {"submit": 40, "runtime": 400}]
    site = pool(count=2) + event(10, "maintenance", "n2", duration=490)
    assert run(sim, jobs, site, backfill).starts == [0, 500, 600, 40]


@pytest.mark.parametrize("backfill", ["conservative", "sge"])
def test_a_second_reservation_avoids_maintenance_too(sim, backfill):
    # The third job would run into the maintenance, so the fourth may use the time before it.
    jobs = [{"cores": 4}, {"cores": 4}, {"cores": 4, "runtime": 200}, {"cores": 4, "runtime": 100}]
    site = pool() + event(300, "maintenance", duration=100)
    assert run(sim, jobs, site, backfill).starts == [0, 100, 400, 200]


def reservation(whose="users = 'ada'", hosts="n2"):
    return f"[[reservations]]\nhosts = '{hosts}'\n{whose}\nfrom = '+100'\nto = '+1000'\n"


@pytest.mark.parametrize("backfill", ["greedy", *PLANNERS])
@pytest.mark.parametrize("whose", ["users = 'ada'", "accounts = ['astro']", "users = 'nobody'\naccounts = 'a*'"])
def test_reserved_hosts_take_only_their_owners_jobs_and_those_that_end_before(sim, whose, backfill):
    bo, ada = {"user": "bo", "account": "bio", "cores": 4}, {"user": "ada", "account": "astro", "cores": 4}
    jobs = [{**bo, "runtime": 5000}, {**bo, "runtime": 101}, {**bo, "runtime": 100}, {**ada, "submit": 300}]
    results = run(sim, jobs, pool(count=2) + reservation(whose), backfill)
    assert results.starts == [0, 1000, 0, 300]
    assert (results.summary["core_seconds_reserved"], results.summary["core_seconds_reserved_used"]) == (3600, 400)


def test_an_owner_takes_the_reserved_hosts_first_and_others_too(sim):
    jobs = [{"user": "bo", "runtime": 1}, {"user": "ada", "submit": 200, "cores": 4}, {"user": "ada", "submit": 200}]
    assert run(sim, jobs, pool(count=2) + reservation()).all_shares[1:] == [{"n2": 4}, {"n1": 1}]


def test_a_slow_pool_does_not_keep_a_job_off_a_fast_host_that_is_reserved_later(sim):
    site = pool(count=1) + pool("slow", extra="speed = 0.5") + reservation(hosts="n1")
    jobs = [{"user": "bo", "cores": 4, "runtime": 5000}, {"user": "bo"}, {"user": "ada", "submit": 500}]
    assert run(sim, jobs, site).starts[:2] == [0, 0]


def test_explain_names_the_reservation(sim):
    jobs = table({"id": 7, "user": "bo", "runtime": 200}, {"id": 8, "user": "ada"})
    scenario = sim.scenario(jobs, pool() + reservation(hosts="n1"))
    assert "reserved for others" in sim.call("explain", 7, "--from", scenario).stdout


@pytest.mark.parametrize(
    "text, message",
    [
        (reservation(""), "is for nobody"),
        (reservation(hosts="m1"), "'m1'"),
        (reservation().replace("+1000", "+100"), "is not after from"),
        (reservation().replace("to =", "until ="), "until"),
        ("[quotas.q]\nhosts = 'n1'", "limits nothing"),
        ("[quotas.q]\nresources.fluent = 1", "is not among the scenario's resources"),
        ("[quotas.q]\nhosts = 1\nper = 'host'", "cannot be a number"),
        ("[quotas.q]\njobs = 1\nfrom = '+2d'\nto = '+1d'", "is not after from"),
    ],
)
def test_bad_limits_are_refused_with_their_line(sim, text, message):
    error = sim.error("run", sim.scenario(table({"user": "ada"}), pool(count=2) + text))
    assert message in error and "scenario.toml:" in error
