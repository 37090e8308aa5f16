"""The cases on a load like a real site's: unlike hosts, one-host jobs with memory, limits and a deep backlog."""

import subprocess
import sys
from pathlib import Path

import small_load
from measure import Bench, Command, jobs_of

# The most that each may cost against `plain`. The last three come from other inputs than a scenario of site_load.py.
TARGETS = {"memory": 3, "queues": 3, "quota": 3, "tree": 3, "stock": 3, "lsf": 3, "slurm": 3, "maui": 3,
           "reserve": 8, "conservative": 8, "slurm_dispatch": 8, "lsf_dispatch": 8, "sge_dispatch": 8, "site": 8,
           "odd memory": 3, "init for Grid Engine": 8, "init for LSF": 8}


def generate(bench: Bench, name: str, *options: str) -> Path:
    folder = bench.scratch / name
    if not folder.exists():
        subprocess.run([sys.executable, Path(__file__).with_name("site_load.py"), folder, *options], check=True,
                       capture_output=True)
    return folder


def site_runs(bench: Bench, jobs: int, hosts: int, backlog: int) -> dict[str, Command]:
    name, size = f"site-{jobs}-{hosts}", (f"--jobs={jobs}", f"--hosts={hosts}", f"--backlog={backlog}")
    sge, lsf = generate(bench, name, *size), generate(bench, name + "-lsf", *size, "--lsf")
    odd = generate(bench, name + "-odd", *size, "--memory-scale=3", "--odd-memory")
    for folder, files in ((sge, "accounting --hosts qhost.txt --config qconf.txt"),
                          (lsf, "lsb.acct --hosts lshosts.txt --hosts bhosts.txt --config lsb.queues")):
        subprocess.run([bench.program, "init", *files.split(), "-o", "init.toml", "--force"], cwd=folder, check=True,
                       capture_output=True)
    others = {"odd memory": odd / "memory.toml", "init for Grid Engine": sge / "init.toml",
              "init for LSF": lsf / "init.toml"}
    return {case: bench.run_scenario(others.get(case, sge / f"{case}.toml")) for case in ("plain", *TARGETS)}


def site(bench: Bench) -> None:
    """100,000 jobs on 500 hosts with a backlog of 20,000: against `plain`, and against a tenth of each."""
    large, small = site_runs(bench, 100_000, 500, 20_000), site_runs(bench, 10_000, 50, 2_000)
    timings = bench.in_turn(*large.values(), *small.values())
    ours, tenths = dict(zip(large, timings)), dict(zip(small, timings[len(large):]))
    for case, target in TARGETS.items():
        bench.row(f"Site load, `{case}`", jobs_of(ours[case]), "`plain`", ours["plain"], ours[case], target)
    for case in TARGETS:
        bench.row(f"Site load, `{case}`", jobs_of(ours[case]), "A tenth of it", tenths[case], ours[case], 15)


def backlog(bench: Bench) -> None:
    """The site load with all jobs waiting from the start, on 20 hosts."""
    large, small = site_runs(bench, 30_000, 20, 30_000), site_runs(bench, 3_000, 20, 3_000)
    for case in TARGETS:
        base, ours = bench.in_turn(small[case], large[case])
        bench.row(f"All waiting, `{case}`", jobs_of(ours), "3,000 jobs", base, ours, 15)


def pending(bench: Bench) -> None:
    """Jobs that are all submitted at once to hosts of 32 cores, against a tenth of them."""
    cases: list[tuple[str, str, int, int, list[str]]] = [
        ("`conservative`, `depth` 20", "mixed", 100_000, 10, ["backfill.policy=conservative", "backfill.depth=20"]),
        ("20 reservations", "mixed", 100_000, 10, ["backfill.policy=sge", "backfill.max_reservation=20"]),
        ("`lsf` among 300 users", "users", 300_000, 10, ["priority.policy=lsf"]),
        ("Unlike memory", "memory", 50_000, 50, ["hosts.n.memory=128G"]),
        ("One user at a quota", "mixed", 200_000, 10, ["quotas.u.cores=100"]),
        ("`sge` with urgency", "serial", 200_000, 1, ["priority.policy=sge", "priority.weight_urgency=0.1"]),
        ("Mixed sizes, run times and users", "users", 1_000_000, 100, []),
    ]
    for name, kind, jobs, hosts, keys in cases:
        files = [bench.write(f"{kind}-{count}.csv", small_load.rows(kind, count)) for count in (jobs // 10, jobs)]
        base, ours = bench.in_turn(*(bench.run(file, hosts, 32, *keys) for file in files))
        bench.row(name, jobs_of(ours), "A tenth of the jobs", base, ours, 15)
