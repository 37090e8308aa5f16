"""Against what a real Grid Engine 8.1.9 did. tests/fixtures/gridengine/README.md describes the recordings."""

import json

import pytest

from harness import FIXTURES, pool

FOLDER = FIXTURES / "gridengine"
SNAPSHOTS = sorted((FOLDER / "sharetree").glob("*.json"))
RESERVATIONS = json.loads((FOLDER / "reservation/cases.json").read_text())


def recording(name):
    return json.loads((FOLDER / f"sharetree/{name}.json").read_text())


def test_all_the_recordings_are_there():
    assert (len(SNAPSHOTS), len(RESERVATIONS)) == (44, 8)


@pytest.mark.parametrize("path", SNAPSHOTS, ids=lambda path: path.stem)
def test_tickets_priorities_and_dispatch_order(sim, path):
    inputs = json.loads(path.read_text())
    qstat, order = inputs.pop("qstat"), inputs.pop("dispatch_order")
    ours = json.loads(sim.call("tickets", sim.write("state.json", json.dumps(inputs)), "--json").stdout)

    for real, row in zip(qstat, ours["qstat"], strict=True):
        assert list(row) == list(real)
        assert (row["id"], row["task"], row["state"]) == (real["id"], real["task"], real["state"])
        if real["state"] == "s":  # Its figures are those of an earlier cycle.
            continue
        for key in "stckt", "ftckt", "otckt", "tckts", "rrcontr", "wtcontr", "dlcontr":
            assert abs(row[key] - real[key]) <= 1, (real["id"], key)
        for key in "ntckts", "nurg", "npprior", "prior":
            assert abs(round(row[key] * 1e5) - round(real[key] * 1e5)) <= 1, (real["id"], key)
    if order is None:
        order = [[row["id"], row["task"]] for row in qstat if row["state"] == "qw"]
        ours["dispatch_order"] = [pair for pair in ours["dispatch_order"] if pair[1] == 1]
    assert ours["dispatch_order"] == order


@pytest.mark.parametrize("case", RESERVATIONS, ids=lambda case: case["name"])
def test_reservations(sim, case):
    """The recorded cycle came 2 s after the running job's start."""
    jobs = [(0, job) for job in case["running"]] + [(2, job) for job in case["pending_in_priority_order"]]
    table = "id,submit,runtime,cores,limit,reserve\n" + "\n".join(
        f"{job['id']},{submit},50,{job['slots']},{job['h_rt'] or ''},{job.get('reserve', False)}"
        for submit, job in jobs
    )
    config = [f"backfill.{key}={value}" for key, value in case["config"].items()]
    results = sim.simulate(table, pool(cores=case["host_slots"]), "backfill.policy=sge", *config)
    assert list(results.jobs.query("start_s == 2").id) == case["started"]


def decay_scenario(sim, series):
    settings = "".join(f"{key} = {json.dumps(value)}\n" for key, value in series["requested"].items())
    usage = "usage.ada = { cpu = 1e6, mem = 1e6, io = 1e6 }"
    return sim.scenario(
        "submit,runtime,cores,user / 0,0,1,ada", f"{pool()}[priority]\npolicy = 'sge'\n{settings}{usage}"
    )


@pytest.mark.parametrize("resource", ["cpu", "mem", "io"])
@pytest.mark.parametrize("name", ["halftime_0", "halftime_1h", "list_1min", "list_minus1"])
def test_decay(sim, name, resource):
    series = recording(f"decay/{name}")
    scenario = decay_scenario(sim, series)
    for sample in series["samples"]["in_tree_with_pending_job"]:
        report = sim.tickets(scenario, sample["t"], f"priority.usage_weight_list={resource}=1")
        assert report.accounts["ada"]["usage"] == pytest.approx(sample[resource], abs=1e-5)


def test_the_half_life_that_gave_nan_is_an_error(sim):
    message = sim.error("run", decay_scenario(sim, recording("decay/list_half_minute")))
    assert "scenario.toml:12: priority.halflife_decay_list" in message and "NaN" in message


def test_the_halftime_that_was_refused_wipes_usage_with_a_warning(sim):
    report = sim.tickets(decay_scenario(sim, recording("decay/halftime_minus1")), 1)
    assert report.accounts["ada"]["usage"] == 0
    assert "8.1.9 refuses it" in report.stderr


@pytest.mark.parametrize("name", ["slots_16", "slots_1"])
def test_two_users_with_endless_work(sim, name):
    real = recording(f"closed_loop/{name}")
    count = len(real["runs_user_start_end"])
    table = "id,task,submit,runtime,cores,user\n" + "\n".join(
        f"{job},{task},0,{real['sleep_seconds']},1,{user}"
        for job, user in enumerate(real["shares"], 1)
        for task in range(1, 2 * count)
    )
    policy = "[priority]\npolicy = 'sge'\nhalftime = 0\nshares = { alice = 3, bob = 1 }"
    jobs = sim.simulate(table, pool(cores=real["slots"]) + policy, "backfill.policy=greedy").jobs
    users = list(
        jobs.sort_values("start_s", kind="stable")
        .query(f"start_s < {count // real['slots'] * real['sleep_seconds']}")
        .user
    )
    assert users.count("alice") / users.count("bob") == pytest.approx(real["usage_ratio"], rel=0.02)
    if real["slots"] == 1:
        assert users == [user for user, _, _ in real["runs_user_start_end"]]
