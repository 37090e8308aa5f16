"""Times joulesim against easy_floor, the least work that replays an SWF log.

Each figure is a ratio of whole-process CPU time (user and system), as the median of runs taken in turn. joulesim's
time includes energy and the HDF5 file. The sweep alone is in wall time. Exits with 1 if a ratio is above its target.
"""

import argparse
import gzip
import json
import math
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional

ROOT = Path(__file__).resolve().parent.parent
KTH_COPIES = 35
TAGS_TARGET = 1.5
SLEEP_TARGET = 2.0
BOUND_TARGET = 5.0
SWEEP_TARGET = 0.6
PYTHON_TARGET = 10.0
OFF = "{ watts = 1, down = 6, up = 150 }"
FAIRSHARE = ("sge", "maui", "lsf", "slurm")


@dataclass
class Case:
    name: str
    log: Path
    hosts: int
    cores: int
    target: Optional[float]
    fairshare_target: Optional[float]


@dataclass
class Usage:
    seconds: float
    peak_bytes: int


def repeated(source: Path, copies: int) -> Iterator[str]:
    """The log's jobs so many times, each copy starting when the recorded one before it has ended."""
    with gzip.open(source, "rt") as lines:
        rows = [line.split() for line in lines if not line.startswith(";")]
    span = max(int(row[1]) + max(int(row[2]), 0) + int(row[3]) for row in rows)
    for copy in range(copies):
        for number, row in enumerate(rows, 1):
            yield f"{copy * len(rows) + number} {int(row[1]) + copy * span} {' '.join(row[2:])}\n"


def synthetic(jobs: int) -> Iterator[str]:
    """Loads 100 processors to about 70%."""
    rng = random.Random(1)
    submit = 0.0
    for number in range(1, jobs + 1):
        submit += rng.expovariate(1 / 900)
        runtime = min(int(rng.lognormvariate(7.5, 1.8)) + 1, 200_000)
        cores = 2 ** min(int(rng.expovariate(0.55)), 6)
        limit = math.ceil(runtime * rng.uniform(1, 4) / 900) * 900
        user = rng.randint(1, 200)
        yield f"{number} {int(submit)} -1 {runtime} {cores} -1 -1 {cores} {limit} -1 1 {user} {user} -1 1 -1 -1 -1\n"


def steady_load(jobs: int, sizes: list[int], cores: int, columns: str, cells: str) -> Iterator[str]:
    """A job table that loads so many cores to 60%, with run times of about an hour."""
    rng = random.Random(1)
    submit = 0.0
    yield f"submit,runtime,limit,cores{columns}\n"
    for _ in range(jobs):
        submit += rng.expovariate(0.6 * cores / (3600 * statistics.fmean(sizes)))
        runtime = int(rng.expovariate(1 / 3600)) + 1
        yield f"{submit:.3f},{runtime},{2 * runtime},{rng.choice(sizes)}{cells}\n"


def write(path: Path, lines: Iterator[str]) -> Path:
    with path.open("w") as file:
        file.writelines(lines)
    return path


def cases(data: Path, scratch: Path) -> Iterator[Case]:
    kth, ricc = data / "schedules/kth.swf.gz", data / "traces/RICC-2010-2.swf.gz"
    if not (kth.exists() and ricc.exists()):
        print(f"There are no recorded traces in {data}, so the log is synthetic.", file=sys.stderr)
        yield Case("synthetic", write(scratch / "synthetic.swf", synthetic(1_000_000)), 100, 1, None, None)
        return
    yield Case(f"KTH x {KTH_COPIES}", write(scratch / "kth.swf", repeated(kth, KTH_COPIES)), 100, 1, 4.0, 3.0)
    with gzip.open(ricc, "rt") as lines:
        yield Case("RICC", write(scratch / "ricc.swf", lines), 1024, 8, 1.5, 10.0)


def measure(command: list[str], output: Path) -> Usage:
    with output.open("w") as file:
        process = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"Failed: {' '.join(command)}")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def joulesim(case: Case, scratch: Path, *overrides: str) -> list[str]:
    settings = [f"hosts.n.count={case.hosts}", f"hosts.n.cores={case.cores}", *overrides]
    return [str(ROOT / "build/joulesim"), "run", str(case.log), "--json", "-o", str(scratch / "results.h5"),
            *(f"--set={setting}" for setting in settings)]


def report(name: str, jobs: int, base: list[Usage], ours: list[Usage], target: Optional[float]) -> bool:
    base_seconds, our_seconds = (statistics.median(usage.seconds for usage in runs) for runs in (base, ours))
    ratio = our_seconds / base_seconds
    met = target is None or ratio <= target
    verdict = "-" if target is None else f"{target}x {'met' if met else 'MISSED'}"
    memory = f"{ours[0].peak_bytes / jobs:.0f}" if ours[0].peak_bytes else "-"
    print(f"{name:<44}{jobs:>11,}{base_seconds:>8.2f} s{our_seconds:>8.2f} s{ratio:>7.2f}x{memory:>13}   {verdict}",
          flush=True)
    return met


def measure_in_turn(commands: dict[str, list[str]], runs: int, scratch: Path) -> dict[str, list[Usage]]:
    """Each command's last output is left in the file of its name."""
    usages: dict[str, list[Usage]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            usages[name].append(measure(command, scratch / name))
    return usages


def compare_contention(name: str, plain: list[str], more: list[str], target: Optional[float], runs: int,
                       scratch: Path) -> bool:
    usages = measure_in_turn({"plain": plain, "slowed": plain + [f"--set={key}" for key in more]}, runs, scratch)
    summary = json.loads((scratch / "slowed").read_text())
    if summary["contention_s"] < 0.01 * 3600 * summary["jobs"] or summary["jobs_done"] < summary["jobs"]:
        sys.exit(f"{name}: the jobs did not all run, or hardly slowed each other")
    return report(name, summary["jobs"], usages["plain"], usages["slowed"], target)


def compare_inside(runs: int, scratch: Path) -> bool:
    """1,000 hosts of 32 cores in 4 NUMA nodes."""
    def run_of(rows: Iterator[str], *overrides: str) -> list[str]:
        case = Case("", write(scratch / "jobs.csv", rows), 1000, 32, None, None)
        return joulesim(case, scratch, "hosts.n.sockets=2", "hosts.n.numa_nodes=4", "hosts.n.memory=128G", *overrides)

    small = steady_load(100_000, [1, 2, 4, 8], 32_000, ",hosts,memory,affinity",
                        ",1,4G,core(1):membind=localonly:distribute=pack(numa=1)")
    bound = compare_contention(
        "Bound and contending, against unbound", run_of(small, "workload.affinity=false"),
        ["workload.affinity=true", "hosts.n.memory_bandwidth=40GB/s", "applications.default.bandwidth=6GB/s"],
        BOUND_TARGET, runs, scratch)
    wide = steady_load(5_000, [32 * hosts for hosts in (2, 4, 8, 16, 32)], 32_000, "", "")
    tree = run_of(wide, "network.hosts_per_switch=20", "network.bandwidth=6GB/s")
    for policy in ("pack", "switches"):
        compare_contention(f"Network flows under {policy}, against none", [*tree, f"--set=placement.policy={policy}"],
                           ["applications.default.traffic=1GB/s"], None, runs, scratch)
    return bound


def compare_python(data: Path, runs: int, scratch: Path) -> bool:
    """With the start of the interpreter."""
    kth = data / "schedules/kth.swf.gz"
    log = write(scratch / "once.swf", repeated(kth, 1) if kth.exists() else synthetic(30_000))
    case = Case("", log, 100, 1, None, None)
    plugin = ROOT / "tests/fixtures/plugins/copies.py"
    usages = measure_in_turn({"own": joulesim(case, scratch, "priority.policy=shortest"),
                              "copy": joulesim(case, scratch, "priority.policy=py_shortest", f"plugins={plugin}")},
                             runs, scratch)
    summary = json.loads((scratch / "own").read_text())
    if summary != json.loads((scratch / "copy").read_text()):
        sys.exit("The Python copy of shortest gives another summary")
    return report("shortest in Python, against the built-in one", summary["jobs"], usages["own"], usages["copy"],
                  PYTHON_TARGET)


def wall_time(script: str, scratch: Path) -> Usage:
    begun = time.monotonic()
    subprocess.run(["bash", "-ec", script], cwd=scratch, check=True, capture_output=True)
    return Usage(time.monotonic() - begun, 0)


def compare_sweep(data: Path, runs: int, scratch: Path) -> bool:
    """KTH on 100 to 299 hosts: one sweep on two cores, against two shell loops side by side."""
    kth = data / "schedules/kth.swf.gz"
    log = write(scratch / "once.swf", repeated(kth, 1) if kth.exists() else synthetic(30_000))
    program, site = shlex.quote(str(ROOT / "build/joulesim")), f"{log.name} --set hosts.n.cores=1"
    loop = f'for n in $(seq $1 2 299); do {program} run {site} --set hosts.n.count=$n --json -o $1.h5; done > $1.json'
    loops = f"loop() {{ {loop}; }}; loop 100 & loop 101; wait $!"
    sweep = f"rm -f sweep.h5; {program} sweep {site} --vary hosts.n.count=100..299 --workers 2 -o sweep.h5"
    times = [(wall_time(loops, scratch), wall_time(sweep, scratch)) for _ in range(runs)]

    table = subprocess.check_output([ROOT / "build/joulesim", "export", scratch / "sweep.h5", "--format=jsonl"])
    rows = [json.loads(line) for line in table.splitlines()]
    printed = (scratch / "100.json").read_text() + (scratch / "101.json").read_text()
    waits = [float(wait) for wait in re.findall(r'"wait_mean_s": *([^,]+)', printed)]
    if sorted(waits) != sorted(row["wait_mean_s"] for row in rows):
        sys.exit("The sweep's mean waits are not those of the loops")
    return report("A sweep of 200 runs, against two loops", sum(row["jobs"] for row in rows),
                  [pair[0] for pair in times], [pair[1] for pair in times], SWEEP_TARGET)


def compare(case: Case, runs: int, scratch: Path) -> bool:
    commands = {
        "floor": [str(ROOT / "build/easy_floor"), str(case.log), str(case.hosts * case.cores), "easy"],
        "plain": joulesim(case, scratch),
        "tags": joulesim(case, scratch, "frequency.policy=minimize_energy", "frequency.threshold_runtime_var=10"),
        "sleep": joulesim(case, scratch, "sleep.policy=idle_timeout", f"hosts.n.states.off={OFF}"),
        **{policy: joulesim(case, scratch, f"priority.policy={policy}") for policy in FAIRSHARE},
    }
    usages = measure_in_turn(commands, runs, scratch)
    summary = json.loads((scratch / "plain").read_text())
    with (scratch / "floor").open() as rows:
        floor_wait = statistics.fmean(int(row.split(",")[1]) for row in rows if row[0].isdigit())
    if not math.isclose(floor_wait, summary["wait_mean_s"], rel_tol=1e-12):
        sys.exit(f"{case.name}: the mean waits differ: {floor_wait} and {summary['wait_mean_s']} s")

    jobs = summary["jobs"]
    return all([
        report(f"{case.name}, against easy_floor", jobs, usages["floor"], usages["plain"], case.target),
        report("  minimize_energy, against the plain run", jobs, usages["plain"], usages["tags"], TAGS_TARGET),
        report("  idle_timeout, against the plain run", jobs, usages["plain"], usages["sleep"], SLEEP_TARGET),
        *(report(f"  {policy}, against fifo", jobs, usages["plain"], usages[policy], case.fairshare_target)
          for policy in FAIRSHARE),
    ])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="runs of each program (default: 5)")
    parser.add_argument("--data", type=Path, default=os.environ.get("JOULESIM_DATA", ROOT.parent / "shared/data"),
                        help="the folder of recorded traces (default: $JOULESIM_DATA, or ../shared/data)")
    arguments = parser.parse_args()
    print(f"{'Case':<44}{'Jobs':>11}{'Base':>10}{'joulesim':>10}{'Ratio':>8}{'Bytes a job':>13}   Target")
    with tempfile.TemporaryDirectory() as folder:
        results = [compare(case, arguments.runs, Path(folder)) for case in cases(arguments.data, Path(folder))]
        results.append(compare_inside(arguments.runs, Path(folder)))
        results.append(compare_python(arguments.data, arguments.runs, Path(folder)))
        results.append(compare_sweep(arguments.data, arguments.runs, Path(folder)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
