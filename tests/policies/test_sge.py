"""Grid Engine's priority within a simulation."""

import math
import random

import pytest

from harness import OFF, pool, table

SGE = "[priority]\npolicy = 'sge'\n"


@pytest.mark.parametrize("halftime, first", [(168, "bo"), (1, "ada"), (0, "bo")])
def test_the_halftime_changes_who_is_next(sim, halftime, first):
    """ada used 10,000 s a day ago, and bo has just used 1,000 s."""
    jobs = "submit,runtime,cores,user / 0,10000,1,ada / 100000,1000,1,bo / 100001,10,1,bo / 100002,10,1,ada"
    results = sim.simulate(jobs, pool(cores=1) + SGE, f"priority.halftime={halftime}")
    assert list(results.jobs.query("start_s == 101000").user) == [first]


def test_usage_decays_while_it_grows_and_qacct_has_only_finished_jobs(sim):
    scenario = sim.scenario("submit,runtime,cores,user / 0,3600,2,ada / 0,9000,1,ada", pool() + SGE + "halftime = 1")
    rate = -math.log(1 - math.log(2) / 60) / 60

    def used(cores, start, end):
        return cores * (math.exp(-rate * (7200 - end)) - math.exp(-rate * (7200 - start))) / rate

    account = sim.tickets(scenario, 7200).accounts["ada"]
    assert account["usage"] == pytest.approx(used(2, 0, 3600) + used(1, 0, 7200), rel=1e-12)
    assert account["qacct_total"] == 7200


@pytest.mark.parametrize(
    "setting, usage",
    [
        ("sharetree_reserved_usage=true", 400),
        ("sharetree_reserved_usage=false", 30),
        ("usage_weight_list=cpu=3,mem=1", (3 * 400 + 8 * 100) / 4),
        ("charge=energy", 300 * 100),
    ],
)
def test_what_counts_as_usage(sim, setting, usage):
    scenario = sim.scenario(
        "submit,runtime,cores,user,cpu_time,memory / 0,100,4,ada,30,8G", pool() + SGE + "halftime = 0"
    )
    assert sim.tickets(scenario, 100, f"priority.{setting}").accounts["ada"]["usage"] == pytest.approx(usage)


def test_shares_are_squared_and_a_users_jobs_dilute_each_other(sim):
    """The weights are 2500/30000, 900/14000 and 400/8000. Shares over usage would put c first."""
    jobs = "submit,runtime,cores,user,begin / 0,10,4,x, / 1,1,1,c, / 1,1,1,b, / 1,1,1,a, / 1,1,1,a, / 1,1,1,a,50"
    tree = "halftime = 0\nshares = { a = 50, b = 30, c = 20 }\nusage = { a = 30000, b = 14000, c = 8000 }"
    report = sim.tickets(sim.scenario(jobs, pool() + SGE + tree), 1)
    assert [(job, int(report.jobs[job]["stckt"])) for job in report.order] == [
        (4, 421686),
        (3, 325301),
        (2, 253012),
        (5, 210843),
    ]
    assert (report.jobs[6]["state"], report.jobs[6]["held_because"]) == ("hqw", "its begin time has not come")


def test_a_project_is_charged_for_its_members_and_not_their_own_leaves(sim):
    jobs = "submit,runtime,cores,user,project / 0,10,1,ada,astro / 0,20,1,bo,astro / 0,40,1,ada, / 0,80,1,ada,misc"
    tree = "halftime = 0\nshares = { ada = 1, astro = { shares = 1, children = { ada = 1, default = 1 } } }"
    report = sim.tickets(sim.scenario(jobs, pool() + SGE + tree), 100)
    usage = [(row["name"], row["usage"]) for row in report.json["accounts"]]
    assert usage == [("ada", 40), ("astro", 30), ("astro/ada", 10), ("astro/bo", 20), ("ada (no node)", 80)]


@pytest.mark.parametrize("overrides, starts", [((), [0, 100, 110]), (("priority.projects=astro",), [0, 110, 100])])
def test_a_tree_of_users_ignores_projects_unless_they_are_listed(sim, overrides, starts):
    jobs = "submit,runtime,cores,user,project / 0,100,1,bo, / 1,10,1,ada,astro / 2,10,1,bo,"
    assert sim.simulate(jobs, pool(cores=1) + SGE + "shares = { ada = 1, bo = 1 }", *overrides).starts == starts


@pytest.mark.parametrize(
    "column, value, settings",
    [
        ("priority", 100, "weight_priority = 10\nweight_ticket = 0.01"),
        ("job_share", 5, ""),
        ("override_tickets", 2_000_000, ""),
        ("deadline", 200, "weight_urgency = 10"),
        ("gpus", 1, "weight_urgency = 10\nurgency.gpu = 1"),
        ("department", "physics", "weight_tickets_functional = 9000000\nfshare.departments.physics = 1"),
    ],
)
def test_each_thing_that_a_job_can_have_puts_it_ahead(sim, column, value, settings):
    jobs = f"submit,runtime,cores,user,{column} / 0,100,1,ada, / 1,10,1,ada, / 2,10,1,ada,{value}"
    assert sim.simulate(jobs, pool(cores=1) + SGE + settings).starts == [0, 110, 100]


@pytest.mark.parametrize(
    "setting, warning",
    [
        ("usage.zed = 5", "'zed', which counts for no node"),
        ("usage_weight_list = 'cpu=0'", "No usage counts"),
        ("auto_user_fshare = 1", "weight_tickets_functional is 0"),
        ("weight_waiting_time = 1", "weight_urgency is 0"),
        ("[applications.default]\nrequest.priority = 1", "weight_priority is 0"),
    ],
)
def test_settings_that_do_nothing_are_pointed_out(sim, setting, warning):
    assert warning in sim.simulate("submit,runtime,cores,user / 0,1,1,ada", pool() + SGE + setting).stderr


def random_table(rng):
    yield "id,task,submit,runtime,limit,cores,hosts,user,project,queue,reserve"
    submit = 0
    for job in range(1, 300):
        submit += rng.choice([0, 0, 5, 20])
        cores = rng.choice([1, 1, 2, 3, 8])
        owner = f"u{rng.randrange(7)},{rng.choice(['', '', 'p', 'q'])},{rng.choice('aab')}"
        rest = f"{cores},{rng.choice(['', 1])},{owner},{rng.random() < 0.3}"
        for task in range(1, rng.randint(2, 9)) if rng.random() < 0.2 else [0]:
            yield f"{job},{task},{submit},{rng.randint(1, 60)},{rng.choice([60, 60, 60, 90])},{rest}"


@pytest.mark.parametrize(
    "overrides",
    [
        ["backfill.policy=easy"],
        ["backfill.policy=greedy", "quotas.each.cores=9"],
        ["backfill.order=shortest", "backfill.estimates=exact", "queues.b.priority=1"],
        ["backfill.policy=sge", "backfill.max_reservation=3", "queues.b.priority=1"],
        ["backfill.policy=conservative", "backfill.depth=4"],
    ],
    ids=lambda overrides: overrides[0],
)
@pytest.mark.parametrize(
    "shares",
    [
        "{ u1 = 5, u2 = 0, default = 2 }",
        "{ p = 3, q = { shares = 2, children = { u1 = 3, default = 1 } }, "
        "g = { shares = 4, children = { u0 = 1, u1 = 2, "
        "h = { shares = 1, children = { u2 = 1, u3 = 1 } } } }, u4 = 1 }",
    ],
    ids=["flat", "deep"],
)
def test_ranking_on_demand_gives_the_schedule_of_ranking_everything(sim, shares, overrides):
    """Any weight on urgency takes the path that the recordings check. This one is too small to change a priority."""
    table = "\n".join(random_table(random.Random(1)))
    scenario = pool(count=2, cores=8) + SGE + f"weight_priority = 1\nmax_pending_tasks_per_job = 3\nshares = {shares}"
    on_demand = sim.simulate(table, scenario, *overrides)
    assert on_demand.starts == sim.simulate(table, scenario, *overrides, "priority.weight_urgency=1e-300").starts
    assert on_demand.summary["jobs_done"] == on_demand.summary["jobs"] and on_demand.summary["wait_mean_s"] > 100


@pytest.mark.parametrize("backfill", ["none", "easy", "conservative"])
@pytest.mark.parametrize("more", [[], ["sleep.policy=idle_timeout", "sleep.after=10"], ["power.cap_watts=1000"]])
@pytest.mark.parametrize("shares", ["{ default = 1 }", "{ a = 3, b = { shares = 2, children = { default = 1 } } }"])
def test_so_it_does_with_many_alike_jobs_and_with_sleep_or_a_cap(sim, backfill, more, shares):
    """A POSIX priority with a weight has every job ranked in each pass. Being the same for all, it orders nothing."""
    rng, submit, jobs = random.Random(1), 0, []
    while len(jobs) < 3000:
        submit += rng.choice([0, 0, 10, 100, 600, 2000])
        job = {"submit": submit, "limit": rng.choice([300, 1500]), "cores": rng.choice([1, 1, 4, 8, 12])}
        job.update(user=rng.choice("abcd"), priority=1)
        jobs += [{**job, "runtime": rng.choice([10, 100, 300])} for _ in range(rng.choice([1, 1, 1, 3, 12]))]
    keys = ["priority.policy=sge", f"priority.shares={shares}", f"backfill.policy={backfill}", *more]
    lazy, full = (
        sim.simulate(table(*jobs), pool(count=4, extra=OFF), *keys, f"priority.weight_priority={weight}")
        for weight in (0, 1e-6)
    )
    assert lazy.summary["jobs_done"] == len(jobs) and lazy.starts == full.starts
