import pytest

from harness import pool

MAUI = "[priority]\npolicy = 'maui'\n"
# By 100 s, a has had 75% and b 25%. Then one job of each waits.
QUARTERS = "submit,runtime,limit,cores,{0} / 0,200,200,3,a / 0,200,200,1,b / 40,10,120,2,a / 70,10,60,1,b"


def priorities(sim, settings, column="user"):
    report = sim.tickets(sim.scenario(QUARTERS.format(column), pool() + MAUI + settings), 100)
    return [report.jobs[job]["priority"] for job in (3, 4)]


@pytest.mark.parametrize(
    "settings, expected",
    [
        ("", [-25, 25]),
        ("usercfg.DEFAULT.fstarget = 40", [-35, 15]),
        ("usercfg.DEFAULT.fstarget = '40+'", [0, 15]),
        ("usercfg.DEFAULT.fstarget = '40-'", [-35, 0]),
        ("usercfg.a.fstarget = 80", [5, 0]),
        ("fspolicy = 'dedicatedps%'", [-0.5, 0.5]),
        ("fsweight = 2\nfsuserweight = 3", [-150, 150]),
        ("fsuserweight = 3\nfsusercap = 10", [-75, 30]),
        ("fsweight = 2\nfsuserweight = 3\nfscap = 10", [-150, 20]),
        ("enablenegjobpriority = false", [1, 25]),
        ("fsweight = 0\nserviceweight = 2\nqueuetimeweight = 10", [20, 10]),
        ("fsweight = 0\nxfactorweight = 1\nxfminwclimit = 100", [180 / 120, 90 / 100]),
        ("fsweight = 0\nresweight = 2\nprocweight = 3", [12, 6]),
        ("credweight = 2\nuserweight = 5\nusercfg.a.priority = 7", [45, 25]),
    ],
)
def test_the_terms_of_a_priority(sim, settings, expected):
    assert priorities(sim, settings) == pytest.approx(expected)


@pytest.mark.parametrize(
    "credential, column",
    [("group", "group"), ("account", "account"), ("account", "project"), ("qos", "qos"), ("class", "queue")],
)
def test_each_credential_takes_targets(sim, credential, column):
    settings = f"{credential}cfg = {{ a.fstarget = 90, DEFAULT.fstarget = 5 }}"
    assert priorities(sim, settings, column) == pytest.approx([15, -20])


@pytest.mark.parametrize("policy, percent", [("DEDICATEDPS", 50), ("DEDICATEDPES", 75), ("UTILIZEDPS", 20)])
def test_what_each_policy_charges(sim, policy, percent):
    """a has three quarters of the memory, which is worth three cores."""
    jobs = "submit,runtime,cores,user,memory,cpu_time / 0,100,1,a,6G,25 / 0,100,1,b,1G,100"
    scenario = sim.scenario(jobs, pool(extra="memory = '8G'") + MAUI + f"fspolicy = '{policy}'")
    assert sim.tickets(scenario, 100).accounts["user:a"]["percent"] == pytest.approx(percent)


def test_an_absolute_cap_holds_a_job_until_usage_has_decayed(sim):
    """At 100 s, 200 x 0.5 + 150 is above the cap. At 200 s, 200 x 0.25 + 150 is not."""
    jobs = "submit,runtime,limit,cores,user / 0,100,100,2,a / 50,10,150,1,a / 60,10,150,1,b / 70,10,300,1,a"
    results = sim.simulate(jobs, pool() + MAUI + "fsinterval = 100\nfsdecay = 0.5\nusercfg.a.fstarget = '220^'")
    assert results.starts[:3] == [0, 200, 60]
    assert list(results.jobs.reason)[3] == "could use more than its fairshare cap allows"


def test_a_relative_cap_holds_a_job_until_others_have_used_more(sim):
    """a's 10 + 10 are over half of the 30 used by 20 s, and not of the 110 by 100 s."""
    jobs = "submit,runtime,limit,cores,user / 0,10,10,1,a / 0,100,100,1,b / 20,10,10,1,a"
    assert sim.simulate(jobs, pool() + MAUI + "usercfg.a.fstarget = '50%'").starts == [0, 0, 100]


def test_a_job_that_only_its_own_past_holds_starts_when_that_is_forgotten(sim):
    jobs = "submit,runtime,cores,user / 0,10,1,a / 20,10,1,a"
    assert sim.simulate(jobs, pool() + MAUI + "fsinterval = 100\nfsdepth = 3\nusercfg.a.fstarget = '50%'").starts == [
        0,
        300,
    ]


def test_settings_that_do_nothing_are_pointed_out(sim):
    settings = "fsgroupweight = 1\nusercfg = { a.fstarget = 5, z.fstarget = 5 }"
    stderr = sim.simulate(QUARTERS.format("user"), pool() + MAUI + settings).stderr
    assert "usercfg has 'z', which no job has" in stderr and "since priority.fsuserweight is 0" in stderr
