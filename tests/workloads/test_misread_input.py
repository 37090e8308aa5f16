"""Input that would give a wrong figure if it were read at face value."""

import json
import re
import shlex
from datetime import datetime, timezone

import pandas
import pytest
from pytest import approx

from harness import event, pool, settings, table
from records import T0, lsf, sge, swf

HOUR, DAY = 3600, 86400


def local(time):
    return datetime.fromtimestamp(time, timezone.utc).strftime("%a %b %d %H:%M:%S %Y")


def three_jobs(record):
    return "".join(record(id=id, submit=T0 + id, start=T0 + 10 * id, end=T0 + 100 * id) for id in (1, 2, 3))


@pytest.mark.parametrize("record", [sge, lsf])
@pytest.mark.parametrize(
    "export",
    [["log", "-o", "log.csv"], ["log", "--anonymize", "-o", "log.csv"], ["log.h5", "-o", "log.swf"]],
    ids=["table", "anonymized", "simulated"],
)
def test_an_export_that_a_glob_picks_up_adds_no_job(sim, record, export):
    sim.call("run", sim.write("log", three_jobs(record)))
    sim.call("export", *export)
    for traces in (["log*"], [export[-1], "log"]):
        found = sim.inspect(*traces)
        assert (found["jobs"], found["skipped"]) == (3, {"duplicate": 3})
        assert [file["jobs"] for file in found["files"] if file["path"].endswith("log")] == [3]


def test_two_tables_without_ids_share_no_job_but_an_export_does(sim):
    first, second = sim.write("a.csv", table({})), sim.write("b.csv", table({}))
    sim.call("export", first, "-o", "c.csv")
    assert (sim.inspect(first, second)["jobs"], sim.inspect(first, "c.csv")["jobs"]) == (2, 1)


@pytest.mark.parametrize("offset, jobs", [(0, 3), (HOUR, 3), (-8 * HOUR, 3), (5.5 * HOUR, 3), (60, 6), (3 * DAY, 6)])
def test_qacct_output_in_another_zone_repeats_the_accounting(sim, offset, jobs):
    def block(id, submit, start, end):
        times = (
            f"qsub_time {local(submit + offset)}\nstart_time {local(start + offset)}\nend_time {local(end + offset)}"
        )
        return f"{'=' * 30}\nqname all.q\nowner ada\njobnumber {id}\nslots 1\n{times}\nfailed 0\nexit_status 0\n"

    results = sim.run(sim.write("qacct.txt", three_jobs(block)), sim.write("accounting", three_jobs(sge)))
    assert results.summary["jobs"] == jobs
    if jobs == 3:
        assert results.summary["first_submit_s"] == T0 + 1 and ("Set timezone" in results.stderr) == (offset != 0)


CLOCKS = "submit,runtime,cores,limit / 0,1:30,1,2:00 / 0,12:00,1,48:00"


def test_a_clock_with_one_colon_is_ambiguous(sim):
    message = sim.error("run", sim.scenario(CLOCKS, pool()))
    assert "jobs.csv:2: runtime '1:30' could be hours" in message and "workload.durations" in message


@pytest.mark.parametrize("notation, unit", [("h:mm", 60), ("m:ss", 1)])
def test_the_scenario_says_which_it_is(sim, notation, unit):
    jobs = sim.simulate(CLOCKS + " / 0,1:00:00,1,2h", pool(), f"workload.durations={notation}").jobs
    assert list(jobs.recorded_runtime_s) == [90 * unit, 720 * unit, HOUR]
    assert list(jobs.limit_s) == [120 * unit, 2880 * unit, 2 * HOUR]


def test_day_numbers_are_refused_or_read_as_local_dates(sim):
    jobs = "submit,runtime,cores / 45352.25,3600,1 / 45353.5,3600,1 / 45360,3600,1"
    assert 'workload.times = "days"' in sim.error("run", sim.scenario(jobs, pool()))
    submits = sim.simulate(jobs, pool(), "workload.times=days", "timezone=Europe/Berlin").jobs.submit_s
    assert submits[0] == datetime(2024, 3, 1, 5, tzinfo=timezone.utc).timestamp()
    assert submits[2] - submits[0] == 7.75 * DAY
    assert sim.simulate(jobs, pool(), "workload.times=seconds").jobs.submit_s[0] == 45352.25


@pytest.mark.parametrize(
    "jobs",
    [
        "submit,start,runtime,cores / 2024-03-01 06:00,45352.5,60,1",
        "submit,runtime,cores / 2024-03-01 06:00,60,1 / 45352.5,60,1",
        "submit,runtime,cores / 0,60,1 / 45352.5,60,1 / 45353,60,1",
    ],
)
def test_so_are_day_numbers_beside_dates_or_an_empty_cells_zero(sim, jobs):
    assert "day numbers" in sim.error("run", sim.scenario(jobs, pool()))


def test_so_are_run_times_in_fractions_of_a_day(sim):
    jobs = "submit,runtime,cores / 2024-03-01 06:00,0.041666667,1 / 2024-03-02 06:00,0.5,1"
    assert "workload.durations" in sim.error("run", sim.scenario(jobs, pool()))
    assert sim.simulate(jobs, pool(), "workload.durations=days").summary["core_seconds"] == 13 * HOUR
    assert sim.simulate(jobs, pool(), "workload.durations=seconds").summary["core_seconds"] == approx(0.541667)


@pytest.mark.parametrize("seconds", [60, 600, 3600, 1234567])
def test_a_plus_and_any_number_of_digits_is_a_time(sim, seconds):
    jobs = table({"submit": T0, "runtime": 10}, {"submit": T0 + seconds + 1})
    assert sim.simulate(jobs, pool() + event(seconds, "close", duration=50)).starts[1] == T0 + seconds + 50


@pytest.mark.parametrize(
    "text",
    [
        swf(id=1, submit=0, wait=0, runtime=100)
        + swf(id=2, submit=0, wait=99, after=1)
        + swf(id=3, submit=0, wait=100, after=1),
        "id,submit,start,runtime,cores,after\n1,0,0,100,1,\n2,0,99,100,1,1\n3,0,100,100,1,1\n",
    ],
    ids=["swf", "table"],
)
def test_a_dependency_that_the_record_contradicts_is_dropped(sim, text):
    results = sim.run(sim.write("site.toml", f"workload.trace = '{sim.write('log', text)}'" + pool()))
    assert results.starts == [0, 0, 100] and results.summary["dependencies"] == 1


def test_the_same_preceding_job_in_every_row_is_a_filler(sim, data):
    assert (
        sim.inspect(sim.write("log", "".join(swf(id=id, submit=1000 * id, after=1) for id in (1, 2, 3))))[
            "dependencies"
        ]
        == 0
    )
    found = sim.inspect(data / "sites/cerit-2013q1.swf.gz")
    assert (found["jobs"], found["dependencies"]) == (17_898, 0)


def test_following_the_advice_on_ragged_edges_keeps_the_jobs_and_ends_it(sim, data):
    rows = pandas.read_csv(data / "sites/kestrel-2024-09.csv.gz")
    jobs = rows[["submit", "start"]].assign(runtime=rows.end - rows.start, cores=rows.nodes)
    sim.write("jobs.csv", jobs.to_csv(index=False))
    trace = sim.write("site.toml", "workload.trace = 'jobs.csv'" + pool(count=2229, cores=1))
    first = sim.run(trace)
    advice = [text for text in first.caveats.text if "is ragged" in text]
    assert advice
    options = [word for text in advice for word in shlex.split(re.search("--.*", text)[0])]
    again = sim.call("compare", trace, "--with", "seed=2", "--json", *options)
    metrics = json.loads(again.stdout)["metrics"]
    assert all(metrics[name]["a"] >= 0.85 * first.summary[name] for name in ("jobs", "work_core_seconds"))
    assert "ragged" not in again.stderr


def test_a_long_job_in_the_middle_does_not_cost_half_of_the_jobs(sim):
    jobs = [{"submit": 600 * at, "runtime": 600, "cores": 30} for at in range(100)]
    jobs[50] = {"submit": 600 * 50, "runtime": "16h"}
    caveat = sim.simulate(table(*jobs), pool(count=8)).caveats.text[0]
    assert caveat.startswith("The end is ragged") and "--drain" in caveat and "workload.to" not in caveat


def test_an_edge_with_most_of_the_jobs_gets_no_advice(sim):
    jobs = [{"submit": 300 * at, "runtime": 60} for at in range(600)]
    jobs += [{"submit": 180_000 + 600 * at, "runtime": 600, "cores": 32} for at in range(400)]
    caveat = sim.simulate(table(*jobs), pool(count=8)).caveats.text[0]
    assert caveat.startswith("The start is ragged") and caveat.endswith("it has 600 of the jobs.")


def test_the_stretch_before_the_first_recorded_end_is_no_outage(sim):
    def outages(*before):
        jobs = table(*before, *({"submit": 200, "start": 5 * HOUR} for _ in range(3)))
        steps = json.loads(sim.call("fit", "--json", sim.scenario(jobs, pool())).stdout)["steps"]
        return [step for step in steps if step["topic"] == "maintenance"]

    assert outages() == [] and len(outages({"start": 0})) == 1


@pytest.mark.parametrize("overrides, start", [([], 1000), (["workload.warm_start=false"], 600)])
def test_a_window_starts_warm(sim, overrides, start):
    site = sim.scenario(
        table({"start": 0, "runtime": 1000, "cores": 4}, {"submit": 600}), "workload.from = 500" + pool()
    )
    assert sim.run(site, *settings(overrides)).starts[-1] == start
    assert len(sim.call("export", site).stdout.splitlines()) == 2
