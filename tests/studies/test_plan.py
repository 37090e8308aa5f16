"""`plan`, and the cost of owning hosts."""

import json

import pytest
from pytest import approx

from harness import busy_jobs, pool, read_runs, table

COUNT = "hosts.n.count"
YEAR = 365.25 * 86400
# On n hosts, the last of these waits for ceil(40 / n) - 1 turns of 100 s.
BURST = table(*[{"cores": 4}] * 40)


def plan(sim, *arguments, status=0):
    return json.loads(sim.call("plan", "--json", *arguments, status=status).stdout)


def grid(sim, *arguments):
    sim.call("sweep", *arguments, "-o", "grid.h5")
    return read_runs(sim.folder / "grid.h5")


def test_the_answer_stands_beside_its_nearest_failing_neighbour(sim):
    arguments = [
        sim.scenario(BURST, pool()),
        "--vary",
        f"{COUNT}=1..500",
        "--require",
        "wait_max_s <= 200",
        "--minimize",
        COUNT,
    ]
    found = plan(sim, *arguments, "-o", "tried.h5")
    assert (found["best"][COUNT], found["neighbour"][COUNT], found["neighbour"]["wait_max_s"]) == (14, 13, 300)
    assert found["best"] == {COUNT: 14, **sim.run(arguments[0], "--set", f"{COUNT}=14").summary}
    assert len(read_runs(sim.folder / "tried.h5")) == found["runs"] < 25
    text = sim.call("plan", *arguments).stdout
    assert f"The answer is {COUNT}=14." in text and "5 min; the limit is 3.33 min" in text and "Pareto front" in text


def test_it_says_that_there_is_none(sim):
    arguments = [sim.scenario(BURST, pool()), "--vary", f"{COUNT}=1..30", "--require", "wait_max_s < 1"]
    assert plan(sim, *arguments, status=1)["best"] is None
    assert "There is no answer" in sim.call("plan", *arguments, status=1).stdout


@pytest.mark.parametrize("span, limit", [("16..512", "4h"), ("100..200", "4h"), ("64..256", "1h"), ("64..256", "2d")])
def test_on_kth_it_finds_the_answer_of_the_full_grid_in_under_a_quarter_of_the_runs(sim, data, span, limit):
    site = [data / "schedules/kth.swf.gz", "--set", "hosts.n.cores=1", "--vary", f"{COUNT}={span}"]
    runs = grid(sim, *site)
    seconds = {"4h": 4 * 3600, "1h": 3600, "2d": 2 * 86400}[limit]
    found = plan(sim, *site, "--require", f"wait_p95_s <= {limit}")
    assert found["best"][COUNT] == runs[(runs.wait_p95_s <= seconds) & (runs.jobs_done == runs.jobs)][COUNT].min()
    assert found["runs"] < len(runs) / 4


def test_on_the_nasa_trace_rejecting_wide_jobs_is_no_answer(sim, data):
    site = [
        data / "traces/NASA-iPSC-1993-3.1-cln.swf.gz",
        "--set",
        "hosts.n={ cores = 1, count = 20 }",
        "--require",
        "wait_p95_s <= 4h",
    ]
    found = plan(sim, *site, "--vary", f"{COUNT}=16..512")
    assert (found["best"][COUNT], found["neighbour"][COUNT]) == (128, 127) and found["neighbour"]["jobs_rejected"] > 0
    assert plan(sim, *site, "--vary", f"{COUNT}=16..100", status=1)["best"] is None
    # Waits are short from 20 to 31 hosts, and long again once jobs of 32 fit.
    assert plan(sim, *site, "--vary", f"{COUNT}=16..512", "--require", "jobs_rejected <= 9999")["best"][COUNT] == 20


def test_a_job_that_no_number_of_hosts_could_run_is_excused_and_said(sim):
    found = plan(sim, sim.scenario(table({"cores": 9, "hosts": 1}, {"cores": 20}), pool()), "--vary", f"{COUNT}=1..99")
    assert found["best"][COUNT] == 5 and "leaves 1 of its jobs" in found["caveats"][0]


def test_it_looks_past_a_point_that_fails_where_results_are_not_monotonic(sim):
    scenario = sim.scenario(busy_jobs(4), pool(cores=1))
    vary = ["--vary", f"{COUNT}=8..120"]
    waits = grid(sim, scenario, *vary).set_index(COUNT).wait_max_s
    dips = [count for count in waits.index[:-1] if waits[count] == waits.loc[:count].min() < waits[count + 1]]
    assert dips
    for count in dips:
        assert plan(sim, scenario, *vary, "--require", f"wait_max_s <= {waits[count]}")["best"][COUNT] == count


def test_with_replicas_a_limit_must_hold_beyond_the_noise(sim):
    site = [sim.scenario(busy_jobs(1), pool(cores=1)), "--replicas", 6]
    mean = grid(sim, *site, "--vary", f"{COUNT}=20").wait_mean_s.mean()
    found = plan(sim, *site, "--vary", f"{COUNT}=8..60", "--require", f"wait_mean_s <= {mean + 0.001}")
    assert found["neighbour"]["wait_mean_s"] == approx(mean) and found["best"][COUNT] == 21
    assert found["neighbour_rules"][0]["status"] == "inconclusive"


def test_over_several_keys_it_finds_the_cheapest_of_the_grid(sim):
    text = (
        "grid.price = 100\n"
        + pool(cores=1, extra="purchase_price = 1000")
        + pool("big", cores=4, extra="purchase_price = 4600")
    )
    site = [
        sim.scenario(busy_jobs(2), text),
        "--vary",
        f"{COUNT}=1..40",
        "--vary",
        "hosts.big.count=0..19",
        "--vary",
        "backfill.policy=none,easy",
    ]
    runs = grid(sim, *site)
    found = plan(sim, *site, "--require", "wait_p95_s <= 10m", "--minimize", "cost_total")
    assert found["best"]["cost_total"] == runs[(runs.wait_p95_s <= 600) & (runs.jobs_rejected == 0)].cost_total.min()
    assert found["runs"] < len(runs) / 4


def test_maximizing_and_rules_for_a_user_or_against_the_scenario(sim):
    scenario = sim.scenario(table({"cores": 4, "user": "ada"}, {"cores": 4, "user": "bo"}), pool())
    vary = ["--vary", "workload.scale_runtime=1..5:0.1", "--maximize", "workload.scale_runtime"]
    for rule, answer in [("wait_max_s <= 250 for user bo", 2.5), ("wait_max_s <= +70%", 1.7)]:
        assert plan(sim, scenario, *vary, "--require", rule)["best"]["workload.scale_runtime"] == answer


def test_owning_hosts_costs_by_the_share_of_their_lifetime(sim):
    own = "purchase_price = 8000\nembodied_carbon_kg = 1200\nlifetime = '4y'"
    scenario = sim.scenario(
        table({"cores": 8, "runtime": YEAR}), "grid = { price = 100, carbon = 200 }\n" + pool(count=2, extra=own)
    )
    summary = sim.run(scenario).summary
    mwh = 600 * 8766 / 1e6
    assert (summary["purchase_cost"], summary["cost_hardware"], summary["cost_total"]) == approx(
        (16000, 4000, 4000 + 100 * mwh)
    )
    assert (summary["carbon_embodied_kg"], summary["carbon_total_kg"]) == approx((600, 600 + 200 * mwh))
    assert "4,526, or 4,526 a year" in sim.call("run", scenario).stdout
    faster = json.loads(sim.call("compare", "--json", scenario, "--with", "hosts.n.speed=2").stdout)["metrics"]
    assert faster["cost_total"]["b"] == approx(4000 + 100 * 400 * 8766 / 1e6)


@pytest.mark.parametrize(
    "options, message",
    [
        ([], "nothing to vary"),
        (["--vary", "hosts.n.cont=1..9"], "'count'"),
        (["--vary", "seed=1..9", "--minimize", "sed"], "'seed'"),
        (["--vary", "seed=1..9", "--minimize", "cost_total"], "purchase_price"),
        (["--vary", "seed=1..9", "--require", "wait <= 1"], "unknown metric"),
        (["--vary", "seed=1..9", "--vary", f"{COUNT}=1,2"], "nothing to minimize"),
        (["--vary", "backfill.policy=easy,none"], "not varied over numbers"),
        (["--vary", "seed=1..9", "--set", "hosts.n.lifetime=5y"], "needs purchase_price"),
        (["--vary", "seed=1..9", "--set", "hosts.n.lifetime=5", "--set", "hosts.n.purchase_price=1"], '"5y"'),
    ],
)
def test_bad_requests(sim, options, message):
    assert message in sim.error("plan", sim.scenario(BURST, pool()), *options)


@pytest.mark.parametrize("replicas", [[], ["--replicas", 3]])
def test_jobs_lost_to_random_failures_rule_out_no_answer(sim, replicas):
    scenario = sim.scenario(busy_jobs(1), "failures = { mtbf = '5h', repair = '1m', jobs = 'lost' }\n" + pool())
    search = [scenario, "--vary", f"{COUNT}=2..40", "--require", "wait_p95_s <= 10", *replicas]
    found = plan(sim, *search)
    assert found["best"][COUNT] == plan(sim, *search, "--require", "jobs_killed <= 300")["best"][COUNT]
    assert found["best"]["jobs_killed"] > 0


def test_a_job_that_never_fits_does_not_limit_the_growth_that_is_found(sim):
    scenario = sim.scenario(table({"cores": 99}, {"submit": 1000}), pool())
    found = plan(sim, scenario, "--vary", "workload.repeat=1..3", "--maximize", "workload.repeat")
    assert (found["best"]["workload.repeat"], found["best"]["jobs_rejected"]) == (3, 3)


def test_a_resource_that_only_the_points_declare_is_asked_for(sim):
    scenario = sim.scenario(table(*[{"resources": "lic=1"}] * 3), pool())
    key = "resources.lic.count"
    found = plan(sim, scenario, "--vary", f"{key}=1..8", "--require", "makespan_s <= +10%", "--minimize", key)
    assert found["best"][key] == 3


def test_a_percentage_may_refer_to_a_file_that_no_point_reads(sim):
    for price in (10, 20, 30):
        sim.write(f"{price}.csv", f"time,eur\n1970-01-01T00:00,{price}\n1970-01-01T01:00,{price}\n")
    scenario = sim.scenario(table({}), "grid = { file = '30.csv', price = 'eur' }\n" + pool())
    found = plan(sim, scenario, "--vary", "grid.file=20.csv,10.csv", "--require", "cost <= -50%", "--minimize", "cost")
    assert found["best"]["grid.file"] == "10.csv"
