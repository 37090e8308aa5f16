"""Backfill beyond plain EASY, estimates, and cycles."""

import random

import pytest

from harness import ROOT, pool

HEADER = "submit,runtime,limit,cores"
# The last job leaves room for the first in line, and not for the second.
THREE_WAIT = f"{HEADER} / 0,100,100,2 / 1,100,100,3 / 2,100,100,4 / 3,500,500,1"


@pytest.mark.parametrize(
    "overrides, starts",
    [
        (["policy=easy"], [0, 100, 503, 3]),
        (["policy=conservative"], [0, 100, 200, 300]),
        (["policy=conservative", "depth=1"], [0, 100, 503, 3]),
    ],
)
def test_conservative_protects_as_many_as_its_depth(sim, overrides, starts):
    assert sim.simulate(THREE_WAIT, pool(), *(f"backfill.{text}" for text in overrides)).starts == starts


def test_greedy_lets_a_wide_job_starve(sim):
    jobs = f"{HEADER} / 0,100,100,2 / 1,10,10,4 / 50,100,100,2 / 120,100,100,2"
    assert sim.simulate(jobs, pool(), "backfill.policy=greedy").starts == [0, 220, 50, 120]


@pytest.mark.parametrize("policy, starts", [("conservative", [0, 100, 150]), ("sge", [0, 110, 100])])
def test_only_conservative_keeps_the_reservation_of_a_job_that_is_overtaken(sim, policy, starts):
    jobs = f"{HEADER},reserve / 0,100,100,4, / 1,50,50,4,true / 2,10,10,4,true"
    more = ["backfill.max_reservation=9"] if policy == "sge" else []
    assert sim.simulate(jobs, pool(), "priority.policy=shortest", f"backfill.policy={policy}", *more).starts == starts


def plain_conservative(jobs, cores):
    """Mu'alem and Feitelson's algorithm, second by second. Returns the starts and the first promises."""
    starts, promises, plan = {}, {}, {}

    def place(job, now):
        plan.pop(job, None)
        others = [(start, start + jobs[other][2], jobs[other][3]) for other, start in plan.items()]

        def fits(start):
            times = [start, *(begin for begin, _, _ in others if start < begin < start + jobs[job][2])]
            return all(
                sum(size for begin, end, size in others if begin <= time < end) + jobs[job][3] <= cores
                for time in times
            )

        plan[job] = min(start for start in [now, *(end for _, end, _ in others if end > now)] if fits(start))

    now = 0
    while len(starts) < len(jobs):
        ended = [job for job, start in starts.items() if start + jobs[job][1] == now]
        for job in ended:
            del plan[job]
        for job in sorted(plan.keys() - starts.keys()) if ended else []:
            place(job, now)
        for job in (job for job, row in enumerate(jobs) if row[0] == now):
            place(job, now)
            promises[job] = plan[job]
        starts.update({job: now for job, start in plan.items() if start == now})
        now += 1
    return [starts[job] for job in range(len(jobs))], [promises[job] for job in range(len(jobs))]


def random_jobs(seed, count=120):
    rng = random.Random(seed)
    submit = 0
    for _ in range(count):
        submit += rng.randint(0, 25)
        runtime = rng.randint(1, 40)
        yield from [(submit, runtime, runtime + rng.choice([0, 5, 60]), rng.choice([1, 1, 2, 3, 5, 8]))] * rng.choice(
            [1, 1, 1, 3]
        )


def table(jobs, more_columns="", more=""):
    return "\n".join([HEADER + more_columns, *(",".join(map(str, job)) + more for job in jobs)])


@pytest.mark.parametrize("by_host", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_conservative_is_the_textbooks_and_never_later_than_it_first_promised(sim, seed, by_host):
    """On one host, a plan host by host must come out as a count does."""
    jobs = list(random_jobs(seed))
    expected, promises = plain_conservative(jobs, 8)
    starts = sim.simulate(
        table(jobs, ",hosts", ",1" if by_host else ","), pool(cores=8), "backfill.policy=conservative"
    ).starts
    assert all(start <= promise for start, promise in zip(starts, promises))
    assert sum(start < promise for start, promise in zip(starts, promises)) > 20
    assert starts == expected


@pytest.mark.parametrize(
    "overrides", [["policy=conservative"], ["policy=sge", "max_reservation=1000", "duration_offset=0"]]
)
def test_plans_on_unlike_hosts_overbook_nothing_and_conservative_lets_no_later_job_delay_an_earlier(sim, overrides):
    rng = random.Random(4)
    rows = [
        (
            submit,
            runtime,
            runtime,
            cores,
            rng.choice(["", 1, 2] if 1 < cores < 5 else [""]),
            f"{rng.choice([0, 1, 2]) * cores}G",
            "true",
        )
        for submit, runtime, _, cores in random_jobs(9, 80)
    ]
    hosts = pool("a", 2, 4, "memory = '6G'") + pool("b", 1, 2, "memory = '8G'")
    settings = [f"backfill.{text}" for text in overrides]
    results = sim.simulate(table(rows, ",hosts,memory,reserve"), hosts, *settings)
    assert results.summary["jobs_done"] == len(rows) and results.starts != sorted(results.starts)
    if "policy=conservative" in overrides:
        first = sim.simulate(table(rows[:50], ",hosts,memory,reserve"), hosts, *settings).starts
        assert results.starts[:50] == first
    starts, shares = results.starts, results.all_shares
    for now in starts:
        running = [job for job, start in enumerate(starts) if start <= now < start + rows[job][1]]
        for host, cores, memory in ("a1", 4, 6), ("a2", 4, 6), ("b1", 2, 8):
            assert sum(shares[job].get(host, 0) for job in running) <= cores
            assert sum(shares[job].get(host, 0) * int(rows[job][5][:-1]) / rows[job][3] for job in running) <= memory


def test_a_job_takes_what_a_reservation_leaves_of_each_host(sim):
    jobs = f"{HEADER},hosts / 0,100,100,4,2 / 1,10,10,6,2 / 2,500,500,2,"
    results = sim.simulate(jobs, pool(count=2), "backfill.policy=conservative")
    assert results.starts == [0, 100, 2] and results.shares(2) == {"n1": 1, "n2": 1}


@pytest.mark.parametrize("overrides", [["policy=conservative"], ["policy=sge", "max_reservation=1"]])
def test_the_first_reservation_covers_watts(sim, overrides):
    """A busy core adds 25 W to 100 W, so the cap allows six of the eight."""
    jobs = f"{HEADER},reserve / 0,100,100,4, / 1,10,10,6,true / 2,500,500,1,"
    results = sim.simulate(jobs, pool(cores=8), "power.cap_watts=250", *(f"backfill.{text}" for text in overrides))
    assert results.starts == [0, 100, 110]


@pytest.mark.parametrize("estimates", ["limit", "exact", "recent"])
@pytest.mark.parametrize(
    "jobs, rules, starts",
    [
        ("0,300,1000,4, / 0,200,1000,4, / 0,100,1000,4,", "[power]\ncap_watts = 400", [0, 300, 500]),
        (
            "0,100,2h,8, / 0,100,2h,8,",
            "[power]\ncap_watts = 600\nwindows = [{ from = '01:00', to = '02:00', cap_watts = 200 }]",
            [7200, 7300],
        ),
        (
            "0,1000,1000,1,l / 0,10,10,4,s / 1,0,9,5, / 1,10,10,4,s",
            "[queues.s]\nhosts = 'n1'\n[queues.l]\nhosts = 'n2'\n[quotas.k]\nqueues = 'l'\njobs = 1",
            [0, 0, 1000, 10],
        ),
    ],
    ids=["cap", "window", "quota"],
)
def test_conservative_goes_on_in_order_when_a_gate_refuses_a_job_that_is_due(sim, jobs, rules, starts, estimates):
    overrides = ["backfill.policy=conservative", f"backfill.estimates={estimates}"]
    assert sim.simulate(f"{HEADER},queue / {jobs}", pool(count=2) + rules, *overrides).starts == starts


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    "backfill", [["policy=conservative"], ["policy=conservative", "depth=2"], ["policy=sge", "max_reservation=2"]]
)
def test_plans_finish_every_job_under_caps_and_quotas_together(sim, seed, backfill):
    rng = random.Random(seed)
    rows = [
        (
            submit * 9,
            runtime * rng.choice([0, 9, 9]),
            limit * 30,
            cores,
            rng.choice(["", "s", "l"]) if cores < 5 else "",
            rng.choice("ab"),
            "true",
        )
        for submit, runtime, limit, cores in random_jobs(seed, 40)
    ]
    rules = f"""[queues]
s.hosts = 'n1'
l.hosts = ['n2', 'n3']
[quotas]
long = {{ queues = 'l', jobs = 2 }}
each = {{ cores = 8 }}
[power]
cap_watts = 750
windows = [{{ from = '00:30', to = '01:30', cap_watts = 400 }}]
[priority]
policy = '{rng.choice(["fifo", "sge", "lsf"])}'
[schedule]
interval = {rng.choice([0, 0, 15])}
"""
    settings = [f"backfill.{text}" for text in [*backfill, f"estimates={['limit', 'exact', 'recent'][seed % 3]}"]]
    summary = sim.simulate(table(rows, ",queue,user,reserve"), pool(count=3) + rules, *settings).summary
    assert (summary["jobs_done"], summary["cap_exceeded_s"]) == (len(rows), 0)


def test_a_reservation_is_for_the_slowest_hosts(sim):
    """The first two take 200 s, as each has some of the slow host. The last takes up to 180 s, which the gap allows."""
    jobs = f"{HEADER} / 0,100,100,8 / 1,100,100,6 / 2,10,10,8 / 3,90,90,2"
    results = sim.simulate(jobs, pool("a") + pool("b", extra="speed = 0.5"), "backfill.policy=conservative")
    assert results.starts == [0, 200, 400, 200]


@pytest.mark.parametrize("offset, start", [(0, 210), (60, 3)])
def test_the_offset_adds_up_along_the_plan(sim, offset, start):
    """The second reservation is at 200 s plus two offsets, and the last job would end at 253 s plus one."""
    jobs = f"{HEADER},reserve / 0,100,100,3, / 1,100,100,3,true / 2,10,10,4,true / 3,5,250,1,"
    overrides = ["backfill.policy=sge", "backfill.max_reservation=2", f"backfill.duration_offset={offset}"]
    assert sim.simulate(jobs, pool(), *overrides).starts[3] == start


def test_reservations_that_cannot_happen_are_pointed_out(sim):
    jobs = f"{HEADER},reserve / 0,1,1,1,"
    assert "-R y" in sim.simulate(jobs, pool(), "backfill.policy=sge", "backfill.max_reservation=1").stderr
    assert "max_reservation is 0" in sim.simulate(jobs + "true", pool(), "backfill.policy=sge").stderr


@pytest.mark.parametrize("order, starts", [("priority", [2, 52]), ("shortest", [12, 2])])
def test_easy_can_try_the_shortest_first(sim, order, starts):
    jobs = f"{HEADER} / 0,100,100,3 / 1,10,10,4 / 2,50,50,1 / 2,10,10,1"
    assert sim.simulate(jobs, pool(), f"backfill.order={order}").starts[2:] == starts


@pytest.mark.parametrize("policy", ["easy", "conservative"])
@pytest.mark.parametrize(
    "estimates, runtime, starts",
    [("limit", 50, [200, 210]), ("exact", 50, [200, 102]), ("exact", 150, [200, 210]), ("recent", 150, [252, 102])],
)
def test_estimates(sim, policy, estimates, runtime, starts):
    """ada's last two jobs took 10 and 30 s."""
    jobs = (
        f"{HEADER},user / 0,10,10,1,ada / 0,30,30,1,ada / 100,100,100,3,bo / 101,10,10,4,bo / 102,{runtime},900,1,ada"
    )
    assert (
        sim.simulate(jobs, pool(), f"backfill.policy={policy}", f"backfill.estimates={estimates}").starts[3:] == starts
    )


@pytest.mark.parametrize(
    "submit, limit, passes", [(130, 40, True), (130, 41, False), (180, 230, True), (180, 231, False)]
)
def test_an_outlived_estimate_is_raised_by_one_minute_and_then_by_five(sim, submit, limit, passes):
    jobs = (
        f"{HEADER},user / 0,10,10,1,ada / 0,10,10,1,ada / 100,900,900,3,ada / 101,10,10,4,bo / {submit},1,{limit},1,cy"
    )
    assert (sim.simulate(jobs, pool(), "backfill.estimates=recent").starts[4] == submit) == passes


@pytest.mark.parametrize(
    "estimates, order, published",
    [
        ("limit", "priority", 92.58),
        ("exact", "priority", 71.72),
        ("exact", "shortest", 49.85),
        ("recent", "shortest", 63.50),
    ],
)
def test_kth_has_the_published_slowdowns(sim, data, estimates, order, published):
    results = sim.run(
        data / "schedules/kth.swf.gz", f"--set=backfill.estimates={estimates}", f"--set=backfill.order={order}"
    )
    slowdown = results.summary["bounded_slowdown_mean"]
    assert slowdown == pytest.approx(published, rel=0.005)
    assert (
        f"| `{estimates}` | `{order}` | {published:.2f} | {slowdown:.2f} |" in (ROOT / "docs/validation.md").read_text()
    )


@pytest.mark.parametrize("policy", ["none", "easy", "greedy", "conservative", "sge"])
def test_jobs_start_only_in_cycles_that_count_from_the_first_submit(sim, policy):
    jobs = f"{HEADER} / 7,20,20,4 / 8,0,1,4 / 9,5,5,4 / 67,1,1,1 / 68,1,1,1"
    assert sim.simulate(jobs, pool(), f"backfill.policy={policy}", "schedule.interval=15s").starts == [
        7,
        37,
        52,
        67,
        82,
    ]


def test_a_cycle_comes_although_nothing_has_happened(sim):
    """The short job overtakes the blocked one once (t - 10) / 50 is above (t - 1) / 100, which is after 19 s."""
    jobs = f"{HEADER} / 0,1000,1000,3 / 1,100,100,4 / 10,50,50,1"
    overrides = ["priority.policy=expansion_factor", "backfill.policy=none", "schedule.interval=5"]
    assert sim.simulate(jobs, pool(), *overrides).starts[2] == 20
