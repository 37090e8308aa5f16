"""What the fairshare policies have in common, and the orders for research."""

import pytest

from harness import ROOT, pool
from records import lsf

POLICIES = ["sge", "maui", "lsf", "slurm"]
ONE_CORE = pool(cores=1)


@pytest.mark.parametrize("policy", POLICIES)
def test_with_no_parameters_the_user_who_had_less_goes_first_whatever_the_project(sim, policy):
    jobs = "submit,runtime,cores,user,project / 0,100,1,ada,p / 1,10,1,ada,p / 2,10,1,bo,p"
    results = sim.simulate(jobs, ONE_CORE, f"priority.policy={policy}")
    assert results.starts == [0, 110, 100] and "warning" not in results.stderr


@pytest.mark.parametrize("policy", POLICIES)
def test_equal_users_go_by_submit_time(sim, policy):
    jobs = "submit,runtime,cores,user / 0,100,1,cy / 1,10,1,bo / 2,10,1,ada / 3,10,1,di"
    assert sim.simulate(jobs, ONE_CORE, f"priority.policy={policy}").starts == [0, 100, 110, 120]


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("charge, starts", [("time", [220, 230]), ("energy", [230, 220])])
def test_charging_for_energy_changes_who_is_next(sim, policy, charge, starts):
    """ada has used 100 s at 300 W, and bo 120 s at 140 W."""
    jobs = "submit,runtime,cores,user,ghz / 0,100,1,ada,2 / 0,120,1,bo,1 / 150,10,1,ada, / 151,10,1,bo,"
    scenario = ONE_CORE + "[applications.default]\nbeta = 0\n[frequency]\npolicy = 'requested'"
    assert sim.simulate(jobs, scenario, f"priority.policy={policy}", f"priority.charge={charge}").starts[2:] == starts


@pytest.mark.parametrize("policy", [*POLICIES, "fifo", "shortest", "expansion_factor"])
def test_a_higher_queue_goes_first_under_every_policy(sim, policy):
    jobs = "submit,runtime,cores,user,queue / 0,100,1,ada,low / 1,10,1,bo,low / 2,20,1,ada,high"
    results = sim.simulate(jobs, ONE_CORE, f"priority.policy={policy}", "queues.high.priority=1")
    assert results.starts == [0, 120, 100]


@pytest.mark.parametrize("policy", ["sge", "lsf", "slurm"])
def test_users_without_a_node_and_nodes_without_a_user_are_named(sim, policy):
    jobs = "submit,runtime,cores,user / 0,100,1,ada / 1,10,1,bo / 2,10,1,ada"
    results = sim.simulate(jobs, ONE_CORE, f"priority.policy={policy}", "priority.shares={ada=1,cy=1}")
    assert results.starts == [0, 110, 100]
    assert "Jobs of 'bo' match no node" in results.stderr and "has 'cy', which no job matches" in results.stderr


@pytest.mark.parametrize("policy", ["sge", "lsf", "slurm"])
def test_lsfs_default_project_is_not_the_default_leaf(sim, policy):
    scenario = sim.write("s.toml", f"workload.trace = '{sim.write('lsb.acct', lsf())}'\npriority.policy = '{policy}'")
    assert list(sim.tickets(scenario, "+0s", "priority.shares={default=2}").accounts) == ["ada"]


@pytest.mark.parametrize(
    "policy, setting, message",
    [
        ("sge", "shares = { ada = -1 }", "priority.shares.ada cannot be '-1'"),
        ("lsf", "shares = { a = { shares = 1, children = { b = -2 } } }", "shares.a.children.b cannot be '-2'"),
        ("slurm", "shares = [{ name = 'a', shares = 1 }, { name = 'a', shares = 2 }]", "'a' twice among siblings"),
        ("sge", "shares = { ada = 1, ada = 2 }", "no key is given twice"),
        ("sge", "shares = { astro = { ada = 1 } }", "children = {"),
        ("sge", "shares = { ada = 'parent' }", "cannot be 'parent'"),
        ("sge", "shares.default = { shares = 1, children = { a = 1 } }", "give the group another name"),
        ("sge", "halftime = 0.01", "NaN"),
        ("sge", "halflife_decay_list = 'cpus=5'", "Did you mean 'cpu'?"),
        ("sge", "usage_weight_list = 'cpu=-1'", "cannot be '-1'"),
        ("sge", "policy_hierarchy = 'OSS'", "at most once each"),
        ("maui", "fsdecay = 1.5", "from 0 to 1"),
        ("maui", "fsdecay = -0.1", "from 0 to 1"),
        ("maui", "fsdepth = 25", "from 1 to 24"),
        ("maui", "fsinterval = 0", "a second or more"),
        ("maui", "fspolicy = 'energy'", "DEDICATEDPS"),
        ("maui", "usercfg.ada = { fstarget = '120+' }", "Give a percentage"),
        ("lsf", "queues.q = { hist_hour = 1 }", "Did you mean 'hist_hours'?"),
        ("slurm", "priority_max_age = 'a week'", "Give minutes"),
    ],
)
def test_bad_parameters_are_refused_with_their_line(sim, policy, setting, message):
    error = sim.error(
        "run", sim.scenario("submit,runtime,cores / 0,1,1", f"[priority]\npolicy = '{policy}'\n{setting}")
    )
    assert "scenario.toml:4: " in error and message in error


@pytest.mark.parametrize(
    "policy, order",
    [
        ("shortest", [5, 4, 3, 2]),
        ("widest", [5, 3, 2, 4]),
        ("smallest_area", [4, 5, 2, 3]),  # 20, 80, 120 and 150.
        ("expansion_factor", [3, 4, 2, 5]),  # 1 + 98/50, 1 + 36/20, 1 + 99/60 and 1 + 1/16.
    ],
)
def test_the_orders_for_research(sim, policy, order):
    jobs = "submit,runtime,limit,cores / 0,200,200,5 / 1,1,60,2 / 2,1,50,3 / 64,1,20,1 / 99,1,16,5"
    assert sim.tickets(sim.scenario(jobs, pool(cores=5)), 100, f"priority.policy={policy}").order == order


def test_the_expansion_factor_tells_estimates_of_seconds_apart(sim):
    """At 100 s, the factors are 1 + 99/5 and 1 + 50/2."""
    jobs = "submit,runtime,limit,cores / 0,100,100,1 / 1,5,5,1 / 50,2,2,1"
    assert sim.simulate(jobs, ONE_CORE, "priority.policy=expansion_factor").starts == [0, 102, 100]


def test_the_example_runs_without_a_warning(sim):
    results = sim.run(ROOT / "examples/fairshare.toml")
    assert results.summary["jobs_done"] == 550 and "warning" not in results.stderr
