"""`qacct`, the load that `inspect` describes, and anonymous exports."""

import json
import os
import shutil
import subprocess

import pytest
from pytest import approx

from harness import FIXTURES, ROOT, pool, table

ACCOUNTING = FIXTURES / "gridengine-8.1.9.acct"


@pytest.mark.parametrize("options", ["", "-D", "-P", "-g", "-o", "-o-P", "-pe", "-q", "-slots", "-j"])
def test_it_prints_what_grid_engine_printed(sim, options):
    recorded = FIXTURES / ("gridengine-8.1.9-qacct-j.txt" if options == "-j" else f"gridengine/cell/qacct{options}.txt")
    words = options.replace("-", " -").split()
    assert (
        sim.call("qacct", ACCOUNTING, *words).stdout
        == sim.call("qacct", *words, ACCOUNTING).stdout
        == recorded.read_text()
    )


def test_filters_give_what_the_real_qacct_gives(sim):
    if os.geteuid() != 0 or not shutil.which("qacct"):
        pytest.skip("it needs root, and scripts/setup schedulers")
    queries = [
        "-o alice",
        "-o nobody",
        "-q long.q",
        "-q all.q@node01",
        "-g bio -o",
        "-P astro -pe -slots -D -q -g -o",
        "-pe mpi",
        "-slots 3",
        "-P NONE",
        "-j 4",
        "-j arr",
        "-j -o bob",
        "-b 202612251103.10",
        "-e 202612251103.10 -o",
        "-b 2612251103.10 -e 2612251103.15",
        "-b 202612241103.10 -d 1",
        "-e 202612261103.10 -d 1",
        "-b 202701010000",
    ]
    script = "".join(f"TZ=UTC qacct -f '{ACCOUNTING}' {query} > {at}\n" for at, query in enumerate(queries))
    subprocess.run(
        [ROOT / "scripts/with-scheduler", "sge", "sh", "-c", script], cwd=sim.folder, check=True, timeout=300
    )
    for at, query in enumerate(queries):
        assert sim.call("qacct", "-f", ACCOUNTING, *query.split()).stdout == (sim.folder / str(at)).read_text(), query


def test_on_results_it_adds_kwh(sim):
    jobs = table(
        {"user": "ada", "cores": 4, "runtime": 3600},
        {"user": "ada", "cores": 2, "runtime": 7200},
        {"user": "bo", "cores": 9},
    )
    results = sim.simulate(jobs, pool())
    [row] = json.loads(sim.call("qacct", results.path, "-o", "--json").stdout)["rows"]
    assert (row["owner"], row["wallclock"], row["cpu"], row["kwh"]) == ("ada", 10800, 28800, approx(0.6))
    assert sim.call("qacct", results.path).stdout.split()[-1] == "0.600"
    assert "energy       0.300000kWh" in sim.call("qacct", results.path, "-j", 2).stdout
    by_pe = json.loads(sim.call("qacct", sim.run(ACCOUNTING).path, "-pe", "--json").stdout)["rows"]
    assert [row["pe"] for row in by_pe] == ["NONE", "mpi", "mpisum", "smp"]


def test_other_traces_are_summed_too(sim):
    rows = json.loads(sim.call("qacct", FIXTURES / "slurm-pipe-in-name.sacct", "-o", "--json").stdout)["rows"]
    assert [(row["owner"], row["wallclock"]) for row in rows] == [("ada", 100), ("bo", 200), ("cy", 30)]


@pytest.mark.parametrize(
    "options, message", [(["-j", 999], "not found"), (["-b", "12"], "MMDDhhmm"), (["-d", "x"], "-d")]
)
def test_bad_options(sim, options, message):
    assert message in sim.error("qacct", ACCOUNTING, *options)


def test_inspect_describes_the_load(sim):
    jobs = [
        {"submit": 10 * at, "start": 11 * at, "runtime": at, "cores": at, "limit": 50, "user": "ab"[at > 90]}
        for at in range(1, 101)
    ]
    found = sim.inspect(sim.write("a.csv", table(*jobs, {"submit": 9000, "start": 9000, "runtime": 0, "limit": 50})))
    assert found["runtime_s"] == found["wait_s"] == {"p10": 10, "p50": 50, "p90": 90, "p95": 95, "p99": 99, "max": 100}
    assert (found["cores"]["p90"], found["limit_used"]["p50"], found["jobs_over_limit"]) == (90, 1, 50)
    assert found["top_users"][1] == {"user": "b", "jobs": 10, "core_seconds": sum(at * at for at in range(91, 101))}
    assert found["gaps"][0] == {"time_s": 1200, "duration_s": 7800} and found["empty_s"] == 7800 + 8 + 6 + 4 + 2
    assert "2.17 h from 1970-01-01 00:20" in sim.call("inspect", "a.csv").stdout


SECRETS = ["alice", "carol", "astro", "genome", "biology", "all.q", "long.q", "node01", "arrstep", "mpisum", "phys"]


def test_an_anonymous_trace_has_no_name_and_runs_like_its_source(sim):
    assert "workload.gpus_per" in sim.call("export", ACCOUNTING).stderr
    sim.call("export", ACCOUNTING, "--anonymize", "-o", "shared.csv", "--set", "workload.gpus_per=host")
    text, plain = (sim.folder / "shared.csv").read_text(), sim.call("export", ACCOUNTING).stdout
    assert [name for name in SECRETS if name in text] == [] and "alice" in plain
    site = ["--set", "hosts.n={ count = 2, cores = 6, memory = '9G', gpus = 2 }", "--set", "priority.policy=lsf"]
    own, source = sim.run("shared.csv", "--strict", *site), sim.run(ACCOUNTING, *site)
    assert own.starts == source.starts and list(own.jobs.user.factorize()[0]) == list(source.jobs.user.factorize()[0])


def test_anonymous_results_have_no_name_in_any_table(sim):
    path = sim.run(ACCOUNTING, "--set", "frequency.policy=minimize_edp").path
    exports = {
        name: sim.call("export", path, "--anonymize", "--table", name).stdout
        for name in ("jobs", "users", "hosts", "usage", "tags")
    }
    everything = "".join(exports.values()) + sim.call("export", path, "--anonymize", "--format", "batsim").stdout
    assert [name for name in SECRETS if name in everything] == [] and ",done," in exports["jobs"]
    assert f"\nuser1,{exports['jobs'].count(',user1,')}," in exports["users"]
    assert ",user1," in exports["usage"]
    assert "cannot tell the names" in sim.error("export", path, "--anonymize", "--table", "inputs")


def test_sub_tasks_count_once_when_two_forms_overlap(sim):
    both = sim.call("qacct", ACCOUNTING, FIXTURES / "gridengine-8.1.9-qacct-j.txt").stdout
    assert both == (FIXTURES / "gridengine/cell/qacct.txt").read_text()
