"""`tickets` for a job that lost its host while it waited for the boot, and so was never charged."""

import pytest

from harness import OFF, event, pool, table


@pytest.mark.parametrize("policy", ["fifo", "sge"])
def test_a_job_that_loses_its_booting_host_is_listed_and_not_charged(sim, policy):
    # The host boots from 1,000 s, fails at 1,050 s, and is back in time to run the second job at 1,400 s.
    text = "sleep = { policy = 'idle_timeout', after = 0 }" + pool(extra=OFF) + event(1050, "down", duration=60)
    site = sim.scenario(table({"runtime": 10}, {"submit": 1000, "runtime": 600}), text)
    tickets = sim.tickets(site, "+1400", f"priority.policy={policy}")
    assert {job: row["state"] for job, row in tickets.jobs.items()} == {2: "r"}
    assert max(account["qacct_total"] for account in tickets.accounts.values()) == 10
