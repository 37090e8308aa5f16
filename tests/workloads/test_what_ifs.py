"""The what-ifs of [workload]."""

import json
import random

import pytest
from pytest import approx

from harness import OFF, busy_jobs, event, pool, settings, table

DAY, WEEK = 86400, 7 * 86400
# By the record, at 100: 1 is over, 2 has run for 60 of its 100 s, and 3 is queued.
HISTORY = table(
    {"submit": 0, "start": 0, "runtime": 40, "cores": 4, "user": "ada", "limit": 50},
    {"submit": 20, "start": 40, "cores": 4, "user": "ada", "limit": 150},
    {"submit": 10, "start": 140, "runtime": 10, "cores": 4, "user": "bo", "priority": 9, "limit": 10},
    {"submit": 110, "start": 150, "runtime": 30, "cores": 4, "user": "cy", "limit": 30},
)
WARM = ["workload.from=+100", "workload.warm_start=true"]


def work(jobs):
    return (jobs.recorded_runtime_s * jobs.cores).sum()


@pytest.mark.parametrize("priority", ["fifo", "shortest", "sge", "maui", "lsf", "slurm"])
def test_a_warm_start_has_the_jobs_then_running_and_queued(sim, priority):
    results = sim.simulate(HISTORY, pool(), *WARM, f"priority.policy={priority}")
    jobs = results.jobs
    assert (list(jobs.id), list(jobs.carried), list(jobs.submit_s)) == ([2, 3, 4], [1, 2, 0], [100, 100, 110])
    assert (results.starts[0], results.ends[0], jobs.limit_s[0]) == (100, 140, 90)
    assert results.summary["energy_j"] == 300 * 80 and results.summary["jobs_carried"] == 2


def test_jobs_that_were_carried_in_are_no_part_of_the_waits(sim):
    assert sim.simulate(HISTORY, pool(), WARM[0], "workload.warm_start=false").summary["wait_mean_s"] == 0
    results = sim.simulate(HISTORY, pool(), *WARM)
    assert (results.summary["wait_mean_s"], results.summary["response_mean_s"]) == (40, 70)
    compared = json.loads(sim.call("compare", "--json", results.path, results.path).stdout)
    assert [user["name"] for user in compared["users"]] == ["cy"]


@pytest.mark.parametrize(
    "keys, ids",
    [
        (["keep={ users = 'a*' }"], [1, 2]),
        (["keep={ users = 'ada', min_cores = 2 }"], [2]),
        (["keep=[{ names = 'vasp*' }, { max_runtime = '1m' }]"], [2, 3]),
        (["drop={ queues = ['q'] }"], [1, 3]),
        (["keep={ max_cores = 2 }", "drop={ min_runtime = 101 }"], [1, 3]),
    ],
)
def test_filters(sim, keys, ids):
    jobs = table(
        {"user": "ada"},
        {"user": "ada", "cores": 2, "runtime": 200, "name": "vasp6", "queue": "q"},
        {"user": "bo", "runtime": 60},
    )
    results = sim.simulate(jobs, pool(), *[f"workload.{key}" for key in keys])
    assert list(results.jobs.id) == ids and results.summary["records_skipped"] == 3 - len(ids)


@pytest.mark.parametrize("load", [0.5, 1.3, 2, 3.7])
@pytest.mark.parametrize(
    "trace", ["schedules/kth.swf.gz", "traces/NASA-iPSC-1993-3.1-cln.swf.gz", "traces/RICC-2010-2.swf.gz"]
)
def test_load_multiplies_the_core_time_of_real_traces(sim, data, trace, load):
    before, after = (sim.inspect(data / trace, "--set", f"workload.load={factor}") for factor in (1, load))
    assert after["core_seconds"] == approx(load * before["core_seconds"], rel=0.001)


def test_load_keeps_the_originals_and_copies_whole_weeks_of_a_user_to_a_week_nearby(sim):
    rng = random.Random(1)
    rows = [
        {"submit": at, "runtime": 100 + number, "user": rng.choice("abcd")}
        for number, at in enumerate([0, *sorted(rng.sample(range(1, 8 * WEEK), 400))])
    ]
    runs = [sim.simulate(table(*rows), pool(), "workload.load=1.5", f"seed={seed}").jobs for seed in (1, 1, 2)]
    assert runs[0].equals(runs[1]) and not runs[0].id.equals(runs[2].id)
    jobs = runs[0].set_index("id")
    assert jobs.submit_s.max() == rows[-1]["submit"] and work(jobs) == approx(
        1.5 * work(jobs[jobs.index < 1000]), rel=0.01
    )
    copies = jobs[jobs.index > 1000]
    originals = jobs.loc[copies.index - 1000]
    assert len(jobs) - len(copies) == len(rows) and list(copies.user) == list(originals.user)
    moved = originals.assign(weeks=(copies.submit_s.values - originals.submit_s.values) / WEEK)
    assert set(moved.weeks) <= {-2, -1, 1, 2}
    assert (moved.groupby(["user", moved.submit_s // WEEK]).weeks.nunique() == 1).all()


def test_a_load_that_cannot_be_reached_is_warned_of(sim):
    assert "give 1.00" in sim.simulate(table({}), pool(), "workload.load=1.3").stderr


def test_repeating_keeps_weekdays_dependencies_and_begin_times(sim):
    jobs = table({"begin": 50}, {"after": 1}, {"submit": WEEK - 3600})
    results = sim.simulate(jobs, pool(), "workload.repeat=2")
    assert list(results.jobs.id) == [1, 2, 3, 11, 12, 13]
    assert results.starts == [50, 150, WEEK - 3600, WEEK + 50, WEEK + 150, 2 * WEEK - 3600]
    assert sim.simulate(table({}), pool(), "workload.repeat=3", "workload.repeat_every=1h").starts == [0, 3600, 7200]


def test_traces_of_other_times_are_laid_over_each_other(sim):
    sim.write("old.csv", table({"submit": 1000, "user": "ada"}))
    sim.write("older.csv", table({"submit": 500, "user": "ada"}))
    sim.write("new.csv", table({"submit": 50 * WEEK + 10, "user": "ada"}))
    traces = (
        "['new.csv', { path = 'old*.csv', shift = 'auto', user_prefix = 'x-' }, { path = 'new.csv', shift = '-1d' }]"
    )
    jobs = sim.run(sim.write("s.toml", f"workload.trace = {traces}\n" + pool())).jobs
    assert list(jobs.submit_s - 50 * WEEK) == [10 - DAY, 10, 500, 1000]
    assert list(jobs.user) == ["ada", "ada", "x-ada", "x-ada"]


def test_scaling_run_times_scales_limits_too(sim):
    jobs = sim.simulate(table({"limit": 300}), pool(), "workload.scale_runtime=1.5").jobs
    assert (jobs.end_s[0], jobs.limit_s[0]) == (150, 450)


def test_scaling_sizes_is_right_on_average_and_keeps_shapes(sim):
    cores = sim.simulate(table(*[{}] * 2000), pool(count=9), "workload.scale_cores=1.25").jobs.cores
    assert set(cores) == {1, 2} and cores.mean() == approx(1.25, abs=0.03)
    results = sim.simulate(
        table({"cores": 4, "hosts": 2}, {"cores": 2, "hosts": 1}), pool(count=9), "workload.scale_cores=2"
    )
    assert [sorted(shares.values()) for shares in results.all_shares] == [[2, 2, 2, 2], [4]]


@pytest.mark.parametrize(
    "key, limit", [("limit_slack=0", 100), ("limit_slack=0.5", 200), ("limit_slack=2", 500), ("limit_factor=4", 400)]
)
def test_the_quality_of_limits(sim, key, limit):
    assert sim.simulate(table({"limit": 300}), pool(), f"workload.{key}").jobs.limit_s[0] == limit


# ada thinks for 20 s after her first job, sends a third 5 s after the second, and comes back the next day.
SESSION = table(
    {"user": "ada", "start": 0},
    {"user": "ada", "submit": 120, "start": 120},
    {"user": "ada", "submit": 125, "start": 125},
    {"user": "bo", "submit": 150, "start": 150},
    {"user": "ada", "submit": DAY, "start": DAY},
)


@pytest.mark.parametrize(
    "speed, submits, delay",
    [(1, {2: 120, 3: 125}, 0), (0.5, {2: 220, 3: 225}, 40), (2, {2: 70, 3: 75}, -20)],
)
def test_with_feedback_a_submit_follows_the_users_last_end(sim, speed, submits, delay):
    results = sim.simulate(SESSION, pool(), "workload.feedback=true", f"hosts.n.speed={speed}")
    assert dict(zip(results.jobs.id, results.jobs.submit_s)) == {1: 0, 4: 150, 5: DAY, **submits}
    assert results.jobs.submit_s.is_monotonic_increasing and results.summary["submit_delay_mean_s"] == delay
    explained = json.loads(sim.call("explain", 2, "--json", "--from", results.path).stdout)
    assert (explained["id"], explained["submit_s"]) == (2, submits[2])


def test_feedback_thinks_from_the_recorded_end_when_run_times_are_scaled(sim):
    jobs = sim.simulate(SESSION, pool(), "workload.feedback=true", "workload.scale_runtime=2").jobs
    assert jobs.set_index("id").submit_s[2] == 220


@pytest.mark.parametrize("first", [{"cores": 99}, {"attribute": "never"}])
def test_a_job_that_never_runs_does_not_silence_its_user(sim, first):
    results = sim.simulate(table(first, {"submit": 120}), pool(), "workload.feedback=true")
    assert results.jobs.state[1] == "done" and results.starts[1] == 20


def test_events_find_their_job_when_feedback_has_changed_the_order(sim):
    text = pool() + event(230, "stop", job=2) + event(250, "continue", job=2)
    jobs = sim.simulate(SESSION, text, "workload.feedback=true", "hosts.n.speed=0.5").jobs.set_index("id")
    assert list((jobs.end_s - jobs.start_s)[[2, 3, 4]]) == [220, 200, 200]


@pytest.mark.parametrize("seed", range(6))
def test_all_what_ifs_compose(sim, seed):
    keys = [
        "from=+2000",
        "warm_start=true",
        "drop={ users = 'c' }",
        "scale_runtime=1.2",
        "repeat=2",
        "load=1.4",
        "limit_slack=0.5",
        "shake=10",
        "feedback=true",
    ]
    text = f"priority.policy = '{['fifo', 'sge', 'slurm'][seed % 3]}'\nsleep.policy = 'idle_timeout'\n" + pool(
        count=4, extra=OFF
    )
    results = sim.simulate(busy_jobs(seed), text, *[f"workload.{key}" for key in keys])
    plain = sim.simulate(busy_jobs(seed), text, "workload.from=+2000", "workload.warm_start=false").jobs
    jobs = results.jobs
    own = jobs[jobs.carried == 0] if "carried" in jobs else jobs
    assert work(own) == approx(1.2 * 2 * 1.4 * work(plain[plain.user != "c"]), rel=0.01)
    assert jobs.id.is_unique and jobs.submit_s.is_monotonic_increasing and (jobs.start_s >= jobs.submit_s).all()
    assert list(jobs.end_s - jobs.start_s) == approx(list(jobs.recorded_runtime_s))
    sim.call("bhosts", "--from", results.path)


@pytest.mark.parametrize(
    "keys, message",
    [
        (["warm_start=true"], "needs workload.from"),
        (["load=0"], "workload.load"),
        (["keep={ user = 'ada' }"], "'users'"),
        (["keep={ users = 'nobody' }"], "leave no job"),
        (["drop={}"], "is empty"),
        (["max_think=1h"], "needs workload.feedback"),
        (["limit_slack=1", "limit_factor=2"], "both"),
        (["repeat=1000000"], "50,000,000"),
        (["repeat=20", "repeat_every=999y"], "9998"),
        (["trace=[{ path = 'jobs.csv', shift = 'auto' }]"], "every trace"),
    ],
)
def test_bad_what_ifs(sim, keys, message):
    assert message in sim.error("run", sim.scenario(busy_jobs(1), pool()), *settings(f"workload.{key}" for key in keys))
