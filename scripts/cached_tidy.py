"""Runs clang-tidy on each file of a compilation database, unless that very input has passed before.

A clean result is remembered under a hash of the tool's version, its settings, the compile command and every file
that the source includes. Paths count relative to the checkout, so a fresh clone finds the results of another.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"  # The first that skips system headers, which makes it several times faster.
ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "joulesim" / "clang-tidy"


def output_of(command: list[str], folder: str = ".") -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def fingerprint(entry: dict[str, str]) -> str:
    command = shlex.split(entry["command"])
    del command[command.index("-o"):command.index("-o") + 2]
    rule = output_of([*command, "-M"], entry["directory"])
    included = [Path(entry["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    parts = [
        output_of([TIDY, "--version"]).splitlines()[0],
        output_of([TIDY, "--dump-config", entry["file"], "--"]),
        *command,
        *(f"{path} {digest(path)}" for path in included),
    ]
    return hashlib.sha256("\n".join(parts).replace(str(ROOT), "").encode()).hexdigest()


def passes(database: Path, entry: dict[str, str]) -> bool:
    mark = CACHE / fingerprint(entry)
    if mark.exists():
        return True
    for_gcc_flags = ["--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Qunused-arguments"]
    command = [TIDY, "--quiet", "-p", str(database.parent), *for_gcc_flags, entry["file"]]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        mark.touch()
    else:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    database = Path(sys.argv[1])
    entries = json.loads(database.read_text())
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(functools.partial(passes, database), entries))
    print(f"{sum(results)} of {len(results)} files are clean.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
