"""Hosts that sleep, against arithmetic."""

import pytest
from pytest import approx

from harness import OFF, pool, table

FULL = {"cores": 4}
TWO = table(FULL, {**FULL, "submit": 1000})


def sleepy(count=1, sleep="policy = 'idle_timeout'\nafter = 60", extra=""):
    return pool(count=count, extra=OFF + extra) + f"[sleep]\n{sleep}\n"


def changes(results, host=0):
    rows = results.host_states
    rows = rows[(rows.first_host <= host) & (host < rows.first_host + rows.host_count)]
    return list(zip(rows.time_s, rows.power_state))


def test_one_host_between_two_jobs(sim):
    results = sim.run(sim.scenario(TWO, sleepy()), "--audit")
    summary = results.summary
    assert results.starts == [0, 1100]
    assert summary["energy_j"] == approx(90_300) == summary["audit_energy_j"]
    assert [summary[f"energy_{part}_j"] for part in ("jobs", "idle", "sleep", "transition")] == [
        60000,
        6000,
        8300,
        16000,
    ]
    assert (summary["power_cycles"], summary["jobs_boot_delayed"], summary["boot_wait_s"]) == (1, 1, 100)
    assert changes(results) == [(160, "suspending"), (170, "off"), (1000, "resuming"), (1100, "on")]
    series = results.series
    assert [(series[f"hosts_{how}"] * series.duration_s).sum() for how in ("awake", "asleep")] == [260, 830]


def test_a_job_that_arrives_in_mid_shutdown_waits_for_both_transitions(sim):
    assert sim.simulate(table(FULL, {**FULL, "submit": 164}), sleepy()).starts == [0, 270]


def test_a_failed_resume_takes_both_transitions_again(sim):
    results = sim.simulate(TWO, sleepy(), "hosts.n.states.off.resume_failure=1")
    assert (results.starts, changes(results)[-2]) == ([0, 1210], (1100, "restarting"))
    assert (results.summary["resumes_failed"], results.summary["energy_transition_j"]) == (1, approx(32000))


def test_awake_hosts_come_first_and_only_as_many_wake_as_are_needed(sim):
    jobs = table({"runtime": 5000}, {"cores": 3, "submit": 1000}, {"cores": 5, "submit": 2000}, {"submit": 2010})
    results = sim.simulate(jobs, sleepy(4))
    assert (results.starts, results.summary["power_cycles"]) == ([0, 1000, 2100, 2010], 1)


@pytest.mark.parametrize("backfill", ["easy", "none", "conservative"])
def test_hosts_wake_ahead_of_a_reservation(sim, backfill):
    results = sim.simulate(
        table({**FULL, "runtime": 1000}, {"cores": 12, "submit": 500}), sleepy(3), f"backfill.policy={backfill}"
    )
    assert (results.starts, changes(results, 1)[-2:]) == ([0, 1000], [(900, "resuming"), (1000, "on")])


@pytest.mark.parametrize("backfill", ["easy", "conservative"])
@pytest.mark.parametrize("limit, start", [(400, 600), (401, 1100)])
def test_backfill_counts_the_boot(sim, backfill, limit, start):
    jobs = table(
        {**FULL, "runtime": 1000, "limit": 1000},
        {"cores": 8, "submit": 500, "limit": 100},
        {"submit": 500, "limit": limit},
    )
    assert sim.simulate(jobs, sleepy(2), f"backfill.policy={backfill}").starts == [0, 1000, start]


def test_spare_hosts_stay_awake_and_are_replaced(sim):
    jobs = table({}, {**FULL, "submit": 1000, "runtime": 500}, {**FULL, "submit": 1200})
    assert sim.simulate(jobs, sleepy(4), "sleep.keep_awake=1").starts == [0, 1000, 1200]


def test_break_even_gives_the_published_212_seconds_for_taurus(sim):
    results = sim.simulate(table({}, {"submit": 1000}), "hosts.n.preset = 'taurus'\nsleep.policy = 'break_even'")
    assert changes(results)[0] == (approx(100 + (616 + 18966 - 9.75 * 157.6) / (95 - 9.75)), "suspending")


def test_lsf_sleeps_within_its_window_and_wakes_when_that_ends(sim):
    lsf = "policy = 'lsf'\nhosts = 'n2'\ntime_window = '1:00-2:00'\nmin_idle_time = 10"
    results = sim.simulate(table({"runtime": 9000}), sleepy(3, lsf))
    assert changes(results, 1) == [(3600, "suspending"), (3610, "off"), (7200, "resuming"), (7300, "on")]
    assert changes(results, 2) == []


def test_lsfs_cycle_time_parts_two_changes(sim):
    results = sim.simulate(table(FULL, {**FULL, "submit": 200}, {"submit": 2000}), sleepy(1, "policy = 'lsf'"))
    assert (results.starts[1], changes(results)[4]) == (100 + 300 + 100, (500 + 300, "suspending"))


def test_slurms_rates_and_exclusions(sim):
    slurm = "policy = 'slurm'\nsuspend_time = 100\nsuspend_rate = 1\nresume_rate = 2\n"
    slurm += "suspend_exc_nodes = ['n1', 'n[2-3]:1']"
    results = sim.simulate(table({}, {"cores": 20, "submit": 1000}), sleepy(5, slurm))
    assert [changes(results, host)[:1] for host in range(5)] == [
        [],
        [(100, "suspending")],
        [],
        [(160, "suspending")],
        [(220, "suspending")],
    ]
    assert results.starts[1] == 1000 + 2 * 30 + 100


@pytest.mark.parametrize(
    "text, cause",
    [
        (pool() + "[sleep]\npolicy = 'idle_timeout'", "needs a sleep state"),
        (sleepy() + "state = 'nap'", "needs a sleep state"),
        (sleepy(1, "policy = 'lsf'\ntime_window = '25:00-1:00'"), "malformed window '25:00-1:00'"),
        (sleepy(1, "policy = 'lsf'\ntime_window = '1:2:00-3:00'"), "malformed window"),
        (sleepy(1, "policy = 'lsf'\nhosts = 'n9'"), "'n9'"),
        (sleepy(extra="states.nap = { watts = 1, up_joules = 5 }"), "takes no time"),
    ],
)
def test_bad_settings_are_errors(sim, text, cause):
    assert cause in sim.error("run", sim.scenario(TWO, text))


def test_hosts_wake_ahead_of_a_grid_engine_reservation_when_no_other_job_waits(sim):
    jobs = table({**FULL, "runtime": 1000, "limit": 1000}, {"cores": 12, "submit": 500, "reserve": 1})
    backfill = "backfill={ policy = 'sge', max_reservation = 1, duration_offset = 0 }"
    assert sim.simulate(jobs, sleepy(3), backfill).starts == [0, 1000]
