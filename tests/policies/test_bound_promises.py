"""Random requests on random hosts, checked with sets of cores and plain sums."""

import itertools
import random
from collections import Counter, namedtuple

import pytest
from pytest import approx

from harness import members, pool, table

Host = namedtuple("Host", "cores sockets nodes gpus")
Held = namedtuple("Held", "job host cores memory gpus slices")
GIB = 1 << 30
NODE_GIB = 8
GPU_GIB = 40
MIG = {1: (1, range(7)), 2: (2, [0, 2, 4]), 3: (4, [0, 4]), 4: (4, [0]), 7: (8, [0])}  # Slices, and legal starts.


def random_hosts(rng, extra=""):
    hosts, text = [], ""
    for name in "ab":
        host = Host(rng.choice([8, 16]), rng.choice([1, 2, 4]), rng.choice([1, 2, 4]), rng.choice([0, 1, 2, 4]))
        count = rng.randint(1, 2)
        hosts += [host] * count
        keys = f"sockets = {host.sockets}\nnuma_nodes = {host.nodes}\nmemory = '{NODE_GIB * host.nodes}G'\n"
        keys += f"gpus = {host.gpus}\ngpu_model = 'a100'\n{extra}"
        text += pool(name, count, host.cores, keys)
    return hosts, text


def random_job(rng, submit):
    """`kind` and `level` say what the affinity asks, and the like for GPUs, for the checks."""
    cores, runtime, n = rng.choice([1, 1, 2, 3, 4, 6]), rng.randint(1, 60), rng.choice([1, 2, 3])
    kind = rng.choice(["free", "any", "wide", "same", "unit", "alljobs", "injob", "pack", "local"])
    level = rng.choice(["socket", "numa"])
    affinity = {
        "free": "",
        "any": f"core(1):distribute={rng.choice(['pack', 'balance'])}",
        "wide": f"core({n})",
        "same": f"core({n},same={level})",
        "unit": f"{level}(1)",
        "alljobs": f"core(1,exclusive=({level},alljobs))",
        "injob": f"core(1,exclusive=({level},injob))",
        "pack": f"core(1):distribute=pack({level}=1)",
        "local": "core(1):membind=localonly",
    }[kind]
    use = rng.choice([None] * 5 + ["whole", "shared", "mig"])
    num, gmem, mig = rng.choice([1, 1, 2]), rng.choice([1, 15, 30]), rng.choice(list(MIG))
    gpu = {
        None: "",
        "whole": f"num={num}:j_exclusive=yes",
        "shared": f"num={num}:gmem={gmem}G",
        "mig": f"num={num}:mig={mig}",
    }[use]
    gib = rng.choice([0, 1, 2, 5])
    row = dict(submit=submit, runtime=runtime, limit=runtime + rng.choice([0, 0, 30]), cores=cores, affinity=affinity)
    row |= dict(hosts=min(cores, rng.choice([0, 1, 1, 2])), memory=f"{gib * cores}G", gpu=gpu, ghz=rng.choice([1, 2]))
    return dict(row=row, kind=kind, level=level, n=n, gib=gib, use=use, num=num, gmem=gmem, mig=mig, **row)


def random_jobs(rng):
    return [random_job(rng, submit) for submit in itertools.accumulate(rng.randint(1, 8) for _ in range(160))]


def holdings(results, jobs):
    held = [[] for _ in jobs]
    for row in results.bindings.itertuples():
        memory = {int(node): int(size) for node, size in (p.split(":") for p in row.memory_bytes.split(",") if p)}
        slices = set()
        for instance in filter(None, row.mig.split(",")):
            gpu, size, start, length = map(int, instance.replace("g@", ":").replace("+", ":").split(":"))
            assert size == jobs[row.job]["mig"] and length == MIG[size][0] and start in MIG[size][1]
            slices |= {(gpu, at) for at in range(start, start + length)}
        held[row.job].append(Held(jobs[row.job], row.host, members(row.cores_held), memory, members(row.gpus), slices))
    return held


def check_nothing_is_given_twice(host, tenants):
    cores = [core for tenant in tenants for core in tenant.cores]
    slices = [one for tenant in tenants for one in tenant.slices]
    assert len(set(cores)) == len(cores) and max(cores, default=0) < host.cores and len(set(slices)) == len(slices)
    assert max(sum((Counter(t.memory) for t in tenants), Counter()).values(), default=0) <= NODE_GIB * GIB
    for gpu in range(host.gpus):
        users = [tenant.job for tenant in tenants if gpu in tenant.gpus]
        uses = [job["use"] for job in users]
        assert len(set(uses)) <= 1 and uses.count("whole") <= 1
        assert sum(job["gmem"] for job in users if job["use"] == "shared") <= GPU_GIB


def elements(host, level):
    size = host.cores // (host.sockets if level == "socket" else host.nodes)
    return [set(range(first, first + size)) for first in range(0, host.cores, size)]


def check_the_request_is_met(host, held):
    job = held.job
    touched = [element for element in elements(host, job["level"]) if element & held.cores]
    assert len(held.gpus) == (job["num"] if job["use"] else 0)
    assert job["kind"] not in ("unit", "alljobs") or set().union(*touched) == held.cores
    assert job["kind"] != "same" or all(len(element & held.cores) % job["n"] == 0 for element in touched)
    assert job["kind"] != "injob" or len(touched) == len(held.cores)
    assert job["kind"] != "pack" or len(touched) == 1
    assert job["kind"] != "local" or all(elements(host, "numa")[node] & held.cores for node in held.memory)


def can_serve(job, gpu, tenants):
    users = [tenant.job for tenant in tenants if gpu in tenant.gpus]
    if any(other["use"] != job["use"] or job["use"] == "whole" for other in users):
        return False
    if job["use"] == "shared":
        return sum(other["gmem"] for other in users) + job["gmem"] <= GPU_GIB
    taken = {at for tenant in tenants for own, at in tenant.slices if own == gpu}
    length, starts = MIG[job["mig"]]
    return any(not taken & set(range(start, start + length)) for start in starts)


def room(job, host, tenants):
    if job["use"] and sum(can_serve(job, gpu, tenants) for gpu in range(host.gpus)) < job["num"]:
        return 0
    free = set(range(host.cores)).difference(*(tenant.cores for tenant in tenants))
    counts = [(len(element & free), len(element)) for element in elements(host, job["level"])]
    gib = [NODE_GIB - sum(tenant.memory.get(node, 0) for tenant in tenants) / GIB for node in range(host.nodes)]
    tasks_in = (lambda size: int(size // job["gib"])) if job["gib"] else (lambda size: host.cores)
    tasks = {
        "wide": len(free) // job["n"],
        "same": sum(count // job["n"] for count, _ in counts),
        "unit": sum(count == size for count, size in counts),
        "alljobs": sum(size for count, size in counts if count == size),
        "injob": sum(count > 0 for count, _ in counts),
        "pack": max(count for count, _ in counts),
        "local": sum(min(len(node & free), tasks_in(size)) for node, size in zip(elements(host, "numa"), gib)),
    }.get(job["kind"], len(free))
    return min(tasks, tasks_in(sum(gib) + 1e-12))


def fits(job, hosts, tenants):
    rooms = [room(job, host, [t for t in tenants if t.host == number]) for number, host in enumerate(hosts)]
    if not job["hosts"]:
        return sum(rooms) >= job["cores"]
    shares = [(job["cores"] + i) // job["hosts"] for i in reversed(range(job["hosts"]))]
    return all(have >= share for have, share in zip(sorted(rooms, reverse=True), shares))


def check_run(results, hosts, jobs):
    """Returns the jobs that ran, each with its start, its end and what it held."""
    assert list(results.jobs.state) == ["done" if fits(job, hosts, []) else "rejected" for job in jobs]
    ran = [run for run in zip(jobs, results.starts, results.ends, holdings(results, jobs)) if run[3]]
    for job, now, _, held in ran:
        assert sum(sum(one.memory.values()) for one in held) == job["gib"] * job["cores"] * GIB
        for one in held:
            check_the_request_is_met(hosts[one.host], one)
            tenants = [t for _, start, end, parts in ran if start <= now < end for t in parts if t.host == one.host]
            check_nothing_is_given_twice(hosts[one.host], tenants)
    summary, series = results.summary, results.series
    energy = approx(summary["energy_j"], rel=1e-9)
    assert results.jobs.energy_j.sum() + summary["energy_idle_j"] == energy
    assert results.hosts.energy_j.sum() == energy and (series.power_w * series.duration_s).sum() == energy
    assert (series.cores_busy * series.duration_s).sum() == approx(summary["core_seconds"], rel=1e-9)
    idle_gpus = summary["gpus"] * summary["makespan_s"] * 50
    assert summary["energy_gpu_j"] == approx(idle_gpus + summary["gpu_seconds"] * (280 - 50), rel=1e-9)
    return ran


@pytest.mark.parametrize("seed", range(12))
def test_under_easy_nothing_is_given_twice_and_the_head_keeps_its_promise(sim, seed):
    rng = random.Random(seed)
    (hosts, text), jobs = random_hosts(rng), random_jobs(rng)
    placement = (
        f"placement={{policy='{rng.choice(['pack', 'spread'])}',distribute='{rng.choice(['any', 'pack', 'balance'])}'}}"
    )
    no_slowdown = "applications.default.gpu_load=0.01"
    ran = check_run(sim.simulate(table(*(job["row"] for job in jobs)), text, placement, no_slowdown), hosts, jobs)
    passed = 0
    for now in sorted({time for job, _, end, _ in ran for time in (job["submit"], end)}):
        head, head_start = next(((job, start) for job, start, *_ in ran if job["submit"] <= now < start), (None, None))
        if head is None:
            continue
        running = [(job, start, held) for job, start, end, held in ran if start <= now < end]
        before = [(job, start, held) for job, start, held in running if start < now or job["submit"] < head["submit"]]
        passed += len(running) - len(before)

        def fits_at(time, runs):
            return fits(head, hosts, [one for job, start, held in runs if start + job["limit"] > time for one in held])

        shadow = next(
            t for t in sorted([now, *(start + job["limit"] for job, start, _ in before)]) if fits_at(t, before)
        )
        assert now < head_start <= shadow and fits_at(shadow, running)
    assert passed > 5


@pytest.mark.parametrize("backfill", ["easy", "conservative", "greedy", "sge"])
@pytest.mark.parametrize("seed", range(2))
def test_with_every_kind_of_sharing_nothing_is_given_twice_and_the_energy_adds_up(sim, seed, backfill):
    rng = random.Random(100 + seed)
    hosts, text = random_hosts(rng, "dvfs_domain = 'socket'\nmemory_bandwidth = '10GB/s'\nremote_memory_penalty = 0.3")
    jobs = random_jobs(rng)
    text += "[network]\nhosts_per_switch = 1\nbandwidth = '1GB/s'\n[frequency]\npolicy = 'requested'\n"
    text += "[applications.default]\nbandwidth = '3GB/s'\ntraffic = '900MB/s'\ngpu_load = 0.7\nrequest.reserve = true"
    overrides = [f"backfill.policy={backfill}", *["backfill.max_reservation=3"] * (backfill == "sge")]
    results = sim.simulate(table(*(job["row"] for job in jobs)), text, "placement.policy=switches", *overrides)
    check_run(results, hosts, jobs)
    assert results.summary["contention_memory_s"] > 0
