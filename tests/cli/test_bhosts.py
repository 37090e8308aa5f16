"""`bhosts` on simulated clusters."""

import json
import os
import re
import subprocess

import pytest

from harness import OFF, PROGRAM, event, pool, table

LONG = {"runtime": 5000}


def bhosts(sim, jobs, text, at, *arguments, **options):
    return sim.call(
        "bhosts", "--from", sim.scenario(table(*jobs), text), "--at", f"+{at}", *arguments, **options
    ).stdout


def cells(output):
    return [line.split() for line in output.splitlines()]


SLEEP = "[sleep]\npolicy = 'idle_timeout'\nafter = 10\n"


@pytest.mark.parametrize(
    "status, job, text",
    [
        ("ok", {}, ""),
        ("unavail", {}, event(10, "down", "n1")),
        ("unreach", {}, event(10, "unreachable")),
        ("closed_Adm", {}, event(10, "close")),
        ("closed_Busy", {}, "load_sched.r1m = 0.5"),
        ("closed_Cu_Excl", {"cu_exclusive": 1}, "[compute_units]\nrack.hosts = 'n'"),
        ("closed_EGO", {}, event(10, "ego_reclaim")),
        ("closed_Excl", {"exclusive": 1}, ""),
        ("closed_Full", {"cores": 4}, ""),
        ("closed_LIM", {}, event(10, "lim_down")),
        ("closed_Lock", {}, event(10, "lock")),
        ("closed_Wind", {}, "dispatch_window = '0:00-0:01'"),
        ("closed_Power", {"runtime": 5}, OFF + event(10, "suspend")),
        ("ok_Power", {"runtime": 5}, OFF + SLEEP),
        ("closed_RC", {}, "cloud = { delay = 5, max_ttl = 20 }"),
    ],
)
def test_each_status(sim, status, job, text):
    arguments = sim, [{**LONG, **job}, {"submit": 9000}], pool(count=2) + text, 100, "-noheader", "n1"
    assert cells(bhosts(*arguments, "-w"))[0][:2] == ["n1", status]
    assert cells(bhosts(*arguments))[0][1] == status.split("_")[0]


@pytest.mark.parametrize(
    "at, name, state, watts, joules",
    [
        (50, "off", "on", 150, 7500),
        (115, "off", "suspending", 100, 16500),
        (120, "off", "off", 10, 17000),
        (220, "s3", "suspend", 10, 18000),
        (1050, "off", "resuming", 150, 33300),
        (1100, "off", "restarting", 145.45, 40800),
    ],
)
def test_each_power_state_with_power_and_energy(sim, at, name, state, watts, joules):
    text = pool(extra=OFF.replace("off", name).replace("}", ", resume_failure = 1 }")) + SLEEP
    output = bhosts(sim, [{}, {"submit": 1000}], text, at, "-l")
    assert f"POWER STATUS: {state}\n Current Power: {watts:.2f} W\n Energy Consumed: {joules} Joule" in output


def edges(line):
    return [match.end() for match in re.finditer(r"\S+", line)]


def test_columns_stand_where_real_listings_have_them(sim, data):
    text = pool(extra="memory = '8G'")
    for name, options in [("openlava", []), ("w-miami", ["-w"])]:
        real, ours = (data / f"hosts/bhosts-{name}.txt").read_text().splitlines(), bhosts(
            sim, [LONG], text, 1, *options
        ).splitlines()
        assert ours[0] == real[0] and edges(ours[1])[1:] == edges(real[1])[1:]
    real, ours = (data / "hosts/bhosts-l.txt").read_text().splitlines(), bhosts(sim, [LONG], text, 1, "-l").splitlines()
    assert [ours[line] for line in (1, 3, 4, 5)] == [real[line] for line in (1, 3, 4, 5)]
    assert [edges(ours[line]) for line in (2, 7)] == [edges(real[line]) for line in (2, 7)]
    assert edges(ours[6])[1:] == edges(real[7])[1:]


def test_counts_of_running_suspended_and_reserved_slots(sim):
    jobs = [{**LONG, "cores": 2}, {**LONG, "exclusive": 1}, LONG, {"cores": 11}]
    arguments = sim, jobs, pool(count=3) + event(5, "stop", job=3, duration=50), 10, "-noheader"
    assert [row[5:8] for row in cells(bhosts(*arguments))] == [["2", "0", "1"], ["1", "0", "0"], ["0", "0", "0"]]
    assert cells(bhosts(*arguments, "-alloc"))[1][5] == "4"
    waiting = bhosts(sim, [{**LONG, "cores": 3}, {"cores": 6}], pool(count=2), 10, "-noheader")
    assert [row[4:] for row in cells(waiting)] == [["4", "3", "0", "0", "1"], ["2", "0", "0", "0", "2"]]


def test_a_custom_format(sim):
    arguments = sim, [{**LONG, "memory": "10M"}], pool(extra="memory = '8G'"), 1
    assert bhosts(*arguments, "-o", "host_name cpuf: jl_u:- max:-6 delimiter='^'").splitlines() == [
        "HOST_NAME^CPUF      ^    JL_U^   MAX",
        "n1^1.00      ^       -^     4",
    ]
    assert bhosts(*arguments, "-noheader", "-o", "HNAME:1 reserved_mem::G total_mem").split() == [
        "n",
        "0.01G",
        "8",
        "Gbytes",
    ]
    assert bhosts(*arguments, env={**os.environ, "LSB_BHOSTS_FORMAT": "stat run"}) == "STATUS RUN\nok 1\n"
    listed = json.loads(bhosts(*arguments, "-o", "all", "-json"))
    assert (listed["COMMAND"], listed["HOSTS"], len(listed["RECORDS"][0])) == ("bhosts", 1, 24)
    assert listed["RECORDS"][0]["MAX"] == "4" and listed == json.loads(bhosts(*arguments, "--json"))
    assert bhosts(*arguments, "-json") == bhosts(*arguments)


@pytest.mark.parametrize(
    "requirement, hosts",
    [
        ("select[ncpus>4 && mem>=2*4G]", ["b1"]),
        ("ut<0.1 || (hname==a1 && !b)", ["a1", "a2", "b1"]),
        ("select[type==any] order[-r1m:slots] rusage[mem=1]", ["a1", "b1", "a2"]),
        ("defined(maxmem)", ["b1"]),
        ("tmp>0", []),
    ],
)
def test_a_requirement_selects_and_orders(sim, requirement, hosts):
    text = pool("a", 2) + pool("b", 1, 8, "memory = '8G'")
    assert bhosts(sim, [LONG], text, 1, "-noheader", "-o", "hname", "-R", requirement).split() == hosts


def test_condensed_groups_and_lost_and_found(sim):
    text = pool(count=5) + "[host_groups.g]\nhosts = 'n[2-5]'\ncondense = true\n"
    text += event(1, "down", "n2") + event(1, "unreachable", "n3") + event(1, "retire", "n1")
    arguments = sim, [LONG], text, 10, "-noheader"
    assert cells(bhosts(*arguments, "-w")) == [
        "lost_and_found closed - - 1 1 0 0 0".split(),
        "g ok 2/1/1/0 - 16 0 0 0 0 0".split(),
    ]
    assert (len(cells(bhosts(*arguments, "-X"))), len(cells(bhosts(*arguments, "g")))) == (5, 4)


def test_topology_and_gpus(sim):
    text = pool(
        extra="sockets = 2\nnuma_nodes = 2\nthreads = 8\nmemory = '8G'\ngpus = 2\ngpu_model = 'Tesla V100-SXM2'"
    )
    arguments = sim, [{**LONG, "affinity": "core(1)", "memory": "100M", "gpu": "gmem=2G"}], text, 1
    assert (
        "Host[8G] n1\n    NUMA[0: 100M / 4G]\n        Socket0\n            core0(*0 *1)\n            core1(2 3)\n"
        in bhosts(*arguments, "-aff")
    )
    assert cells(bhosts(*arguments, "-gpu", "-w"))[1:] == [
        "n1 0 TeslaV100_SXM2 - 2G 1 1 0 0".split(),
        "1 TeslaV100_SXM2 - 0M 0 0 0 0".split(),
    ]
    assert ["0", "N", "1", "-", "-"] in cells(bhosts(*arguments, "-gpu", "-l"))
    assert bhosts(*arguments, "-noheader", "-o", "ng ngu ngx ngs ngsjx ngfx ngfs").split() == list("2101012")


def test_a_host_takes_no_job_until_ego_allocates_it(sim):
    assert sim.simulate(table({}), pool() + event(70, "ego_allocate")).starts == [70]
    text = pool() + event(10, "ego_reclaim") + event(70, "ego_allocate")
    assert sim.simulate(table({}, {"submit": 20}), text).starts == [0, 70]


EXPORT = "[[exports]]\ncluster = 'physics'\nhosts = 'n1'\nslots = 3\nfrom = '+10'\nto = '+500'\n"


def test_exported_slots_are_shown_and_closed_to_local_jobs(sim):
    jobs = [{"runtime": 5, "cores": 4}, {**LONG, "submit": 20}, {"submit": 20}]
    assert sim.simulate(table(*jobs), pool() + EXPORT).starts == [0, 20, 500]
    assert cells(bhosts(sim, jobs, pool(count=2) + EXPORT, 60, "-e", "-noheader"))[0][:3] == ["n1", "3", "physics"]
    assert bhosts(sim, jobs, pool() + EXPORT, 600, "-e") == "No exported resources found\n"
    assert "while another does" in sim.error("run", sim.scenario(table({}), pool() + EXPORT * 2))


def test_each_slot_takes_windows_of_its_hosts_pe_network(sim):
    text = pool() + "[resources.windows]\nnetwork_id = '1111111'\ncount = 5\n"
    jobs = [{"cores": 2, "resources": "windows=2"}, {"resources": "windows=2"}]
    assert sim.simulate(table(*jobs), text).starts == [0, 100]
    assert ["1111111", "ok", "4/5"] in cells(bhosts(sim, jobs, text, 50, "-l"))


def test_resources_attributes_comments_and_exceptions(sim):
    text = pool(count=2, extra="exit_rate.jobs = 0") + "[resources.fpga]\nnames = ['card1', 'card2']\n"
    text += event(0, "attribute", "n2", name="data", ttl="1h") + event(1, "close", "n2", comment="new disk")
    arguments = sim, [{**LONG, "resources": "fpga"}, {"runtime": 5, "exit_status": 1}], text, 60
    assert cells(bhosts(*arguments, "-s"))[1] == ["fpga", "1.0", "1.0", "ALL"]
    assert "n1 n2\n    NAMES: card1 card2\n    ASSIGNED: card1" in bhosts(*arguments, "-sl", "fpga", "-loc")
    assert cells(bhosts(*arguments, "-attr"))[1] == ["n2", "data", "59", "lsfadmin", "-"]
    assert 'ADMIN ACTION COMMENT: "new disk"' in bhosts(*arguments, "-l", "n2")
    assert cells(bhosts(*arguments, "-x", "-noheader")) == ["n1 closed - 4 1 1 0 0 0".split()]
    assert bhosts(*arguments, "-x", "n2") == "There is no exceptional host found\n"


@pytest.mark.parametrize(
    "at, status",
    [
        (5, "Preprovision_Started"),
        (50, "Allocated"),
        (215, "RelinquishReq_Sent"),
        (225, "Relinquished"),
        (235, "Deallocated_Sent"),
        (245, "Postprovision_Started"),
        (300, "Done"),
    ],
)
def test_the_steps_of_a_cloud_host(sim, at, status):
    arguments = sim, [{}, {"submit": 900}], pool(extra="cloud = { delay = 10, idle_time = 100, return_time = 40 }"), at
    assert cells(bhosts(*arguments, "-rconly"))[3][4] == status == cells(bhosts(*arguments, "-rc", "-a"))[1][9]
    assert len(cells(bhosts(*arguments))) == (2 if status == "Allocated" else 1)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["n9"], "Bad host name"),
        (["-o", "hostname"], "host_name"),
        (["-o", "max:5000"], "4096"),
        (["-s", "matlab"], "Bad resource name"),
        (["-R", "select[mem>>1]"], "character 12"),
        (["-R", "select[gpu]"], "no resource has that name"),
        (["--at", "+101"], "after the end of the run"),
    ],
)
def test_bad_input_is_an_error(sim, arguments, cause):
    assert cause in sim.error("bhosts", "--from", sim.scenario(table({}), pool()), *arguments)


@pytest.mark.parametrize(
    "name, arguments, expected", [("bhosts", ["-o", "run"], "RUN\n2\n"), ("mdiag", ["-f"], "Depth")]
)
def test_a_link_acts_as_the_command(sim, name, arguments, expected):
    (sim.folder / name).symlink_to(PROGRAM)
    run = sim.simulate(table({}, {"submit": 10}, {"submit": 50}), pool())
    environment = {**os.environ, "JOULESIM_FROM": str(run.path), "JOULESIM_AT": "+20"}
    assert (
        expected
        in subprocess.run([sim.folder / name, *arguments], env=environment, capture_output=True, text=True).stdout
    )


def test_usage_and_version_go_to_standard_error(sim):
    for option, text in [("-h", "rconly"), ("-V", "bhosts, of joulesim")]:
        process = sim.call("bhosts", option)
        assert process.stdout == "" and text in process.stderr


def test_an_option_that_begins_like_another_leaves_the_links_time_alone(sim):
    (sim.folder / "bhosts").symlink_to(PROGRAM)
    run = sim.simulate(table({}), pool())
    environment = {**os.environ, "JOULESIM_FROM": str(run.path), "JOULESIM_AT": "soon"}
    process = subprocess.run([sim.folder / "bhosts", "--attr"], env=environment, capture_output=True, text=True)
    assert process.returncode == 2 and "soon" in process.stderr
