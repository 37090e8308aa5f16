import json

import pytest

from harness import pool

# The example of Vanderbilt's ACCRE: processor hours, and one account's percentage, the newest window first.
TOTALS = [24748.7, 53620.5, 46074.5, 49319.7, 46570.2, 49744.9, 55666.6]
PERCENTS = [13.11, 11.27, 10.56, 8.45, 20.62, 29.97, 20.81]
ACCRE = """[priority]
policy = 'maui'
fsdepth = 7
fsinterval = '2:00:00:00'
fsdecay = 0.75
accountcfg.account_name = { fstarget = '8.69+' }
"""


@pytest.fixture
def accre(sim):
    rows = [
        f"{(6 - window) * 2 * 86400},{total * part / 100 * 3600 / 2000},2000,{account}"
        for window, (total, percent) in enumerate(zip(TOTALS, PERCENTS))
        for account, part in (("account_name", percent), ("rest", 100 - percent))
    ]
    return sim.scenario(" / ".join(["submit,runtime,cores,account", *rows]), pool(cores=4000) + ACCRE)


def mdiag(sim, source, *arguments):
    return sim.call("mdiag", "-f", "--from", source, *arguments).stdout


def test_the_published_listing(sim, accre):
    assert (
        mdiag(sim, accre, "--at", "+13d", "-o", "acct:account_name")
        == """\
FairShare Information

Depth: 7 intervals   Interval Length: 2:00:00:00   Decay Rate: 0.75

FS Policy: DEDICATEDPS
System FS Settings:  Target Usage: 0.00    Flags: 0

FSInterval        %     Target       0       1       2       3       4       5       6
FSWeight       ------- -------  1.0000  0.7500  0.5625  0.4219  0.3164  0.2373  0.1780
TotalUsage      100.00 ------- 24748.7 53620.5 46074.5 49319.7 46570.2 49744.9 55666.6

ACCT
-------------
account_name     13.97   8.69+   13.11   11.27   10.56    8.45   20.62   29.97   20.81
"""
    )


@pytest.mark.parametrize("option", ["--set=priority.average=usage", "--average=usage"])
def test_mauis_own_average(sim, accre, option):
    assert "\naccount_name     14.12   8.69+" in mdiag(sim, accre, "--at", "+13d", option)


JOBS = "submit,runtime,cores,user,group,queue / 0,150,1,ada,g,q / 0,50,1,bo,g,q / 0,400,2,cy,h,q"


def test_it_works_under_any_policy_and_a_job_falls_into_each_window_that_it_spans(sim):
    results = sim.simulate(JOBS, pool())
    report = json.loads(mdiag(sim, results.path, "--at", "250", "--fsinterval", "100", "--fsdepth", "3", "--json"))
    assert report["total_usage"] == pytest.approx([100 / 3600, 250 / 3600, 350 / 3600])
    ada = report["user"][0]
    assert (ada["name"], ada["target"]) == ("ada", None) and ada["windows"] == pytest.approx([0, 20, 100 / 3.5])
    assert ada["percent"] == pytest.approx((20 + 100 / 3.5) / 3)
    assert report["qos"] == []


def test_old_windows_drop_out(sim):
    report = json.loads(mdiag(sim, sim.scenario(JOBS, pool()), "--at=390", "--fsinterval=10", "--json"))
    assert [row["percent"] for row in report["user"]] == [0, 0, 100]
    assert report["total_usage"] == pytest.approx([0] + [20 / 3600] * 7)


def test_relative_lists_users_within_each_row_and_marks_rows_off_target(sim):
    targets = (
        "[priority]\npolicy = 'maui'\nfsdepth = 2\ngroupcfg = { g.fstarget = 24, h.fstarget = '70-', i.fstarget = 4 }"
    )
    text = mdiag(sim, sim.scenario(JOBS, pool() + targets), "--at", "400", "-o", "group", "--flags=relative")
    assert (
        text.split("\n\n")[-1]
        == """\
GROUP
-------------
g                20.00  24.00    20.00 -------
  ada            75.00 -------   75.00 -------
  bo             25.00 -------   25.00 -------
h*               80.00  70.00-   80.00 -------
  cy            100.00 -------  100.00 -------
i                 0.00   4.00  ------- -------
"""
    )


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--from", "scenario.toml"], "Add -f"),
        (["-f"], "--from is missing"),
        (["-f", "--from", "scenario.toml", "-o", "node"], "Give user, group"),
        (["-f", "--from", "scenario.toml", "--flags=all"], "The only flag is relative"),
        (["-f", "--from", "scenario.toml", "--fsdecay=2"], "--fsdecay: "),
    ],
)
def test_bad_usage(sim, arguments, message):
    sim.scenario(JOBS, pool())
    assert message in sim.error("mdiag", *arguments)
