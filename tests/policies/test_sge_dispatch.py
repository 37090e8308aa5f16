"""Grid Engine's cycles, its order of hosts and its subordinate queues, on cases that can be worked out by hand."""

import pytest

from harness import pool, table

SGE = "[placement]\npolicy = 'sge'\n"


@pytest.mark.parametrize(
    "keys, expected",
    [
        ([], [0, 30, 60]),
        (["flush_submit_sec=2"], [2, 7, 37]),
        (["flush_finish_sec=3"], [0, 4, 17]),
    ],
)
def test_a_flush_brings_the_next_cycle_forward(sim, keys, expected):
    submit = 2 if "flush_finish_sec=3" in keys else 5
    jobs = [{"cores": 4, "runtime": 1}] + [{"cores": 4, "runtime": 10, "submit": submit}] * 2
    run = sim.simulate(table(*jobs), pool(), "schedule.interval=30", *(f"schedule.{key}" for key in keys))
    assert run.starts == expected


def test_a_flush_needs_an_interval(sim):
    assert "interval" in sim.error("run", sim.scenario(table({}), "schedule.flush_submit_sec = 1\n" + pool()))


@pytest.mark.parametrize(
    "keys, expected",
    [
        ([], ["n1", "n2", "n1"]),
        (["job_load_adjustments=NONE"], ["n1", "n1", "n1"]),
        (["load_adjustment_decay_time=0"], ["n1", "n1", "n1"]),
        (["load_formula=slots"], ["n1", "n1", "n1"]),
        (["load_formula=-slots", "job_load_adjustments=NONE"], ["n1", "n2", "n1"]),
        (["queue_sort_method=seqno", "seq_no={ 'q' = 5, 'q@n2' = 1 }"], ["n2", "n2", "n2"]),
        (["seq_no={ 'q' = 5, 'q@n2' = 1 }"], ["n2", "n1", "n2"]),
    ],
)
def test_hosts_go_by_load_or_by_sequence_number(sim, keys, expected):
    run = sim.simulate(table(*[{"queue": "q"}] * 3), pool(count=2) + SGE, *(f"placement.{key}" for key in keys))
    assert [host for shares in run.all_shares for host in shares] == expected


@pytest.mark.parametrize("submit, keys, host", [(30, [], "n1"), (50, [], "n2"), (30, ["load_report_time=20"], "n2")])
def test_a_jobs_load_shows_only_after_the_next_report(sim, submit, keys, host):
    keys = ["job_load_adjustments=NONE", *keys]
    run = sim.simulate(table({}, {"submit": submit}), pool(count=2) + SGE, *(f"placement.{key}" for key in keys))
    assert run.shares(1) == {host: 1}


def test_an_unknown_load_value_is_refused(sim):
    assert "swap_used" in sim.error("run", sim.scenario(table({}), pool() + SGE + "load_formula = 'cpu+swap_used'"))


SUBORDINATE = "[queues]\nlow.priority = 0\nhigh = { priority = 1, subordinate_list = { low = 2 } }\n"


@pytest.mark.parametrize("cores, end", [(1, 100), (2, 150)])
def test_a_queue_is_suspended_once_the_higher_one_uses_enough_slots(sim, cores, end):
    jobs = [{"queue": "low"}, {"queue": "high", "submit": 10, "runtime": 50, "cores": cores}]
    assert sim.simulate(table(*jobs), pool() + SUBORDINATE).ends == [end, 60]


def test_a_suspended_queue_starts_no_job_on_that_host(sim):
    jobs = table({"queue": "high", "cores": 2}, {"queue": "low"})
    assert sim.simulate(jobs, pool() + SUBORDINATE).starts == [0, 100]
    assert sim.simulate(jobs, pool(count=2) + SUBORDINATE).all_shares == [{"n1": 2}, {"n2": 1}]


@pytest.mark.parametrize("queues", ["", "[queues.q]\n"])
@pytest.mark.parametrize("named", ["q@n3", "q@N3.example.org", "*@n3", "q@*3", "q@@last"])
def test_a_job_keeps_to_the_host_that_it_names(sim, queues, named):
    text = pool(count=3) + "[host_groups]\nlast.hosts = 'n3'\n" + queues
    run = sim.simulate(table(*[{"queue": named, "cores": 4}] * 2), text)
    assert run.starts == [0, 100] and run.all_shares == [{"n3": 4}] * 2


def test_a_named_host_that_the_scenario_lacks_stands_for_any(sim):
    scenario = sim.scenario(table({"queue": "q@gone"}), pool())
    assert sim.run(scenario).starts == [0] and "gone" in sim.call("run", scenario).stdout
