"""Corners of sites' files in which a plain reading would be silently wrong."""

import csv
import io

import pytest

from harness import pool, table


@pytest.mark.parametrize(
    "delimiter, other, doubtful, seconds",
    [
        (";", "12.5", "3.600", 3.6),
        (";", "12,5", "3,600", 3.6),
        ("\t", "12,5", "3,600", 3.6),
        (";", "12.5", "3,600", None),
        ("\t", "12,5", "3.600", None),
    ],
)
def test_the_other_numbers_of_a_file_tell_its_decimal_mark(sim, delimiter, other, doubtful, seconds):
    trace = sim.write("t.csv", f"submit runtime cores\n0 {doubtful} 1\n0 {other} 1\n".replace(" ", delimiter))
    if seconds:
        assert sim.run(trace).ends == [seconds, 12.5]
    else:
        assert "thousands" in sim.error("run", trace, "--strict")


@pytest.mark.parametrize("submit", [45376.5, 20240325, 202403251030])
def test_numbers_that_look_like_dates_are_refused(sim, submit):
    assert "look like" in sim.error("run", sim.write("t.csv", table({"submit": submit})))
    assert "look like" not in sim.call("inspect", sim.write("t.csv", table({}, {"submit": submit}))).stderr


def test_date_order_holds_for_the_scenarios_own_dates(sim):
    jobs = table({"submit": "2024-01-15"}, {"submit": "2024-02-15"})
    for order, count in [("day_first", 1), ("month_first", 2)]:
        run = sim.simulate(jobs, f"workload.from = '01/02/2024'\ndate_order = '{order}'\n" + pool())
        assert run.summary["jobs"] == count


def initiated(sim, jobs, *files):
    options = [part for option, name, text in files for part in (option, sim.write(name, text))]
    process = sim.call("init", sim.write("jobs.csv", table(*jobs)), *options)
    return sim.run(sim.write("made.toml", process.stdout)), process


HOSTS = ("--hosts", "bhosts.txt", "HOST_NAME STATUS JL/U MAX NJOBS RUN SSUSP USUSP RSV\nn1 ok - 16 0 0 0 0 0\n")


@pytest.mark.parametrize(
    "config",
    [
        "BACKFILLPOLICY FIRSTFIT\nUSERCFG[DEFAULT] MAXPROC=2 MAXJOB=5\nUSERCFG[ada] MAXPROC=8\n",
        "Begin User\nUSER_NAME MAX_JOBS\ndefault 2\nada 8\nEnd User\n",
    ],
)
def test_a_default_limit_spares_those_with_their_own(sim, config):
    jobs = [{"user": user, "cores": cores} for user, cores in [("ada", 8), ("ada", 9), ("bo", 2), ("bo", 3)]]
    run, _ = initiated(sim, jobs, HOSTS, ("--config", "site.cfg", config))
    assert list(run.jobs.state) == ["done", "rejected", "done", "rejected"]


def test_what_lsf_settings_say_and_is_not_simulated_is_listed(sim):
    config = (
        "Begin UserGroup\nGROUP_NAME GROUP_MEMBER\nldap (!)\nEnd UserGroup\n"
        "Begin Queue\nQUEUE_NAME = q\nUSERS = ldap\nPREEMPTION = PREEMPTABLE[short]\nEnd Queue\n"
        "Begin Parameters\nJOB_SCHEDULING_INTERVAL = 500ms\nEnd Parameters\n"
    )
    run, process = initiated(sim, [{"user": "ada", "queue": "q"}], HOSTS, ("--config", "lsb.queues", config))
    assert list(run.jobs.state) == ["done"]
    assert "ldap" in process.stdout and "job_scheduling_interval = 0.5" in process.stdout


def test_slots_for_unknown_host_groups_do_not_shrink_the_hosts(sim):
    hosts = "HOSTNAME ARCH NCPU LOAD MEMTOT MEMUSE SWAPTO SWAPUS\n---\nn1 lx-amd64 16 0.1 64.0G 1.0G 0.0 0.0\n"
    queue = "qname all.q\nhostlist @allhosts\nslots 1,[@big=8]\n"
    run, process = initiated(sim, [{}], ("--hosts", "qhost.txt", hosts), ("--config", "q.txt", queue))
    assert list(run.hosts.cores) == [16] and "qconf -shgrp" in process.stderr
    run, _ = initiated(
        sim, [{}], ("--hosts", "qhost.txt", hosts), ("--config", "q.txt", queue + "group_name @big\nhostlist n1\n")
    )
    assert list(run.hosts.cores) == [8]


def afters(sim, trace):
    return [row.get("after", "") for row in csv.DictReader(io.StringIO(sim.call("export", trace).stdout))]


def test_sbatchs_options_end_at_the_script_and_task_0_is_a_task(sim):
    rows = [
        ("9_0", 0, 0, 100, "sbatch -a 0-1 a.sh"),
        ("9_1", 0, 0, 900, "sbatch -a 0-1 a.sh"),
        ("10", 1, 100, 200, "sbatch --requeue -dafterok:9_0 b.sh"),
        ("11", 2, 900, 950, "sbatch -J x --dep=afterok:9 b.sh"),
        ("12", 3, 900, 950, "sbatch --hold b.sh -d 9 --exclusive"),
    ]
    text = "".join(
        f"{id}|{10**9 + submit}|{10**9 + start}|{10**9 + end}|1|{line}\n" for id, submit, start, end, line in rows
    )
    trace = sim.write("t.sacct", "JobID|Submit|Start|End|NCPUS|SubmitLine\n" + text)
    assert afters(sim, trace) == ["", "", "9[0]", "9", ""]
    assert [start - 10**9 for start in sim.run(trace, "--set=hosts.n={count=1,cores=8,preset='taurus'}").starts] == [
        0,
        0,
        100,
        900,
        3,
    ]


def test_a_start_in_the_repeated_hour_follows_its_submit(sim):
    text = "JobID|Submit|Start|Elapsed|NCPUS\n1|2024-10-27T02:50:00|2024-10-27T02:10:00|00:01:00|1\n"
    run = sim.run(sim.write("t.sacct", text), "--set", "timezone=Europe/Berlin")
    assert run.summary["recorded_wait_mean_s"] == 1200


def test_a_sweep_is_not_passed_off_as_anonymous(sim):
    sim.call("sweep", sim.scenario(table({}), pool("secret")), "--vary", "hosts.secret.count=1,2", "-o", "s.h5")
    assert "keys of a sweep" in sim.error("export", "s.h5", "--anonymize")
