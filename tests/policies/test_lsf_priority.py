import pytest

from harness import pool

LSF = "[priority]\npolicy = 'lsf'\n"


def test_the_two_listings_in_ibms_manual(sim):
    """One share and no usage give 0.333. The other row's run time is cut to 1542 s, so its 202255.328 lies between."""
    settings = "hist_hours = 1000000\nenable_hist_run_time = true\nshares = { idle = 1, busy = 999999 }"
    found = []
    for runtime in 1542, 1543:
        scenario = sim.scenario(
            f"submit,runtime,cores,user,cpu_time / 0,{runtime},8,busy,8456.5", pool(cores=8) + LSF + settings
        )
        accounts = sim.tickets(scenario, runtime).accounts
        assert round(accounts["idle"]["priority"], 3) == 0.333
        found.append(accounts["busy"]["priority"])
    assert found == pytest.approx([202258.9, 202251.0], abs=0.1)


# The CPU hours of two busy cores after an hour, if each falls to a tenth in an hour: 2 x 0.9 / ln 10.
DECAYED = 2 * 0.9 / 2.302585092994046


@pytest.mark.parametrize(
    "at, settings, denominator",
    [
        ("+1h", "hist_hours = 0", 2 * 0.7 + 0.7 + 3 * 3),
        ("+1h", "hist_hours = 1", DECAYED * 0.7 + 0.7 + 3 * 3),
        ("+1h", "hist_hours = 1\nrun_time_decay = true", DECAYED * 0.7 + DECAYED / 2 * 0.7 + 3 * 3),
        ("+1h", "hist_hours = 0\ncommitted_run_time_factor = 0.5", 2 * 0.7 + 0.7 + 4 * 0.5 + 3 * 3),
        ("+1h", "hist_hours = 0\ngpu_run_time_factor = 2", 2 * 0.7 + 0.7 + 3 * 2 + 3 * 3),
        ("+1h", "hist_hours = 0\ncpu_time_factor = 1\nrun_time_factor = 2\nrun_job_factor = 4", 2 + 2 + 3 * 4),
        ("+3h", "hist_hours = 0", 3),
        ("+3h", "hist_hours = 0\nrun_job_factor = 0", 0.01),
        ("+3h", "hist_hours = 1", DECAYED * 1.1 * 0.1 * 0.7 + 3),
        ("+3h", "hist_hours = 1\nenable_hist_run_time = true", DECAYED * 1.1 * 0.1 * 0.7 + 2 * 0.1 * 0.7 + 3),
    ],
)
def test_the_terms_of_the_formula(sim, at, settings, denominator):
    scenario = sim.scenario("submit,runtime,limit,cores,gpus,user / 0,2h,5h,2,3,ada", pool() + LSF + settings)
    assert sim.tickets(scenario, at).accounts["ada"]["priority"] == pytest.approx(1 / denominator)


def test_the_order_is_made_afresh_after_each_start(sim):
    """5/3, 5/6 and then 5/9 against 2/3, and then 5/9 against 2/6."""
    jobs = "submit,runtime,cores,user" + " / 0,100,1,ada" * 4 + " / 0,100,1,bo" * 2
    assert sim.simulate(jobs, pool() + LSF + "shares = { ada = 5, bo = 2 }").starts == [0, 0, 0, 100, 0, 100]


WAITING = "submit,runtime,cores,user,group,queue,priority / 0,100,4,x,,a, / " + " / ".join(
    f"{submit},1,1,{rest}" for submit, rest in enumerate(["ada,g,a,", "bo,g,b,", "cy,h,b,", "di,h,a,", "ada,g,a,9"], 1)
)


@pytest.mark.parametrize(
    "settings, order",
    [
        ("", [6, 2, 3, 4, 5]),
        (
            "[priority.shares]\nx = 1\ng = { shares = 1, children = { ada = 50, bo = 90 } }\n"
            "h = { shares = 2, children = { default = 1 } }",
            [4, 5, 3, 6, 2],
        ),
        ("shares = { g = 1, h = 2 }", [4, 5, 6, 2, 3]),
        ("shares = { di = 2, others = 3 }", [5, 6, 2, 3, 4]),  # x's four slots count against all the others.
        ("shares = { di = 2, default = 3 }", [6, 2, 3, 4, 5]),
        ("queues.b.shares = { bo = 1, cy = 2 }", [4, 3, 6, 2, 5]),
        ("queues.b.shares = { bo = 1, cy = 2 }\nshares = { ada = 1, di = 2 }", [4, 3, 5, 6, 2]),
    ],
)
def test_hierarchies_and_queues(sim, settings, order):
    assert sim.tickets(sim.scenario(WAITING, pool() + LSF + settings), 10).order == order
