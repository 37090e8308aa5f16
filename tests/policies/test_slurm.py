import json

import pytest

from harness import pool

SLURM = "[priority]\npolicy = 'slurm'\n"

# Slurm's own test of Fair Tree: a user is (shares, usage, rank), and an account (shares, children).
FAIR_TREE = {
    "aA": (40, {"aAA": (30, {"uAA1": (1, 20, 13)}), "aAB": (10, {"uAB1": (1, 25, 11), "uAB2": (1, 0, 12)})}),
    "aB": (60, {"aBA": (25, {"uBA1": (1, 25, 15)}), "aBB": (35, {"uBB1": (1, 0, 16)})}),
    "aC": (0, {"uC1": (0, 30, 1)}),
    "aD": (
        50,
        {
            "uD1": ("parent", 20, 10),
            "uD2": (40, 20, 7),  # Slurm has 5: its level equals that of uD3 but for rounding.
            "uD3": (50, 25, 7),
            "aDA": ("parent", {"uDA1": ("parent", 10, 10), "uDA2": (30, 10, 8), "uDA3": (50, 25, 7)}),
        },
    ),
    "aE": (10, {"aE1": (10, 0, 21), "aE2": (10, 0, 21)}),
    "aF": (20, {"uF1": (10, 0, 21), "uF2": (20, 0, 21)}),
    "aG": (8, {"uG1": (10, 10, 4), "aGA": (10, {"uGA1": (20, 4, 4), "uGA2": (20, 6, 2)})}),
    "u1": (10, 0, 21),
    "u2": (10, 10, 14),
}

# From Slurm's manual, with the factor in place of the rank. Nobody's shares cover the unused part of the machine.
CLASSIC = {
    "A": (40, {"B": (30, {"u1": (1, 20, 0.408479)}), "C": (10, {"u2": (1, 25, 0.022097), "u3": (1, 0, 0.125)})}),
    "D": (60, {"E": (25, {"u4": (1, 25, 0.5)}), "F": (35, {"u5": (1, 0, 0.749154)})}),
    "unused": (0, 30, 0),
}


def as_toml(nodes):
    parts = (
        f"{name} = {{ shares = {json.dumps(node[0])}"
        + (f", children = {as_toml(node[1])} }}" if len(node) == 2 else " }")
        for name, node in nodes.items()
    )
    return f"{{ {', '.join(parts)} }}"


def users(nodes):
    return {
        user: leaf
        for name, node in nodes.items()
        for user, leaf in (users(node[1]) if len(node) == 2 else {name: node}).items()
    }


def after_usage(sim, tree, settings=""):
    """Every user has had its usage, and has one job waiting."""
    rows = [f"0,{usage},1,{user}" for user, (_, usage, _) in users(tree).items()]
    rows += [f"51,1,1,{user}" for user in users(tree)]
    scenario = pool(cores=32) + SLURM + f"priority_decay_half_life = 0\nshares = {as_toml(tree)}\n{settings}"
    return sim.scenario(" / ".join(["submit,runtime,cores,user", *rows]), scenario)


def by_last_name(report):
    return {name.split("/")[-1]: row for name, row in report.accounts.items()}


def test_fair_tree_gives_the_ranks_of_slurms_test(sim):
    accounts = by_last_name(sim.tickets(after_usage(sim, FAIR_TREE), 49))
    assert {user: round(accounts[user]["fairshare"] * 21, 9) for user in users(FAIR_TREE)} == {
        user: rank for user, (_, _, rank) in users(FAIR_TREE).items()
    }
    levels = [round(accounts[name]["level"], 6) for name in ("aB", "u2", "aA", "aD", "aG", "aC")]
    assert levels == [2.769231, 1.153846, 1.025641, 0.524476, 0.461538, 0]


def test_the_classic_factors_of_slurms_manual(sim):
    accounts = by_last_name(sim.tickets(after_usage(sim, CLASSIC, "algorithm = 'classic'"), 49))
    assert {user: round(accounts[user]["fairshare"], 6) for user in users(CLASSIC)} == {
        user: factor for user, (_, _, factor) in users(CLASSIC).items()
    }


def test_waiting_jobs_go_by_those_ranks(sim):
    """The next cycle is not yet due, so they all wait."""
    report = sim.tickets(after_usage(sim, FAIR_TREE), 51, "schedule.interval=100")
    order = [report.jobs[job]["user"] for job in report.order]
    assert order == sorted(users(FAIR_TREE), key=lambda user: -users(FAIR_TREE)[user][2])


JOBS = "submit,runtime,limit,cores,user,queue,qos,memory,priority / 0,9000,9000,8,x,,,, / 1,1,600,2,ada,short,high,4G,"


@pytest.mark.parametrize(
    "settings, points",
    [
        ("priority_weight_age = 1000\npriority_max_age = 240", 250),
        ("priority_weight_age = 1000\npriority_max_age = '0-0:30'", 1000),
        ("priority_weight_job_size = 1000", 250),
        ("priority_weight_job_size = 1000\npriority_favor_small = true", 750),
        ("priority_weight_job_size = 1000\nsmall_relative_to_time = true", 25),
        ("priority_weight_partition = 1000\npartitions = { short = 1, long = 3 }", 333),
        ("priority_weight_qos = 1000\nqos = { high = 4, top = 5 }", 800),
        ("priority_weight_assoc = 1000\nassociations = { ada = 1, bo = 10 }", 100),
        ("priority_weight_tres = { cpu = 100, mem = 1000 }", 25 + 125),
        ("[applications.default]\nrequest.priority = 40", 40),
        ("", 1),
    ],
)
def test_each_factor(sim, settings, points):
    scenario = sim.scenario(
        JOBS, pool(cores=8, extra="memory = '32G'") + SLURM + f"priority_weight_fairshare = 0\n{settings}"
    )
    assert sim.tickets(scenario, 3601).jobs[2]["priority"] == points


def test_usage_decays_by_slurms_factor(sim):
    scenario = sim.scenario(
        "submit,runtime,cores,user / 0,1,4,ada", pool() + SLURM + "priority_decay_half_life = '1:00:00'"
    )
    usage = [sim.tickets(scenario, at).accounts["ada"]["usage"] for at in (1, 3601)]
    assert usage[1] / usage[0] == pytest.approx((1 - 0.693 / 3600) ** 3600, rel=1e-10)


@pytest.mark.parametrize("period, starts", [(5, [0, 100, 110]), (1, [0, 110, 100])])
def test_usage_only_counts_from_the_next_calculation(sim, period, starts):
    jobs = "submit,runtime,cores,user / 0,100,1,ada / 1,10,1,ada / 2,10,1,bo"
    assert sim.simulate(jobs, pool(cores=1) + SLURM + f"priority_calc_period = {period}").starts == starts


def test_a_user_has_an_association_in_each_account(sim):
    jobs = "submit,runtime,cores,user,account / 0,10,1,ada,a / 0,20,1,ada,b"
    tree = "{ a = { shares = 1, children = { ada = 1 } }, b = { shares = 1, children = { default = 1 } } }"
    accounts = sim.tickets(sim.scenario(jobs, pool() + SLURM + f"shares = {tree}"), 20).accounts
    assert [accounts[name]["qacct_total"] for name in ("a/ada", "b/ada")] == [10, 20]
