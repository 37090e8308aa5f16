import math

import pytest

from harness import pool
from records import T0, swf


def test_swf_rules_decide_what_is_a_job(sim):
    found = sim.inspect(
        sim.write(
            "a",
            swf(allocated=2, requested=4)
            + swf(allocated=-1, requested=4, runtime=0.5)
            + swf(runtime=-1)
            + swf(status=5, runtime=0, allocated=-1)
            + swf(status=3)
            + swf(allocated=-1, requested=-1),
        )
    )
    assert (found["jobs"], found["core_seconds"]) == (2, 202)
    assert found["skipped"] == {"never started": 2, "piece of a job": 1, "no slots": 1}


def test_the_swf_header_gives_the_clock(sim):
    header = f"; UnixStartTime: {T0}\n; TimeZoneString: Asia/Tokyo\n"
    trace = sim.write("a", header + swf(id=1, submit=5, wait=-1) + swf(id=2, submit=7200, wait=3, memory=2))
    jobs = sim.run(trace).jobs
    assert list(jobs.submit_s) == [T0 + 5, T0 + 7200]
    assert math.isnan(jobs.recorded_start_s[0]) and jobs.recorded_start_s[1] == T0 + 7203
    assert jobs.memory_bytes[1] == 2048
    # T0 is 07:13:20 in Tokyo.
    assert list(sim.run(trace, "--set", "workload.from=2023-11-15T08:00").jobs.id) == [2]


def test_the_metacentrum_dialect_counts_memory_in_bytes(sim):
    [job] = sim.records(sim.write("a", swf(id=0, submit=T0, memory=4096).strip() + " alice {a,b} 1:ppn=1\n"))
    assert (job["id"], job["submit"], job["memory_per_core_bytes"]) == (0, "2023-11-14T22:13:20Z", 4096)


def test_every_simulated_column_of_a_table_is_kept(sim):
    job = sim.simulate(
        "id,task,submit,runtime,cores,limit,user,group,project,account,department,qos,queue,name,begin,memory,hosts,"
        "exclusive,gpus,ghz,start,cpu_time,exit_status / "
        '9007199254740993,2,2023-11-14T22:13:20Z,1m,4,1:00:00,u,g,p,a,d,s,q,"x, ""y""\nz",1700000030,8G,2,yes,1,1.0,'
        "1700000005,12,3",
        pool(count=2),
        "applications.default.beta=0",
        "frequency.policy=requested",
    ).jobs.to_dict("records")[0]
    expected = dict(
        id=9007199254740993,
        task=2,
        submit_s=T0,
        start_s=T0 + 30,
        end_s=T0 + 90,
        cores=4,
        limit_s=3600,
        user="u",
        group="g",
        project="p",
        account="a",
        department="d",
        qos="s",
        queue="q",
        name='x, "y"\nz',
        memory_bytes=8 * 2**30,
        gpus=2,
        ghz=1.0,
        recorded_start_s=T0 + 5,
        exit_status=3,
    )
    assert {key: job[key] for key in expected} == expected


TABLE = "submit,runtime,cores,user\n0,1.5,2,Jörg\n0,1.5,2,Jörg\n"


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        TABLE.encode("latin-1"),
        TABLE.replace("\n", "\r\n").encode(),
        TABLE.replace("\n", "\r").encode(),
        TABLE.replace(",", ";").replace(".", ",").encode(),
        ("sep=;\n" + TABLE.replace(",", ";")).encode(),
        TABLE.replace(",", "\t").encode(),
        TABLE.replace(",", " , ").replace("submit", "Submit").encode(),
        ("# a note\n\n" + TABLE + ",,,\n# another\n").encode(),
        '"","submit","runtime","cores","user","limit"\n"1",0,1.5,2.0,"Jörg",NA\n"2",0,1.5,2,"Jörg",NA'.encode(),
    ],
)
def test_a_table_is_read_however_it_was_saved(sim, content):
    jobs = sim.records(sim.write("jobs.txt", content))
    assert [(job["runtime_s"], job["cores"], job["user"]) for job in jobs] == [(1.5, 2, "Jörg")] * 2


def test_bad_rows_cost_only_themselves(sim):
    trace = sim.write(
        "t.csv", 'submit,runtime,cores,name\n0,1,1,"open\n0,-1,1,a\n0,1,0,b\n0,1\n0,1,1,c,d\n5,1,1,good\n'
    )
    assert [job["name"] for job in sim.records(trace)] == ["good"]
    assert sim.inspect(trace)["records"] == 6


def test_a_header_must_name_each_needed_column_once(sim):
    assert "t.csv:1: has no column 'runtime'" in sim.error("run", sim.write("t.csv", "submit,cores\n0,1\n"))
    assert "two columns" in sim.error("run", sim.write("t.csv", "submit,runtime,cores,Cores\n0,1,1,1\n"))


def test_columns_without_effect_are_never_dropped_in_silence(sim):
    results = sim.run(sim.write("t.csv", "submit,runtime,cores,limt,after,resources\n0,1,1,5,7,lic=2\n"))
    assert "Did you mean 'limit'?" in results.stderr
    assert any("'lic'" in text for text in results.assumptions.text)


def test_a_title_and_commented_out_rows_are_no_jobs(sim):
    trace = sim.write("t.csv", "Jobs of March\nname,submit,runtime,cores,limit\n#a,0,1,1,\nb,0,1,1,UNLIMITED\n")
    assert [(job["name"], job["limit_s"]) for job in sim.records(trace, "--strict")] == [("b", None)]


def test_a_dot_that_may_mean_thousands_is_not_guessed_at(sim):
    assert "runtime cannot be '3.600'" in sim.error("run", sim.write("t.csv", "submit;runtime;cores\n0;3.600;1\n"))


def test_tabs_allow_a_decimal_comma_unless_it_may_mean_thousands(sim):
    jobs = "submit\truntime\tcores\n0\t1{}5\t1\n0\t3{}600\t1\n"
    for mark, other in (",.", ".,"):
        assert sim.run(sim.write("t.csv", jobs.format(mark, mark))).ends == [1.5, 3.6]
        assert f"cannot be '3{other}600'" in sim.error("run", "--strict", sim.write("t.csv", jobs.format(mark, other)))
    assert "cannot be '3,600'" in sim.error("run", sim.write("t.csv", "submit\truntime\tcores\n0\t3,600\t1\n"))


def test_a_last_row_that_may_be_cut_off_is_pointed_out(sim):
    assert "cut off" in sim.run(sim.write("t.csv", "submit,cores,runtime,user\n0,1,3600,a\n0,1,36")).stderr
