import gzip
import random
import subprocess

import pandas
import pytest

from harness import FIXTURES, ROOT, pool

HEADER = "submit,runtime,limit,cores"


def test_none_lets_nobody_pass(sim):
    assert sim.simulate(f"{HEADER} / 0,100,100,3 / 1,10,10,4 / 2,5,5,1", pool(), "backfill.policy=none").starts == [
        0,
        100,
        110,
    ]


@pytest.mark.parametrize("third, start", [("2,5,98,1", 2), ("2,5,99,1", 110)])
def test_easy_lets_a_job_pass_if_its_limit_ends_by_the_shadow_time(sim, third, start):
    assert sim.simulate(f"{HEADER} / 0,100,100,3 / 1,10,10,4 / {third}", pool()).starts == [0, 100, start]


def test_spare_cores_count_every_job_that_ends_at_the_shadow_time_and_are_used_once(sim):
    jobs = f"{HEADER} / 0,100,100,3 / 0,100,100,3 / 1,10,10,7 / 2,500,500,1 / 2,500,500,1"
    assert sim.simulate(jobs, pool(count=2)).starts == [0, 0, 100, 2, 110]


def test_a_job_that_would_spoil_the_heads_host_goes_to_another(sim):
    results = sim.simulate(
        f"{HEADER},hosts / 0,100,100,3,1 / 0,900,900,2,1 / 1,10,10,4,1 / 2,500,500,1,", pool(count=2)
    )
    assert results.starts == [0, 0, 100, 2]
    assert results.shares(3) == {"n2": 1}


def test_the_promise_covers_memory(sim):
    jobs = f"{HEADER},memory / 0,100,100,1,6G / 1,10,10,1,7G / 2,500,500,1,2G / 3,500,500,1,1G"
    assert sim.simulate(jobs, pool(extra="memory = '8G'")).starts == [0, 100, 110, 3]


def test_a_slowed_job_is_judged_by_its_stretched_limit(sim):
    jobs = f"{HEADER},ghz / 0,100,100,3, / 1,10,10,4, / 2,5,60,1,1.0"
    assert sim.simulate(jobs, pool(), "applications.default.beta=1", "frequency.policy=requested").starts == [
        0,
        100,
        110,
    ]


def test_ends_come_before_starts_and_a_zero_length_job_brings_another_pass(sim):
    results = sim.run(FIXTURES / "swf-same-instant.swf")
    assert (results.summary["makespan_s"], results.series.cores_busy.max()) == (160, 8)


def test_a_job_held_to_its_begin_time_blocks_nobody_and_keeps_its_place(sim):
    jobs = f"{HEADER},begin / 0,10,10,4,50 / 1,100,100,4, / 2,10,10,4,"
    assert sim.simulate(jobs, pool(), "backfill.policy=none").starts == [101, 1, 111]


@pytest.fixture(scope="module")
def easy_floor(tmp_path_factory):
    program = tmp_path_factory.mktemp("floor") / "easy_floor"
    subprocess.run(["g++", "-O2", "-std=c++20", ROOT / "benchmarks/easy_floor.cpp", "-o", program], check=True)
    return lambda *arguments: [
        int(line.split(",")[1])
        for line in subprocess.run([program, *arguments], check=True, capture_output=True, text=True).stdout.split()[1:]
    ]


def waits(results):
    jobs = results.jobs
    return list(jobs.start_s - jobs.submit_s)


@pytest.mark.parametrize("placement", ["pack", "spread", "efficient"])
@pytest.mark.parametrize("backfill", ["none", "easy"])
def test_random_logs_full_of_ties_get_the_waits_of_easy_floor(sim, easy_floor, backfill, placement):
    rng = random.Random(5)
    lines = [
        f"{n} {rng.randrange(9000)} -1 {rng.randrange(30)} {rng.choice([1, 1, 2, 3, 5, 8, 13, 22])} -1 -1 1 "
        f"{rng.choice([-1, 10, 20, 40])} -1 1 1 1 1 {rng.randrange(2)} 1 -1 -1\n" * rng.choice([1, 1, 4])
        for n in range(1000)
    ]
    sim.write("a.swf", "".join(lines))
    scenario = sim.write("s.toml", "workload.trace = 'a.swf'" + pool("a", 3, 4) + pool("b", 2, 5))
    results = sim.run(scenario, "--set", f"backfill.policy={backfill}", "--set", f"placement.policy={placement}")
    assert waits(results) == easy_floor(sim.folder / "a.swf", "22", backfill)


@pytest.mark.parametrize("log, backfill", [("kth", "none"), ("kth-no-ties", "easy")])
def test_kth_gets_the_recorded_waits(sim, data, log, backfill):
    results = sim.run(data / f"schedules/{log}.swf.gz", "--set", f"backfill.policy={backfill}")
    recorded = pandas.read_csv(data / f"schedules/{log}.{backfill}.csv.gz")
    assert len(recorded) == 28481
    assert dict(zip(results.jobs.id, waits(results))) == dict(zip(recorded.id, recorded.wait_s))


def test_ricc_gets_the_waits_of_easy_floor(sim, data, easy_floor):
    log = sim.write("ricc.swf", gzip.decompress((data / "traces/RICC-2010-2.swf.gz").read_bytes()))
    assert waits(sim.run(log)) == easy_floor(sim.folder / log, "8192", "easy")
