"""Writes the synthetic traces into a folder: /usr/bin/python3 scripts/make_examples.py examples

Each is a week of made-up jobs. The Grid Engine and LSF ones have the start times that a first-come, first-served
scheduler would have given them.
"""

import math
import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

MONDAY = 1709510400  # 2024-03-04 00:00 UTC
HOUR = 3600
WEEK = 168 * HOUR
NOTICE = "# Synthetic: made by scripts/make_examples.py. No real cluster, user or job is behind it.\n"


@dataclass
class Habit:
    name: str
    queue: str
    slots: list[int]
    typical_hours: float
    one_host: bool
    megabytes_a_slot: int
    weight: int


HABITS = [
    Habit("align", "short", [1], 1.0, True, 2048, 10),
    Habit("assemble", "long", [4, 8, 16], 3.0, True, 3072, 5),
    Habit("solver", "parallel", [32, 48, 64], 2.0, False, 1024, 2),
]


@dataclass
class Job:
    number: int
    user: str
    habit: Habit
    slots: int
    submit: int
    runtime: int
    limit: int
    exit_status: int
    start: int = 0
    hosts: dict[str, int] = field(default_factory=dict)

    @property
    def end(self) -> int:
        return self.start + self.runtime

    @property
    def cpu_seconds(self) -> float:
        return self.runtime * self.slots * 0.9


def make_jobs(rng: random.Random, count: int) -> list[Job]:
    submits: list[int] = []
    while len(submits) < count:
        second = rng.randrange(WEEK)
        if rng.random() < (1.0 if 8 <= second // HOUR % 24 < 19 else 0.4):
            submits.append(MONDAY + second)
    jobs = []
    for number, submit in enumerate(sorted(submits), 1001):
        habit = rng.choices(HABITS, [habit.weight for habit in HABITS])[0]
        runtime = min(int(rng.lognormvariate(math.log(habit.typical_hours * HOUR), 0.8)), 12 * HOUR)
        limit = math.ceil(runtime * rng.uniform(1.1, 2.5) / HOUR) * HOUR
        jobs.append(Job(number, f"user{rng.randint(1, 9)}", habit, rng.choice(habit.slots), submit, runtime, limit,
                        int(rng.random() < 0.05)))
    return jobs


def place(job: Job, free: dict[str, int]) -> dict[str, int]:
    """The slots on each host, or nothing if the job does not fit."""
    if job.habit.one_host:
        return next(({host: job.slots} for host, slots in free.items() if slots >= job.slots), {})
    shares: dict[str, int] = {}
    for host in sorted(free, key=lambda name: -free[name]):
        if share := min(free[host], job.slots - sum(shares.values())):
            shares[host] = share
    return shares if sum(shares.values()) == job.slots else {}


def schedule(jobs: list[Job], hosts: int, cores: int) -> list[Job]:
    """Returns the jobs in order of their end, as accounting files have them."""
    now = MONDAY
    running: list[Job] = []
    for job in jobs:
        now = max(now, job.submit)
        while not job.hosts:
            running = [other for other in running if other.end > now]
            names = (f"node{number:02}" for number in range(1, hosts + 1))
            job.hosts = place(job, {name: cores - sum(other.hosts.get(name, 0) for other in running) for name in names})
            if not job.hosts:
                now = min(other.end for other in running)
        job.start = now
        running.append(job)
    return sorted(jobs, key=lambda job: job.end)


def sge_record(job: Job) -> str:
    habit = job.habit
    pe = "NONE" if job.slots == 1 else "smp" if habit.one_host else "mpi"
    category = f"-l h_rt={job.limit},h_vmem={habit.megabytes_a_slot}M" + (f" -pe {pe} {job.slots}" * (pe != "NONE"))
    fields = [f"{habit.queue}.q", next(iter(job.hosts)), "synthetic", job.user, habit.name, job.number, "sge", 0,
              job.submit, job.start, job.end, 0, job.exit_status, job.runtime, f"{job.cpu_seconds:.1f}", *[0] * 16,
              "synthetic", "defaultdepartment", pe, job.slots, 0, f"{job.cpu_seconds:.1f}", 0, 0, category, 0, "NONE",
              job.slots * habit.megabytes_a_slot * 2**19, 0, 0]
    return ":".join(map(str, fields)) + "\n"


def lsf_record(job: Job) -> str:
    habit = job.habit
    requirement = f"rusage[mem={habit.megabytes_a_slot}]" + " span[hosts=1]" * habit.one_host
    hosts = [f"{slots}*{host}" if slots > 1 else host for host, slots in job.hosts.items()]
    head = ["JOB_FINISH", "9.11", job.end, job.number, 5000, 0, job.slots, job.submit, 0, 0, job.start, job.user,
            habit.queue, requirement, "", "", "login", "", "", "", "", "", 0, len(hosts), *hosts]
    body = [32 if job.exit_status else 64, 1, habit.name, f"./{habit.name}", round(job.cpu_seconds), *[0] * 18, "",
            "synthetic", job.exit_status * 256, job.slots, "", "", 0, job.slots * habit.megabytes_a_slot * 512, 0,
            "", "", "", "", 0, "", 0, "", -1, f"/{job.user}", "", "", "", -1, "", "", 0, "", 0, "", "", 0]
    tail = [0, job.limit, 0, 0, requirement, "", -1, "", -1, 0, "", 0, 0, "", job.runtime, "", 0, ""]
    return " ".join(f'"{token}"' if isinstance(token, str) else str(token) for token in head + body + tail) + "\n"


def job_table(rng: random.Random, column: str, kinds: list[tuple[str, int, float, str]]) -> str:
    """Each kind is a name, cores, typical hours and a cell of that column. Every job is on one host."""
    rows = [f"submit,runtime,limit,name,cores,hosts,{column}\n"]
    for submit in sorted(rng.randrange(WEEK) for _ in range(400)):
        name, cores, hours, cell = rng.choice(kinds)
        runtime = round(hours * HOUR * rng.uniform(0.5, 1.5))
        rows.append(f"{MONDAY + submit},{runtime},{round(2 * hours)}h,{name},{cores},1,{cell}\n")
    return NOTICE + "".join(rows)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    sge = schedule(make_jobs(random.Random(1), 550), hosts=8, cores=16)
    (folder / "synthetic-sge.acct").write_text(NOTICE + "".join(map(sge_record, sge)))
    lsf = schedule(make_jobs(random.Random(2), 550), hosts=4, cores=32)
    (folder / "synthetic-lsf.acct").write_text(NOTICE + "".join(map(lsf_record, lsf)))
    together = "core(1):distribute=pack"
    on_cores = [("stencil", 9, 8.0, together)] * 5 + [("mesher", 9, 4.0, together)] * 2
    on_cores.append(("solver", 1, 3.0, "socket(1)"))
    (folder / "synthetic-memory.csv").write_text(job_table(random.Random(3), "affinity", on_cores))
    on_gpus = [("train", 16, 4.0, "num=4:mode=exclusive_process"), ("tune", 4, 6.0, "num=1:mode=exclusive_process"),
               ("tune", 8, 4.0, "num=2:mode=exclusive_process"), ("notebook", 2, 3.0, "gmem=8G:gpack=yes")]
    (folder / "synthetic-gpu.csv").write_text(job_table(random.Random(4), "gpu", on_gpus * 2 + on_gpus[1:2] * 3))


if __name__ == "__main__":
    main()
