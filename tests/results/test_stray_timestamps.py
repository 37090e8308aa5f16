"""Records with a date in 1970 or 2200 among those of November 2023."""

import json
import re
import shlex

import pytest

from bounded import BOUNDED
from harness import OFF, Results, pool, table
from records import T0, lsf, sge, swf

Y2200 = 7_258_118_400
YEAR = 365.25 * 86400
SINCE, UNTIL = "53.9 years", "176 years"  # T0 / YEAR, and (Y2200 - T0) / YEAR


def ocs(id, submit, start, end):
    keys = {"job_number": id, "slots": 1, "submission_time": submit, "start_time": start, "end_time": end}
    return json.dumps(keys) + "\n"


def qacct(id, submit, start, end):
    times = f"qsub_time {submit}\nstart_time {start}\nend_time {end}\n"
    return f"{'=' * 30}\nqname all.q\njobnumber {id}\nslots 1\n{times}failed 0\nexit_status 0\n"


FORMATS = {
    "sge": ("", sge),
    "ocs": ("", ocs),
    "qacct": ("", qacct),
    "lsf": ("", lsf),
    "slurm": ("JobID|Submit|Start|End|NCPUS\n", lambda id, submit, start, end: f"{id}|{submit}|{start}|{end}|1\n"),
    "swf": ("", lambda id, submit, start, end: swf(id, submit, start - submit, end - start)),
    "table": (
        "id,submit,start,runtime,cores\n",
        lambda id, submit, start, end: f"{id},{submit},{start},{end - start},1\n",
    ),
}
STRAYS = {
    "submit in 1970": ({"submit": 1}, f"is submitted at 1970-01-01T00:00:01Z, {SINCE} before the others"),
    "all in 2200": (
        {"submit": Y2200, "start": Y2200, "end": Y2200 + 100},
        f"is submitted at 2200-01-01T00:00:00Z, {UNTIL} after the others",
    ),
    "start in 1970": ({"start": 1}, f"runs for {SINCE}"),
    "end in 2200": ({"end": Y2200}, f"runs for {UNTIL}"),
}
LATE_BEGIN = f"id,submit,runtime,cores,begin\n1,{T0},100,1,\n2,{T0},100,1,\n9,{T0},100,1,{Y2200}\n"
TWO_LATE_BEGINS = LATE_BEGIN + f"10,{T0},100,1,{Y2200}\n"


def trace(format, strays=(9, 10), **stray):
    """Jobs 1 to 3 run side by side for 100 s. So would the strays, of which two are too many to be skipped."""
    header, record = FORMATS[format]
    usual = {"submit": T0, "start": T0, "end": T0 + 100}
    rows = [record(id=id, **usual) for id in (1, 2, 3)] + [record(id=id, **{**usual, **stray}) for id in strays]
    return header + "".join(rows)


def scenario(sim, text, more=""):
    return sim.write("site.toml", f"workload.trace = '{sim.write('a', text)}'\n" + (more or pool()))


def run(sim, *arguments):
    return Results(sim.call("run", "--json", "-o", "out.h5", *arguments, **BOUNDED), sim.folder / "out.h5")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("times", [times for times, _ in STRAYS.values()], ids=STRAYS)
def test_one_alone_is_skipped_and_counted(sim, format, times):
    site = scenario(sim, trace(format, [9], **times))
    results = run(sim, site)
    assert (list(results.jobs.id), results.summary["records_skipped"]) == ([1, 2, 3], 1)
    assert results.summary["energy_j"] == pytest.approx(250 * 100)
    assert re.search(r"a:\d+: skipped: its .* is a stray timestamp", results.stderr)
    assert sim.inspect(site)["skipped"] == {"stray timestamp": 1}
    assert "stray timestamp" in sim.error("run", site, "--strict")


@pytest.mark.parametrize("days, skipped", [(365, 0), (366, 1)])
def test_it_takes_over_a_year(sim, days, skipped):
    jobs = table({"submit": T0 - days * 86400, "runtime": 1}, {"submit": T0}, {"submit": T0})
    assert sim.inspect(sim.write("a", jobs))["jobs"] == 3 - skipped


@pytest.mark.parametrize("strays, skipped", [(3, 3), (4, 0)])
def test_up_to_a_thousandth_are_skipped_together(sim, strays, skipped):
    jobs = table(*[{"submit": 1}] * strays, *[{"submit": T0}] * (3000 - strays))
    assert sim.inspect(sim.write("a", jobs))["jobs"] == 3000 - skipped


def test_strays_on_both_sides_are_skipped(sim):
    site = scenario(sim, trace("table", [9], submit=1) + f"10,{Y2200},{Y2200},100,1\n")
    assert list(run(sim, site).jobs.id) == [1, 2, 3]


def test_a_sample_from_many_years_stays_whole(sim):
    assert sim.inspect(sim.write("a", table(*({"submit": year * YEAR} for year in (0, 0, 2, 4, 6)))))["jobs"] == 5


def test_a_skipped_record_adds_no_inferred_host(sim):
    records = sge(id=1) + sge(id=2) + sge(id=9, submit=1, host="ghost")
    assert "ghost" not in list(run(sim, sim.write("a", records)).hosts.name)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("times, finding", STRAYS.values(), ids=STRAYS)
def test_more_are_named_with_their_energy_and_advice_that_removes_them(sim, format, times, finding):
    site = scenario(sim, trace(format, **times), pool(cores=5))
    caveat = run(sim, site).caveats.text[0]
    assert re.match(rf"Job (9|10) may have a stray timestamp: it {finding} \(one of 2 such jobs\). Those years", caveat)
    assert re.search(r"take (over 99.9|100.0)% of the energy", caveat)
    mended = run(sim, site, *shlex.split(re.search("--set.*", caveat)[0]))
    assert mended.summary["makespan_s"] == 100 and "stray" not in mended.stderr


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("times", [{"start": Y2200}, {"end": 1}])
def test_one_that_ends_a_job_before_its_start_costs_only_that_record(sim, format, times):
    summary = run(sim, scenario(sim, trace(format, [9], **times))).summary
    assert (summary["records_skipped"], summary["makespan_s"]) == (1, 100)


@pytest.mark.parametrize("text", [LATE_BEGIN, trace("lsf", [9], begin=Y2200, start=Y2200, end=Y2200 + 100)])
def test_a_begin_time_in_2200_is_one(sim, text):
    results = run(sim, scenario(sim, text))
    assert results.summary["makespan_s"] == 100 and "its begin time is a stray timestamp" in results.stderr


@pytest.mark.parametrize(
    "text",
    [
        f"JobID|Submit|Eligible|Start|End|NCPUS\n9|{T0}|{Y2200}|{Y2200}|{Y2200 + 100}|1\n",
        swf(submit=T0) + swf(id=9, submit=T0, wait=-1, after=1, think=Y2200 - T0),
    ],
    ids=["slurm", "swf"],
)
def test_a_start_that_is_put_off_until_2200_is_named(sim, text):
    caveat = run(sim, scenario(sim, text)).caveats.text[0]
    assert f"Job 9 may have a stray timestamp: it starts {UNTIL} after its submit. Those years take" in caveat


@pytest.mark.parametrize("begin", [1, Y2200])
def test_a_begin_time_that_the_record_belies_changes_nothing(sim, begin):
    results = run(sim, scenario(sim, trace("lsf", [9], begin=begin)))
    assert results.summary["makespan_s"] == 100 and "stray" not in results.stderr


def test_recorded_starts_in_2200_add_no_energy_but_are_named_for_the_recorded_wait(sim):
    results = run(sim, scenario(sim, trace("sge", start=Y2200, end=Y2200 + 100), pool(cores=5)))
    assert results.summary["makespan_s"] == 100 and results.caveats.empty
    assert f"it starts {UNTIL} after its submit" in results.stderr


def test_the_share_of_the_energy_is_that_of_the_stray_years(sim):
    jobs = f"submit,runtime,cores\n0,0,1\n0,0,1\n{6 * YEAR},4y,4\n" + f"{6 * YEAR},0,1\n" * 2
    assert "take 33.3% of the energy" in run(sim, scenario(sim, jobs)).caveats.text[0]  # 6 x 100 of 600 + 4 x 300


def test_of_two_records_neither_strays(sim):
    assert "stray" not in run(sim, scenario(sim, f"submit,runtime,cores\n0,1,1\n{4 * YEAR},4y,1\n")).stderr


def test_every_command_that_gives_energy_tells_of_them(sim):
    site = scenario(sim, trace("sge", end=Y2200))
    told = f"Job 9 may have a stray timestamp: it runs for {UNTIL} (one of 2 such jobs). Those years"
    assert told in " ".join(sim.call("run", site).stdout.split())
    assert f"take care: {told}" in run(sim, site).stderr
    sim.call("report", "out.h5", "-o", "out.html")
    assert told in (sim.folder / "out.html").read_text()
    assert told in " ".join(sim.call("sweep", site, "--vary", "seed=1,2").stdout.split())
    for arguments in (["compare", site, "out.h5"], ["check", site, "--rule", "jobs == 5"]):
        assert f"take care: {told}" in sim.call(*arguments).stderr


WINDOW = "dispatch_window = '1-23'\n"
FEATURES = {
    "grid": "grid = { file = 'prices.csv', price = 'price', repeat = true, demand_charge = 1 }",
    "sge": "priority.policy = 'sge'\nbackfill.policy = 'sge'\nschedule.interval = 1",
    "maui": "priority = { policy = 'maui', fsinterval = 60 }\nschedule.interval = 1",
    "slurm": "priority = { policy = 'slurm', priority_calc_period = 1 }\nschedule.interval = 1",
    "lsf": "priority.policy = 'lsf'\nbackfill.policy = 'conservative'\nschedule.interval = 1",
    "failures": "failures = { mtbf = '1y', repair = '1d', jobs = 'lost' }",
    "cap": "power = { cap_watts = 9000, windows = [{ from = '08:00', to = '18:00', cap_watts = 5000 }] }",
    "sleep": "sleep = { policy = 'idle_timeout', after = 60 }",
    "lsf sleep": "sleep = { policy = 'lsf', policies = [{ time_window = '19-8', min_idle_time = 1, cycle_time = 1 }] }",
    "slurm sleep": "sleep = { policy = 'slurm', suspend_time = 60 }",
}
LONG_RUNS = {"gap": trace("table", submit=1), "job": trace("table", end=Y2200), "begin": TWO_LATE_BEGINS}


@pytest.mark.parametrize("feature", [*FEATURES, "dispatch window"])
@pytest.mark.parametrize("stray", LONG_RUNS)
def test_nothing_that_comes_round_with_time_is_exhausted(sim, feature, stray):
    sim.write("prices.csv", "time,price\n" + "".join(f"{T0 + 3600 * hour},{hour}\n" for hour in range(24)))
    hosts = pool(count=10, extra=OFF + (WINDOW if feature == "dispatch window" else ""))
    site = scenario(sim, LONG_RUNS[stray], FEATURES.get(feature, "") + hosts)
    results = run(sim, site, "--set", "timezone=Europe/Berlin")
    assert "stray timestamp" in results.stderr and len(results.series) <= 20_000
    sim.call("report", "out.h5", "-o", "out.html", **BOUNDED)
    assert (sim.folder / "out.html").stat().st_size < 5_000_000


@pytest.mark.parametrize("text", ["results.bin = '1m'", "failures = { mtbf = '1h', repair = '1h' }"])
def test_where_they_take_a_run_past_a_limit_the_refusal_names_them(sim, text):
    message = sim.error("run", scenario(sim, trace("sge", submit=1), text + pool(count=100)), **BOUNDED)
    assert "site.toml:2: " in message and "Job 9 may have a stray timestamp" in message


@pytest.mark.parametrize(
    "text, cause",
    [
        ("sleep = { policy = 'lsf', time_window = '23:00-8:00' }", "change state over 4,000,000 times"),
        ("grid = { file = 'prices.csv', price = 'price' }", "prices.csv: covers"),
        ("workload.repeat = 3", "workload.repeat would take in years without a job"),
        ("workload.load = 2", "workload.load would take in years without a job"),
    ],
)
def test_so_does_every_other_refusal_that_they_lead_to(sim, text, cause):
    sim.write("prices.csv", f"time,price\n{T0},1\n{T0 + 3600},2\n")
    jobs = trace("table", submit=Y2200, start=Y2200, end=Y2200 + 100)
    site = scenario(sim, jobs, text + pool(count=300, extra=OFF))
    message = sim.error("run", site, **BOUNDED)
    assert cause in message and "Job 10 may have a stray timestamp" in message
    assert "stray" not in run(sim, site, *shlex.split(re.search("--set.*", message)[0])).stderr


def test_the_commands_that_only_read_a_trace_name_them(sim):
    jobs, told = sim.write("a", trace("table", submit=1)), "Job 9 may have a stray timestamp"
    assert told in sim.call("inspect", jobs).stderr and told in sim.call("init", jobs).stderr
    assert told in sim.error("generate", "--fit", jobs, "-o", "twin.csv")
