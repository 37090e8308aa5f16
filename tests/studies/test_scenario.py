import pytest

from harness import pool

JOBS = "submit,runtime,cores,user,name / 0,100,4,ada,vasp_std / 0,100,4,bo,vasp_gam / 0,100,4,bo,other"


@pytest.mark.parametrize(
    "text, message",
    [
        ("[backfil]", ":2: unknown key 'backfil'. Did you mean 'backfill'?"),
        ("[hosts.n]\ncores = 4\nidel_watts = 1", ":4: unknown key 'hosts.n.idel_watts'. Did you mean 'idle_watts'?"),
        ("[backfill]\npolicy = 'easi'", ":3: backfill.policy cannot be 'easi'. Did you mean 'easy'?"),
        ("[hosts.n]\ncores = 4\nidle_watts = -1", ":4: hosts.n.idle_watts cannot be '-1'"),
        ("[hosts.n]\ncores = 4\nidle_watts = nan", ":4: hosts.n.idle_watts cannot be 'nan'"),
        ("[hosts.n]\ncores = 4\nfrequencies = [\n{ ghz = 2, busy_watts = -5 }]", ":5: hosts.n.frequencies.busy_watts"),
        ("[hosts.n]\ncores = 4\nstates.off.watts = -1", ":4: hosts.n.states.off.watts"),
        ("[hosts.n]\ncores = 4\nidle_watts = 500", "draws less when busy"),
        ("[hosts.n]\ncores = 0", ":3: hosts.n.cores cannot be '0'"),
        ("[hosts.n]\ncount = 2", ":2: hosts.n needs 'cores'"),
        ("[hosts]\ncount = 2", "belongs in a pool"),
        ("[hosts.n]\npreset = 'tarus'", "Did you mean 'taurus'?"),
        (pool(count=0), "has 0 hosts"),
        (pool(extra="default_ghz = 1.5"), "none of the pool's frequencies"),
        (pool(extra="memory = 192"), "Give its unit"),
        (pool(extra="sockets = 3"), "does not divide 4 cores"),
        (pool(count=2, extra="names = ['a', 'a']"), "names host 'a' a second time"),
        (pool(count=2, extra="names = 'n[1-3]'"), "has 3 names, but count is 2"),
        ("[frequency]\npolicy = 'fixed'", "frequency needs 'ghz'"),
        ("[frequency]\nghz = 2", "set frequency.policy to fixed"),
        ("[applications.x]\nbeta = 1", "needs 'match'"),
        ("[applications.default]\nactivity = 'record'", '"recorded"'),
        ("[applications.default]\nrequest = { hosts = -1 }", "request.hosts cannot be '-1'"),
        ("[applications.default]\nbeta = 2" + pool(extra="default_ghz = 1"), "leaves no run time"),
        ("timezone = 'Berlin'", "IANA"),
        ("workload.from = 'Monday'", "workload.from cannot be 'Monday'"),
        ("results.bin = '0.001ms'", "results.bin makes more than"),
        ("seed = ", ":2: bad TOML"),
    ],
)
def test_a_slip_is_refused_with_its_place_and_remedy(sim, text, message):
    assert message in sim.error("run", sim.scenario(JOBS, text))
    assert not list(sim.folder.glob("*.h5"))


@pytest.mark.parametrize(
    "override, message",
    [
        ("nonsense", "is not KEY=VALUE"),
        ("a..b=1", "is not KEY=VALUE"),
        ("workload.overun=kill", "--set: unknown key 'workload.overun'"),
        ("workload.trace.x=1", "workload.trace cannot be"),
    ],
)
def test_a_bad_override_is_refused(sim, override, message):
    assert message in sim.error("run", sim.scenario(JOBS, ""), "--set", override)


def test_pools_keep_file_order_and_can_be_named_or_emptied(sim):
    hosts = sim.simulate(
        JOBS, pool("z", 2) + pool("m") + pool("a", 3, extra="names = ['x[08-09]', 'big']"), "hosts.m.count=0"
    ).hosts
    assert list(hosts["name"]) == ["z1", "z2", "x08", "x09", "big"]


def test_a_job_has_the_first_application_that_it_matches_in_every_key(sim):
    applications = """
[applications.default]
beta = 0
activity = 0.5
[applications.z]
match = { name = "vasp*", user = ["bo", "cy"] }
beta = 1
[applications.a]
match = { name = "vasp*" }
beta = 0.5
request = { hosts = 2, limit = "1h" }
[applications.unused]
match = { queue = "x" }
"""
    results = sim.simulate(JOBS, pool(count=4) + applications, "frequency.policy=fixed", "frequency.ghz=1")
    assert list(results.jobs.application) == ["a", "z", "default"]
    assert list(results.jobs.end_s) == [150, 200, 100]
    assert results.jobs.energy_j[1] == (100 + 0.5 * 40) * 200
    assert results.shares(0) == {"n1": 2, "n2": 2} and results.jobs.limit_s[0] == 5400
    assert "'unused' matches no job" in results.stderr


def test_setting_another_policy_drops_the_parameters_of_the_files(sim):
    results = sim.simulate(JOBS, pool() + "[frequency]\npolicy = 'fixed'\nghz = 1", "frequency.policy=default")
    assert set(results.jobs.ghz) == {2.0} and "frequency.ghz is left out" in results.stderr


def test_paths_are_relative_to_the_scenario_or_when_typed_to_the_shell(sim):
    sim.write("site/t.csv", "submit,runtime,cores\n0,1,1")
    sim.write("t.csv", "submit,runtime,cores\n0,2,1")
    scenario = sim.write("site/scenario", "\ufeff# No extension, from Windows\r\n[workload]\r\ntrace = 't.csv'\r\n")
    assert sim.run(scenario).summary["core_seconds"] == 1
    assert sim.run(scenario, "--set", "workload.trace=t.csv").summary["core_seconds"] == 2


def test_the_time_zone_governs_local_times_in_a_table(sim):
    results = sim.simulate("submit,runtime,cores / 2024-07-01 12:00,1,1", "timezone = 'Europe/Berlin'")
    assert results.starts == [1719828000]
