"""Policies in Python, from the command line and within an interpreter."""

import json
from dataclasses import dataclass
from datetime import timedelta

import joulesim
import numpy
import pandas
import pytest

from harness import FIXTURES, OFF, busy_jobs, pool, settings, table

COPIES = FIXTURES / "plugins/copies.py"


def test_a_copy_of_shortest_gives_its_schedule_on_kth(sim, data):
    site = [data / "schedules/kth.swf.gz", "--plugin", COPIES, "--set"]
    built_in, copy = (sim.run(*site, f"priority.policy={name}") for name in ("shortest", "py_shortest"))
    assert (
        len(copy.jobs) == 28_481 and copy.jobs.equals(built_in.jobs) and copy.allocations.equals(built_in.allocations)
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "decision, name, more",
    [
        ("priority", "shortest", ["backfill.estimates=recent"]),
        ("priority", "expansion_factor", []),
        ("backfill", "easy", []),
        ("placement", "spread", []),
        ("frequency", "fixed", ["frequency.ghz=1"]),
    ],
)
def test_a_copy_of_each_kind_gives_the_built_in_schedule(sim, decision, name, more, seed):
    site = [sim.scenario(busy_jobs(seed), pool(count=4)), "--plugin", COPIES, *settings(more), "--set"]
    built_in, copy = (sim.run(*site, f"{decision}.policy={prefix}{name}") for prefix in ("", "py_"))
    assert copy.jobs.equals(built_in.jobs) and copy.allocations.equals(built_in.allocations)


RESERVING = """
import joulesim

class Reserving(joulesim.Backfill):
    depth = joulesim.parameter(1, "The most reservations.")

    def schedule(self, queue):
        made = 0
        for job in queue:
            if queue.offer(job):
                queue.start(job)
            elif made < self.depth:
                assert queue.earliest(job) == queue.reserve(job, flexible=self.depth == 1) > self.cluster.now
                queue.release(job)
                queue.reserve(job, flexible=self.depth == 1)
                made += 1
"""


@pytest.mark.parametrize(
    "depth, built_in", [(1, ["policy=easy"]), (3, ["policy=sge", "max_reservation=3", "duration_offset=0"])]
)
def test_a_policy_that_reserves_in_the_profile_gives_the_built_in_schedule(sim, depth, built_in):
    hosts = pool(count=4) + "[applications.all]\nmatch.name = '*'\nrequest = { reserve = true }"
    site = [sim.scenario(busy_jobs(1), hosts), "--plugin", sim.write("mine.py", RESERVING)]
    mine = sim.run(*site, *settings(["backfill.policy=reserving", f"backfill.depth={depth}"]))
    assert mine.starts == sim.run(*site, *settings(f"backfill.{key}" for key in built_in)).starts
    assert mine.starts != sim.run(*site, "--set", "backfill.policy=greedy").starts


def test_a_sleep_policy_saves_what_arithmetic_says(sim):
    text = f"plugins = ['{COPIES}']\nsleep = {{ policy = 'py_idle_timeout', after = '1m' }}\n" + pool(extra=OFF)
    run = sim.simulate(table({"cores": 4}, {"cores": 4, "submit": 1000}), text)
    # It computes, idles for 60 s, goes down, is off from 170 s on, comes up, and computes.
    assert run.starts == [0, 1100] and run.summary["energy_j"] == 30_000 + 6_000 + 1_000 + 8_300 + 15_000 + 30_000


def site(*jobs, **more):
    levels = [{"ghz": 2, "busy_watts": 300}, {"ghz": 1, "busy_watts": 140}]
    hosts = {"n": {"count": 1, "cores": 4, "idle_watts": 100, "frequencies": levels}}
    rows = [{"submit": 0, "runtime": 100, "limit": 100, "cores": 4, **job} for job in jobs]
    return {"workload": {"trace": pandas.DataFrame(rows)}, "hosts": hosts, **more}


def starts(scenario, **policies):
    return list(joulesim.run(scenario, {f"{key}.policy": value for key, value in policies.items()}).jobs.start_s)


def test_jobs_that_are_alike_may_have_scores_of_their_own():
    order = {1: 2, 2: 0, 3: 3, 4: 1}
    assert starts(site({}, {}, {}, {}), priority=lambda job: order[job.id]) == [100, 300, 0, 200]


def test_a_class_hears_events_and_each_run_has_a_new_object():
    class LeastUsed(joulesim.Priority):
        def __init__(self):
            self.used = {"a": 0, "b": 0}

        def on_end(self, run):
            self.used[run.job.user] += (self.cluster.now - run.start) * run.cores

        def score(self, job):
            return -self.used[job.user]

    jobs = site({"user": "a"}, {"user": "a"}, {"user": "b"})
    assert starts(jobs, priority="least_used") == starts(jobs, priority=LeastUsed) == [0, 200, 100]


def test_backfill_may_take_jobs_in_any_order_and_wait():
    class LastFirstAtNoon(joulesim.Backfill):
        def schedule(self, queue):
            if self.cluster.hour < 12:
                return queue.call_again_at(self.cluster.now + (12 - self.cluster.hour) * 3600)
            for job in reversed(list(queue)):
                if queue.offer(job):
                    queue.start(job)

    jobs = site({}, {"cores": 2}, {"cores": 2}, timezone="Etc/GMT-2")
    assert starts(jobs, backfill=LastFirstAtNoon) == [36_100, 36_000, 36_000]


def test_a_policy_sees_the_job_and_the_hosts_as_they_were_given():
    seen = {}

    class Looks(joulesim.Placement):
        def place(self, job, hosts):
            names = "id task name user group project account queue submit limit cores exclusive priority ghz".split()
            seen.update(
                {name: getattr(job, name) for name in names}, kept=job, prediction=job.prediction(hosts[0].pool)
            )
            seen["hosts"] = [(host.name, host.free_cores, host.power_state, host.pool.frequencies) for host in hosts]
            return hosts

    given = dict(id=7, task=2, name="#é", user="u", group="g", project="p", account="a", queue="q", submit=5, limit=200)
    given.update(cores=3, exclusive=True, priority=9, ghz=1)
    starts(site(given), placement=Looks)
    kept = seen.pop("kept")
    assert seen == {**given, "prediction": None, "hosts": [("n1", 4, "on", {1: 140, 2: 300})]}
    with pytest.raises(RuntimeError, match="only valid during"):
        kept.cores


def test_a_host_that_was_kept_from_an_earlier_run_is_refused():
    first = []

    class Keeps(joulesim.Placement):
        def place(self, job, hosts):
            first.extend(hosts)
            return first[:1]

    assert starts(site({}), placement=Keeps) == [0]
    with pytest.raises(Exception, match="only valid during"):
        starts(site({}), placement=Keeps)


def test_a_policy_that_uses_tags_sees_their_predictions():
    seen = []

    class Believes(joulesim.Frequency):
        uses_tags = True

        def choose(self, job, pool):
            seen.append(job.prediction(pool))
            return 2

    with pytest.warns(joulesim.InputWarning, match="left every job at the default"):
        starts(site({"name": "x"}, {"name": "x"}), frequency=Believes)
    assert seen[-1] == {1: pytest.approx((1.7, 1.7 * 140 / 300)), 2: (1, 1)}


def test_parameters_have_their_types_and_bounds():
    seen = []

    def typed(job, *, flag=False, count=joulesim.parameter(2, least=1), share=0.5, wait=timedelta(minutes=1), word="a"):
        seen.append((flag, count, share, wait, word))
        return 0

    joulesim.run(site({}), {"priority.policy": typed})
    joulesim.run(
        site({}), {"priority": {"policy": typed, "flag": True, "count": 3, "share": 1, "wait": "2h", "word": "1"}}
    )
    assert seen == [(False, 2, 0.5, 60, "a"), (True, 3, 1, 7200, "1")] and type(seen[1][2]) is float
    with pytest.raises(joulesim.InputError, match="priority.count"):
        joulesim.run(site({}), {"priority.policy": typed, "priority.count": 0})


def test_a_bound_method_and_a_dataclass_are_policies():
    @dataclass
    class WithSign(joulesim.Priority):
        sign: int = joulesim.parameter(numpy.int64(1))

        def score(self, job):
            return self.sign * job.id

    assert starts(site({}, {}), priority=WithSign) == [100, 0]
    assert starts(site({}, {}), priority=WithSign(-1).score) == [0, 100]


def test_a_definition_replaces_an_earlier_one_but_no_built_in_policy():
    for sign, expected in [(1, [100, 0]), (-1, [0, 100])]:

        @joulesim.priority
        def by_number(job):
            return sign * job.id

        assert starts(site({}, {}), priority="by_number") == expected
    with pytest.raises(joulesim.InputError, match="'fifo' is already taken by a built-in"):
        type("Fifo", (joulesim.Priority,), {"score": lambda self, job: 0, "__module__": __name__})


def test_an_edited_plugin_is_loaded_anew(tmp_path):
    for sign, expected in [("+", [100, 0]), ("-", [0, 100]), ("+", [100, 0])]:
        (tmp_path / "p.py").write_text(f"import joulesim\n@joulesim.priority\ndef edited(job): return {sign}job.id\n")
        assert starts(site({}, {}, plugins=[tmp_path / "p.py"]), priority="edited") == expected


class Forces(joulesim.Backfill):
    def schedule(self, queue):
        for job in queue:
            queue.start(job)


class Idles(joulesim.Backfill):
    def schedule(self, queue):
        pass


class Picky(joulesim.Placement):
    def place(self, job, hosts):
        return []


class Numbers(joulesim.Placement):
    def place(self, job, hosts):
        return [0]


class Naps(joulesim.Sleep):
    def decide(self, power):
        for host in power.idle:
            power.sleep(host, "nap")


@pytest.mark.parametrize(
    "policies, message",
    [
        (
            {"priority": lambda job: 1 / (job.id - 2)},
            r"'lambda\w*', job 2, at 1970.*ZeroDivisionError\.\nTraceback.*job.id - 2",
        ),
        ({"priority": lambda job: None}, "job 1, .*returned 'None'"),
        ({"priority": lambda job, cluster: float("nan")}, "job 1, .*not a number"),
        ({"frequency": lambda job, pool: 1.5}, "job 1, .*1.5 GHz, which pool n lacks"),
        ({"frequency": lambda job, pool: 1e30}, "job 1, .*1e.30 GHz"),
        ({"backfill": Forces}, "'forces', job 2, .*would overbook"),
        ({"backfill": Forces, "frequency": lambda job, pool: 3}, r"^frequency policy 'lambda\w*', job 1"),
        ({"backfill": Idles}, "'idles', job 1, .*never starts it"),
        ({"placement": Picky}, "'picky', job 1, .*left 3 of its cores"),
        ({"placement": Numbers}, "returned '0'. Return hosts"),
        ({"sleep": Naps}, "'naps', at 1970-01-01T00:03:20Z.*no sleep state 'nap'"),
    ],
)
def test_a_policy_that_fails_is_named_and_the_next_run_works(policies, message):
    jobs = site({"cores": 3}, {"cores": 4}, {"cores": 1})
    with pytest.raises(joulesim.PolicyError, match="(?s)" + message):
        starts(jobs, **policies)
    assert starts(jobs) == [0, 100, 0]


@pytest.mark.parametrize(
    "code, message",
    [
        ("def broken(:", "SyntaxError"),
        ("import nothing_of_the_kind", 'mine.py", line 2'),
        ("raise SystemExit(0)", "raised SystemExit"),
        ("def undecorated(job): return 1", "declares no policy"),
        ("class Slip(joulesim.Priority):\n def rank(self, job): return 1", "has no method score()"),
        ("@joulesim.priority\ndef mine(job, weight=1): return 1", "Parameters follow a *"),
        ("@joulesim.priority\ndef shortest(job): return 1", "'shortest' is already taken"),
        ("@joulesim.priority\ndef mine(job, *, policy=1): return 1", "cannot have a parameter 'policy'"),
        ("@joulesim.priority\ndef mine(job): return job.runtime", "no attribute 'runtime'"),
    ],
)
def test_a_faulty_file_gives_exit_2_and_the_cause(sim, code, message):
    sim.write("mine.py", "import joulesim\n" + code + "\n")
    scenario = sim.scenario(table({}), "plugins = ['mine.py']\npriority.policy = 'mine'\n" + pool())
    assert message in sim.call("run", scenario, status=2).stderr


def test_a_plugin_may_import_its_neighbours_and_print(sim):
    sim.write("own/helper.py", "SIGN = 1\n")
    code = "import joulesim, helper, numpy\n@joulesim.priority\ndef mine(job):\n"
    code += " print('seen', job.id)\n return helper.SIGN * numpy.int64(job.id)\n"
    sim.write("own/mine.py", "\ufeff" + code.replace("\n", "\r\n"))
    scenario = sim.scenario(table({"cores": 4}, {"cores": 4}), "plugins = 'own/mine.py'\n" + pool())
    process = sim.call("compare", scenario, "--with", "priority.policy=mine", "--json")
    assert json.loads(process.stdout)["first_difference"]["time_s"] == 0 and "seen 2" in process.stderr


@pytest.mark.parametrize("waiting", [0, 1])
def test_every_timer_fires_also_on_a_full_cluster(waiting):
    calls = []

    class Timed(joulesim.Backfill):
        def schedule(self, queue):
            calls.append(self.cluster.now)
            if len(calls) == 1:
                for time in (30, 10, 20):
                    queue.call_again_at(time)
            for job in queue:
                if queue.offer(job):
                    queue.start(job)

    starts(site({}, *[{}] * waiting), backfill=Timed)
    assert calls == [0, 10, 20, 30, *[100] * waiting]


def test_review_by_remembers_only_the_earliest_time():
    calls = []

    class Late(joulesim.Backfill):
        def schedule(self, queue):
            calls.append(self.cluster.now)
            for job in queue if self.cluster.now > 0 else ():
                queue.start(job)
            for time in (30, 10) if self.cluster.now == 0 else ():
                queue.review_by(time)

    assert starts(site({}), backfill=Late) == [10] and calls == [0, 10]
