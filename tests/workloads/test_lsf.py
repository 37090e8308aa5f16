import pytest

from harness import settings
from records import T0, lsf

MIB = 2**20


@pytest.mark.parametrize(
    "record, expected",
    [
        (lsf(hosts=["16*a", "b", "b"]), {"cores": 18, "runtime_s": 100, "cpu_time_s": 75}),
        (lsf(hosts=[]), {"cores": 1}),
        (lsf(limit=3600), {"limit_s": 3600}),
        (lsf(limit=3600, usage="2 a 1 2 3 4 5 b 1 2 3 4 5"), {"limit_s": 3600}),
        (lsf(limit=3600, usage="2 a 1 2 3 4 b 1 2 3 4"), {"limit_s": 3600}),
        (lsf(estimate=900), {"limit_s": 900}),
        (lsf(), {"limit_s": None, "exclusive": False, "hosts": None}),
        (
            lsf(version="6.0", command="#!/bin/sh;##BSUB -W 5;#BSUB -We 7;#BSUB -q x -W 1:30 # why;run"),
            {"limit_s": 5400},
        ),
        (lsf(version="6.0", command="#BSUB -n 1\n#BSUB -W45/hostA\nrun"), {"limit_s": 2700}),
        (lsf(version="40", index=3), {"task": 3}),
        (lsf(index=3), {"task": 3}),
        (lsf(options=0x40), {"exclusive": True}),
        (lsf(status=32, exit=65280), {"exit_status": 255}),
        (lsf(status=32, exit=9), {"exit_status": 137}),
        (lsf(requirement="span[hosts=1]", effective="select[mem>5]"), {"hosts": 1, "memory_per_host_bytes": 0}),
        (lsf(effective="span[ptile=16]"), {"cores_per_host": 16}),
        (
            lsf(requirement="rusage[mem=1]", effective="rusage[mem=512.00:ngpus_physical=2.00:duration=1m]"),
            {"memory_per_host_bytes": 512 * MIB, "gpus": 2},
        ),
        (
            lsf(hosts=["a", "4*b", "4*c"], effective="1*{span[hosts=1]} + 8*{span[ptile=4]}"),
            {"hosts": None, "cores_per_host": 4},
        ),
        (lsf(hosts=["4*a"], effective="rusage[ngpus_physical=1.00/task]"), {"gpus": 4, "cores_per_host": 4}),
        (lsf(command="#BSUB -freq 1800MHz;run"), {"ghz": 1.8, "energy_tag": None}),
        (
            lsf(command='#BSUB -x -a ""eas(bo.md_1, minimize_time)"";run'),
            {"energy_tag": "bo.md_1", "energy_policy": "minimize_time"},
        ),
        (lsf(command='#BSUB -a ""eas(not legal,create)"";##BSUB -freq 2;run'), {"energy_tag": None, "ghz": None}),
        (lsf(requirement="rusage[mem=2GB/task]"), {"memory_per_core_bytes": 2048 * MIB}),
    ],
)
def test_a_record_gives_its_job(sim, record, expected):
    [job] = sim.records(sim.write("lsb.acct", record))
    assert {key: job[key] for key in expected} == expected


@pytest.mark.parametrize(
    "overrides, total",
    [
        ([], 100 * MIB),
        (["workload.memory_per=slot"], 400 * MIB),
        (["workload.memory_per=job", "workload.memory_unit=KB"], 100 * 1024),
        (["workload.memory=used"], 2 * MIB),
        (["workload.memory=none"], 0),
    ],
)
def test_settings_say_what_a_memory_figure_means(sim, overrides, total):
    trace = sim.write("lsb.acct", lsf(hosts=["4*a"], requirement="rusage[mem=100]"))
    assert sim.run(trace, *settings(overrides)).jobs.memory_bytes[0] == total


def test_a_begin_time_holds_the_job(sim):
    assert sim.run(sim.write("lsb.acct", lsf(begin=T0 + 8))).starts == [T0 + 8]


def test_a_record_cut_off_within_quotes_costs_only_itself(sim):
    cut = lsf(id=2)[: lsf(id=2).index("./solve")] + "\n"
    trace = sim.write("lsb.acct", lsf(id=1) + cut + lsf(id=3, command='a ""b""\n\nc') + cut)
    process = sim.call("inspect", trace)
    assert [job["id"] for job in sim.records(trace)] == [1, 3]
    assert "lsb.acct:2:" in process.stderr and "lsb.acct:6:" in process.stderr


def test_resources_that_nothing_counts_are_listed(sim):
    results = sim.run(sim.write("lsb.acct", lsf(effective="rusage[matlab=1.00:duration=1m]")))
    assert any("'matlab'" in text and "duration" not in text for text in results.assumptions.text)


@pytest.mark.parametrize("scope, size", [("/task", 8 * 1024 * MIB), ("/job", 2048 * MIB), ("", 2048 * MIB)])
def test_a_memory_scope_that_the_job_states_outranks_the_sites(sim, scope, size):
    trace = sim.write("a", lsf(hosts=["4*a"], effective=f"rusage[mem=2048{scope}]"))
    assert sim.run(trace, "--set", "workload.memory_per=host").jobs.memory_bytes[0] == size
    hosts = "hosts.n={ count = 1, cores = 4, memory = '9G' }"
    assert ("for each host" in sim.run(trace, "--set", hosts).stderr) == (scope == "")
