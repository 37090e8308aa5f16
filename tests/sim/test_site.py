"""Hosts that close, fail and come from the cloud, suspension and shared resources, against arithmetic."""

import random

import pytest
from pytest import approx

from harness import OFF, event, pool, table
from records import lsf, sge

FULL = {"cores": 4}


@pytest.mark.parametrize("action", ["close", "unreachable", "lim_down"])
def test_a_closed_host_finishes_its_jobs_and_takes_no_more(sim, action):
    results = sim.simulate(table({}, {"submit": 20}), pool() + event(10, action, duration=300))
    assert (results.starts, results.ends[0]) == ([0, 310], 100)


def test_a_host_opens_when_every_lock_id_is_opened(sim):
    events = "".join(
        event(at, action, lock_id=id)
        for at, action, id in [(0, "close", "a"), (0, "close", "b"), (50, "open", "a"), (70, "open", "b")]
    )
    assert sim.simulate(table({}), pool() + events).starts == [70]


@pytest.mark.parametrize("more", ["", "[failures]\nmtbf = '10d'\nrepair = '1h'\n"])
def test_a_cluster_that_stays_closed_ends_with_unfinished_jobs(sim, more):
    text = pool(extra="dispatch_window = '0:00-12:00'") + more + event(10, "close")
    assert list(sim.simulate(table({}, {"submit": 20}), text).jobs.state) == ["done", "unfinished"]


def test_timed_closings_may_overlap(sim):
    text = pool() + event(0, "close", duration=1000) + event(10, "close", duration=100)
    assert sim.simulate(table({}), text).starts == [1000]


def test_a_job_whose_hosts_always_close_before_they_are_up_is_unfinished(sim):
    text = pool(extra="cloud.delay = 300\ndispatch_window = '0:00-0:04'")
    assert list(sim.simulate(table({}), text + "cloud.idle_time = 0").jobs.state) == ["unfinished"]


def test_a_host_sleeps_outside_its_dispatch_window(sim):
    text = pool(extra=OFF + "dispatch_window = '1:00-2:00'") + "[sleep]\npolicy = 'idle_timeout'\nafter = 60"
    results = sim.simulate(table({}), text)
    assert (results.starts, results.summary["energy_sleep_j"]) == ([3700], 10 * (3600 - 70))


def test_nothing_is_preempted_for_a_job_that_maintenance_puts_off(sim):
    text = pool() + "[queues]\nlow.priority = 1\nhigh = { priority = 2, preempts = 'low' }\n"
    jobs = table({**FULL, "queue": "low"}, {"queue": "high", "submit": 10, "limit": 900})
    assert sim.simulate(jobs, text + event(500, "maintenance", duration=100)).summary["preemptions"] == 0


def test_a_cap_counts_a_host_that_is_down_and_no_cloud_host_that_was_not_asked_for(sim):
    text = "power.cap_watts = 350\n" + pool(count=2) + pool("c", 20, extra="cloud.delay = 60")
    summary = sim.simulate(table(*[{"cores": 2}] * 2), text + event(0, "down", "n2", duration=50)).summary
    assert (summary["jobs_done"], summary["power_peak_w"]) == (2, 300)


def test_a_dispatch_window_follows_local_time(sim):
    text = "timezone = 'Europe/Berlin'\n" + pool(extra="dispatch_window = '5:19:00-1:8:00'")
    assert sim.simulate(table({}), text).starts == [86400 + 18 * 3600]  # 1970 began on a Thursday.


@pytest.mark.parametrize("fate, state, end, used", [("requeue", "done", 240, 42000), ("lost", "killed", 40, 12000)])
def test_a_failure_wastes_the_energy_of_the_attempt(sim, fate, state, end, used):
    results = sim.simulate(table(FULL), pool() + event(40, "down", duration=100, jobs=fate))
    job = results.jobs.iloc[0]
    assert (job.state, job.end_s, job.energy_wasted_j) == (state, end, 300 * 40)
    assert (results.summary["energy_j"], results.summary["energy_wasted_j"]) == (used, 12000)


def test_each_of_several_failures_wastes_only_its_own_attempt(sim):
    failures = "".join(event(at, "down", duration=10, jobs="requeue") for at in (40, 80))
    assert sim.simulate(table(FULL), pool() + failures).summary["energy_wasted_j"] == 300 * (40 + 30)


@pytest.mark.parametrize("mtbf, repair", [(9000, 1000), (1000, 9000)])
def test_random_failures_come_at_their_rate_and_follow_the_seed(sim, mtbf, repair):
    text = pool(count=50) + f"[failures]\nmtbf = {mtbf}\nrepair = {repair}"
    counts = [
        sim.simulate(table({}, {"submit": 200_000}), text, f"seed={seed}").summary["host_failures"]
        for seed in (1, 1, 2)
    ]
    assert counts[0] == counts[1] != counts[2] and counts[0] == approx(50 * 20, rel=0.1)


@pytest.mark.parametrize("backfill", ["easy", "conservative"])
def test_backfill_plans_around_maintenance(sim, backfill):
    jobs = table({**FULL, "limit": 501}, {**FULL, "limit": 500})
    results = sim.simulate(jobs, pool() + event(500, "maintenance", duration=1000), f"backfill.policy={backfill}")
    assert (results.starts, results.summary["requeues"]) == ([1500, 0], 0)


def test_hosts_are_added_and_retired(sim):
    text = pool(count=2) + event(50, "add", "n2") + event(60, "retire", "n1")
    results = sim.simulate(table(FULL, FULL, FULL), text)
    assert (results.starts, list(results.hosts.energy_j)) == ([0, 50, 150], [30000, 60000])


@pytest.mark.parametrize("stop", [event(30, "lock", duration=50), event(30, "stop", job=1, duration=50)])
def test_a_suspended_job_keeps_its_host_and_does_no_work(sim, stop):
    results = sim.simulate(table(FULL, {"submit": 40}), pool() + stop)
    assert (results.ends[0], results.starts[1], results.jobs.energy_j[0]) == (150, 150, 30000 + 5000)


def test_an_administrator_suspends_a_host_once_it_is_empty_and_jobs_do_not_wake_it(sim):
    results = sim.simulate(table({}, {"submit": 20}), pool(extra=OFF) + event(10, "suspend", until="+500"))
    assert (results.starts, results.summary["energy_sleep_j"]) == ([0, 600], 10 * 390)


@pytest.mark.parametrize("how, end, wasted", [("suspend", 120, 0), ("requeue", 160, 150 * 40)])
def test_a_higher_queue_preempts_only_what_it_needs(sim, how, end, wasted):
    queues = f"[queues]\nlow.priority = 1\nhigh = {{ priority = 2, preempts = 'low', preempt_by = '{how}' }}"
    low = {"cores": 2, "queue": "low"}
    results = sim.simulate(table(low, low, {"cores": 2, "queue": "high", "submit": 40, "runtime": 20}), pool() + queues)
    assert results.ends == [100, end, 60]
    assert (results.summary["preemptions"], results.summary["energy_wasted_j"]) == (1, wasted)
    assert results.jobs.energy_j[1] == 150 * 100 + wasted


PREEMPTING = "[queues]\nlow.priority = 1\nhigh = { priority = 2, preempts = 'low' }\n"
URGENT = {"cores": 2, "queue": "high", "submit": 40, "runtime": 20}


def test_the_job_that_started_last_is_preempted_first(sim):
    low = {"cores": 2, "queue": "low"}
    assert sim.simulate(table(low, {**low, "submit": 10}, URGENT), pool() + PREEMPTING).ends == [100, 130, 60]


@pytest.mark.parametrize("queue, start", [("low", 120), ("high", 45)])
def test_only_a_higher_queue_gets_the_cores_of_a_suspended_job(sim, queue, start):
    jobs = table({**FULL, "queue": "low"}, URGENT, {"queue": queue, "submit": 45, "runtime": 5})
    assert sim.simulate(jobs, pool() + PREEMPTING).starts == [0, 40, start]


def test_max_and_jl_u(sim):
    jobs = table(*[{"user": "a"}] * 3, {"user": "b"}, {"user": "c"}, {"user": "c", "cores": 3})
    results = sim.simulate(jobs, pool(extra="max_slots = 3\nslots_per_user = 2"))
    assert (results.starts[:5], results.jobs.state[5]) == ([0, 0, 100, 0, 100], "rejected")


def test_a_load_threshold_closes_a_host_within_a_pass(sim):
    assert sim.simulate(table(*[{}] * 4), pool(extra="load_sched.ut = 0.4")).starts == [0, 0, 100, 100]


def test_an_exclusive_job_takes_an_empty_compute_unit_and_closes_it(sim):
    units = "[compute_units]\na.hosts = 'n[1-2]'\nb.hosts = 'n[3-4]'"
    results = sim.simulate(table({}, {"cu_exclusive": 1, "runtime": 50}, {"cores": 8}), pool(count=4) + units)
    assert (results.shares(1), results.starts[2]) == ({"n3": 1}, 50)


def test_an_attribute_lives_on_from_its_last_use(sim):
    jobs = table(*({"attribute": "data", "submit": at} for at in (0, 160, 400)))
    results = sim.simulate(jobs, pool(count=2) + event(10, "attribute", "n2", name="data", ttl=60))
    assert (results.all_shares, results.jobs.state[2]) == ([{"n2": 1}, {"n2": 1}, {}], "unfinished")


def test_a_high_exit_rate_closes_a_host(sim):
    jobs = table(*[{"runtime": 10, "exit_status": 1}] * 3, {"submit": 20})
    assert sim.simulate(jobs, pool(extra="exit_rate = { jobs = 2, reopen = 500 }")).starts[3] == 510


@pytest.mark.parametrize("asked, start", [("lic=2", 100), ("lic=2/30s", 30), ("lic", 0)])
def test_a_licence_holds_back_only_the_jobs_that_need_it(sim, asked, start):
    jobs = table({"resources": asked}, {"resources": "lic=2"}, {}, {"resources": "lic=4"})
    results = sim.simulate(jobs, "resources.lic = 3\n" + pool())
    assert (results.starts[:3], results.jobs.state[3]) == ([0, start, 0], "rejected")


def test_a_device_of_each_of_some_hosts(sim):
    text = pool(count=3) + "[resources.fpga]\ncount = 1\nhosts = 'n[2-3]'\non_each_host = true"
    results = sim.simulate(table(*[{"resources": "fpga=1"}] * 3), text)
    assert (results.all_shares[:2], results.starts[2]) == ([{"n2": 1}, {"n3": 1}], 100)


@pytest.mark.parametrize(
    "records, wait",
    [
        (lsf(id=1, effective="rusage[mem=1,lic=2:duration=1]") + lsf(id=2, effective="rusage[lic=1]"), 60),
        (sge(id=1, category="-l lic=2") + sge(id=2, category="-l lic=1,arch=x"), 100),
    ],
)
def test_licences_are_read_from_records(sim, records, wait):
    sim.write("acct", records)
    assert (
        sim.run(sim.write("s.toml", "workload.trace = 'acct'\nresources.lic = 2\n" + pool())).summary["wait_max_s"]
        == wait
    )


def cloud(terms):
    return pool() + pool("c", 2, extra=f"cloud = {{ delay = 300, idle_time = 600, price_per_hour = 2.5, {terms} }}")


def test_a_cloud_bill(sim):
    jobs = table({**FULL, "runtime": 20000}, {**FULL, "runtime": 3000}, {**FULL, "submit": 10000})
    results = sim.simulate(jobs, cloud("return_time = 60"))
    # 300 + 3,000 + 600 s are two hours, and 300 + 100 + 600 s are one.
    assert (results.starts, results.summary["cloud_leases"], results.summary["cloud_cost"]) == ([0, 300, 10300], 2, 7.5)
    assert list(results.hosts.energy_j[1:]) == [2 * 100 * 960 + 300 * 3100, 0]


def test_at_its_time_to_live_a_cloud_host_finishes_its_jobs_and_takes_no_more(sim):
    results = sim.simulate(table({**FULL, "runtime": 5000}, {"runtime": 1000}, {"submit": 900}), cloud("max_ttl = 500"))
    assert (results.ends[1], results.shares(2)) == (1300, {"c2": 1})


def test_a_reclaimed_host_loses_its_job_after_the_notice(sim):
    results = sim.simulate(
        table({**FULL, "runtime": 9000}, {"runtime": 8000}), cloud("reclaim_mean = 100, notice = 50, jobs = 'lost'")
    )
    closed = results.host_states.query("status == 'closed_RC'").time_s.iloc[0]
    assert (results.ends[1], results.summary["cloud_reclaims"]) == (approx(closed + 50), 1)


@pytest.mark.parametrize(
    "text, cause",
    [
        (event(0, "close", "n7"), "'n7'"),
        (event(0, "explode"), "action"),
        (event(0, "maintenance"), "duration"),
        (event(10, "close", until="+5"), "is not after"),
        (event(0, "stop", job=9), "names no job"),
        (event(0, "suspend"), "needs a sleep state"),
        ("dispatch_window = 'nights'", "malformed window"),
        ("[queues]\na.preempts = 'b'\nb.priority = 1", "lower priority"),
    ],
)
def test_bad_settings_are_errors(sim, text, cause):
    assert cause in sim.error("run", sim.scenario(table({}), pool() + text))


@pytest.mark.parametrize("backfill", ["easy", "conservative", "greedy", "none"])
@pytest.mark.parametrize("seed", range(6))
def test_sleep_failures_and_preemption_together(sim, seed, backfill):
    rng = random.Random(seed)
    jobs, now = [], 0
    for _ in range(150):
        now += rng.choice([0, 5, 40, 400])
        cores = rng.choice([1, 2, 4, 9])
        jobs.append(
            dict(
                submit=now,
                runtime=rng.choice([0, 30, 200, 900]),
                cores=cores,
                hosts=rng.choice([0, -(-cores // 4)]),
                queue=rng.choice(["low", "low", "mid", "high"]),
                affinity=["", "core(1)"][seed % 2],
            )
        )
    text = pool(count=5, extra=OFF.replace("}", ", resume_failure = 0.2 }")) + pool(
        "c", 1, extra="cloud = { reclaim_mean = 2000, idle_time = 90 }"
    )
    text += (
        "[sleep]\n"
        + [
            "policy = 'idle_timeout'\nafter = 20\nkeep_awake = 1",
            "policy = 'lsf'\ncycle_time = 1",
            "policy = 'slurm'\nsuspend_time = 0\nresume_rate = 3",
        ][seed % 3]
    )
    text += f"\n[failures]\nmtbf = 4000\nrepair = 300\njobs = '{rng.choice(['requeue', 'lost'])}'\n"
    text += "[queues]\nlow.priority = 0\n"
    text += "mid = { priority = 1, preempts = 'low', preempt_by = 'requeue' }\n"
    text += "high = { priority = 2, preempts = ['low', 'mid'] }\n"
    text += (
        event(3000, "lock", "n2", duration=500)
        + event(5000, "maintenance", "n[1-3]", duration=600)
        + event(7000, "suspend", "n4", duration=900)
    )
    results = sim.simulate(table(*jobs), text, f"seed={seed}", f"backfill.policy={backfill}")
    summary, states, done = results.summary, results.host_states, results.jobs
    assert (summary["jobs_done"] + summary["jobs_killed"], summary["jobs_killed"]) == (150, summary["jobs_lost"])
    assert min(summary["power_cycles"], summary["host_failures"], summary["preemptions"]) > 0
    for row in results.allocations.itertuples():
        if row.attempt + 1 < done.attempts[row.job]:
            continue
        for host in range(row.first_host, row.first_host + row.host_count):
            own = states[(states.first_host <= host) & (host < states.first_host + states.host_count)]
            before, then = own[own.time_s < done.start_s[row.job]], own[own.time_s == done.start_s[row.job]]
            assert "ok" in [before.status.iloc[-1] if len(before) else "ok", *then.status]
            assert len(then) or not len(before) or before.power_state.iloc[-1] == "on"
    energy = approx(summary["energy_j"], rel=1e-9)
    assert done.energy_j.sum() + sum(summary[f"energy_{part}_j"] for part in ("idle", "sleep", "transition")) == energy
    assert results.hosts.energy_j.sum() == energy == (results.series.power_w * results.series.duration_s).sum()
    useful = sum(job["runtime"] * job["cores"] for job, state in zip(jobs, done.state) if state == "done")
    assert summary["core_seconds"] - summary["core_seconds_wasted"] == approx(useful)
    sim.call("bhosts", "-l", "--from", results.path, "--at", "+6000")


def test_a_host_opens_again_when_a_suspended_job_that_filled_its_memory_is_lost(sim):
    text = pool(extra="memory = '8G'\nload_sched.mem = '2G'")
    events = event(10, "stop", job=1) + event(20, "down", duration=10, jobs="lost")
    assert sim.simulate(table({"memory": "7G"}, {"submit": 50}), text + events).starts == [0, 50]


@pytest.mark.parametrize("count, state", [(4, "rejected"), (5, "done")])
def test_a_resource_for_each_host_is_counted_on_the_hosts_that_there_are(sim, count, state):
    # 32 cores are at least the large host and four small ones.
    text = f"resources.lic = {{ count = {count}, per = 'host' }}\n" + pool("large", cores=16) + pool(count=8)
    results = sim.simulate(table({"cores": 32, "resources": "lic=1"}, {}), text, "backfill.policy=none")
    assert (results.jobs.state[0], results.starts[1]) == (state, 0)


def test_a_resource_for_each_host_is_counted_on_the_hosts_that_have_it(sim):
    text = "resources.lic = { count = 2, per = 'host', hosts = 'n' }\n" + pool("large", cores=16) + pool(count=8)
    results = sim.simulate(table({"cores": 16, "resources": "lic=1"}, {}), text, "backfill.policy=none")
    assert (results.jobs.state[0], results.starts[1]) == ("rejected", 0)
