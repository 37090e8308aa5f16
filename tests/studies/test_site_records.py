"""Where a site's files and its record differ, and listings that leave something open."""

import itertools
import json
import random

import pytest

from harness import pool, settings
from records import T0, sge
from site_setup import initiated

HEADER = "JobID|User|Account|Partition|Submit|Start|Elapsed|NNodes|NCPUS|NodeList|AllocTRES|Constraints\n"
NODES = "NodeName=n[1-2] CPUs=8\nPartitionName=p Nodes=ALL\n"


def sacct(*jobs):
    """A job is its hour, its hosts, its CPUs, and perhaps more TRES and a constraint. Each runs for an hour."""
    return HEADER + "".join(
        f"{id}|ada|phys|p|{f'2024-03-04T{hour:02}:00:00|' * 2}1:00:00|{len(hosts)}|{cpus}|{','.join(hosts)}|"
        f"cpu={cpus}{more[0] if more else ''}|{more[1] if more[1:] else ''}\n"
        for id, (hour, hosts, cpus, *more) in enumerate(jobs, 1)
    )


def site(sim, trace, *files):
    names = [sim.write(f"file{at}", text) for at, text in enumerate(files)]
    return initiated(sim, sim.write("trace", trace), *itertools.chain(*(("--config", name) for name in names)))


@pytest.mark.parametrize("seed", range(20))
def test_any_job_that_slurm_can_place_on_unlike_nodes_runs(sim, seed):
    rng = random.Random(seed)
    kinds = [(16, 64_000, 0, "old"), (32, 128_000, 2, "new"), (48, 512_000, 4, "new"), (24, 96_000, 8, "old")]
    nodes = {f"n{kind}{at}": kinds[kind] for kind in range(4) for at in range(rng.randint(1, 3))}
    conf = "SelectTypeParameters=CR_Core_Memory\nPartitionName=p Nodes=ALL\n" + "".join(
        f"NodeName={name} CPUs={cpus} RealMemory={memory} Gres=gpu:{gpus} Feature={feature}\n"
        for name, (cpus, memory, gpus, feature) in nodes.items()
    )
    jobs = []
    for hour in range(24):
        feature = rng.choice(["", "old", "new"])
        usable = [name for name in nodes if feature in nodes[name][3]]
        hosts = rng.sample(usable, rng.randint(1, len(usable)))
        has = [nodes[host] for host in hosts]
        cpus, memory, gpus = (sum(node[at] for node in has) for at in range(3))
        if rng.random() < 0.7:  # Otherwise it takes all that they have.
            cpus, gpus = sum(rng.randint(1, node[0]) for node in has), sum(rng.randint(0, node[2]) for node in has)
            memory = rng.choice([4000 * cpus, len(hosts) * min(node[1] for node in has)])
        jobs.append((hour, hosts, cpus, f",mem={memory}M,gres/gpu={gpus}", feature))
    made = site(sim, sacct(*jobs), conf)
    run = made.run().jobs
    assert made.warnings == "" and list(run.start_s) == list(run.recorded_start_s)
    assert list(run.cores) == [job[2] for job in jobs]


def test_unequal_gpus_are_rounded_down_and_the_summary_says_so(sim):
    run = site(sim, sacct((8, ["n1", "n2"], 4, ",gres/gpu=5")), "NodeName=n[1-2] CPUs=8 Gres=gpu:4\n").run()
    assert list(run.jobs.gpus) == [4] and "rounded down" in run.stderr


@pytest.mark.parametrize(
    "listing",
    [
        "Cluster|NodeName|TimeStart|TimeEnd|State|Reason\nc|n1|2024-01-01T00:00:00|Unknown|DOWN|stale\n",
        "ReservationName=r StartTime=2024-01-01T00:00:00 EndTime=2025-01-01T00:00:00\n  Nodes=n1 Users=bo\n",
    ],
)
def test_downtime_ends_where_the_record_shows_a_start(sim, listing):
    made = site(sim, sacct((7, ["n2"], 8), (8, ["n1"], 8), (8, ["n2"], 8)), NODES, listing)
    jobs = made.run().jobs
    assert "jobs started on its hosts" in made.warnings and list(jobs.start_s) == list(jobs.recorded_start_s)


@pytest.mark.parametrize(
    "listing",
    [
        "NodeName=n1 CoresPerSocket=8\n   CPUTot=8\n   Gres=gpu:4\n   OS=Linux RealMemory=64000 Sockets=1\n",
        "NodeName=n1 CPUTot=8 Gres=gpu:4 OS=Linux 6.1 #1 RealMemory=64000 Reason=NHC: Gres=gpu:3 RealMemory=1 low\n",
        "NodeName=n1 CPUTot=8\n   Gres=gpu:4\n   RealMemory=64000\n   ReservationName=soon\n",
    ],
)
def test_free_text_in_scontrols_nodes(sim, listing):
    made = site(sim, sacct((8, ["n1"], 8)), listing)
    assert (made["hosts.n.memory"], made["hosts.n.gpus"], made.warnings) == ("64000M", 4, "")


@pytest.mark.parametrize(
    "files, words",
    [
        (["Account|User|Share|GrpTRES\nroot||1|\nsci||9|cpu=4\nphys||1|\nphys|ada|1|\n"], "the accounts under sci"),
        (
            ["ClusterName=c\nAccountingStorageEnforce=limits\n", "Account|User|RawShares|RawUsage\nroot|||0\n"],
            "association limits",
        ),
        (["PartitionName=p State=DOWN\n"], "State=DOWN"),
        (["NodeName=g1 CPUs=8 Gres=gpu:a100:1,gpu:t4:2\n"], "several types of GPU"),
        (["SelectType=select/cons_res\nPriorityWeightAge=10\n"], "priority weights"),
        (["#name shortcut type relop requestable consumable default urgency\nio io INT <= YES YES 1 0\n"], "of io"),
        (["QUEUE: p\nPARAMETERS/STATISTICS\nPRIO NICE STATUS MAX\n30 0 Open -\nSLOT_SHARE: 50%\n"], "SLOT_SHARE"),
        (["USER/GROUP  JL/P  MAX\nstaff  -  6\n"], "bugroup"),
    ],
)
def test_what_is_left_open_is_warned_of(sim, files, words):
    assert words in site(sim, sacct((8, ["n1"], 8)), NODES, *files).warnings


def test_lsfs_own_layout_of_folders(sim):
    sim.write("conf/lsf.conf", "LSF_LOGDIR=/log\n")
    sim.write("conf/lsbatch/c1/configdir/lsb.queues", "Begin Queue\nQUEUE_NAME = p\nPRIORITY = 7\nEnd Queue\n")
    assert initiated(sim, sim.write("trace", sacct((8, ["n1"], 8))), "--config", "conf")["queues.p.priority"] == 7


def test_the_first_rule_of_a_quota_set_that_matches_binds(sim):
    rules = "{\n name each\n enabled TRUE\n limit users robot to slots=3\n limit users {*} to slots=1\n}\n"
    jobs = "submit,runtime,cores,user\n" + "".join(f"0,10,1,{user}\n" * 4 for user in ("robot", "ada")) + "0,10,1,bo\n"
    run = site(sim, jobs, rules, "NodeName=n1 CPUs=16\n").run()
    assert run.starts == [0, 0, 0, 10, 0, 10, 20, 30, 0]


def test_a_consumable_binds_and_gives_urgency(sim):
    complexes = "#name shortcut type relop requestable consumable default urgency\nlic l INT <= YES JOB 0 500\n"
    host = "hostname global\nload_scaling NONE\ncomplex_values lic=1\n"
    trace = sge(id=1, category="-l lic=1") + sge(id=2, category="-l lic=1", start=T0 + 500, end=T0 + 600)
    made = site(sim, trace, complexes, host, "algorithm default\nschedule_interval 0:0:1\nweight_urgency 0.1\n")
    first, second = made.run().jobs.itertuples()
    assert second.start_s >= first.end_s and made["priority.urgency.lic"] == 500


def test_pbs_pros_nodes_and_the_features_that_jobs_ask_for(sim):
    nodes = (
        "n1\n     Mom = n1.site\n     pcpus = 16\n     resources_available.mem = 32gb\n"
        "     resources_available.ncpus = 8\n     resources_available.ngpus = 2\n\n"
        "n2\n     np = 8\n     properties = bigmem\n"
    )
    job = "03/04/2024 09:00:00;E;7.h;user=a qtime=1709539200 start=1709539200 end=1709542800 exec_host=n2/0 "
    made = site(sim, job + "Resource_List.feature=bigmem\n", nodes)
    assert [made[f"hosts.n.{key}"] for key in ("cores", "memory", "gpus")] == [8, "32G", 2]
    assert made.run().shares(0) == {"n2": 1}


@pytest.mark.parametrize(
    "version, values",
    [
        ("21_8_8", ("purah", 4, 86_301, 1440 * 60, 1)),
        ("22_5_9", ("hudson", 96, 124_403, 2880 * 60, 4)),
        ("23_2_6", ("masterkohga", 4, 60, 7200 * 60, 2)),
        ("23_11_5", ("masterkohga", 4, 60, 7200 * 60, 2)),
    ],
)
def test_each_version_of_sacct_json(sim, data, version, values):
    """The two newer samples are of a running job, which is made to end."""
    document = json.loads((data / f"formats/sacct-json-{version}.json").read_text())
    (job,) = document["jobs"]
    if job["time"]["end"] == 0:
        job["time"].update(end=job["time"]["start"] + 60, elapsed=60)
        job["state"] = json.loads(json.dumps(job["state"]).replace("RUNNING", "COMPLETED"))
    (read,) = sim.records(sim.write("a.json", json.dumps(document)))
    assert tuple(read[key] for key in ("user", "cores", "runtime_s", "limit_s", "gpus")) == values


def test_the_json_of_slurms_listings(sim, data):
    made = site(sim, sacct((8, ["cn1"], 8)), *(path.read_text() for path in data.glob("formats/slurmrestd-*")))
    assert made.run().hosts.cores.sum() == 4 * 64 + 4 * 32 and made["quotas.qos_study_all_jobs.jobs"] == 60
    assert list(made["priority.shares.physic.children"]) == ["acoustic", "optic"]


def test_slurms_given_usage_decays_until_a_window_begins(sim):
    text = (
        "workload.from = '+2d'\npriority = { policy = 'slurm', priority_decay_half_life = '1-0', usage.ada = 4000 }\n"
    )
    path = sim.scenario("submit,start,runtime,cores,user / 0,0,1,1,bo / 172800,172800,9,4,ada", text + pool())
    assert sim.tickets(path, "+0").accounts["ada"]["usage"] == pytest.approx(1000, abs=1)  # Slurm rounds ln 2.


def test_the_units_and_zones_in_the_headings_of_a_job_table(sim):
    rows = "Submit (UTC),Wait (min),Run (hours),min_limit,CPUs,mem_GB,Job / 2024-07-01 08:00,5,2,9000,4,16,12_3"
    names = dict(
        zip(["submit", "wait", "runtime", "limit", "cores", "memory", "id"], rows.partition(" /")[0].split(","))
    )
    path = sim.scenario(rows, pool())
    job = sim.run(
        path, *settings(["timezone=Asia/Tokyo", *(f"workload.columns.{k}='{v}'" for k, v in names.items())])
    ).jobs
    keys = ["submit_s", "recorded_start_s", "recorded_runtime_s", "limit_s", "memory_bytes", "id", "task"]
    assert list(job[keys].iloc[0]) == [1_719_820_800, 1_719_821_100, 7200, 9000, 16 * 2**30, 12, 3]


def test_a_job_that_ends_in_the_hour_that_comes_twice(sim):
    trace = sim.write("a.csv", "start,end,cores\n2024-10-27 02:50,2024-10-27 02:10,1\n")
    assert sim.inspect(trace, "--set", "timezone=Europe/Berlin")["core_seconds"] == 20 * 60


def test_steps_whose_ids_fixed_widths_have_cut(sim):
    lines = ["JobID User NCPUS Start Elapsed", "- - - - -", "1234567 ada 4 {0} 1:00:00", "1234567.bat+ _ 4 {0} 1:00:00"]
    text = "".join(
        " ".join(word.format("2024-03-01T08:00:00").ljust(20, word[0] if word == "-" else " ") for word in line.split())
        + "\n"
        for line in lines
    )
    assert sim.inspect("--strict", sim.write("a", text.replace("_", " ")))["skipped"] == {"step": 1}
