"""Slurm's two schedulers and its choice of nodes, on cases that can be worked out by hand."""

import json

import pytest

from harness import OFF, event, pool, settings, table

SLURM = "[backfill]\npolicy = 'slurm'\n"
TWO_PARTITIONS = "[queues]\np.hosts = 'n[1-2]'\nq.hosts = 'n[2-3]'\n"


def job(cores=1, runtime=100, **more):
    return {"cores": cores, "runtime": runtime, "limit": runtime, "user": "ada", "queue": "p", **more}


# On three nodes of four cores, the second of these waits until 1,000 s, and holds all nodes from 960 s on.
BLOCKED = [job(4, 1000), job(12)]


def run(sim, jobs, *keys, hosts=3, text=""):
    return sim.simulate(table(*jobs), pool(count=hosts) + SLURM + text, *keys)


def starts(sim, jobs, *keys, **more):
    return run(sim, jobs, *(f"backfill.{key}" for key in keys), **more).starts


@pytest.mark.parametrize("keys, expected", [([], [0, 3, 10]), (["batch_sched_delay=20"], [0, 20, 20])])
def test_submits_bring_a_pass_only_every_batch_sched_delay(sim, keys, expected):
    assert starts(sim, [job(submit=time) for time in (0, 1, 10)], *keys) == expected


@pytest.mark.parametrize("keys, expected", [([], 3), (["epilog=true"], 1), (["epilog=true", "defer=true"], 3)])
def test_only_the_end_of_an_epilog_brings_a_pass_at_once(sim, keys, expected):
    assert starts(sim, [job(12, 1), job(12)], *keys) == [0, expected]


@pytest.mark.parametrize(
    "keys, first, later",
    [
        (["default_queue_depth=3"], 4, 30),
        (["default_queue_depth=3", "scheduler_type=builtin"], 4, 60),
        (["default_queue_depth=3", "scheduler_type=builtin", "sched_interval=45"], 4, 45),
        (["partition_job_depth=2"], 2, 30),
    ],
)
def test_jobs_beyond_the_depth_wait_for_a_full_pass_or_for_backfill(sim, keys, first, later):
    assert starts(sim, [job()] * 8, *keys) == [0] * first + [later] * (8 - first)


@pytest.mark.parametrize(
    "keys, expected",
    [
        ([], [30, 30]),
        (["bf_interval=10"], [10, 10]),
        (["scheduler_type=builtin"], [1100, 1100]),
        (["bf_max_job_start=1"], [30, 60]),
        (["bf_max_job_test=2", "bf_node_space_size=9"], [30, 60]),
        (["bf_max_job_part=2"], [30, 60]),
        (["bf_max_job_user=1"], [1100, 30]),
        (["bf_max_job_user_part=1"], [1100, 30]),
        (["bf_max_job_assoc=1"], [1100, 30]),
        (["bf_node_space_size=1"], [1100, 1100]),
        (["bf_min_age_reserve=500"], [0, 0]),
    ],
)
def test_small_jobs_behind_a_blocked_one_start_as_backfill_allows(sim, keys, expected):
    assert starts(sim, BLOCKED + [job(), job(user="bo")], *keys) == [0, 1000] + expected


@pytest.mark.parametrize(
    "keys, expected",
    [([], [1000, 1100]), (["bf_window=10"], [2030, 30]), (["bf_window=10m"], [2030, 30])],
)
def test_a_job_beyond_the_window_is_overtaken(sim, keys, expected):
    assert starts(sim, BLOCKED + [job(1, 2000)], *keys)[1:] == expected


@pytest.mark.parametrize("resolution, expected", [(60, 1100), (10, 30)])
def test_a_reservation_begins_at_a_multiple_of_the_resolution(sim, resolution, expected):
    assert starts(sim, BLOCKED + [job(1, 950)], f"bf_resolution={resolution}")[2] == expected


@pytest.mark.parametrize("keys, expected", [([], 30), (["bf_window_linear=30"], 4900)])
def test_ends_are_taken_in_batches_that_double(sim, keys, expected):
    """Three nodes are free at 4,800 s, but the batch that has that end reaches to the one at 5,400 s."""
    running = [job(4, 600), job(4, 4800), job(4, 5400)]
    jobs = running + [job(12, hosts=3), job(4, 5000)]
    assert starts(sim, jobs, *keys, "sched_interval=1d", hosts=4)[4] == expected


# The second and third wait for n1 and for n2 and n3. The fourth fits n3 now, and would delay the third.
TWO_WAIT = [job(8, 1000), job(4, 500, queue="one"), job(8, 500, queue="q"), job(1, 5000, queue="q")]
THREE_PARTITIONS = "[queues]\np.hosts = 'n[1-2]'\nq.hosts = 'n[2-3]'\none.hosts = 'n1'\n"


def test_every_waiting_job_gets_a_reservation(sim):
    assert starts(sim, TWO_WAIT, text=THREE_PARTITIONS) == [0, 1000, 1000, 1500]


@pytest.mark.parametrize("keys, expected", [([], 1240), (["bf_job_part_count_reserve=1"], 30)])
def test_reservations_can_be_limited_in_each_partition(sim, keys, expected):
    """The first to wait needs a GPU, and so reserves only g1."""
    jobs = [job(4, 1000, gpus=1), job(4, 120, gpus=1), job(8, 120), job(1, 5000)]
    assert starts(sim, jobs, *keys, hosts=1, text=pool("g", extra="gpus = 1"))[3] == expected


@pytest.mark.parametrize("keys, expected", [([], 1100), (["bf_max_job_array_resv=0"], 30)])
def test_reservations_can_be_limited_in_each_array(sim, keys, expected):
    assert starts(sim, [job(4, 1000, id=1), job(12, id=2, task=1), job(1, 5000, id=3)], *keys)[2] == expected


@pytest.mark.parametrize("keys, expected", [([], [5000, 0]), (["bf_licenses=true"], [1000, 1100])])
def test_a_job_that_lacks_licences_holds_nothing_by_default(sim, keys, expected):
    jobs = [job(1, 1000, resources="l=1"), job(resources="l=2"), job(1, 5000, resources="l=1")]
    assert starts(sim, jobs, *keys, text="[resources]\nl = 2\n")[1:] == expected


def test_a_blocked_partition_withdraws_its_nodes_from_the_others(sim):
    jobs = [job(4, 1000), job(8), job(4, queue="q"), job(4, queue="q")]
    result = run(sim, jobs, "backfill.scheduler_type=builtin", text=TWO_PARTITIONS)
    assert result.starts == [0, 1000, 0, 100] and result.all_shares[2:] == [{"n3": 4}] * 2


def test_a_job_in_several_partitions_starts_in_the_one_where_it_fits(sim):
    text = "[queues]\np = { hosts = 'n1', priority = 5 }\nq.hosts = 'n[2-3]'\n"
    result = run(sim, [job(4), job(4, queue="p,q"), job(4, queue="p,q", submit=500)], text=text)
    assert result.starts == [0, 0, 500] and list(result.jobs.queue) == ["p", "q", "p"]


def test_a_job_at_a_limit_blocks_no_other(sim):
    jobs = [job(4), job(4), job(4, user="bo")]
    assert starts(sim, jobs, "scheduler_type=builtin", text="[quotas.each]\njobs = 1\n") == [0, 100, 0]


def test_the_parts_of_a_heterogeneous_job_start_together_in_a_backfill_cycle(sim):
    parts = [job(4, id=2, task=part, heterogeneous=True) for part in (1, 2)]
    assert starts(sim, [job(8, 100, id=1), *parts]) == [0, 101, 101]


def test_a_job_that_names_a_reservation_waits_for_it_and_runs_there(sim):
    text = "[[reservations]]\nname = 'course'\nhosts = 'n3'\nfrom = '+500'\nto = '+900'\n"
    result = run(sim, [job(4, reservation="course"), job(12, 600)], text=text)
    assert result.starts == [500, 900] and result.shares(0) == {"n3": 4}


@pytest.mark.parametrize(
    "queue, expected",
    [("default_memory = '4G'", 2), ("default_host_memory = '2G'", 4), ("default_host_memory = 'all'", 1)],
)
def test_default_memory_limits_the_jobs_on_a_node(sim, queue, expected):
    text = pool(cores=8, extra="memory = '8G'") + SLURM + f"[queues.p]\n{queue}\n"
    assert sim.simulate(table(*[job()] * 8), text).starts.count(0) == expected


def hosts_taken(sim, jobs, text, *keys):
    return sim.simulate(table(*jobs), text + SLURM, *keys).all_shares


def test_the_lowest_weight_goes_first(sim):
    assert hosts_taken(sim, [job(6)], pool("a", extra="weight = 9") + pool("b", extra="weight = 2")) == [
        {"a1": 2, "b1": 4}
    ]


def test_the_smallest_run_of_nodes_that_is_enough_is_taken(sim):
    assert hosts_taken(sim, [job(8)], pool(count=6) + event(0, "close", "n4")) == [{"n5": 4, "n6": 4}]


@pytest.mark.parametrize(
    "keys, expected", [([], "n1"), (["placement.lln=p"], "n2"), (["placement.pack_serial_at_end=true"], "n3")]
)
def test_a_serial_job_takes_the_tightest_node_unless_told_otherwise(sim, keys, expected):
    assert hosts_taken(sim, [job(2), job()], pool(count=3), "placement.policy=slurm", *keys)[1] == {expected: 1}


def test_a_sleeping_node_goes_after_all_others(sim):
    text = pool("a", extra=OFF) + pool("b", extra="weight = 9") + "[sleep]\npolicy = 'idle_timeout'\nafter = 10\n"
    assert hosts_taken(sim, [job(4, 1), job(submit=500)], text) == [{"a1": 4}, {"b1": 1}]


@pytest.mark.parametrize(
    "number, at, reason, expected_start",
    [(2, 5, "Resources", 1000), (3, 5, "Priority", None), (4, 5, "Dependency", None), (5, 5, "BeginTime", None)],
)
def test_explain_gives_slurms_reason(sim, number, at, reason, expected_start):
    jobs = BLOCKED + [job(12, 90_000), job(after=1), job(begin=400)]
    scenario = sim.scenario(table(*jobs), pool(count=3) + SLURM + "bf_window = '1010s'\n")
    arguments = ["explain", number, "--from", scenario, "--at", f"+{at}"]
    shown = json.loads(sim.call(*arguments, "--json").stdout)
    assert (shown["slurm_reason"], shown["expected_start_s"]) == (reason, expected_start)
    assert f"(Slurm: {reason})" in sim.call(*arguments).stdout


def test_explain_gives_no_reason_of_slurms_under_another_policy(sim):
    assert "Slurm" not in sim.call("explain", 2, "--from", sim.scenario(table(*BLOCKED), pool(count=3))).stdout


@pytest.mark.parametrize(
    "key, message",
    [("bf_interval=0", "under a second"), ("bf_max_job_test=0", "bf_max_job_test"), ("bf_windw=3", "bf_window")],
)
def test_a_bad_parameter_is_refused(sim, key, message):
    assert message in sim.error("run", sim.scenario(table(job()), pool() + SLURM), *settings([f"backfill.{key}"]))


def part(task, **more):
    return job(4, id=2, task=task, heterogeneous=True, **more)


def test_the_part_with_fewer_nodes_to_choose_from_chooses_first(sim):
    text = pool("g", extra="gpus = 1") + pool("c") + SLURM
    assert sim.simulate(table(part(1), part(2, gpus=1)), text).starts == [30, 30]


def test_the_parts_wait_until_there_are_licences_for_all(sim):
    jobs = [job(4, 1000, id=1, resources="l=1"), part(1, resources="l=1"), part(2, resources="l=1")]
    assert starts(sim, jobs, text="[resources]\nl = 2\n")[1:] == [1001, 1001]


def test_of_sleeping_nodes_the_lightest_wakes(sim):
    text = pool("a", extra="weight = 10") + OFF + pool("b", extra="weight = 1") + OFF + SLURM
    done = sim.simulate(table(job(1, 10), job(submit=1000)), text + "[sleep]\npolicy = 'idle_timeout'\nafter = 60\n")
    assert done.shares(1) == {"b1": 1}
