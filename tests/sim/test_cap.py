"""A host of pool() idles at 100 W; a busy core adds 50 W at 2 GHz and 10 W at 1 GHz."""

import random

import pandas
import pytest
from pytest import approx

from harness import OFF, event, pool, table

HEADER = "submit,runtime,limit,cores"
ONE_HOST = pool(cores=4) + "[applications.default]\nbeta = 1\n"


def test_a_job_waits_until_its_watts_fit_and_one_that_never_could_is_rejected(sim):
    # Four cores fit only at 1 GHz, where they take 40 W and twice the time. Sixteen would take 160 W even then.
    jobs = f"{HEADER} / 0,100,100,2 / 0,10,10,16 / 0,50,50,1 / 0,50,50,2 / 200,10,10,4"
    site = pool(count=4) + "[applications.default]\nbeta = 1\n"
    results = sim.simulate(jobs, site, "power.cap_watts=550")
    assert results.starts == approx([0, float("nan"), 0, 100, 200], nan_ok=True)
    assert results.ends[4] == 220
    assert results.jobs.reason[1] == "needs more power at any frequency than the cap ever leaves"
    assert (results.summary["power_peak_w"], results.summary["cap_exceeded_s"]) == (550, 0)


def test_the_promise_to_the_head_covers_watts(sim):
    # There are cores for all, and watts for 4. The head needs 3 of them at 100 s, which leaves 1 for a long job.
    jobs = f"{HEADER} / 0,100,100,2 / 1,10,10,3 / 2,500,500,2 / 3,50,50,1 / 4,500,500,1 / 60,500,500,1"
    assert sim.simulate(jobs, pool(count=4), "power.cap_watts=600").starts == [0, 100, 110, 3, 4, 110]


def test_the_watts_that_the_head_leaves_are_given_once_within_a_pass(sim):
    jobs = f"{HEADER} / 0,100,100,2 / 1,10,10,3 / 2,500,500,1 / 2,600,600,1"
    assert sim.simulate(jobs, pool(count=4), "power.cap_watts=600").starts == [0, 100, 2, 110]


def test_a_job_goes_to_the_pool_that_the_cap_allows(sim):
    cool = "[hosts.cool]\ncount = 1\ncores = 4\nidle_watts = 0\nfrequencies = [{ ghz = 2, busy_watts = 40 }]"
    assert sim.simulate(f"{HEADER} / 0,9,9,4", pool() + cool, "power.cap_watts=200").shares(0) == {"cool1": 4}


@pytest.mark.parametrize("look_ahead, start, above", [("true", 80, 0), ("false", 0, 30)])
def test_a_job_is_not_started_into_a_coming_drop_of_the_cap(sim, look_ahead, start, above):
    sim.write("cap.csv", "time,cap_watts\n0,none\n50,200\n+80s,300\n")
    results = sim.simulate(
        f"{HEADER} / 0,100,100,4", ONE_HOST, "power.cap_watts=cap.csv", f"power.look_ahead={look_ahead}"
    )
    assert (results.starts, results.summary["cap_exceeded_s"], results.summary["cap_exceeded_j"]) == (
        [start],
        above,
        above * 100,
    )


@pytest.mark.parametrize("limit, start", [(50, 0), (51, 80)])
def test_a_job_may_end_just_as_the_cap_drops(sim, limit, start):
    sim.write("cap.csv", "time,cap_watts\n0,300\n50,200\n80,300\n")
    assert sim.simulate(f"{HEADER} / 0,10,{limit},4", ONE_HOST, "power.cap_watts=cap.csv").starts == [start]


def test_time_in_which_idle_hosts_alone_exceed_the_cap_is_reported(sim):
    sim.write("cap.csv", "time,watts\n0,300\n50,60\n80,300\n")
    results = sim.simulate(f"{HEADER} / 0,10,10,4 / 60,10,10,4", ONE_HOST, "power.cap_watts=cap.csv")
    assert (results.starts, results.summary["cap_exceeded_s"]) == ([0, 80], 30)
    assert "Idle hosts alone" in results.stderr and results.series.cap_w[50] == 60


def test_weekly_windows_follow_local_time_through_a_clock_change(sim):
    scenario = (
        "timezone = 'Europe/Berlin'"
        + ONE_HOST
        + "[power]\nwindows = [{ days = 'Fri-Sat', from = '22:00', to = '06:00', cap_watts = 150 }]"
    )
    jobs = f"{HEADER} / 2024-03-28T23:00,1h,1h,4 / 2024-03-29T21:30,1h,1h,4"
    jobs += " / 2024-03-30T23:00,1h,1h,4 / 2024-04-01T00:00,7d,7d,4"
    results = sim.simulate(jobs, scenario)
    expected = ["2024-03-28T23:00+01:00", "2024-03-30T06:00+01:00", "2024-03-31T06:00+02:00"]
    assert results.starts[:3] == [pandas.Timestamp(time).timestamp() for time in expected]
    # The last job is longer than the time between two windows, and fits into them only at 1 GHz.
    assert (results.jobs.state[3], results.jobs.ghz[3]) == ("done", 1)


@pytest.mark.parametrize("order", [1, -1])
def test_the_lowest_of_overlapping_windows_counts(sim, order):
    windows = ["{ to = '01:00', cap_watts = 300 }", "{ to = '00:30', cap_watts = 200 }"][::order]
    assert sim.simulate(f"{HEADER} / 0,10,10,4", ONE_HOST, f"power.windows=[{','.join(windows)}]").starts == [1800]


def test_a_throttled_job_keeps_its_work_and_gets_its_frequency_back(sim):
    sim.write("cap.csv", "time,cap_watts\n0,300\n40,200\n100,300\n")
    results = sim.simulate(f"{HEADER} / 0,100,100,4", ONE_HOST, "power.cap_watts=cap.csv", "power.enforce=throttle")
    job = results.jobs.iloc[0]  # 40 s of work, 30 in the next 60 s, and the last 30.
    assert (job.end_s, job.energy_j, job.state) == (130, 300 * 70 + 140 * 60, "done")
    assert (results.summary["cap_exceeded_s"], results.summary["jobs_throttled"]) == (0, 1)


@pytest.mark.parametrize(
    "cap, ends, energy", [(150, [200, 70], [70 * 200, 70 * 60]), (220, [100, 70], [150 * 100, 70 * 60])]
)
def test_throttling_makes_room_for_a_second_job_at_the_later_ones_cost(sim, cap, ends, energy):
    jobs = sim.simulate(
        f"{HEADER} / 0,100,100,2 / 10,30,30,2", ONE_HOST, f"power.cap_watts={cap}", "power.enforce=throttle"
    ).jobs
    assert (list(jobs.end_s), list(jobs.energy_j)) == (ends, energy)


def test_a_neighbours_end_restores_the_frequency(sim):
    jobs = sim.simulate(
        f"{HEADER} / 0,100,100,2 / 10,30,30,2", ONE_HOST, "power.cap_watts=200", "power.enforce=throttle"
    ).jobs
    assert (list(jobs.end_s), jobs.energy_j[0]) == ([130, 70], 150 * 70 + 70 * 60)


@pytest.mark.parametrize("enforce", ["delay", "throttle"])
@pytest.mark.parametrize("backfill", ["none", "easy"])
def test_random_jobs_stay_under_a_changing_cap_and_all_finish(sim, enforce, backfill):
    rng = random.Random(6)
    sim.write(
        "cap.csv",
        "time,cap_watts\n" + "".join(f"{t},{rng.randrange(650, 1500)}\n" for t in range(0, 9000, 100)) + "9000,1500\n",
    )
    rows = [
        f"{rng.randrange(8000)},{rng.randint(1, 60)},{rng.choice([60, 90])},{rng.randint(1, 9)},{rng.choice([0, 1])}"
        for _ in range(400)
    ]
    hosts = pool("a", 2, 4) + pool("b", 1, 10, "speed = 1.5")
    overrides = [f"power.enforce={enforce}", f"backfill.policy={backfill}", "power.cap_watts=cap.csv", "results.bin=1"]
    results = sim.simulate(" / ".join([f"{HEADER},hosts", *rows]), hosts, *overrides)
    assert results.summary["jobs_done"] == 400
    assert (results.series.power_w <= results.series.cap_w + 1e-6).all() and (results.series.cap_w < 900).any()


@pytest.mark.parametrize("enforce", ["delay", "throttle"])
def test_kth_stays_under_a_cap_that_binds_and_every_job_that_could_run_alone_finishes(sim, data, enforce):
    watts_a_core = (125.9 - 95) / 12  # At the lowest frequency.
    results = sim.run(
        data / "schedules/kth.swf.gz", "--set", "power.cap_watts=1300", "--set", f"power.enforce={enforce}"
    )
    assert 1290 < results.summary["power_peak_w"] <= 1300
    jobs = results.jobs
    assert list(jobs.state == "done") == list(100 * 95 / 12 + jobs.cores * watts_a_core <= 1300)


@pytest.mark.parametrize(
    "table, message",
    [
        ("cap_watts = -1", "cannot be '-1'"),
        ("cap_watts = '15kW'", "Give the number of watts"),
        ("enforce = 'throttle'", "needs 'cap_watts'"),
        ("cap_watts = 'late.csv'", "late.csv:2: the cap begins"),
        ("windows = [{ days = 'Mo-Fr', cap_watts = 1 }]", "cannot have 'Mo'"),
        ("windows = [{ from = 8, cap_watts = 1 }]", "time of day"),
    ],
)
def test_a_bad_cap_is_refused(sim, table, message):
    sim.write("late.csv", "time,watts\n5,100\n")
    assert message in sim.error("run", sim.scenario(f"{HEADER} / 0,1,1,1", f"[power]\n{table}"))


def test_a_job_that_throttling_may_stretch_is_not_started_into_a_drop_of_the_cap(sim):
    sim.write("cap.csv", "time,cap_watts\n0,200\n150,120\n500,300\n")
    results = sim.simulate(f"{HEADER} / 0,100,100,4", ONE_HOST, "power.cap_watts=cap.csv", "power.enforce=throttle")
    assert (results.starts, results.summary["cap_exceeded_s"]) == ([500], 0)


def test_a_job_that_only_fits_with_the_cool_pool_full_is_not_rejected(sim):
    cool = "[hosts.cool]\ncount = 1\ncores = 4\nidle_watts = 0\nfrequencies = [{ ghz = 2, busy_watts = 40 }]"
    assert sim.simulate(f"{HEADER} / 0,9,9,6", pool() + cool, "power.cap_watts=240").shares(0) == {"n1": 2, "cool1": 4}


def test_a_job_whose_tag_is_yet_to_come_is_not_rejected_at_its_submit(sim):
    overrides = ["power.cap_watts=200", "frequency={policy='minimize_energy',threshold_runtime_var=100}"]
    jobs = sim.simulate(f"{HEADER} / 0,100,100,1 / 10,100,100,4", ONE_HOST, *overrides).jobs
    assert (jobs.start_s[1], jobs.ghz[1]) == (100, 1)


@pytest.mark.parametrize(
    "text, message", [("time,cap_kw\n+0,5\n", "not in watts"), ("time,watts\n0,500\n3600,200\n", "long before")]
)
def test_a_cap_file_in_other_units_is_refused(sim, text, message):
    scenario = sim.scenario(f"{HEADER} / 2024-01-01,1,1,1", f"power.cap_watts = '{sim.write('cap.csv', text)}'")
    assert message in sim.error("run", scenario)


@pytest.mark.parametrize("mode", ["delay", "throttle"])
def test_a_weekly_cap_does_not_keep_a_stuck_cluster_going(sim, mode):
    cap = f"[power]\nwindows = [{{ from = '08:00', to = '18:00', cap_watts = 5000 }}]\nenforce = '{mode}'\n"
    results = sim.simulate(table({}, {"submit": 200}), pool() + cap + event(150, "close"))
    assert list(results.jobs.state) == ["done", "unfinished"]


def test_a_job_that_is_throttled_in_two_attempts_counts_once(sim):
    text = ONE_HOST + event(40, "down", duration=10, jobs="requeue")
    summary = sim.simulate(table({"cores": 4}), text, "power.cap_watts=200", "power.enforce=throttle").summary
    assert (summary["requeues"], summary["jobs_throttled"]) == (1, 1)


CLOUD = pool(count=2) + pool("c", 2, extra="cloud = { delay = 10, idle_time = 0 }")


@pytest.mark.parametrize("cap, starts", [(900, [0, 100, 12, 12]), (600, [0, 100, 12, 12])])
def test_jobs_on_cloud_hosts_take_no_watts_from_the_head(sim, cap, starts):
    # The head needs both hosts, and 600 W.
    passing = {"submit": 2, "runtime": 500, "limit": 500, "exclusive": 1, "queue": "any"}
    head = {"submit": 1, "cores": 8, "runtime": 20, "limit": 20, "queue": "own"}
    jobs = table({"cores": 2, "hosts": 2, "limit": 100}, head, passing, passing)
    queues = "[queues]\nany = {}\nown.hosts = 'n'"
    assert sim.simulate(jobs, CLOUD + queues, f"power.cap_watts={cap}").starts == starts


def test_cloud_hosts_run_what_the_cap_keeps_off_the_site(sim):
    summary = sim.simulate(table(*[{"cores": 4}] * 4), CLOUD, "power.cap_watts=600").summary
    assert (summary["power_peak_w"], summary["cap_exceeded_s"], summary["wait_max_s"]) == (600, 0, 10)


def test_a_job_does_not_wait_for_an_idle_cloud_host_to_be_given_back(sim):
    # The last job needs 600 W with the own hosts, and comes while a cloud host idles at 100 W until 110 + 500 + 60 s.
    jobs = table({"queue": "far"}, {"submit": 200, "cores": 8, "queue": "own"})
    text = CLOUD + "[queues]\nfar.hosts = 'c'\nown.hosts = 'n'"
    assert sim.simulate(jobs, text, "power.cap_watts=650", "hosts.c.cloud.idle_time=500").starts == [10, 200]


def test_a_job_is_not_rejected_for_the_watts_of_a_host_that_is_waking(sim):
    jobs = table({}, {"submit": 200, "cores": 4, "runtime": 10}, {"submit": 250, "cores": 8})
    text = pool(count=2, extra=OFF) + "[sleep]\npolicy = 'idle_timeout'\nafter = 10"
    assert list(sim.simulate(jobs, text, "power.cap_watts=600").jobs.state) == ["done"] * 3
