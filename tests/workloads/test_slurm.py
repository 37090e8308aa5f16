"""`sacct -P`."""

import pytest

from harness import FIXTURES, settings

T = 1709632800  # 2024-03-05T10:00:00Z
ROW = {
    "JobID": "7",
    "User": "ada",
    "Submit": "2024-03-05T10:00:00",
    "Start": "2024-03-05T10:01:00",
    "End": "2024-03-05T10:03:00",
    "NCPUS": "8",
}


def sacct(*rows, without=()):
    rows = [{key: value for key, value in {**ROW, **row}.items() if key not in without} for row in rows]
    names = list(dict.fromkeys(key for row in rows for key in row))
    return "".join(
        "|".join(cells) + "\n" for cells in [names, *[[row.get(name, "") for name in names] for row in rows]]
    )


def job(sim, without=(), **cells):
    return sim.records(sim.write("a.txt", sacct(cells, without=without)))[0]


@pytest.mark.parametrize(
    "cells, expected",
    [
        ({"JobID": "7_3"}, {"id": 7, "task": 3, "runtime_s": 120, "start": "2024-03-05T10:01:00Z"}),
        ({"Timelimit": "1-02:00:00"}, {"limit_s": 93600}),
        ({"TimelimitRaw": "90"}, {"limit_s": 5400}),
        ({"Timelimit": "Partition_Limit"}, {"limit_s": None}),
        ({"ReqMem": "3000Mc"}, {"memory_per_core_bytes": 3000 * 2**20}),
        ({"ReqMem": "48Gn"}, {"memory_per_host_bytes": 48 * 2**30}),
        ({"ReqMem": "2147486648Mn"}, {"memory_per_core_bytes": 3000 * 2**20}),
        (
            {"AllocTRES": "cpu=8,gres/gpu:a100=4,gres/gpu=4,mem=32G,node=2"},
            {"gpus": 2, "hosts": 2, "memory_per_core_bytes": 2**32},
        ),
        ({"NodeList": "a-[01-02,07],b"}, {"hosts": 4}),
        ({"NCPUS": "2K"}, {"cores": 2048}),
        ({"ConsumedEnergyRaw": "54156"}, {"energy_j": 54156}),
        ({"ConsumedEnergy": "4.5K"}, {"energy_j": 4500}),
        ({"ConsumedEnergyRaw": "18446744073709551614"}, {"energy_j": None}),
        ({"TotalCPU": "01:15.500", "ExitCode": "0:9"}, {"cpu_time_s": 75.5, "exit_status": 137}),
        ({"Start": str(T), "End": str(T + 5), "Submit": str(T)}, {"runtime_s": 5}),
        ({"End": "2024-03-05T09:03:00", "Elapsed": "00:02:00"}, {"runtime_s": 120}),
    ],
)
def test_columns(sim, cells, expected):
    found = job(sim, **cells)
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize("missing", ["Start", "End", "JobID", "Submit"])
def test_any_columns_will_do_that_say_when_and_how_wide(sim, missing):
    found = job(sim, [missing], ElapsedRaw="120")
    assert (found["start"], found["runtime_s"]) == ("2024-03-05T10:01:00Z", 120)


def test_local_times_are_in_the_scenarios_zone(sim):
    assert sim.inspect(sim.write("a", sacct({})), "--set", "timezone=Europe/Berlin")["first_submit_s"] == T - 3600


def test_free_text_may_hold_bars_and_newlines_and_rows_may_end_in_a_bar(sim):
    text = sacct({"JobName": "a\nb|c", "State": "COMPLETED"}, {"JobID": "8", "JobName": "|", "State": "FAILED"})
    barred = text.replace("D\n", "D|\n").replace("State\n", "State|\n")
    for saved in (text, barred, f"[ada@login ~]$ sacct -P -o JobID,User | tee\n{text}[ada@login ~]$ \n"):
        assert [row["name"] for row in sim.records("--strict", sim.write("a", saved))] == ["a\nb|c", "|"]


def test_without_a_header_the_columns_can_be_named(sim):
    header, rows = sacct({}).split("\n", 1)
    assert "workload.columns" in sim.error("inspect", sim.write("a", rows))
    assert sim.inspect("a", "--set", "workload.columns=" + header.replace("|", ","))["core_seconds"] == 960


def test_overlapping_exports_count_each_job_once_whatever_their_columns(sim):
    first = sim.write("a", sacct({}, {"JobID": "8", "End": "Unknown"}))
    found = sim.inspect(first, sim.write("b", sacct({"QOS": "x"}, {"JobID": "8", "QOS": "x"})))
    assert (found["jobs"], found["skipped"]) == (2, {"duplicate": 1, "not ended": 1})


def test_eligible_times_dependencies_and_array_limits_are_honoured(sim):
    late = {"Start": "2024-03-05T11:00:00", "End": "2024-03-05T11:02:00"}
    rows = [
        {"JobID": "1_1"},
        {"JobID": "1_2"},
        {"JobID": "1_[3-9%1]", "Start": "Unknown"},
        {"JobID": "2", "Eligible": "2024-03-05T10:00:30"},
        {"JobID": "3", "SubmitLine": "sbatch --dependency=afterok:1:2 x.sh", **late},
    ]
    results = sim.run(sim.write("a", sacct(*rows)), *settings(["hosts.n.cores=64"]))
    assert [start - T for start in results.starts] == [0, 120, 30, 240]


def test_what_is_not_enough_is_said(sim):
    assert "Start, End and Elapsed" in sim.error("inspect", sim.write("a", "JobID|JobName|AllocCPUS\n1|a|2\n"))
    assert "sacct -P" in sim.error(
        "inspect", sim.write("b", "JobID           JobName\n------------ ----------\n1  a\n")
    )


def test_saved_qacct_output_gives_the_jobs_of_the_accounting_file_and_counts_them_once(sim):
    files = [FIXTURES / "gridengine-8.1.9.acct", FIXTURES / "gridengine-8.1.9-qacct-j.txt"]
    columns = [
        "id",
        "task",
        "user",
        "project",
        "pe",
        "submit_s",
        "recorded_start_s",
        "recorded_runtime_s",
        "cores",
        "limit_s",
        "gpus",
        "exit_status",
    ]
    first, second = (sim.run(path).jobs[columns] for path in files)
    assert first.equals(second) and sim.inspect(*files)["jobs"] == len(first) == 36


def test_overlapping_swf_files_count_each_job_once(sim):
    lines = (FIXTURES / "swf-same-instant.swf").read_text().splitlines(keepends=True)
    assert sim.inspect(sim.write("a.swf", "".join(lines[:-1])), sim.write("b.swf", "".join(lines)))["jobs"] == 4


@pytest.mark.parametrize("memory, per_core", [("3Gc", 3 * 2**30), ("2147486648M", 3000 * 2**20), ("3G", 0)])
def test_a_memory_scope_that_the_job_states_outranks_the_sites(sim, memory, per_core):
    [record] = sim.records(sim.write("a.txt", sacct({"ReqMem": memory})), "--set", "workload.memory_per=host")
    assert record["memory_per_core_bytes"] == per_core
