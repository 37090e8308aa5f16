"""Fails on an include that goes against the direction of the folders, or takes a library outside its folder."""

import re
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Iterator

# Each folder may include those that it names, and all that they may include.
BUILDS_ON: dict[str, list[str]] = {
    "base": [],
    "text": ["base"],
    "models": ["text"],
    "workloads": ["models"],
    "policies": ["models"],
    "results": ["models"],
    "sim": ["policies"],
    "scenario": ["workloads", "sim", "results"],
    "features": ["scenario"],
    "studies": ["scenario"],
    "cli": ["studies"],
    "python": ["cli"],
}
ONLY_IN = {r"simgrid/|xbt/": "sim/simgrid/module/*", r"hdf5|H5|sqlite3": "results/*.cpp", r"CLI/": "cli/*.cpp"}
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def may_include(folder: str) -> set[str]:
    return {folder}.union(*map(may_include, BUILDS_ON[folder]))


def faults(path: Path) -> Iterator[str]:
    folder = path.parts[0]
    if folder not in BUILDS_ON:
        return
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if not match:
            continue
        bracket, header = match.groups()
        top = header.split("/")[0]
        ours = bracket == '"' or top in BUILDS_ON
        if ours and (top not in may_include(folder) or ".." in header):
            yield f"{path}:{number}: {folder}/ may not include {header}"
        for library, home in ONLY_IN.items():
            if re.match(library, header) and not fnmatch(path.as_posix(), home):
                yield f"{path}:{number}: only {home} may include {header}"


def main() -> int:
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
