"""The limits on scenarios and commands that docs/limits.md states: past one, a refusal within a gigabyte."""

import json

import pytest

from bounded import BOUNDED
from harness import OFF, pool, settings, table

JOBS = table({}, {"submit": 10_000_000})
TREE = "[network]\nbandwidth = '1GB/s'\n"


def many(count, line):
    return "".join(line.format(number, number + 1) for number in range(count))


CASES = {
    "lists": ("seed = " + "[" * 100_000, ":2: is nested too deeply, by over 256 levels"),
    "dotted keys": ("a." * 1_000_000 + "a = 1", ":2: is nested too deeply"),
    "a dotted header": ("[" + "a." * 1_000_000 + "a]", ":2: is nested too deeply"),
    "both": ("x = " + ("{ " + "a." * 200 + "a = ") * 200 + "1" + "}" * 200, ":2: is nested too deeply"),
    "behind strings": ('x = ["""a"""", \'\\\', "\\"#", { ' + "a." * 999_999 + "a = 1 }]", ":2: is nested too deeply"),
    "a share tree": ("priority.shares = " + "{ g = { shares = 1, children = " * 200, ":2: is nested too deeply"),
    "values": ("seed = [" + "{}," * 5_000_000 + "]", ":2: has over 2,000,000 values"),
    "keys": (many(100_000, "k{} = 1\n"), ":100001: has over 100,000 keys in one table"),
    "tables": (many(100_001, "[k{}]\n"), ":100002: has over 100,000 tables"),
    "long keys": ("k" * 100_000 + " = [" + "1," * 100_000 + "]", ":2: has over 256 MB of keys"),
    "hosts": (pool(count=10_000_001), ":4: hosts.n.count cannot be '10000001'"),
    "pools": (many(99, "hosts.p{} = {{ cores = 1, count = 9999999 }}\n"), "has 989,999,901 hosts"),
    "names": ("hosts.n = { cores = 1, names = 'n[1-1000001]' }", ":2: [hosts] names over 1,000,000 hosts"),
    "long names": (f"hosts.n = {{ cores = 1, names = '{'n' * 9999}[1-999999]' }}", "by over 255 characters"),
    "named pools": (many(99, "hosts.p{0} = {{ cores = 1, names = 'p{0}n[1-500000]' }}\n"), ":4: [hosts] names over"),
    "chosen hosts": ("queues.q.hosts = 'n[1-9999999]'" + pool(), ":2: queues.q.hosts names over 1,000,000 hosts"),
    "events": (
        many(999, "[[events]]\nat = {}\naction = 'close'\nhosts = 'n'\n") + pool(count=1_000_000),
        ":2: the events act on over 50,000,000 hosts",
    ),
    "groups": (many(999, "host_groups.g{}.hosts = 'n'\n") + pool(count=1_000_000), "over 50,000,000 members"),
    "levels": (TREE + f"hosts_per_switch = 1\nfanout = {[1] * 51}" + pool(), ":2: network has over 50 levels"),
    "switches": (TREE + f"hosts_per_switch = 1\nfanout = {[1] * 50}" + pool(count=1_000_000), "two million switches"),
    "parents": (TREE + many(9999, "switches.s{}.parent = 's{}'\n") + pool(), ":4: network.switches.s0 has over 50 lev"),
    "bins": ("results.bin = '0.9s'" + pool(), ":2: results.bin makes more than 10,000,000 bins"),
    "usage bins": ("results.usage_bin = '1ms'\npriority.policy = 'slurm'" + pool(), "more than 20,000,000 rows"),
    "failures": ("failures = { mtbf = 99, repair = 1 }" + pool(count=21), ":2: failures would come over 2,000,000"),
    "windows": (pool(count=9_000_000, extra="dispatch_window = '8-9 10-11'"), "a host over 2,000,000,000 times"),
    "repeats": ("workload.repeat = 1000000\nworkload.load = 26", "with workload.load would make 52,000,000 jobs"),
    "centuries": ("workload.repeat = 1000000\nworkload.repeat_every = '1y'", "after the year 9998"),
}


@pytest.mark.parametrize("text, message", CASES.values(), ids=CASES)
def test_a_scenario_past_a_limit_is_refused(sim, text, message):
    assert message in sim.error("run", sim.scenario(JOBS, text), **BOUNDED)


def test_brackets_and_dots_in_strings_comments_and_numbers_are_no_nesting(sim):
    marks = "[{." * 300
    names = f"['{marks}', \"\\\"{marks}\", '''\n{marks}''', {', '.join(['1.5'] * 300)}]"
    assert sim.simulate(JOBS, f"# {marks}\napplications.a.match.name = {names}" + pool()).summary["jobs"] == 2


def test_a_share_tree_of_a_hundred_levels_runs(sim):
    tree = "{ g = { shares = 1, children = " * 100 + "{ default = 1 }" + " } }" * 100
    assert sim.simulate(JOBS, f"priority.policy = 'slurm'\npriority.shares = {tree}" + pool()).summary["jobs"] == 2


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["run", "--set", "a." * 60_000 + "a=1"], "is nested too deeply"),
        (["run", "--set", "seed={" + "a." * 60_000 + "a=1}"], "is nested too deeply"),
        (["run", "--set", "hosts.n.count=9999999"], "[hosts] names over 1,000,000 hosts"),
        (["sweep", "--vary", "seed=1..100001"], "over 100,000 values"),
        (["sweep", "--vary", "seed=1..99999" + "x" * 99_999], "does not parse"),
        (["sweep", *many(101, "--vary k{}=1,2 ").split()], "--vary: is given over 100 times"),
        (["sweep", "--set", "sweep.vary={" + many(100, "k{}=1,") + "z=1}"], "one of over 100 keys"),
        (["bhosts", "-R", "!" * 100_000 + "mem", "--from"], "over 1,000 terms"),
        (["bhosts", "-R", "1+" * 60_000 + "1", "--from"], "over 1,000 terms"),
        (["bhosts", "-R", "(" * 100_000, "--from"], "nested too deeply"),
    ],
)
def test_so_is_a_command(sim, arguments, message):
    scenario = sim.scenario(JOBS, pool(extra="names = 'a'"))
    words = [*arguments, scenario] if arguments[0] == "bhosts" else [arguments[0], scenario, *arguments[1:]]
    assert message in sim.error(*words, **BOUNDED)


@pytest.mark.parametrize(
    "text, message",
    [
        ('{"jobs":\n/* " */' + "[" * 1_000_000, "a.json:2: is nested too deeply"),
        ('{"jobs": [' + "0," * 5_000_000 + "0]}", "over 2,000,000 values"),
        (
            json.dumps({"jobs": [{"id": id, "user": "a", "state": "held", "tasks": 4_000_000} for id in range(99)]}),
            "at id 2: snapshot.jobs come to over 10,000,000 tasks",
        ),
    ],
    ids=["nesting", "values", "tasks"],
)
def test_so_is_a_snapshot(sim, text, message):
    assert message in sim.error("tickets", sim.write("a.json", text), **BOUNDED)


def test_failures_are_also_counted_when_it_is_the_queue_that_makes_a_run_long(sim):
    # The 100 jobs take turns on n1. Meanwhile 1,000 other hosts fail every 2 s.
    text = "failures = { mtbf = 1, repair = 1, hosts = 'f' }" + pool() + pool("f", count=1000, cores=1)
    scenario = sim.scenario(table(*[{"runtime": 1000, "cores": 4, "hosts": 1}] * 100), text)
    assert "hosts fail over 2,000,000 times" in sim.error("run", scenario, **BOUNDED)


def test_a_run_must_end_by_the_year_9998(sim):
    jobs = table(*[{"runtime": "999y", "cores": 4}] * 400)  # From 1970, the ninth would end in 10961.
    assert "job 9 would end after the year 9998" in sim.error("run", sim.scenario(jobs, pool()), **BOUNDED)


def test_a_run_of_330_years_is_within_all_limits(sim):
    text = "failures = { mtbf = '1y', repair = '1h' }" + pool(count=100, extra=OFF + "dispatch_window = '0-23'")
    keys = settings(["workload.repeat=331", "workload.repeat_every=1y", "results.bin=30d"])
    process = sim.call("run", "--json", sim.scenario(table({}), text), *keys, **BOUNDED)
    assert json.loads(process.stdout)["makespan_s"] == pytest.approx(330 * 365.25 * 86400, abs=7200)
    assert "stray" not in process.stderr
