"""Which code a policy's name stands for, as files are edited, cells run again, and processes end."""

import os
import subprocess
import sys

import joulesim
import pytest

from harness import PROGRAM, WITH_PACKAGE, pool, read_runs, table

# The first job first: the second waits 100 s. The second first: the first waits 300 s.
JOBS = table({"cores": 4}, {"cores": 4, "runtime": 300, "limit": 300})
MEAN_WAIT = {-1: 50, 1: 150}


@pytest.fixture
def site(sim):
    return sim.folder / sim.scenario(JOBS, pool())


def with_plugin(sim, folder, name, code):
    sim.write(f"{folder}/p.py", f"import joulesim\n{code}\n".replace("NAME", name))
    sim.write(f"{folder}/jobs.csv", JOBS)
    text = f"plugins = ['p.py']\npriority.policy = '{name}'\nworkload.trace = 'jobs.csv'\n" + pool()
    return sim.folder / sim.write(f"{folder}/s.toml", text)


def by_id(sign):
    def signed(job):
        return sign * job.id

    return signed


def waits(comparison):
    return list(comparison.metrics.loc["wait_mean_s", ["a", "b"]])


def test_a_sweep_does_not_resume_with_a_policy_of_the_interpreter(sim, site):
    def swept(sign):
        runs = joulesim.sweep(site, {"seed": [1]}, set={"priority.policy": by_id(sign)}, output=sim.folder / "s.h5")
        return runs.wait_mean_s[0]

    assert swept(1) == 150
    with pytest.warns(joulesim.InputWarning, match="may have changed"):
        assert swept(-1) == 50


@pytest.mark.filterwarnings("ignore::joulesim.InputWarning")
def test_a_result_keeps_its_own_policy(site):
    last, first = (joulesim.run(site, {"priority.policy": by_id(sign)}) for sign in (1, -1))
    assert waits(joulesim.compare(last, variants={"backfill.policy": "none"})) == [150, 150]
    assert waits(joulesim.compare(last, first, set={"backfill.policy": "none"})) == [150, 50]
    assert waits(joulesim.compare(last, variants={"priority.policy": by_id(-1)})) == [150, 50]


@pytest.mark.filterwarnings("ignore::joulesim.InputWarning")
def test_a_name_means_its_last_definition_and_no_function_that_was_only_passed(site):
    def named(sign):
        function = by_id(sign)
        function.__name__ = "redefined"
        return function

    joulesim.priority(named(1))
    assert joulesim.run(site, {"priority.policy": named(-1)}).summary["wait_mean_s"] == 50
    old = joulesim.run(site, {"priority.policy": "redefined"})
    joulesim.priority(named(-1))
    assert waits(joulesim.compare(old, variants={"priority.policy": "redefined"})) == [150, 50]


HELPED = "import helper\n@joulesim.priority\ndef NAME(job): return helper.SIGN * job.id"


def test_each_plugin_has_its_own_modules_and_an_edit_of_one_is_seen(sim):
    one, two, copy = (with_plugin(sim, *names, HELPED) for names in [("a", "one"), ("b", "two"), ("c", "one")])
    for folder, sign in [("a", 1), ("b", -1), ("c", 1)]:
        sim.write(f"{folder}/helper.py", f"SIGN = {sign:+}\n")
    assert '"b":50' in sim.call("compare", one, two, "--json").stdout.replace(" ", "")
    sim.call("compare", one, copy)
    stored = sim.run(one)
    assert list(stored.inputs.query("format == 'module'").path) == [str(sim.folder / "a/helper.py")]
    for sign, wait in MEAN_WAIT.items():
        sim.write("c/helper.py", f"SIGN = {sign:+}\n")
        sim.call("sweep", copy, "--vary", "seed=1", "-o", "sweep.h5")
        assert read_runs(sim.folder / "sweep.h5").wait_mean_s[0] == joulesim.run(copy).summary["wait_mean_s"] == wait
    sim.write("a/helper.py", "SIGN = -1\n")
    assert "already taken" in sim.error("compare", one, copy)
    assert "has changed" in sim.error("compare", stored.path, "--with", "seed=2", "--plugin", "a/p.py")


COUNTS = "signs = [-1, -1, 1, 1]\n@joulesim.priority\ndef NAME(job): return signs.pop() * job.id"


def test_a_plugin_begins_each_run_with_new_globals_also_if_it_only_imports(sim):
    sim.write("b/inner.py", "import joulesim\n" + COUNTS.replace("NAME", "inner"))
    for scenario in (with_plugin(sim, "a", "counts", COUNTS), with_plugin(sim, "b", "inner", "import inner")):
        assert [joulesim.run(scenario).summary["wait_mean_s"] for _ in range(2)] == [150, 150]


@pytest.mark.threads
def test_threads_of_a_program_take_turns_with_python(sim):
    good = with_plugin(sim, "a", "counts", COUNTS)
    bad = with_plugin(sim, "b", "bad", "@joulesim.priority\ndef NAME(job): return 1 / 0")
    printed = subprocess.check_output([PROGRAM.parent / "runs_on_threads", good, bad, good, bad], text=True, timeout=60)
    assert printed.split() == ["150", "fault"] * 2


@pytest.mark.parametrize("way", ["program", "module", "script"])
def test_a_file_that_a_policy_leaves_open_is_flushed(sim, site, way):
    code = "log = open('log', 'w')\n@joulesim.priority\ndef NAME(job): return print(job.id, file=log) or 0"
    scenario = with_plugin(sim, "a", "logs", code)
    script = (sim.folder / "a/p.py").read_text() + f"joulesim.run({str(site)!r}, {{'priority.policy': logs}})"
    command = {
        "program": [PROGRAM, "run", scenario],
        "module": [sys.executable, "-m", "joulesim", "run", scenario],
        "script": [sys.executable, "-c", script],
    }[way]
    subprocess.run(command, cwd=sim.folder, env={**os.environ, **WITH_PACKAGE}, check=True, capture_output=True)
    assert (sim.folder / "log").read_text() == "1\n2\n"


def test_a_policy_that_exits_fails_only_its_own_run_of_a_sweep(sim):
    scenario = with_plugin(sim, "a", "exits", "import os\n@joulesim.priority\ndef NAME(job): os._exit(0)")
    with pytest.warns(joulesim.InputWarning, match="1 of 2 runs failed"):
        runs = joulesim.sweep(scenario, {"priority.policy": ["fifo", "exits"]})
    assert runs.wait_mean_s[0] == 50 and "exited with status 0" in runs.error[1]
