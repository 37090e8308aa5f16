"""Where jobs go on a host of 2 sockets, 4 NUMA nodes, 16 cores and 32 threads, with 8G in each node."""

import pytest

from harness import pool, table
from records import lsf, sge

LAYOUT = "sockets = 2\nnuma_nodes = 4\nthreads = 32\nmemory = '32G'"
HOST = pool(cores=16, extra=LAYOUT)


@pytest.mark.parametrize(
    "slots, affinity, cores, held",
    [
        (2, "core(1)", "1-2", None),
        (2, "affinity[core(3)]", "1-6", None),
        (1, "core(2)*3", "1-6", None),
        (2, "thread(4)", "1-4", None),
        (1, "thread(2,exclusive=(core,intask))", "1-2", None),
        (1, "numa(1)", "4-7", None),
        (1, "socket", "8-15", None),
        (1, "numa(2,same=socket)", "8-15", None),
        (2, "core(2,same=numa)", "1-2,4-5", None),
        (2, "core(1,exclusive=(socket,injob))", "1,8", None),
        (1, "core(3,exclusive=(numa,intask))", "4,8,12", None),
        (2, "core(1,exclusive=(numa,alljobs))", "4-5", "4-7"),
        (2, "core(1, exclusive=(numa, injob|alljobs))", "4,8", "4-11"),
        (4, "core(1):distribute=pack", "4-7", None),
        (8, "core(1):distribute=pack(socket=1)", "8-15", None),
        (4, "core(1):distribute=balance", "1,4,8,12", None),
    ],
)
def test_beside_a_job_on_core_0(sim, slots, affinity, cores, held):
    row = sim.simulate(table({}, {"cores": slots, "affinity": affinity}), HOST).bindings.iloc[1]
    assert (row.cores, row.cores_held) == (cores, held or cores)


def test_an_exclusive_socket_makes_a_job_wait_beside_free_cores(sim):
    alone = {"affinity": "core(1,exclusive=(socket,alljobs))"}
    results = sim.simulate(table(alone, {"runtime": 50}, alone), HOST)
    assert (results.starts, list(results.bindings.cores_held)) == ([0, 0, 50], ["0-7", "8", "8-15"])
    assert results.jobs.energy_j[0] == (100 * 8 / 16 + 200 / 16) * 100


def test_a_hard_pack_waits_where_a_soft_one_spreads(sim):
    for distribute, start in [("pack", 0), ("pack(socket=1)", 100)]:
        busy = {"cores": 8, "affinity": "core(1):distribute=balance"}
        job = {"cores": 6, "affinity": f"span[hosts=1] affinity[core(1):distribute={distribute}]"}
        assert sim.simulate(table(busy, job), HOST).starts[1] == start


def test_a_task_computes_on_all_its_cores(sim):
    results = sim.simulate(table({"cores": 2, "affinity": "core(4)"}), HOST)
    assert (results.jobs.cores[0], results.shares(0), results.summary["core_seconds"]) == (8, {"n1": 8}, 800)
    assert results.jobs.energy_j[0] == 150 * 100


def test_cpubind_widens_the_cpuset_but_not_what_is_held(sim):
    row = sim.simulate(table({"affinity": "core(1):cpubind=socket"}), HOST).bindings.iloc[0]
    assert (row.cores_held, row.cpuset) == ("0", "0-7")


@pytest.mark.parametrize("distribute, cores", [("any", "0"), ("pack", "15"), ("balance", "0")])
def test_placement_inside_a_host(sim, distribute, cores):
    jobs = table({"cores": 3, "binding": "linear:3:1,4"}, {}, {})
    bindings = sim.simulate(jobs, HOST, f"placement.distribute={distribute}").bindings
    assert list(bindings.cores[1:]) == [cores, {"any": "1", "pack": "8", "balance": "4"}[distribute]]


@pytest.mark.parametrize(
    "membind, node, memory",
    [("", "0", f"0:{2 << 30},1:{2 << 30}"), ("localprefer", "1", f"1:{4 << 30}"), ("localonly", "1", f"1:{4 << 30}")],
)
def test_membind_chooses_a_node_with_the_memory(sim, membind, node, memory):
    job = {"memory": "4G", "affinity": "core(1)" + (membind and f":membind={membind}")}
    row = sim.simulate(table({"memory": "6G"}, job), HOST).bindings.iloc[1]
    assert (row.numa_nodes, row.memory_bytes) == (node, memory)


@pytest.mark.parametrize("membind, start", [("localprefer", 0), ("localonly", 100)])
def test_only_localonly_waits_for_a_node(sim, membind, start):
    everywhere = {"cores": 4, "memory": "24G", "affinity": "core(1):distribute=balance"}
    assert sim.simulate(table(everywhere, {"memory": "4G", "affinity": f"membind={membind}"}), HOST).starts[1] == start


def test_spans_in_the_job_table(sim):
    jobs = table({"cores": 5, "affinity": "span[ptile=2]"}, {"cores": 3, "affinity": "affinity[numa(1)] span[hosts=1]"})
    results = sim.simulate(jobs, pool(count=3, cores=16, extra=LAYOUT))
    assert [sorted(job.values()) for job in results.all_shares] == [[1, 2, 2], [12]]


@pytest.mark.parametrize(
    "job, reason",
    [
        ({"affinity": "core(5,same=numa)"}, "affinity"),
        ({"affinity": "socket(3)"}, "affinity"),
        ({"affinity": "thread(3,same=core)"}, "affinity"),
        ({"affinity": "core(1,exclusive=(socket,injob))", "cores": 3}, "affinity"),
        ({"affinity": "core(1):membind=localonly", "memory": "9G"}, "localonly"),
    ],
)
def test_what_no_host_could_meet_is_rejected_with_the_reason(sim, job, reason):
    row = sim.simulate(table(job, {}), HOST).jobs.iloc[0]
    assert row.state == "rejected" and reason in row.reason


def test_backfill_takes_other_cores_of_the_host_than_the_head_is_promised(sim):
    first = {"cores": 4, "limit": 100}
    long = {"cores": 4, "runtime": 500, "binding": "linear:4:1,0"}
    results = sim.simulate(table(first, long, {"affinity": "socket(1)"}, {"cores": 2, "runtime": 500}), HOST)
    assert (results.starts, results.bindings.cores[2]) == ([0, 0, 100, 0], "12-13")


@pytest.mark.parametrize(
    "binding, cores",
    [
        ("linear:2", "8-9"),
        ("pe linear:2:0,3", "3-4"),
        ("striding:2:4", "1,5"),
        ("striding:2:8:0,2", "2,10"),
        ("explicit:0,7:1,7", "7,15"),
        ("explicit:0,0:1,0", "1-2"),  # Core 0 is taken, so the hint is not followed.
        ("linear:1:1,3", "1,11"),
    ],
)
def test_grid_engines_binding_is_a_hint(sim, binding, cores):
    assert sim.simulate(table({}, {"cores": 2, "binding": binding}), HOST).bindings.cores[1] == cores


def replay(sim, records, text=HOST):
    sim.write("acct", records)
    return sim.run(sim.write("scenario.toml", "workload.trace = 'acct'\n" + text))


@pytest.mark.parametrize(
    "words, cores",
    [("linear 2 1 2 0 NULL", "10-11"), ("striding_automatic 2 0 0 4 NULL", "0,4"), ("striding:2:3", "0,3")],
)
def test_binding_is_read_from_the_category(sim, words, cores):
    assert replay(sim, sge(pe="smp", slots=2, category=f"-pe smp 2 -binding {words}")).bindings.cores[0] == cores


@pytest.mark.parametrize("rule, shares", [("$fill_up", [7]), ("$round_robin", [2, 2, 3]), ("4", [3, 4])])
def test_allocation_rules(sim, rule, shares):
    results = replay(sim, sge(pe="mpi", slots=7), f"workload.pe.mpi = '{rule}'\n" + pool(count=3, cores=8))
    assert sorted(results.shares(0).values()) == shares


def test_affinity_and_gpu_options_are_read_from_lsf(sim):
    record = lsf(
        hosts=["2*h1"],
        requirement="affinity[core(1)]",
        effective="select[type == any] span[hosts=1] affinity[core(2,same=numa)*1:distribute=balance] ",
        command='#BSUB -gpu ""num=2:mode=exclusive_process"";./train',
    )
    row = replay(sim, record, HOST + "gpus = 4").bindings.iloc[0]
    assert (row.cores, row.gpus) == ("0-1,4-5", "0-1")  # Balanced over the two nodes near those GPUs.


def test_the_recorded_count_of_gpus_comes_before_the_scripts(sim):
    record = lsf(effective="rusage[ngpus_physical=3.00]", command="#BSUB -gpu 'num=1: gmem=1G';./train")
    results = replay(sim, record, HOST + "gpus = 4")
    assert results.jobs.gpus[0] == 3 and "warning" not in results.stderr


def test_the_affinity_of_one_part_of_a_compound_request_is_not_given_to_all(sim):
    record = lsf(hosts=["5*h1"], effective="1*{affinity[core(8)]} + 4*{affinity[core(1)]}")
    assert list(replay(sim, record).jobs.state) == ["done"]


def test_a_jobs_own_span_comes_before_its_applications(sim):
    text = pool(count=2) + "[applications.default]\nrequest.affinity = 'core(1) span[ptile=2]'"
    results = sim.simulate(table({"cores": 4, "affinity": "span[hosts=1]"}, {"cores": 4, "submit": 200}), text)
    assert results.all_shares == [{"n1": 4}, {"n1": 2, "n2": 2}]


def test_a_recorded_request_that_does_not_parse_is_a_warning_and_the_job_is_kept(sim):
    results = replay(sim, lsf(effective="affinity[core(1):bind=all]"))
    assert results.summary["jobs_done"] == 1 and "acct:1: left out: affinity" in results.stderr
    assert "character 9" in results.stderr


def test_inferred_hosts_leave_affinity_out_and_say_so(sim):
    results = sim.run(sim.write("acct", lsf(effective="affinity[socket(4)]")))
    assert results.summary["jobs_done"] == 1 and any("'affinity'" in line for line in results.assumptions.text)


def test_a_jobs_own_affinity_comes_before_its_applications(sim):
    text = HOST + "[applications.default]\nrequest = { affinity = 'core(4)' }"
    assert list(sim.simulate(table({}, {"affinity": "core(2)"}), text).jobs.cores) == [4, 2]


@pytest.mark.parametrize(
    "column, text, character, need",
    [
        ("affinity", "core(1,sme=socket)", 8, "same or exclusive"),
        ("affinity", "affinity[cor(1)]", 10, "thread, core, socket or numa"),
        ("affinity", "affinity[core(1)", 17, "']'"),
        ("affinity", "core(0)", 6, "a whole number"),
        ("affinity", "core(2,same=core)", 13, "too small"),
        ("affinity", "core(1) membind=localonly", 9, "':'"),
        ("affinity", "core(1,exclusive=(numa),exclusive=(core))", 25, "second time"),
        ("affinity", "span[hosts=2]", 12, "needs 1"),
        ("gpu", "num=2:mode=private", 12, "shared or exclusive_process"),
        ("gpu", "num=2,gmem=8G", 6, "':'"),
        ("gpu", "mig=5", 5, "1, 2, 3, 4 or 7"),
        ("gpu", "gmem=lots", 6, "a size"),
        ("binding", "explicit:0", 11, "','"),
    ],
)
def test_a_request_that_does_not_parse_is_pointed_at(sim, column, text, character, need):
    in_table = sim.error("run", sim.scenario(table({}, {column: text}), HOST))
    in_scenario = sim.error(
        "run", sim.scenario(table({}), HOST + f"[applications.default]\nrequest.{column} = '{text}'")
    )
    assert "jobs.csv:3" in in_table and "scenario.toml:" in in_scenario
    assert all(f"at character {character}," in message and need in message for message in (in_table, in_scenario))
