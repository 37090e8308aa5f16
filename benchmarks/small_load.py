"""small_load.py KIND N: the smallest job tables that show a cost growing faster than the work."""

import random
import sys
from typing import Iterator


def rows(kind: str, count: int) -> Iterator[str]:
    """`kind` is serial, mixed, users, memory or round-memory. All jobs are submitted at once."""
    rng = random.Random(1)
    yield "submit,runtime,cores,hosts,limit,user,memory,reserve\n"
    for _ in range(count):
        runtime = rng.randint(600, 3600)
        cores = 1 if kind in ("serial", "memory", "round-memory") else rng.choice([1, 1, 2, 4, 8, 16])
        user = rng.randrange(300) if kind == "users" else 0
        memory = f"{rng.randint(1000, 32000)}M" if kind == "memory" else ""
        if kind == "round-memory":
            memory = f"{rng.choice([2, 4, 8, 16, 32])}G"
        limit = rng.choice([3600, 14400, 86400])
        yield f"0,{runtime},{cores},1,{limit},u{user},{memory},true\n"


if __name__ == "__main__":
    sys.stdout.writelines(rows(sys.argv[1], int(sys.argv[2])))
