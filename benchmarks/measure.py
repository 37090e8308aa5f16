"""Runs commands in turn, and prints the ratio of two as a row of a Markdown table."""

import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterable, Optional

Command = list[str]
HEADER = "| Case | Jobs | Against | Its time | joulesim | Ratio | Target | Bytes a job |\n" + "|---" * 8 + "|"


@dataclass
class Timing:
    """Medians of several runs. CPU time is user and system, of all threads."""
    cpu: float
    wall: float
    peak_bytes: int
    output: Path

    def summary(self) -> Any:
        return json.loads(self.output.read_text())


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)


def jobs_of(run: Timing) -> int:
    summary = run.summary()
    require(summary["jobs_done"] >= 0.99 * summary["jobs"], "Over 1% of a run's jobs were not done.")
    return int(summary["jobs"])


@dataclass
class Bench:
    program: Path
    floor: Path
    data: Path
    scratch: Path
    runs: int
    missed: list[str] = field(default_factory=list)

    def write(self, name: str, lines: Iterable[str]) -> Path:
        """A file of that name is made only once."""
        path = self.scratch / name
        if not path.exists():
            with path.open("w") as file:
                file.writelines(lines)
        return path

    def run(self, trace: Path, hosts: int, cores: int, *overrides: str) -> Command:
        return self.run_scenario(trace, f"hosts.n.count={hosts}", f"hosts.n.cores={cores}", *overrides)

    def run_scenario(self, source: Path, *settings: str) -> Command:
        return [str(self.program), "run", str(source), "--json", "-o", str(self.scratch / "results.h5"),
                *(f"--set={setting}" for setting in settings)]

    def in_turn(self, *commands: Command) -> list[Timing]:
        rounds = [[self.once(command, self.scratch / f"output{at}") for at, command in enumerate(commands)]
                  for _ in range(self.runs)]
        return [Timing(statistics.median(run.cpu for run in runs), statistics.median(run.wall for run in runs),
                       max(run.peak_bytes for run in runs), runs[0].output) for runs in zip(*rounds)]

    def once(self, command: Command, output: Path) -> Timing:
        errors, peak = self.scratch / "errors", self.scratch / "peak"
        # A child of this process would count all the memory that this one has had.
        watched = ["/usr/bin/time", "--format=%M", f"--output={peak}", *command]
        (self.scratch / "results.h5").unlink(missing_ok=True)
        with output.open("w") as out, errors.open("w") as err:
            begun = time.monotonic()
            process = subprocess.Popen(watched, stdout=out, stderr=err, cwd=self.scratch)
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"Failed: {' '.join(command)}\n{errors.read_text()}")
        return Timing(usage.ru_utime + usage.ru_stime, time.monotonic() - begun, int(peak.read_text()) * 1024, output)

    def row(self, case: str, jobs: int, against: str, base: Timing, ours: Timing, target: Optional[float], *,
            wall: bool = False, most_bytes: Optional[int] = None) -> None:
        theirs, own = (base.wall, ours.wall) if wall else (base.cpu, ours.cpu)
        targets = [] if target is None else [self.judge(case, own / theirs <= target, f"{target:g}x")]
        if most_bytes is not None:
            targets.append(self.judge(case, ours.peak_bytes <= most_bytes * jobs, f"{most_bytes} bytes"))
        # In a small run, the program and its libraries are most of the memory.
        memory = f"{ours.peak_bytes / jobs:.0f}" if jobs >= 400_000 and not wall else ""
        cells = [case, f"{jobs:,}", against, f"{theirs:.2f} s", f"{own:.2f} s", f"{own / theirs:.2f}x",
                 ", ".join(targets), memory]
        print(f"| {' | '.join(cells)} |", flush=True)

    def judge(self, case: str, met: bool, target: str) -> str:
        if not met:
            self.missed.append(case)
        return target if met else f"{target} **missed**"
