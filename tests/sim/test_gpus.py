"""GPUs that idle at 20 W and draw 220 W when busy, against arithmetic."""

import pytest
from pytest import approx

from harness import pool, table


def gpus(count=1, extra="", **more):
    return pool(cores=8, extra=f"gpus = {count}\ngpu_idle_watts = 20\ngpu_busy_watts = 220\n{extra}", **more)


def run(sim, requests, text, *overrides):
    return sim.simulate(table(*({"gpu": request} for request in requests)), text, *overrides)


def test_two_jobs_on_a_shared_gpu_each_get_half_of_its_time_and_pay_half(sim):
    results = sim.simulate(table({"gpu": "num=1"}, {"gpu": "mode=shared", "submit": 40}), gpus())
    assert (results.starts, results.ends) == ([0, 40], [160, 200])
    assert list(results.jobs.energy_gpu_j) == [220 * 40 + 110 * 120] * 2
    assert list(results.jobs.contention_gpu_s) == [60, 60]
    assert (results.summary["energy_gpu_j"], results.summary["gpu_utilization"]) == (220 * 200, 1)
    assert results.summary["energy_j"] == (100 + 220) * 200 + 25 * 320


@pytest.mark.parametrize("alone", [{"gpu": "mode=exclusive_process"}, {"gpu": "j_exclusive=yes"}, {"gpus": 1}])
def test_an_exclusive_gpu_takes_one_job_at_a_time(sim, alone):
    for jobs in ([alone, alone], [alone, {"gpu": "-"}], [{"gpu": "-"}, alone]):
        results = sim.simulate(table(*jobs), gpus())
        assert (results.starts, results.ends) == ([0, 100], [100, 200])


@pytest.mark.parametrize("load, end, busy", [(0.4, 100, 0.8), (0.75, 150, 1)])
def test_jobs_that_want_less_of_a_gpu_slow_each_other_only_beyond_its_time(sim, load, end, busy):
    results = run(sim, ["num=1"] * 2, gpus(), f"applications.default.gpu_load={load}")
    assert results.ends == [end, end]
    assert results.summary["energy_gpu_j"] == approx((20 + 200 * busy) * end)
    assert (results.summary["gpu_utilization"], results.summary["gpu_allocation"]) == approx((busy, 1))


def test_idle_gpus_count_in_the_gpu_energy(sim):
    summary = sim.simulate(table({"gpus": 1}), gpus(4)).summary
    assert (summary["energy_gpu_j"], summary["gpu_seconds"], summary["gpu_utilization"]) == (280 * 100, 100, 0.25)


@pytest.mark.parametrize("option, held", [("", ["0", "1", "0"]), (":gpack=yes", ["0", "0", "0"])])
def test_shared_jobs_spread_over_the_gpus_unless_they_pack(sim, option, held):
    assert list(run(sim, ["num=1" + option] * 3, gpus(2)).bindings.gpus) == held


def test_a_job_shares_a_gpu_only_when_no_host_has_an_unused_one(sim):
    assert run(sim, ["num=1"] * 5, pool(count=2, cores=8, extra="gpus = 2")).ends == [200, 100, 100, 100, 200]


@pytest.mark.parametrize("name", ["NVIDIA H100 80GB HBM3", "NVIDIAH10080GBHBM3", "h100"])
def test_names_match_as_lsf_runs_them_together(sim, name):
    requests = ["gmodel=NVIDIAH10080GBHBM3:mig=1", "gmodel=H100:gmem=80G", "gmem=81G", "gmodel=H10"]
    assert list(run(sim, requests, gpus(extra=f"gpu_model = '{name}'")).jobs.state) == ["done"] * 2 + ["rejected"] * 2


def test_sharers_must_fit_in_the_gpus_memory(sim):
    results = run(sim, ["gmem=10G", "gmem=10G", "gmem=6144", "gmem=17G"], gpus(extra="gpu_memory = '16G'"))
    assert results.starts[:3] == [0, 200, 0]
    assert "gmem" in results.jobs.reason[3]


def test_gpus_for_each_task(sim):
    job = {"cores": 3, "gpu": "num=1/task:j_exclusive=yes"}
    results = sim.simulate(table(job), pool(count=2, cores=8, extra="gpus = 2"))
    assert (results.shares(0), list(results.bindings.gpus)) == ({"n1": 2, "n2": 1}, ["0-1", "0"])
    assert results.jobs.gpus[0] == 3


def test_a_model_is_found_by_part_of_its_name(sim):
    hosts = gpus(1, "gpu_model = 'NVIDIA A100-SXM4-80GB'", name="a") + gpus(1, "gpu_model = 'A10'", name="b")
    results = run(sim, ["gmodel=A10", "gmodel=NVIDIAA100_SXM4_80GB", "gmodel=a100-80G", "gmodel=a100-96G"], hosts)
    assert results.all_shares == [{"b1": 1}, {"a1": 1}, {"a1": 1}, {}]
    assert "gmodel" in results.jobs.reason[3]


def test_glink_waits_for_gpus_that_are_joined(sim):
    one, pair = {"gpus": 1}, {"gpu": "num=2:glink=yes:j_exclusive=yes"}
    jobs = table(one, {**one, "runtime": 10}, one, {**pair, "submit": 20}, {"gpu": "num=3:glink=yes"})
    results = sim.simulate(jobs, gpus(4, "nvlink = [[0, 1], [2, 3]]"))
    assert results.starts[4] == 100  # GPUs 1 and 3 are free from 10 on.
    assert "glink" in results.jobs.reason[3]


def test_cores_lie_near_the_gpu_and_with_aff_they_must(sim):
    host = gpus(2, "numa_nodes = 2")
    assert list(run(sim, ["j_exclusive=yes"] * 2, host).bindings.numa_nodes) == ["0", "1"]
    for aff, start in [("no", 0), ("yes", 100)]:
        jobs = table({"gpus": 1}, {"cores": 3, "binding": "linear:3:0,4"}, {"cores": 2, "gpu": f"aff={aff}"})
        assert sim.simulate(jobs, host).starts[2] == start
    assert "aff=yes" in sim.simulate(table({"cores": 5, "gpu": "aff=yes"}), host).jobs.reason[0]


def test_a_jobs_options_merge_with_its_applications(sim):
    text = gpus(2) + "[applications.default]\nrequest = { gpu = 'num=2:mode=exclusive_process' }"
    results = run(sim, ["num=1", "num=1", "mode=shared"], text)
    assert (results.starts, list(results.jobs.gpus)) == ([0, 0, 100], [1, 1, 2])


def test_mig_instances_are_made_on_demand_in_legal_places(sim):
    results = run(sim, ["mig=3", "mig=4", "mig=1", "num=1"], gpus(extra="gpu_model = 'a100'"))
    assert (results.starts, results.ends[:2]) == ([0, 0, 100, 200], [100, 100])
    assert list(results.bindings.mig) == ["0:3g@4+4", "0:4g@0+4", "0:1g@6+1", ""]
    assert list(results.jobs.energy_gpu_j) == approx([22000 * 3 / 7, 22000 * 4 / 7, 22000 / 7, 22000])


@pytest.mark.parametrize("request_, at_once", [("mig=1", 7), ("mig=1:gmem=10G", 4), ("mig=2/2", 3), ("mig=3", 2)])
def test_so_many_instances_fit_on_one_gpu(sim, request_, at_once):
    assert run(sim, [request_] * 8, gpus(extra="gpu_model = 'a100'")).starts.count(0) == at_once


def test_fixed_instances_are_only_handed_out(sim):
    hosts = gpus(2, "gpu_model = 'a100'\nmig = [['3g.20gb', '2g', 1, 1], []]")
    results = run(sim, ["mig=3", "mig=3", "mig=1", "mig=1", "mig=4", "num=2", "num=1"], hosts)
    assert list(results.jobs.state) == ["done"] * 4 + ["rejected"] * 2 + ["done"]
    assert (results.starts[:4], list(results.bindings.gpus)[3]) == ([0, 100, 0, 0], "1")
    assert "MIG" in results.jobs.reason[4]


CAPS = """gpu_power_caps = [{ cap_watts = 250, runtime = 50, watts = 220 },
                            { cap_watts = 150, runtime = 55, watts = 140 },
                            { cap_watts = 100, runtime = 75, watts = 100 }]
gpu_clocks = [{ mhz = 1400, runtime = 10, watts = 110 }, { mhz = 700, runtime = 16, watts = 50 }]"""


@pytest.mark.parametrize(
    "setting, end, watts", [("gpu_cap_watts=150", 110, 140), ("gpu_cap_watts=149", 150, 100), ("gpu_mhz=700", 160, 100)]
)
def test_a_cap_or_clock_follows_its_table_and_leaves_other_jobs_alone(sim, setting, end, watts):
    results = sim.simulate(table({"gpus": 1}, {}), gpus(extra=CAPS), "frequency." + setting)
    assert results.ends == approx([end, 100])
    assert results.jobs.energy_gpu_j[0] == approx(watts * end)
    assert ("no row" in results.stderr) == ("149" in setting)


@pytest.mark.parametrize("cores, threshold, end", [(1, 5, 100), (1, 60, 110), (8, 60, 110), (8, 10, 110)])
def test_the_policy_takes_the_cheapest_row_for_gpu_and_cores_within_its_threshold(sim, cores, threshold, end):
    # With one core at 37.5 W: 257.5 x 1, 177.5 x 1.1 and 137.5 x 1.5.
    policy = f"frequency={{policy='minimize_gpu_energy',threshold_runtime_var={threshold}}}"
    assert sim.simulate(table({"gpus": 1, "cores": cores}), gpus(extra=CAPS), policy).ends == [end]


@pytest.mark.parametrize("model, cap, time, energy", [("v100", 150, 1.11, 0.81), ("a40", 175, 1.08, 0.84)])
def test_the_models_have_the_published_ratios(sim, model, cap, time, energy):
    host = pool(extra=f"gpus = 1\ngpu_model = '{model}'")
    full, capped = (sim.simulate(table({"gpus": 1}), host, *o) for o in [(), [f"frequency.gpu_cap_watts={cap}"]])
    assert capped.ends == approx([100 * time])
    assert capped.summary["energy_gpu_j"] / full.summary["energy_gpu_j"] == approx(energy)


def test_no_gpu_draws_more_than_its_cap(sim):
    results = sim.simulate(table({"gpus": 1}), gpus(extra="gpu_model = 'v100'"), "frequency.gpu_cap_watts=100")
    assert results.ends == approx([100 * 0.84 * 220 / 100])
    assert results.summary["energy_gpu_j"] == approx(100 * results.ends[0])


@pytest.mark.parametrize(
    "extra, override, cause",
    [
        ("mig = ['4g', '4g']", "seed=1", "do not fit on one GPU"),
        ("mig = ['5g']", "seed=1", "cannot be '5g'"),
        ("mig = [[1], [1]]", "seed=1", "2 lists for 1"),
        ("nvlink = [[0, 1]]", "seed=1", "nvlink"),
        ("gpu_clocks = [{ mhz = 700, runtime = 16, watts = 50 }]", "seed=1", "fewer than two rows"),
        ("", "frequency.gpu_cap_watts=100", "needs GPUs with a measured table"),
        ("", "frequency.policy=minimize_gpu_energy", "needs GPUs with a measured table"),
        (CAPS, "frequency={gpu_mhz=700,gpu_cap_watts=100}", "cannot go with"),
    ],
)
def test_settings_that_cannot_work_are_errors(sim, extra, override, cause):
    assert cause in sim.error("run", sim.scenario(table({}), gpus(extra=extra)), "--set", override)
