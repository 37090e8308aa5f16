"""From `init` on the files of a real scheduler's run, with nothing typed in, to the waits that it recorded."""

import json

import pytest

from harness import FIXTURES
from site_setup import initiated

RUNS = [
    ("slurm/runs/1-default-backfill", "sacct-ALL.txt.gz", 0.2),
    ("slurm/runs/3-partitions-qos-drain", "sacct-ALL.txt.gz", 0.2),
    ("slurm/runs/4-exclusive-nodes", "sacct-ALL.txt.gz", 0.2),
    ("volclava/1-priority-fcfs", "lsb.acct.gz", 0.3),
    ("volclava/1b-accept-interval-0", "lsb.acct.gz", 0.3),
    ("volclava/2-fairshare-limits", "lsb.acct.gz", 0.3),
    ("volclava/3b-exact-backfill-test", "lsb.acct.gz", 0.3),
    ("gridengine/runs/stock", "accounting", 0.2),
    ("gridengine/runs/flush", "accounting", 0.2),
]


@pytest.mark.parametrize("folder, trace, tolerance", RUNS)
def test_the_mean_wait_is_near_the_recorded_one(sim, folder, trace, tolerance):
    site = initiated(sim, FIXTURES / folder / trace, "--config", FIXTURES / folder)
    jobs = site.run().jobs
    recorded = (jobs.recorded_start_s - jobs.submit_s).mean()
    replicas = "--replicas=20", "--shake=2s", "--json"
    shown = json.loads(sim.call("compare", "site.toml", "--with", "backfill.estimates=exact", *replicas).stdout)
    simulated = shown["metrics"]["wait_mean_s"]["a"]
    print(f"{folder}: {recorded:.1f} s recorded, {simulated:.1f} s simulated")
    assert simulated == pytest.approx(recorded, rel=tolerance)
