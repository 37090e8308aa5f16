"""Fails on an include that goes against the direction of the folders, or takes a library outside its folder."""

import re
import sys
from pathlib import Path
from typing import Iterator

LOWER = {"models", "workloads", "policies", "sim", "results"}
MAY_INCLUDE: dict[str, set[str]] = {
    "models": set(),
    "workloads": {"models"},
    "policies": {"models"},
    "sim": {"models", "policies"},
    "results": {"models"},
    "studies": LOWER,
    "cli": LOWER | {"studies"},
    "python": LOWER | {"studies", "cli"},
}
ONLY_IN = {r"simgrid/|xbt/": "sim", r"hdf5|H5|sqlite3": "results", r"CLI/": "cli"}
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def faults(path: Path) -> Iterator[str]:
    folder = path.parts[0]
    if folder not in MAY_INCLUDE:
        return
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if not match:
            continue
        bracket, header = match.groups()
        top = header.split("/")[0]
        ours = bracket == '"' or top in MAY_INCLUDE
        if ours and (top not in MAY_INCLUDE[folder] | {folder} or ".." in header):
            yield f"{path}:{number}: {folder}/ may not include {header}"
        for library, home in ONLY_IN.items():
            if re.match(library, header) and (folder != home or path.suffix == ".hpp"):
                yield f"{path}:{number}: only .cpp files in {home}/ may include {header}"


def main() -> int:
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
