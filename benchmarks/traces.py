"""The inputs that the benchmark times, line by line. All are seeded."""

import gzip
import itertools
import math
import random
import statistics
from pathlib import Path
from typing import Callable, Iterable, Iterator

SwfRow = list[str]
SUBMIT, WAIT, RUNTIME, LIMIT, USER = 1, 2, 3, 8, 11


def swf_rows(source: Path) -> list[SwfRow]:
    with gzip.open(source, "rt") as lines:
        return [line.split() for line in lines if not line.startswith(";")]


def synthetic_rows(jobs: int) -> list[SwfRow]:
    """They load 100 processors to about 70%."""
    rng = random.Random(1)
    rows, submit = [], 0.0
    for number in range(1, jobs + 1):
        submit += rng.expovariate(1 / 900)
        runtime = min(int(rng.lognormvariate(7.5, 1.8)) + 1, 200_000)
        cores = 2 ** min(int(rng.expovariate(0.55)), 6)
        limit = math.ceil(runtime * rng.uniform(1, 4) / 900) * 900
        user = rng.randint(1, 200)
        rows.append(f"{number} {int(submit)} -1 {runtime} {cores} -1 -1 {cores} {limit} -1 1 {user} {user} "
                    "-1 1 -1 -1 -1".split())
    return rows


def repeated(rows: list[SwfRow], copies: int) -> Iterator[str]:
    """Each copy starts when the recorded one before it has ended."""
    span = max(int(row[SUBMIT]) + max(int(row[WAIT]), 0) + int(row[RUNTIME]) for row in rows)
    parts = [(int(row[SUBMIT]), " ".join(row[WAIT:])) for row in rows]
    for copy in range(copies):
        for number, (submit, rest) in enumerate(parts, copy * len(rows) + 1):
            yield f"{number} {submit + copy * span} {rest}\n"


def with_field(lines: Iterable[str], field: int, value: Callable[[SwfRow], int]) -> Iterator[str]:
    for line in lines:
        row = line.split()
        row[field] = str(value(row))
        yield " ".join(row) + "\n"


def with_different_limits(lines: Iterable[str]) -> Iterator[str]:
    """Each grows by up to an hour, and by other seconds than those of the 3,599 jobs around it."""
    return with_field(lines, LIMIT, lambda row: max(int(row[LIMIT]), int(row[RUNTIME])) + 1 + int(row[0]) % 3600)


def with_users(lines: Iterable[str], users: int) -> Iterator[str]:
    rng = random.Random(1)
    return with_field(lines, USER, lambda _: rng.randint(1, users))


def steady_load(jobs: int, sizes: list[int], cores: int, more: dict[str, str], half_machine: int = 0) -> Iterator[str]:
    """A job table that loads so many cores to 60%, with run times of about an hour and `more` in every row."""
    rng = random.Random(1)
    submit, rate = 0.0, 0.6 * cores / (3600 * statistics.fmean(sizes))
    wide = {jobs * (2 * at + 1) // (2 * half_machine) for at in range(half_machine)}
    yield ",".join(["submit", "runtime", "limit", "cores", *more]) + "\n"
    cells = "".join(f",{cell}" for cell in more.values())
    for job in range(jobs):
        submit += rng.expovariate(rate)
        runtime, size = int(rng.expovariate(1 / 3600)) + 1, rng.choice(sizes)
        yield f"{submit:.3f},{runtime},{2 * runtime},{cores // 2 if job in wide else size}{cells}\n"


def arrays_at_once(tasks: int) -> Iterator[str]:
    """Ten users' arrays of serial tasks, all submitted in one second."""
    rng = random.Random(1)
    yield "id,task,user,submit,runtime,limit,cores\n"
    for array, task in itertools.product(range(1, 11), range(1, tasks // 10 + 1)):
        yield f"{array},{task},user{array},0,{rng.randint(60, 3600)},3600,1\n"


def hourly_grid(hours: int) -> Iterator[str]:
    yield "time,price,carbon\n"
    for hour in range(hours):
        swing = math.sin(2 * math.pi * hour / 24)
        yield f"{hour * 3600},{100 + 40 * swing:.2f},{300 + 80 * swing:.1f}\n"


def accounting(source: Path, size: int) -> Iterator[str]:
    """Grid Engine's or LSF's records over and over, with later numbers and times, until they fill so many bytes."""
    lines = [line for line in source.read_text().splitlines() if not line.startswith("#")]
    is_lsf = lines[0].startswith('"')
    gap, number, times = (" ", 3, (2, 7, 10)) if is_lsf else (":", 5, (8, 9, 10))
    rows = [line.split(gap, 11) for line in lines if line.startswith('"JOB_FINISH"') or not is_lsf]
    numbers = max(int(row[number]) for row in rows)
    for copy in itertools.count():
        for row in rows:
            moved = row.copy()
            moved[number] = str(int(row[number]) + copy * numbers)
            for field in times:
                moved[field] = row[field] if row[field] == "0" else str(int(row[field]) + copy * 86400)
            line = gap.join(moved) + "\n"
            yield line
            size -= len(line)
            if size <= 0:
                return
