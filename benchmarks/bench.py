"""Times joulesim, and prints the table of docs/validation.md. Exits with 1 if a target is missed.

Each figure is a ratio of whole-process CPU time, unless it says wall time, between the medians of runs taken in turn.
joulesim's time includes energy and the HDF5 file. All the cases together need 3 GB of disk and 2 GB of memory.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from cases import CASES, ROOT
from measure import HEADER, Bench


def main() -> int:
    listing = "\n".join(f"  {name:<12}{case.__doc__}" for name, case in CASES.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"cases:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="default: all")
    parser.add_argument("--runs", type=int, default=5, help="runs of each program (default: 5)")
    parser.add_argument("--data", type=Path, default=os.environ.get("JOULESIM_DATA", ROOT.parent / "shared/data"),
                        help="the folder of recorded traces (default: $JOULESIM_DATA, or ../shared/data)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the inputs there, to profile or use again")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)}; choose from {', '.join(CASES)}")
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.keep or Path(temporary)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        bench = Bench(ROOT / "build/joulesim", ROOT / "build/easy_floor", arguments.data.resolve(), scratch,
                      arguments.runs)
        for name in arguments.cases or CASES:
            CASES[name](bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
