import pytest

from harness import pool
from records import T0, sge

TWO_HOSTS = pool(count=2)


@pytest.mark.parametrize("hosts", ["'b'", "'b2'", "['b[2-3]']", "'*2'"])
@pytest.mark.parametrize("backfill", ["easy", "conservative", "greedy"])
def test_a_job_keeps_to_the_hosts_of_its_queue(sim, hosts, backfill):
    scenario = pool("a") + pool("b", count=3) + f"[queues.q]\nhosts = {hosts}"
    results = sim.simulate(
        "submit,runtime,cores,queue / 0,10,4,q / 0,10,4,other", scenario, f"backfill.policy={backfill}"
    )
    assert [results.shares(0), results.shares(1)] == [{"b1" if hosts == "'b'" else "b2": 4}, {"a1": 4}]
    assert "for queue 'other'" in results.stderr


@pytest.mark.parametrize("backfill", ["easy", "conservative"])
def test_a_promise_is_for_the_hosts_of_the_queue(sim, backfill):
    """n2 is free but of no use to the second job. The third may have it, and the fourth must not spoil n1."""
    jobs = "submit,runtime,limit,cores,queue / 0,100,100,3,q / 1,10,10,4,q / 2,500,500,4,any / 3,500,500,1,any"
    assert sim.simulate(jobs, TWO_HOSTS, "queues.q.hosts=n1", f"backfill.policy={backfill}").starts == [0, 100, 2, 110]


@pytest.mark.parametrize(
    "rule, reason",
    [
        ("max_runtime = 99", "its limit is above the max_runtime"),
        ("max_cores = 4", "admits its number of cores"),
        ("min_cores = 6", "admits its number of cores"),
        ("users = 'b*'", "admits its user, group or project"),
        ("hosts = 'n1'", "more than the hosts of its queue"),
        ("max_runtime = 100\nmin_cores = 5\nmax_cores = 5\nusers = 'a*'", ""),
    ],
)
def test_a_queue_turns_away_what_it_does_not_admit(sim, rule, reason):
    job = sim.simulate(
        "submit,runtime,limit,cores,user,queue / 0,10,100,5,ada,q", f"{TWO_HOSTS}[queues.q]\n{rule}"
    ).jobs.iloc[0]
    assert job.state == ("rejected" if reason else "done") and reason in job.reason


@pytest.mark.parametrize("overrun, end", [("extend", 90), ("kill", 60)])
def test_a_job_without_a_limit_gets_that_of_its_queue(sim, overrun, end):
    jobs = sim.simulate(
        "submit,runtime,cores,queue / 0,10,1,q / 0,90,1,q",
        pool(),
        "queues.q.max_runtime=1m",
        f"workload.overrun={overrun}",
    ).jobs
    assert (list(jobs.limit_s), list(jobs.end_s)) == ([60, end], [10, end])


QUEUES = "[queues.'short.q']\nhosts = 'n1'\nmax_runtime = 500\n[queues.'long.q']\nhosts = 'n2'\n"


def run_sge(sim, categories, more=""):
    """Each job has one slot for 100 s, and is recorded in all.q."""
    sim.write("accounting", "".join(sge(id=n, category=category) for n, category in enumerate(categories)))
    results = sim.run(sim.write("s.toml", f"workload.trace = 'accounting'\n{pool(count=2, cores=1)}{QUEUES}{more}"))
    return [(job.queue, job.start_s - T0, *results.shares(job.Index)) for job in results.jobs.itertuples()]


def test_a_grid_engine_job_that_asked_for_no_queue_may_use_any_that_admits_it(sim):
    assert run_sge(sim, ["NONE", "-soft -q short.q"]) == [("short.q", 0, "n1"), ("long.q", 0, "n2")]
    assert run_sge(sim, ["-l h_rt=600"] * 2) == [("long.q", 0, "n2"), ("long.q", 100, "n2")]


def test_one_that_asked_keeps_to_those(sim):
    assert run_sge(sim, ["-q long.q", "-q l*.q@n7,other.q"]) == [("long.q", 0, "n2"), ("long.q", 100, "n2")]


def test_it_goes_to_another_queue_when_a_quota_fills_one(sim):
    assert run_sge(sim, ["NONE"] * 2, "[quotas.x]\nqueues = 'short.q'\njobs = 0") == [
        ("long.q", 0, "n2"),
        ("long.q", 100, "n2"),
    ]


def test_queues_on_the_same_hosts_fill_in_turn(sim):
    scenario = pool() + "[queues.a]\n[queues.b]\npriority = 1\n[quotas.x]\nper = 'queue'\ncores = 1"
    results = sim.simulate("submit,runtime,cores" + " / 0,10,1" * 3, scenario)
    assert list(zip(results.jobs.queue, results.starts)) == [("b", 0), ("a", 0), ("b", 10)]


@pytest.mark.parametrize("backfill", ["none", "easy", "conservative"])
@pytest.mark.parametrize("amount", ["jobs = 1", "cores = 3", "gpus = 1"])
@pytest.mark.parametrize(
    "column, rule", [("user", ""), ("project", "projects = '*'"), ("queue", "per = 'queue'"), ("group", "groups = 'a'")]
)
def test_each_quota_changes_who_starts_next_and_blocks_no_other(sim, column, rule, amount, backfill):
    jobs = f"submit,runtime,cores,gpus,{column} / 0,100,2,1,a / 1,100,2,1,a / 2,100,2,1,b"
    scenario = pool(extra="gpus = 2") + f"[backfill]\npolicy = '{backfill}'\n"
    assert sim.simulate(jobs, scenario).starts == [0, 1, 100]
    assert sim.simulate(jobs, f"{scenario}[quotas.x]\n{rule}\n{amount}").starts == [0, 100, 2]


@pytest.mark.parametrize(
    "rule, starts",
    [
        ("per = 'all'", [0, 10, 20]),
        ("per = ['user', 'queue']", [0, 0, 0]),
        ("per = 'project'", [0, 0, 0]),
        ("queues = 'p'\nper = 'all'", [0, 10, 0]),
    ],
)
def test_who_shares_a_quota(sim, rule, starts):
    jobs = "submit,runtime,cores,user,queue / 0,10,1,ada,p / 0,10,1,bo,p / 0,10,1,ada,q"
    assert sim.simulate(jobs, f"{pool()}[quotas.x]\njobs = 1\n{rule}").starts == starts


def test_gpus_count_on_every_host_and_a_job_above_its_quota_is_rejected(sim):
    jobs = "submit,runtime,cores,gpus,hosts / 0,10,2,1,2 / 0,10,1,1, / 0,10,8,2,"
    results = sim.simulate(jobs, pool(count=2, extra="gpus = 4") + "[quotas.few]\ngpus = 2")
    assert results.starts[:2] == [0, 10] and results.jobs.reason[2] == "needs more than quota 'few' allows"


@pytest.mark.parametrize(
    "text, message",
    [
        ("[queues.all.q]\npriority = 1", 'queues."all.q"'),
        ("[queues.q]\nhosts = 'n[1-3]'", "The pools are 'n'"),
        ("[queues.q]\nmin_cores = 4\nmax_cores = 2", "from 4 to"),
        ("[queues.q]\nhosts = []", "leave it out for all"),
        ("[quotas.x]\nusers = 'ada'", "Give jobs, cores, gpus"),
        ("[quotas.x]\njobs = -1", "cannot be '-1'"),
        ("[quotas.x]\njobs = 1\nper = 'users'", "Did you mean 'user'?"),
        ("[schedule]\ninterval = 0.1", "under a second"),
    ],
)
def test_bad_rules_are_refused(sim, text, message):
    error = sim.error("run", sim.scenario("submit,runtime,cores / 0,1,1", TWO_HOSTS + text))
    assert "scenario.toml:" in error and message in error


def test_rules_that_cover_no_job_are_pointed_out(sim):
    stderr = sim.simulate(
        "submit,runtime,cores,queue / 0,1,1,a", pool() + "[queues.b]\n[quotas.x]\nusers = 'cy'\njobs = 1"
    ).stderr
    assert "No job can use queue 'b'" in stderr and "quotas.x.users has 'cy'" in stderr
