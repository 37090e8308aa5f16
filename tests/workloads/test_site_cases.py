"""Small files in the forms that sites have, each with the value that the scheduler's manual or source gives."""

import tomllib

import pytest

from harness import FIXTURES, pool, settings
from site_setup import initiated

FILES = FIXTURES / "sites/files"
SCHEDULERS = FIXTURES / "sites/schedulers"
GIB = 2**30
HOUR = 3600


def case(sim, name):
    """`init` on all the files of a case's folder."""
    trace = next(path for path in (FILES / name).iterdir() if path.name in ("jobs.csv", "sacct.txt"))
    return initiated(sim, trace, "--config", FILES / name)


def slurm_case(sim, name):
    return initiated(sim, SCHEDULERS / f"{name}.sacct", "--config", SCHEDULERS / f"{name}.conf")


def lsf_case(sim, queues):
    return initiated(
        sim, SCHEDULERS / "lsf.acct", "--hosts", SCHEDULERS / "bhosts.txt", "--config", SCHEDULERS / queues
    )


@pytest.mark.parametrize(
    "name, hosts, cores, mean_wait",
    [
        ("conf-continued-list", 4, 32, 0),
        ("conf-memory-not-counted", 1, 16, 0),
        ("conf-nodeset-feature", 6, 96, HOUR),
        ("conf-reserved-cores", 1, 12, HOUR / 4),
        ("config-taken-for-sacct", 4, 64, 0),
        ("lsf-limit-exception", 4, 64, HOUR / 2),
        ("lsf-limit-for-everyone", 4, 64, 0),
        ("lsf-lost-and-found", 2, 32, 0),
        ("lsf-mxj-by-model", 3, 48, 0),
        ("lsf-time-window", 4, 64, 0),
        ("lsf-unix-group", 4, 64, 0),
        ("scontrol-config", 4, 32, HOUR / 2),
        ("scontrol-nodes", 3, 288, 0),
    ],
)
def test_a_sites_files_give_its_cluster_and_its_waits(sim, name, hosts, cores, mean_wait):
    site = case(sim, name)
    run = site.run()
    assert (len(run.hosts), run.hosts.cores.sum(), run.summary["wait_mean_s"]) == (hosts, cores, mean_wait)
    assert set(run.jobs.state) == {"done"} and site.warnings == "" and run.stderr.count("warning") == 0


@pytest.mark.parametrize(
    "name, key, value",
    [
        ("conf-continued-list", "queues.work.hosts", ["fir-[0-2]"]),
        ("conf-memory-not-counted", "workload.memory", "none"),
        ("conf-partition-suspend", "sleep.suspend_exc_nodes", "on[1-8]"),
        ("lsf-limit-exception", "quotas.each", {"cores": 16, "per": ["user"], "users": ["!robot"]}),
        ("lsf-limit-for-everyone", "quotas.each_project", {"cores": 8, "per": ["project"]}),
        ("lsf-unix-group", "queues.work.groups", ["bio"]),
        ("qhost-decimal-comma", "hosts.kn.memory", "64308M"),  # 62.8G
        ("scontrol-config", "queues.work", {"priority": 5, "max_runtime": "240m", "hosts": ["ash[1-2]"]}),
        ("scontrol-nodes", "hosts.oak.memory", "500G"),
        ("scontrol-nodes", "hosts.oak.gpus", 4),
    ],
)
def test_a_sites_files_give_its_settings(sim, name, key, value):
    assert case(sim, name)[key] == value


def test_a_limit_holds_in_its_time_window(sim):
    case(sim, "lsf-time-window")
    sim.write("day.csv", (FILES / "lsf-time-window/jobs.csv").read_text().replace("T02", "T10"))
    by_day = sim.run("site.toml", "--set", "workload.trace=day.csv").jobs
    assert sorted(by_day.start_s - by_day.submit_s) == [0, HOUR, 2 * HOUR, 3 * HOUR]


def test_an_include_is_followed_if_its_file_is_there_and_warned_of_if_not(sim):
    assert "/site/lsb.queues.shared" in case(sim, "lsf-include").warnings
    sim.write("conf/lsb.queues", (FILES / "lsf-include/lsb.queues").read_text())
    sim.write("conf/lsb.queues.shared", "Begin Queue\nQUEUE_NAME = work\nPRIORITY = 7\nEnd Queue\n")
    sim.write("etc/slurm.conf", "ClusterName=c\nInclude nodes/all.conf\nPartitionName=work Nodes=ALL\n")
    sim.write("etc/nodes/all.conf", "NodeName=n[1-3] CPUs=8\n")
    jobs = FILES / "lsf-include/jobs.csv"
    assert initiated(sim, jobs, "--config", "conf/lsb.queues")["queues.work.priority"] == 7
    assert initiated(sim, jobs, "--config", "etc/slurm.conf")["hosts.n.names"] == "n[1-3]"


def test_a_file_that_includes_itself_is_refused(sim):
    sim.write("slurm.conf", "NodeName=n1 CPUs=8\nInclude slurm.conf\n")
    assert "slurm.conf:2" in sim.error("init", FILES / "lsf-include/jobs.csv", "--config", "slurm.conf")


def test_init_passes_over_its_own_output_in_a_folder(sim):
    for path in (FILES / "conf-reserved-cores").iterdir():
        sim.write(path.name, path.read_bytes())
    first = sim.call("init", "jobs.csv", "--config", ".", "-o", "site.toml")
    sim.call("run", "site.toml", "-o", "run.h5")
    again = sim.call("init", "jobs.csv", "--config", ".")
    assert first.stderr == again.stderr == "" and "site.toml" not in again.stdout
    assert tomllib.loads(again.stdout)["hosts"] == tomllib.loads((sim.folder / "site.toml").read_text())["hosts"]


@pytest.mark.parametrize(
    "file, jobs, core_seconds",
    [
        ("sacct-constraint-lost/sacct.txt", 2, 28_800),
        ("sacct-fixed-width/sacct.txt", 2, 28_800),
        ("sacct-json/sacct.json", 2, 28_800),
        ("sacct-no-start/sacct.txt", 2, 28_800),
        ("sacct-other-delimiter/sacct.txt", 2, 28_800),
        ("sacct-steps-without-id/sacct.txt", 1, 57_600),
        ("sacct-time-format/sacct.txt", 1, 14_400),
        ("slurm-suspended/a.sacct", 1, 4 * HOUR),
        ("swf-column-names/t.swf", 2, 2_400),
    ],
)
def test_a_trace_gives_its_jobs(sim, file, jobs, core_seconds):
    found = sim.inspect("--strict", FILES / file, "--set", "timezone=Europe/Berlin")
    assert (found["jobs"], found["core_seconds"]) == (jobs, core_seconds)


@pytest.mark.parametrize(
    "name", ["commas", "date-day-first", "date-serial", "thousands-points", "whole-numbers-with-point"]
)
def test_sacct_that_went_through_a_spreadsheet_gives_the_same_jobs(sim, name):
    good, saved = (sim.records("--strict", FILES / f"sacct-spreadsheet/{any}.txt") for any in ("good", name))
    assert saved == good and round(sum(job["cores"] * job["runtime_s"] for job in saved) / HOUR) == 205


@pytest.mark.parametrize(
    "name, values",
    [
        ("sacct-allocgres", {"hosts": 2, "gpus": 4}),
        ("sacct-constraint-shift", {"name": "relax", "user": "ivo", "queue": "work"}),
        ("sacct-no-start", {"start": None}),
    ],
)
def test_each_value_of_sacct_comes_from_its_column(sim, name, values):
    jobs = sim.records(FILES / name / "sacct.txt")
    assert jobs and all({key: job[key] for key in values} == values for job in jobs)


def test_a_request_for_all_memory_is_what_was_allocated(sim):
    assert list(sim.run(FILES / "sacct-reqmem-zero/sacct.txt").jobs.memory_bytes) == [180 * GIB]


def test_25_columns_are_not_taken_for_xdmods(sim):
    assert "workload.columns" in sim.error("inspect", FILES / "sacct-25-columns/sacct.txt")


@pytest.mark.parametrize(
    "content, words",
    [
        (b"PAR1\x15\x04" + b"a|b:c\x01\x02" * 50 + b"PAR1", "Parquet"),
        ("<?xml version='1.0'?>\n<platform version='4.1'>\n<host id='a:b|c'/>\n</platform>\n", "SimGrid platform"),
        ("Cluster|Account|User|Partition|Share|QOS\nc|root|||1|normal\n", "sacctmgr"),
        ("user,account,cluster,hours\nada,a,c,3\n", "no known trace format"),
        ("JobID,User,State\n1,a,DONE\n", "no known trace format"),
        ("Queue: batch\n    resources_available.ncpus = 400\n", "no known trace format"),
        ("a|b|c\n1|2|3\n", "no known trace format"),
        ("a:b:c:d:e:f:g:h:i:j:k:l\n", "no known trace format"),
    ],
)
def test_a_file_is_not_called_what_it_is_not(sim, content, words):
    cause = sim.error("run", sim.write("file", content)).split(". ")[0]
    assert words in cause and "Grid Engine" not in cause and "sacct " not in cause


@pytest.mark.parametrize("name", ["maxtime", "extended", "uneven", "unevenmem", "licence", "factor", "noprio"])
def test_slurms_jobs_start_as_recorded(sim, name):
    jobs = slurm_case(sim, name).run().jobs
    assert set(jobs.state) == {"done"} and list(jobs.start_s) == list(jobs.recorded_start_s)


@pytest.mark.parametrize(
    "name, key, value",
    [
        ("maxtime", "queues.p.max_runtime", "1440m"),
        ("factor", "priority.partitions", {"p": 1, "q": 2}),
        ("tier", "queues.p.priority", 50),
        ("sockets", "hosts.n.sockets", 2),
        ("noprogram", "sleep", None),
    ],
)
def test_slurms_defaults_and_roundings(sim, name, key, value):
    site = slurm_case(sim, name)
    assert site[key] == value and "oversubscribed" not in site.text


@pytest.mark.parametrize("name, awake", [("exc", 6), ("excbusy", 2)])
def test_hosts_that_slurm_keeps_awake(sim, name, awake):
    assert slurm_case(sim, name).run().series.hosts_awake.min() == awake


def test_the_work_of_a_suspended_job_is_its_elapsed_time(sim):
    assert slurm_case(sim, "suspended").run().summary["makespan_s"] == 3 * HOUR


def test_the_midnight_records_of_reporting_make_one_job(sim):
    pieces, whole = (sim.run(SCHEDULERS / name) for name in ("reporting", "reporting.accounting"))
    assert (
        list(pieces.jobs.recorded_runtime_s) == [72 * HOUR] and pieces.summary["energy_j"] == whole.summary["energy_j"]
    )


@pytest.mark.parametrize("consumable, gpus", [("YES", 4), ("JOB", 1)])
def test_the_scope_of_a_consumable(sim, consumable, gpus):
    header = "#name shortcut type relop requestable consumable default urgency\n"
    complexes = sim.write("sc.txt", header + f"gpu gpu INT <= YES {consumable} 0 0\n")
    assert list(initiated(sim, SCHEDULERS / "gpu.accounting", "--config", complexes).run().jobs.gpus) == [gpus]


def test_a_bare_preemptive_preempts_all_lower_queues(sim):
    assert lsf_case(sim, "preempt.queues")["queues.normal.preempts"] == ["idle"]


def test_the_first_run_limit_is_the_default(sim):
    queue = lsf_case(sim, "misc.queues")["queues.normal"]
    assert (queue["default_limit"], queue["max_runtime"]) == ("60m", f"{168 * 60}m")


@pytest.mark.parametrize(
    "name, waits",
    [
        ("starve", {3: HOUR - 8}),
        ("disjoint", {1: HOUR - 10, 2: 0}),
        ("wholenode", {1: 596, 2: 595}),
    ],
)
def test_slurm_starts_a_job_when_its_record_says(sim, name, waits):
    jobs = slurm_case(sim, name).run().jobs
    assert {job: jobs.start_s[job] - jobs.submit_s[job] for job in waits} == pytest.approx(waits, abs=3)


def test_the_parts_of_a_heterogeneous_job_start_together_in_the_next_backfill_cycle(sim):
    first, one, other = slurm_case(sim, "het").run().starts
    assert one == other == pytest.approx(first + HOUR, abs=30) and one >= first + HOUR


def test_grid_engine_flushes_a_second_after_each_submit(sim):
    site = initiated(sim, SCHEDULERS / "flush.accounting", "--config", SCHEDULERS / "ssconf.txt")
    jobs = site.run().jobs
    assert list(jobs.start_s - jobs.submit_s) == [1] * 20


def test_a_backfill_queue_of_lsf_reserves_nothing(sim):
    site = lsf_case(sim, "misc.queues")
    assert site["backfill.policy"] == "lsf" and site["backfill.queues"] == {"normal": {"backfill": True}}


def test_a_record_with_a_post_execution_command(sim):
    assert sim.inspect("--strict", SCHEDULERS / "postexec.acct")["jobs"] == 2


def test_a_constraint_binds(sim):
    text = pool("a", 2) + pool("b", 1) + "[host_features]\nfat = 'b'\nib = ['a2', 'b']\n"
    run = sim.simulate("submit,runtime,cores,constraint / 0,10,4,fat / 0,10,4,fat&ib / 0,10,4,fat|ib", text)
    assert run.starts == [0, 10, 0] and run.all_shares == [{"b1": 4}, {"b1": 4}, {"a2": 4}]


def test_a_warm_start_puts_running_jobs_on_their_recorded_hosts(sim):
    jobs = 'start,runtime,cores,host_list / 0,100,2,n3 / 0,100,4,"n2*3,n4*1" / 60,10,4,'
    run = sim.simulate(jobs, pool(count=4), "workload.from=+50")
    assert run.all_shares == [{"n3": 2}, {"n2": 3, "n4": 1}, {"n1": 4}]


@pytest.mark.parametrize(
    "rows, submit, start",
    [
        ("submit,start,end,cores / 10,30,130,4", 10, 30),
        ("submit,wait,runtime,cores / 10,20,100,4", 10, 30),
        ("submit,end,runtime,cores / 10,130,100,4", 10, 30),
        ("start,end,cores / 30,130,4", 30, 30),
    ],
)
def test_any_two_of_start_end_and_runtime_will_do(sim, rows, submit, start):
    job = sim.simulate(rows, pool()).jobs.iloc[0]
    assert (job.submit_s, job.recorded_start_s, job.recorded_runtime_s) == (submit, start, 100)


def test_columns_go_by_other_names_and_hosts_without_cores_are_whole(sim):
    names = 'workload.columns={ submit = "submit_time", wait = "wait_time", runtime = "ran", hosts = "node_num" }'
    path = sim.scenario("submit_time,wait_time,ran,node_num,other / 0,5,100,2,x / 0,7,100,2,y", pool(count=3))
    run = sim.run(path, *settings([names]))
    assert run.starts == [0, 100] and run.shares(0) == {"n1": 4, "n2": 4} and list(run.jobs.recorded_start_s) == [5, 7]
    assert "'took'" in sim.error("run", path, "--set", names.replace('"ran"', '"took"'))


def test_no_break_spaces_and_blanks_in_the_names_of_columns(sim):
    conf = "PriorityWeightFairshare=10\nNodeName=n[1-2] CPUs=8\n".replace(" ", "\xa0")
    shares = "Account|User|Raw Shares|Raw Usage|FairShare\nroot|||0|\n a||3|0|\n  a|ada|7|0|0.5\n"
    jobs = sim.write(
        "j", "Job ID|User|Account|Start|Elapsed|NCPUS|State\n1|ada|a|2024-03-04T08:00:00|01:00|1|Completed\n"
    )
    site = initiated(sim, jobs, "--config", sim.write("c", conf), "--config", sim.write("s", shares))
    assert (site["hosts.n.cores"], site["priority.shares.a"]) == (8, {"shares": 3, "children": {"ada": 7}})
    assert list(site.run().jobs.exit_status) == [0]
