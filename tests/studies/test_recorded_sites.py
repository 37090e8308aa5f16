"""`init` on what real schedulers wrote. Expected values are those with which the recordings were set up."""

import csv
import itertools
import random
import re
from datetime import datetime

import pytest

from harness import FIXTURES
from site_setup import initiated

SLURM = FIXTURES / "slurm/runs"
VOLCLAVA = FIXTURES / "volclava"
SLURM_ROUTES = {
    "slurm.conf": ["slurm.conf", "gres.conf", "sacctmgr-dump.cfg", "sacctmgr-show-qos.txt"],
    "scontrol": ["scontrol-*", "sacctmgr-show-*", "sshare.txt"],
    "folder": ["."],
}
LSF_ROUTES = {
    "configuration": ["bhosts.txt", "lshosts.txt", "lsb.queues", "lsb.hosts", "lsb.users", "lsb.params"],
    "listings": ["bhosts-l.txt", "lshosts.txt", "bqueues-l.txt", "bparams-l.txt", "busers-all.txt", "bmgroup.txt"],
    "folder": ["."],
}


def site_of(sim, folder, trace, patterns):
    paths = [path for pattern in patterns for path in ([folder] if pattern == "." else sorted(folder.glob(pattern)))]
    return initiated(sim, folder / trace, *(word for path in paths for word in ("--config", path)))


def quotas(site):
    """Each limit with those whom it binds, whatever its name."""
    ignored = ("overridden_by", "per")
    return sorted(
        sorted(
            (key, "".join(value) if isinstance(value, list) else value)
            for key, value in quota.items()
            if key not in ignored
        )
        for quota in (site["quotas"] or {}).values()
    )


def hosts_of(site, queue):
    """The hosts that jobs of a queue get if there are enough of them."""
    site.sim.write("many.csv", "submit,runtime,cores,exclusive,queue\n" + f"0,10,1,true,{queue}\n" * 20)
    run = site.run("--set", "workload.trace=many.csv", "--set", "quotas={}")
    return sorted({host for shares in run.all_shares for host in shares})


@pytest.mark.parametrize("route", SLURM_ROUTES)
def test_slurms_partitions_shares_and_limits(sim, route):
    site = site_of(sim, SLURM / "3-partitions-qos-drain", "sacct-ALL.txt.gz", SLURM_ROUTES[route])
    pools = [(pool["names"], pool["cores"], pool["memory"], pool.get("gpus")) for pool in site["hosts"].values()]
    assert pools == [("n[01-08]", 16, "64000M", None), ("n[09-10]", 16, "125G", 4)]
    assert [site[f"queues.{name}.max_runtime"] for name in ("cpu", "gpu")] == ["10m", "10m"]
    assert site["priority.qos"] == {"normal": 10, "high": 100, "gpupart": 0}
    assert site["priority.shares.chem"] == {"shares": 1, "children": {"carol": 1, "dave": 1}}
    assert quotas(site) == [
        [("accounts", "bio"), ("cores", 40)],
        [("accounts", "chem"), ("jobs", 4), ("users", "carol")],
        [("cores", 48), ("qos", "normal")],
        [("gpus", 4), ("queues", "gpu")],
        [("jobs", 2), ("qos", "high")],
    ]
    assert (site["backfill.policy"], site["backfill.bf_interval"], site["placement.policy"]) == ("slurm", 10, "slurm")
    assert not any(word in site.text for word in ("Port", "LogFile", "MailProg"))
    if route != "slurm.conf":
        drain, maintenance = site["events"]
        assert (drain["hosts"], drain["at"], drain["until"]) == (
            ["n03"],
            "2026-12-30T03:26:47Z",
            "2026-12-30T03:28:47Z",
        )
        assert maintenance["action"] == "maintenance"


@pytest.mark.parametrize("route", SLURM_ROUTES)
@pytest.mark.parametrize(
    "name, names, whole", [("1-default-backfill", "n[01-10]", None), ("4-exclusive-nodes", "n[01-12]", True)]
)
def test_slurms_plain_runs(sim, route, name, names, whole):
    site = site_of(sim, SLURM / name, "sacct.json.gz", SLURM_ROUTES[route])
    assert (site["hosts.n.names"], site["hosts.n.cores"], site["queues.batch.exclusive"]) == (names, 16, whole)
    assert (site["priority.policy"], site["quotas"]) == ("fifo", None)


@pytest.mark.parametrize("folder", sorted(SLURM.iterdir()), ids=lambda path: path.name)
def test_the_three_forms_of_sacct_give_the_same_jobs(sim, folder):
    table, as_json, plain = (
        sorted(sim.records("--strict", folder / name), key=lambda job: job["id"])
        for name in ("sacct-ALL.txt.gz", "sacct.json.gz", "sacct-plain.txt.gz")
    )
    assert len(table) in (150, 300) and as_json == table
    keys = ["id", "name", "queue", "account", "cores", "exit_status"]
    assert [[job[key] for key in keys] for job in plain] == [[job[key] for key in keys] for job in table]


@pytest.mark.parametrize("route", LSF_ROUTES)
def test_lsfs_queues_shares_and_limits(sim, route):
    site = site_of(sim, VOLCLAVA / "2-fairshare-limits", "lsb.acct.gz", LSF_ROUTES[route])
    pools = [
        (pool["names"], pool["cores"], pool["memory"], pool.get("slots_per_user")) for pool in site["hosts"].values()
    ]
    assert pools == [("node[01-02]", 8, "32G", 6), ("node03", 8, "32G", None), ("node04", 4, "16G", None)]
    assert {name: queue["priority"] for name, queue in site["queues"].items()} == {
        "short": 40,
        "normal": 30,
        "idle": 20,
    }
    assert site["priority.queues.normal.shares"] == {"alice": 10, "bob": 40, "carol": 20, "default": 5}
    assert quotas(site) == [
        [("cores", 4), ("queues", "short")],
        [("cores", 6), ("queues", "short")],
        [("cores", 8), ("queues", "idle")],
        [("cores", 8), ("users", "erin")],
        [("cores", 12), ("queues", "normal")],
    ]
    assert (hosts_of(site, "short"), hosts_of(site, "idle")) == (["node03", "node04"], ["node01", "node02", "node03"])


def test_lsb_events_gives_run_limits_and_closures(sim):
    folder = VOLCLAVA / "3b-exact-backfill-test"
    site = initiated(sim, folder / "lsb.acct.gz", "--config", folder)
    (closure,) = site["events"]
    assert (closure["action"], closure["hosts"]) == ("close", ["node02"])
    assert (closure["at"], closure["until"]) == ("2026-12-30T04:10:52Z", "2026-12-30T04:12:52Z")
    with (folder / "workload.csv").open() as file:
        asked = {
            row["name"]: 60 * int(minutes)
            for row in csv.DictReader(file)
            for minutes in re.findall(r"-W (\d+)", row["bsub_options"])
        }
    jobs = site.run("--set", "workload.overrun=kill").jobs
    names = [name.partition("[")[0] for name in jobs["name"]]
    assert len(asked) > 20 and {name: limit for name, limit in zip(names, jobs.limit_s) if name in asked} == asked


@pytest.mark.parametrize("route", LSF_ROUTES)
def test_an_accept_interval_that_is_left_to_its_default_is_one_turn(sim, route):
    default, zero = (
        site_of(sim, VOLCLAVA / name, "lsb.acct.gz", LSF_ROUTES[route])["backfill.job_accept_interval"]
        for name in ("1-priority-fcfs", "1b-accept-interval-0")
    )
    assert (default, zero) == (1, 0)


@pytest.mark.parametrize(
    "file, hosts, cores, gpus", [("slurm-xstream.conf", 68, 1360, 1064), ("torque-pbsnodes-a.txt.gz", 829, 7872, 0)]
)
def test_real_listings(sim, data, file, hosts, cores, gpus):
    site = initiated(sim, sim.write("j.csv", "submit,runtime,cores\n0,1,1\n"), "--config", data / "formats" / file)
    found = site.run().hosts
    assert (len(found), found.cores.sum(), found.gpus.sum() if "gpus" in found else 0) == (hosts, cores, gpus)


def test_masons_counts(sim, data):
    found = sim.inspect("--strict", data / "sites/mason-2017q4.acct.gz")
    assert (found["jobs"], found["core_seconds"]) == (16_221, 1_842_920_507)
    assert (found["wait_s"]["p50"], found["wait_s"]["p95"]) == (322, 72_257)
    run = sim.run(data / "sites/mason-2017q4.acct.gz")
    assert (
        round((run.jobs.recorded_start_s - run.jobs.submit_s).mean()) == 20_770 and list(run.hosts.cores) == [32] * 18
    )


KESTREL = ["--set", 'workload.columns={ hosts = "nodes", energy = "energy_j" }']
SURF = ["--set", 'workload.columns={ runtime = "runtime_s" }']


def test_the_counts_of_other_sites(sim, data):
    cerit = sim.inspect(data / "sites/cerit-2013q1.swf.gz")
    assert (cerit["jobs"], cerit["core_seconds"]) == (17_898, 9_647_254_226)
    assert sim.inspect(data / "sites/surf-jobs.csv.gz", *SURF)["jobs"] == 7_850
    kestrel = sim.records(data / "sites/kestrel-2024-09.csv.gz", *KESTREL)
    assert (len(kestrel), sum(job["hosts"] * job["runtime_s"] for job in kestrel)) == (161_266, 3_072_580_332)


def assert_all_run_and_fit_side_by_side(site, samples=2, doubtful=()):
    """At the recorded peak and at some other times, a warm start finds room for all the jobs that were running."""
    run = site.run()
    jobs = run.jobs
    assert "rejected" not in set(jobs.state), run.stderr
    if "from the SWF header" in site.text:  # These logs overfill the machines that they name, KTH's by 4 of 100.
        return
    starts = jobs.recorded_start_s.fillna(jobs.submit_s)
    ends = starts + jobs.recorded_runtime_s
    changes = sorted([*zip(starts, jobs.cores), *zip(ends, -jobs.cores)])
    peak, when = max(zip(itertools.accumulate(cores for _, cores in changes), (time for time, _ in changes)))
    assert peak <= run.hosts.cores.sum()
    for time in [when + 0.5] + [random.Random(seed).choice(list(starts)) + 0.5 for seed in range(samples)]:
        if any(start < time < end for start, end in doubtful):
            continue
        if (jobs.submit_s >= time).any() and jobs.recorded_start_s.notna().all():
            until = jobs.submit_s[jobs.submit_s >= time].min() + 1
            warm = site.run("--set", f"workload.from={time}", "--set", f"workload.to={until}").jobs
            assert (warm.start_s <= time).sum() >= ((starts < time) & (ends > time)).sum(), time


@pytest.mark.parametrize("folder", sorted([*SLURM.iterdir(), *VOLCLAVA.iterdir()]), ids=lambda path: path.name)
def test_the_jobs_of_each_recording_run_and_fit_side_by_side(sim, folder):
    """By a fault of its own, volclava can start other jobs beside an exclusive one."""
    trace = folder / ("sacct-ALL.txt.gz" if folder.parent == SLURM else "lsb.acct.gz")
    doubtful = [
        (start, start + job["runtime_s"])
        for job in sim.records(trace)
        if job["exclusive"] and folder.parent == VOLCLAVA
        for start in [datetime.fromisoformat(job["start"]).timestamp()]
    ]
    assert_all_run_and_fit_side_by_side(initiated(sim, trace, "--config", folder), 20, doubtful)


@pytest.mark.parametrize("part", range(4))
def test_the_jobs_of_each_real_trace_run_and_fit_side_by_side(sim, data, part):
    with (data / "traces/EXPECTED.tsv").open() as file:
        traces = [[data / "traces" / row["path"]] for row in csv.DictReader(file, delimiter="\t") if int(row["jobs"])]
    traces += [
        [path] for pattern in ("sites/*.acct.gz", "sites/*.swf.gz", "formats/pbs*") for path in data.glob(pattern)
    ]
    traces += [[data / "sites/surf-jobs.csv.gz", *SURF], [data / "sites/kestrel-2024-09.csv.gz", *KESTREL]]
    assert len(traces) > 20
    for trace in sorted(traces)[part::4]:
        print(trace)
        assert_all_run_and_fit_side_by_side(initiated(sim, *trace))
