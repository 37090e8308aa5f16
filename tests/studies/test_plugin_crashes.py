"""A crash within a plug-in names it."""

import pytest

from harness import pool, table

CRASH = "os.kill(os.getpid(), signal.SIGSEGV)"
IN_POLICY = f'''
import os, signal, joulesim

@joulesim.priority
def mine(job):
    """It crashes."""
    {CRASH}
'''
COMMANDS = [["run"], ["check", "--rule", "jobs == 2"], ["compare", "--with", "seed=2"], ["tickets", "--from"]]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_crash_in_a_policy_names_it_and_its_plugin(sim, command):
    site = sim.scenario(table({}, {}), "plugins = ['bad.py']\npriority.policy = 'mine'" + pool())
    sim.write("bad.py", IN_POLICY)
    message = sim.call(*command, site, status=3).stderr
    assert "priority policy 'mine' of " in message and "bad.py crashed with a segmentation fault" in message


def test_so_does_one_while_it_is_loaded(sim):
    plugin = sim.write("bad.py", f"import os, signal\n{CRASH}")
    assert "bad.py crashed" in sim.call("run", sim.write("j.csv", table({})), "--plugin", plugin, status=3).stderr


def test_a_crash_leaves_no_passed_check_behind(sim):
    check = ["check", sim.scenario(table({}), pool()), "--rule", "jobs == 1", "--markdown", "c.md"]
    sim.call(*check)
    sim.call(*check, "--plugin", sim.write("bad.py", f"import os, signal\n{CRASH}"), status=3)
    assert "has not finished" in (sim.folder / "c.md").read_text()
