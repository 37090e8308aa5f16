"""`schedule.turnaround`, on cases that can be worked out by hand."""

import pytest

from harness import pool, table

TURNAROUND = "schedule.turnaround = 30\n"
WHOLE = {"cores": 4}


@pytest.mark.parametrize("policy", ["easy", "none", "greedy", "conservative", "sge", "slurm", "lsf"])
def test_the_next_job_starts_that_long_after_an_end(sim, policy):
    run = sim.simulate(table(WHOLE, WHOLE, WHOLE), TURNAROUND + pool(), f"backfill.policy={policy}")
    assert run.starts == [0, 130, 260] and run.ends[-1] == 360


def test_other_cores_are_taken_at_once(sim):
    jobs = table({"cores": 2}, {"cores": 2, "submit": 110}, {"cores": 2, "submit": 110})
    assert sim.simulate(jobs, TURNAROUND + pool()).starts == [0, 110, 130]


def test_a_gpu_needs_it_too(sim):
    assert sim.simulate(table({"gpus": 1}, {"gpus": 1}), TURNAROUND + pool(extra="gpus = 1")).starts == [0, 130]


def test_no_job_takes_the_place_of_the_first_in_line_meanwhile(sim):
    jobs = table({"cores": 2, "limit": 100}, {**WHOLE, "limit": 100}, {"submit": 110, "limit": 500, "runtime": 500})
    assert sim.simulate(jobs, TURNAROUND + pool()).starts == [0, 130, 260]


def test_the_job_then_waits_for_a_cycle(sim):
    assert sim.simulate(table(WHOLE, WHOLE), TURNAROUND + "schedule.interval = 60\n" + pool()).starts == [0, 180]


def test_explain_names_it(sim):
    scenario = sim.scenario(table(WHOLE, WHOLE), TURNAROUND + pool())
    assert "schedule.turnaround" in sim.call("explain", 2, "--from", scenario).stdout
