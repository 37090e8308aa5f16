"""A seeded, synthetic Grid Engine or LSF site under a standing backlog. Standard library only.

    site_load.py FOLDER --jobs 100000 --hosts 500 --backlog 20000 [--seed 1] [--no-arrays] [--lsf]

FOLDER gets the accounting, the listings that `joulesim init` reads (qhost.txt, qconf.txt; with --lsf
lshosts.txt, bhosts.txt, lsb.queues) and, for Grid Engine, one scenario for each feature alone
(plain.toml, memory.toml, ...) and for some together (site*.toml). `--backlog` jobs come in the first
ten minutes, beside as many as fill the hosts; the rest arrive at `--load` times the cores' capacity.
With `--memory-scale 3`, memory runs out before cores do.
"""
import argparse
import itertools
import math
import random
from pathlib import Path
from typing import Any, Iterable

START = 1709510400
KINDS = [(16, 64), (24, 128), (28, 256), (32, 192), (40, 384), (48, 256), (64, 512), (128, 1024)]
KIND_WEIGHTS = [10, 15, 10, 25, 15, 12, 10, 3]
CORES, CORE_WEIGHTS = [1, 2, 4, 8, 12, 16, 32], [60, 10, 12, 9, 2, 5, 2]
MEMORY_MB = [500, 1000, 2000, 3000, 4000, 6000, 8000, 12000, 16000]
MEMORY_WEIGHTS = [8, 20, 22, 8, 22, 7, 8, 3, 2]
LIMITS = [1800, 3600, 7200, 14400, 28800, 43200, 86400, 172800, 604800]
QUEUES = ["short.q", "long.q", "member.q", "big.q"]

Host = tuple[str, int, int, list[str]]
Job = list[Any]


def make_hosts(rng: random.Random, count: int) -> list[Host]:
    """Name, cores, GiB and queues of each host. Kinds are bought in batches of ten."""
    hosts = []
    for index in range(count):
        if index % 10 == 0:
            kind = KINDS[-2] if index == 0 else rng.choices(KINDS, KIND_WEIGHTS)[0]
        queues = ["short.q", "long.q" if index % 10 < 6 else "member.q"]
        if kind[1] >= 384:
            queues.append("big.q")
        hosts.append((f"n{index:05d}", *kind, queues))
    return hosts


def make_jobs(rng: random.Random, args: argparse.Namespace, capacity: int) -> list[Job]:
    """Submit, id, task, user, queue, cores, MB a core, run time and limit of each job."""
    weights = list(itertools.accumulate(1 / (rank + 1) for rank in range(args.users)))
    jobs: list[Job] = []
    number = 0
    while len(jobs) < args.jobs:
        number += 1
        user = rng.choices(range(args.users), cum_weights=weights)[0]
        cores = rng.choices(CORES, CORE_WEIGHTS)[0]
        memory = rng.choices(MEMORY_MB, MEMORY_WEIGHTS)[0]
        memory *= args.memory_scale
        if args.odd_memory:
            memory += rng.randrange(500)
        memory = min(memory, 250000 // cores)
        typical = min(rng.lognormvariate(math.log(1200), 1.4), 86400)
        limit = next((x for x in LIMITS if x >= typical * rng.uniform(2, 6)), LIMITS[-1])
        queue = "short.q" if limit <= 3600 else rng.choices(QUEUES[1:], [55, 38, 7])[0]
        tasks = int(10 ** rng.uniform(1, 2.7)) if args.arrays and cores <= 4 and rng.random() < 0.01 else 0
        for task in range(1, tasks + 1) if tasks else [0]:
            runtime = max(1, min(limit, int(typical * rng.uniform(0.6, 1.4))))
            jobs.append([0, number, task, user, queue, cores, memory, runtime, limit])
    del jobs[args.jobs:]
    gap = sum(j[5] * j[7] for j in jobs) / len(jobs) / capacity / args.load
    burst = args.backlog + int(capacity * len(jobs) / sum(j[5] for j in jobs))
    now, submit, last = 0.0, 0, None
    for index, job in enumerate(jobs):
        now += 600 / burst if index < burst else rng.expovariate(1 / gap)
        if job[1] != last:
            submit, last = START + int(now), job[1]
        job[0] = submit
    return jobs


def sge_record(job: Job, host: str) -> str:
    submit, number, task, user, queue, cores, memory, runtime, limit = job
    category = f"-l h_rt={limit},h_vmem={memory}M -q {queue}" + (f" -pe smp {cores}" if cores > 1 else "")
    return (f"{queue}:{host}:g{user % 20}:u{user}:job{number % 50}:{number}:sge:0:{submit}:{submit}:"
            f"{submit + runtime}:0:0:{runtime}:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:defaultdepartment:"
            f"{'smp' if cores > 1 else 'NONE'}:{cores}:{task}:"
            f"{runtime * cores * 0.9:.1f}:0:0:{category}:0:NONE:{memory * cores * 500000}:0:0\n")


def lsf_record(job: Job, host: str) -> str:
    submit, number, task, user, queue, cores, memory, runtime, limit = job
    request = f"rusage[mem={memory * cores}] span[hosts=1]"
    slots = " ".join([f'"{host}"'] * cores)
    return (f'"JOB_FINISH" "9.11" {submit + runtime} {number} {5000 + user} 0 {cores} {submit} 0 0 {submit} '
            f'"u{user}" "{queue[:-2]}" '
            f'"{request}" "" "" "login" "" "" "" "" "" 0 {cores} {slots} 64 1 "job{number % 50}" "./job" '
            f'{int(runtime * cores * 0.9)} '
            f'{"0 " * 18}"" "default" 0 {cores} "" "" {task} 1048576 0 "" "" "" "" 0 "" 0 "" -1 '
            f'"/u{user}" "" "" "" -1 "" "" 0 "" 0 "" "" '
            f'0 0 {limit} 0 0 "{request}" "" -1 "" -1 0 "" 0 0 "" {runtime} "" 0 ""\n')


def members(hosts: list[Host], queue: str) -> list[str]:
    return [h[0] for h in hosts if queue in h[3]]


def write_sge_listings(folder: Path, hosts: list[Host], quota_jobs: int) -> None:
    rows = [f"{n:<23} lx-amd64 {c:>8} {2:>4} {c:>4} {c:>4}  0.50 {m:>6.1f}G    1.0G     0.0     0.0"
            for n, c, m, _ in hosts]
    head = "HOSTNAME                ARCH         NCPU NSOC NCOR NTHR  LOAD  MEMTOT  MEMUSE  SWAPTO  SWAPUS"
    (folder / "qhost.txt").write_text("\n".join([head, "-" * len(head), *rows, ""]))
    text = (f"algorithm default\nschedule_interval 0:0:15\nmaxujobs {quota_jobs}\nhalftime 168\n"
            "usage_weight_list cpu=1.000000,mem=0.000000,io=0.000000\ncompensation_factor 5.000000\n"
            "weight_tickets_functional 0\nweight_tickets_share 1000000\n"
            "max_pending_tasks_per_job 50\npolicy_hierarchy OFS\n"
            "weight_ticket 0.010000\nweight_waiting_time 0.000000\nweight_deadline 3600000.000000\n"
            "weight_urgency 0.100000\n"
            "weight_priority 1.000000\nmax_reservation 20\ndefault_duration INFINITY\n")
    for order, queue in enumerate(QUEUES):
        slots = ",".join(f"[{h[0]}={h[1]}]" for h in hosts if queue in h[3])
        text += (f"qname {queue}\nhostlist {' '.join(members(hosts, queue))}\nseq_no {order}\n"
                 f"pe_list smp\nslots 1,{slots}\n"
                 f"h_rt {'1:00:00' if queue == 'short.q' else '168:00:00'}\n")
    (folder / "qconf.txt").write_text(text + "pe_name smp\nslots 999999\nallocation_rule $pe_slots\n")


def write_lsf_listings(folder: Path, hosts: list[Host], quota_cores: int) -> None:
    head = "HOST_NAME      type    model  cpuf ncpus maxmem maxswp server RESOURCES\n"
    (folder / "lshosts.txt").write_text(head + "".join(
        f"{n}       X86_64 Intel_EM  60.0 {c:>5} {m:>5}G     4G    Yes ()\n" for n, c, m, _ in hosts))
    head = "HOST_NAME          STATUS       JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV\n"
    (folder / "bhosts.txt").write_text(head + "".join(
        f"{n}             ok              - {c:>6}      0      0      0      0      0\n" for n, c, _, _ in hosts))
    (folder / "lsb.queues").write_text("".join(
        f"Begin Queue\nQUEUE_NAME = {queue[:-2]}\nPRIORITY = {50 - 10 * order}\n"
        f"HOSTS = {' '.join(members(hosts, queue))}\n"
        f"UJOB_LIMIT = {quota_cores}\nFAIRSHARE = USER_SHARES[[default, 1]]\nBACKFILL = Y\nEnd Queue\n\n"
        for order, queue in enumerate(QUEUES)))


def names(found: Iterable[str]) -> str:
    return '"' + ",".join(found) + '"'


def write_scenarios(folder: Path, hosts: list[Host], quota_cores: int) -> None:
    pools = "".join(f'[hosts.k{c}]\nnames = {names(found)}\ncores = {c}\nmemory = "{m}G"\n'
                    f'idle_watts = {60 + 2 * c}\n'
                    f'frequencies = [{{ ghz = 2.4, busy_watts = {60 + 8 * c} }}, '
                    f'{{ ghz = 1.6, busy_watts = {60 + 5 * c} }}]\n'
                    'states.off = { watts = 10, down = "30s", up = "3m" }\n'
                    for c, m in KINDS if (found := [h[0] for h in hosts if h[1] == c]))
    reserve = '[applications.wide]\nmatch = { queue = ["big.q", "member.q"] }\nrequest = { reserve = true }\n'
    parts = {
        "queues": "".join(f'[queues."{q}"]\nhosts = {names(members(hosts, q))}\n' for q in QUEUES),
        "quota": f"[quotas.each_user]\ncores = {quota_cores}\n",
        "cycle": '[schedule]\ninterval = "15s"\n',
        "tree": '[priority]\npolicy = "sge"\n',
        "stock": '[priority]\npolicy = "sge"\nweight_ticket = 0.01\nweight_urgency = 0.1\nweight_priority = 1\n',
        "lsf": '[priority]\npolicy = "lsf"\n',
        "slurm": '[priority]\npolicy = "slurm"\npriority_weight_age = 1000\npriority_weight_job_size = 1000\n',
        "maui": '[priority]\npolicy = "maui"\nqueuetimeweight = 1\n',
        "greedy": '[backfill]\npolicy = "sge"\n',
        "reserve": '[backfill]\npolicy = "sge"\nmax_reservation = 20\n' + reserve,
        "conservative": '[backfill]\npolicy = "conservative"\ndepth = 20\n',
        "slurm_dispatch": '[backfill]\npolicy = "slurm"\n',
        "lsf_dispatch": '[backfill]\npolicy = "lsf"\njob_accept_interval = 0\n',
        "sge_dispatch": '[backfill]\npolicy = "sge"\n[placement]\npolicy = "sge"\n'
                        '[schedule]\ninterval = "15s"\nflush_submit_sec = 1\nflush_finish_sec = 1\n',
        "spread": '[placement]\npolicy = "spread"\n',
        "sleep": '[sleep]\npolicy = "idle_timeout"\n',
        "cap": f"[power]\ncap_watts = {int(sum(60 + 7 * h[1] for h in hosts))}\n",
        "memory": "",
    }
    mixes: dict[str, list[str]] = {"plain": [], **{name: [name] for name in parts}}
    mixes["site_noreserve"] = ["memory", "queues", "quota", "cycle", "stock", "greedy"]
    mixes["site"] = ["memory", "queues", "quota", "cycle", "stock", "reserve"]
    mixes["site_lsf"] = ["memory", "queues", "quota", "cycle", "lsf"]
    for name, chosen in mixes.items():
        memory = "" if "memory" in chosen else 'memory = "none"\n'
        workload = f'[workload]\ntrace = "accounting"\n{memory}'
        (folder / f"{name}.toml").write_text(workload + pools + "".join(parts[p] for p in chosen))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    for name, default in [("jobs", 100000), ("hosts", 500), ("backlog", 20000), ("users", 300), ("seed", 1),
                          ("load", 0.9), ("memory-scale", 1)]:
        parser.add_argument("--" + name, type=type(default), default=default)
    parser.add_argument("--no-arrays", dest="arrays", action="store_false")
    parser.add_argument("--odd-memory", action="store_true",
                        help="memory requests that a workflow computed: nearly all differ")
    parser.add_argument("--lsf", action="store_true")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    hosts = make_hosts(rng, args.hosts)
    capacity = sum(h[1] for h in hosts)
    jobs = make_jobs(rng, args, capacity)
    args.folder.mkdir(parents=True, exist_ok=True)
    record = lsf_record if args.lsf else sge_record
    with open(args.folder / ("lsb.acct" if args.lsf else "accounting"), "w") as trace:
        trace.writelines(record(job, hosts[index % len(hosts)][0]) for index, job in enumerate(jobs))
    quota = max(64, capacity // 12)
    if args.lsf:
        write_lsf_listings(args.folder, hosts, quota)
    else:
        write_sge_listings(args.folder, hosts, quota // 3)
        write_scenarios(args.folder, hosts, quota)
    print(f"{len(jobs)} jobs over {(jobs[-1][0] - START) / 3600:.1f} h on {len(hosts)} hosts, {capacity} cores")


if __name__ == "__main__":
    main()
