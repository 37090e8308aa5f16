"""With beta 0.1, a job of 100 s on a host of pool() takes 30,000 J at 2 GHz, and 110 s and 15,400 J at 1 GHz."""

import json
import math
import statistics

import pytest
from pytest import approx

from harness import pool
from listing import import_tags, listing

SAVING = (
    pool(count=4)
    + "[applications.default]\nbeta = 0.1\n[frequency]\npolicy = 'minimize_energy'\nthreshold_runtime_var = 20\n"
)
NAMED = "submit,runtime,cores,user,energy_tag,energy_policy,exit_status,limit"


def test_a_tag_is_created_at_the_default_frequency_and_then_used(sim):
    jobs = f"{NAMED} / 0,100,8,ada,md,create / 50,100,4,ada,md,minimize_energy / 100,200,4,bo,ada.md,minimize_energy"
    results = sim.simulate(jobs, SAVING, "frequency.policy=requested")
    assert list(results.jobs.ghz) == [2, 2, 1]
    user = results.jobs.iloc[2]
    assert (user.end_s, user.energy_j, user.predicted_runtime_s, user.predicted_energy_j) == approx(
        (320, 30800, 220, 30800)
    )
    assert math.isnan(results.jobs.predicted_runtime_s[0])
    assert results.tags.values.tolist() == [
        ["ada", "md", 1, "simulated", 1, 2, 1, approx(110), approx(15400)],
        ["ada", "md", 1, "simulated", 1, 2, 2, 100, 30000],
    ]
    assert results.summary["tag_coverage"] == 800 / 2000 and "Only 40.0% of core time" in results.stderr
    [tag] = json.loads(sim.call("bentags", "--from", results.path, "ada.md", "--json").stdout)
    assert [row["power_w"] for row in tag["rows"]] == approx([300, 140])


def test_the_first_job_to_succeed_supplies_the_tag(sim):
    rows = [
        "0,10,1,ada,md,create,1",
        "0,99,1,ada,md,create,0,20",
        "0,0,1,ada,md,create",
        "0,30,1,bo,ada.md,create",
        "0,35,1,ada,md,minimize_energy",
        "0,50,1,ada,md,create",
        "0,40,1,ada,md,create",
        "60,5,1,ada,md,create",
    ]
    results = sim.simulate(" / ".join([NAMED, *rows]), SAVING, "workload.overrun=kill")
    assert set(results.tags.job_id) == {7} and set(results.jobs.ghz) == {2}
    assert "only for themselves" in results.stderr


KEYED = "submit,runtime,cores,user,name,queue / 0,9,1,ada,run_12.sh,q / 9,9,1,ada,run_13.sh,q"
KEYED += " / 9,9,2,bo,,all.q / 9,9,1,bo,4711,7"


@pytest.mark.parametrize(
    "key, tags",
    [
        ([], ["ada.run__sh", "ada.run__sh", "bo.all_q", "bo.7"]),
        (["tags.key=user"], ["ada.default", "ada.default", "bo.default", "bo.default"]),
        (["tags.key=['queue','cores']"], ["shared.q_1", "shared.q_1", "shared.all_q_2", "shared.7_1"]),
        (["tags.key=none"], [""] * 4),
    ],
)
def test_jobs_without_a_tag_get_one_from_the_key(sim, key, tags):
    jobs = sim.simulate(KEYED, SAVING, *key).jobs
    assert list(jobs.energy_tag) == tags and list(jobs.ghz) == [2, 1 if tags[0] else 2, 2, 2]


def test_an_illegal_tag_is_an_error(sim):
    assert "jobs.csv:3: energy_tag cannot be 'a-b'" in sim.error(
        "run", sim.scenario(f"{NAMED} / 0,1,1,a,ok / 0,1,1,a,a-b", SAVING)
    )


def test_the_error_is_seeded_has_its_spread_and_spares_the_default_row_and_the_truth(sim):
    jobs = "submit,runtime,cores,user / " + " / ".join(f"0,100,4,u{i}" for i in range(1000))
    first, again, other = (sim.simulate(jobs, SAVING, "tags.error=5%", f"seed={seed}") for seed in (1, 1, 2))
    assert first.tags.equals(again.tags) and not first.tags.equals(other.tags)
    assert set(first.tags.query("ghz == 2").runtime_s) == set(first.jobs.end_s - first.jobs.start_s) == {100}
    low = first.tags.query("ghz == 1")
    for errors in (
        [math.log(t / 110) for t in low.runtime_s],
        [math.log(p / 140) for p in low.energy_j / low.runtime_s],
    ):
        assert (statistics.mean(errors), statistics.stdev(errors)) == approx((0, 0.05), abs=0.005)


def test_a_run_changes_the_database_only_when_told_to(sim):
    path = sim.folder / import_tags(sim, listing())
    before = path.read_bytes()
    jobs, scenario = "submit,runtime,cores,user / 0,100,4,ada", "tags.database = 'tags.db'" + SAVING
    assert set(sim.simulate(jobs, scenario).tags.user) == {"UserA", "ada"}
    assert path.read_bytes() == before
    assert sim.simulate(jobs, scenario, "tags.save=true").jobs.ghz[0] == 2
    later = sim.simulate(jobs, scenario)
    assert (later.jobs.ghz[0], later.summary["tags_created"]) == (1, 0)
    assert "names no file" in sim.error("run", "scenario.toml", "--set", "tags.database=typo.db")
    assert "is an input" in sim.error("run", "scenario.toml", "-o", "tags.db")


@pytest.mark.parametrize(
    "application, ghz, seconds, watts",
    [
        ("measured = [{ ghz = 2, runtime = 50, watts = 100 }, { ghz = 1, runtime = 60, watts = 50 }]", 1, 120, 150),
        ("measured = [{ ghz = 2, runtime = 50 }, { ghz = 1, runtime = 60 }]", 1, 120, 140),
        # 1 GHz is a third of the way from 2 to 0.5 GHz in period, and two thirds in clock.
        ("measured = [{ ghz = 2, runtime = 50, watts = 100 }, { ghz = 0.5, runtime = 80, watts = 70 }]", 1, 120, 240),
        # From 150 s of 147 at 1.5 GHz, beta takes over.
        ("from_tag = 'UserA.long_running_job'\nbeta = 0.5", 1, 100 * 150 / 147 * 1.25, 140),
    ],
)
def test_the_truth_can_be_a_measured_table(sim, application, ghz, seconds, watts):
    import_tags(sim, listing())
    scenario = f"tags.database = 'tags.db'{pool()}[applications.default]\n{application}"
    job = sim.simulate("submit,runtime,cores / 0,100,4", scenario, f"frequency={{policy='fixed',ghz={ghz}}}").jobs.iloc[
        0
    ]
    assert (job.end_s, job.energy_j) == approx((seconds, seconds * watts))


def test_a_policy_that_changed_nothing_says_so(sim):
    stderr = sim.simulate(KEYED, SAVING, "frequency.threshold_runtime_var=0").stderr
    assert "left every job at the default frequency. It may slow jobs by 0%" in stderr
