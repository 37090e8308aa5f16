import pytest

from harness import pool

HEADER = "submit,runtime,cores,user"


def rows(results, *columns):
    return [tuple(row) for row in results.usage[["time_s", "name", *columns]].itertuples(index=False)]


def test_one_of_two_getting_everything_is_a_half(sim):
    results = sim.simulate(f"{HEADER} / 0,100,4,ada / 0,100,4,bo", pool(), "results.usage_bin=100")
    assert rows(results, "core_seconds", "energy_j", "share", "target") == [
        (0, "ada", 400, 30000, 1, 0.5),
        (0, "bo", 0, 0, 0, 0.5),
        (100, "bo", 400, 30000, 1, 1),
    ]
    assert results.summary["jain_index"] == 0.5
    assert "Fairness     0.500" in sim.call("run", "scenario.toml", "--set=results.usage_bin=100").stdout


def test_a_user_who_got_all_that_it_wanted_is_not_short(sim):
    results = sim.simulate(f"{HEADER} / 0,100,3,ada / 0,100,1,bo", pool(), "results.usage_bin=100")
    assert rows(results, "share", "target", "entitlement") == [(0, "ada", 0.75, 0.75, 0.5), (0, "bo", 0.25, 0.25, 0.5)]
    assert results.summary["jain_index"] == 1


def test_targets_follow_the_tree_and_the_index_follows_them(sim):
    """In the first bin, one job of each user but cy runs, and as many again wait."""
    jobs = HEADER + " / 0,100,2,ada / 0,100,2,bo" + " / 1,100,4,ada / 1,100,4,bo / 1,100,4,cy"
    tree = "{ g = { shares = 3, children = { ada = 2, bo = 1, idle = 9 } }, cy = 1 }"
    results = sim.simulate(jobs, pool(), "results.usage_bin=100", "priority.policy=lsf", f"priority.shares={tree}")
    assert rows(results, "share", "target")[:3] == [(0, "g/ada", 0.5, 0.5), (0, "g/bo", 0.5, 0.25), (0, "cy", 0, 0.25)]
    bins = [
        (part.share / part.target, part.core_seconds.sum())
        for _, part in results.usage.groupby("time_s")
        if len(part) > 1
    ]
    mean = sum(x.sum() ** 2 / (len(x) * (x**2).sum()) * weight for x, weight in bins) / sum(
        weight for _, weight in bins
    )
    assert results.summary["jain_index"] == pytest.approx(mean)


def test_maui_has_its_targets_and_energy_its_joules(sim):
    jobs = "submit,runtime,cores,account,ghz / 0,100,2,a,2 / 0,100,2,b,1"
    scenario = (
        pool() + "[applications.default]\nbeta = 0\n[frequency]\npolicy = 'requested'\n[results]\nusage_bin = 100\n"
    )
    results = sim.simulate(
        jobs, scenario + "[priority]\npolicy = 'maui'\ncharge = 'energy'\naccountcfg.a.fstarget = 30"
    )
    assert list(results.usage.share) == pytest.approx([150 / 220, 70 / 220])
    assert rows(results, "entitlement") == [(0, "a", 0.3), (0, "b", 0.7)]


def test_fairshare_raises_the_index_and_the_table_adds_up(sim):
    jobs = HEADER + " / 0,10,1,ada" * 200 + " / 0,10,1,bo" * 200
    fifo, sge = (sim.simulate(jobs, pool(), f"priority.policy={policy}") for policy in ("fifo", "sge"))
    assert (fifo.summary["jain_index"], sge.summary["jain_index"]) == (0.5, 1)
    assert fifo.usage.core_seconds.sum() == 4000 and set(fifo.usage.duration_s) == {10}
