"""Random jobs with shapes, memory and GPUs on unlike hosts, checked by plain counting."""

import random
from collections import namedtuple

import pytest

from harness import pool

Job = namedtuple("Job", "submit runtime limit cores hosts memory gpus exclusive")
HOSTS = [(4, 8, 0)] * 3 + [(8, 32, 2)] * 2  # Cores, GiB, GPUs.
POOLS = pool("a", 3, 4, "memory = '8G'") + pool("b", 2, 8, "memory = '32G'\ngpus = 2")


def random_jobs(rng):
    submit = 0
    for _ in range(250):
        submit += rng.randint(1, 12)
        cores, runtime = rng.choice([1, 1, 2, 3, 4, 6, 8, 12]), rng.randint(1, 60)
        yield Job(
            submit,
            runtime,
            runtime + rng.choice([0, 0, 30]),
            cores,
            min(cores, rng.choice([0, 0, 1, 2, 3])),
            cores * rng.choice([0, 1, 2, 4]),
            int(rng.random() < 0.15),
            int(rng.random() < 0.1),
        )


def free_beside(running):
    free = [list(host) for host in HOSTS]
    for job, shares in running:
        for host, cores in shares.items():
            free[host][0] -= HOSTS[host][0] if job.exclusive else cores
            free[host][1] -= job.memory // job.cores * cores
            free[host][2] -= job.gpus
    return free


def fits(job, running):
    rooms = [
        0
        if gpus < job.gpus or (job.exclusive and cores < host[0])
        else min(cores, memory * job.cores // job.memory if job.memory else cores)
        for host, (cores, memory, gpus) in zip(HOSTS, free_beside(running))
    ]
    if not job.hosts:
        return sum(rooms) >= job.cores
    shares = [(job.cores + i) // job.hosts for i in reversed(range(job.hosts))]
    return all(room >= share for room, share in zip(sorted(rooms, reverse=True), shares))


@pytest.mark.parametrize("placement", ["pack", "spread", "efficient"])
@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_overbooked_and_the_head_is_never_delayed(sim, seed, placement):
    jobs = list(random_jobs(random.Random(seed)))
    table = "\n".join(
        ",".join(map(str, row)) for row in [Job._fields, *(j._replace(memory=f"{j.memory}G") for j in jobs)]
    )
    results = sim.simulate(table, POOLS, f"placement.policy={placement}")
    assert list(results.jobs.state) == ["done" if fits(job, []) else "rejected" for job in jobs]

    shares = [{} for _ in jobs]
    for row in results.allocations.itertuples():
        shares[row.job].update({host: row.cores for host in range(row.first_host, row.first_host + row.host_count)})
    ran = [(job, start, share) for job, start, share in zip(jobs, results.starts, shares) if share]
    assert all(sum(share.values()) == job.cores and job.hosts in (0, len(share)) for job, _, share in ran)

    passed = 0
    for now in sorted({time for job, start, _ in ran for time in (job.submit, start + job.runtime)}):
        running = [(job, start, share) for job, start, share in ran if start <= now < start + job.runtime]
        assert min(min(host) for host in free_beside((job, share) for job, _, share in running)) >= 0
        head, head_start = next(((job, start) for job, start, _ in ran if job.submit <= now < start), (None, None))
        if head is None:
            continue
        before = [(job, start, share) for job, start, share in running if start < now or job.submit < head.submit]
        passed += len(running) - len(before)
        shadow = min(
            time
            for time in [now, *(start + job.limit for job, start, _ in before)]
            if fits(head, [(job, share) for job, start, share in before if start + job.limit > time])
        )
        assert now < head_start <= shadow
    assert passed > 10
