"""Frequency policies. With beta 0.1, a job on pool() takes 1.1 times as long at 1 GHz, and about half the energy."""

import pytest

from harness import pool
from listing import IBM, import_tags, listing

ROWS = ", ".join(f"{{ ghz = {row[0]}, busy_watts = {row[5]} }}" for row in IBM)
NINE = f"""tags.database = 'tags.db'
[hosts.n]
count = 1
cores = 4
idle_watts = 100
default_ghz = 2.0
frequencies = [{ROWS}]
"""
TAGGED = "submit,runtime,cores,user,energy_tag / 0,294,4,UserA,long_running_job"
IBM_TIME = {2.1: -2, 2.2: -4, 2.3: -9, 2.4: -12, 2.5: -15, 2.7: -20}


def thresholds(table):
    return "thresholds=[" + ",".join(f"{{ghz={ghz},runtime_var={var}}}" for ghz, var in table.items()) + "]"


@pytest.mark.parametrize(
    "policy, parameter, ghz",
    [
        ("minimize_energy", "threshold_runtime_var=0", 1.9),
        ("minimize_energy", "threshold_runtime_var=1", 1.9),
        ("minimize_energy", "threshold_runtime_var=2", 1.6),
        ("minimize_energy", "threshold_runtime_var=10", 1.5),
        ("oracle", "threshold_runtime_var=2", 1.6),
        ("minimize_time", thresholds(IBM_TIME), 2.2),
        ("minimize_time", thresholds({2.1: -2}), 2.3),  # Continued: -4 at 2.2, -6 at 2.3.
        ("minimize_time", thresholds({2.3: -10.5}), 2.1),  # Interpolated: -3.5 at 2.1, -7 at 2.2.
        ("minimize_time", thresholds({2.1: -50}), 2.0),
        ("ear_min_energy", "penalty=0.05", 1.5),
        ("ear_min_energy", "penalty=0.02", 1.6),
        ("ear_min_time", "gain=0.7", 2.1),
        ("ear_min_time", "gain=0.3", 2.3),  # 2.2 gains 1.43% for 4.76% and is refused; 2.3 gains 2.857% for 9.52%.
        ("minimize_edp", "delay_exponent=1", 2.3),
        ("minimize_edp", "delay_exponent=0", 1.5),
    ],
)
def test_ibms_tag_leads_to_the_known_choice_and_is_the_truth_as_ratios(sim, policy, parameter, ghz):
    import_tags(sim, listing())
    job = sim.simulate(TAGGED, NINE, f"frequency.policy={policy}", f"frequency.{parameter}").jobs.iloc[0]
    _, kwh, _, seconds, _, _ = next(row for row in IBM if row[0] == ghz)
    assert (job.ghz, job.end_s, job.energy_tag) == (ghz, 2 * seconds, "UserA.long_running_job")
    assert job.energy_j == pytest.approx(188.74 * 294 * kwh / 0.007707)
    assert (job.predicted_runtime_s, job.predicted_energy_j) == pytest.approx((job.end_s, job.energy_j))


THRESHOLD_FILE = (
    """# Site limits
Begin Min_Energy
THRESHOLD_RUNTIME_VAR = 2   # percent
End Min_Energy

Begin Min_Time
CPU_FREQ      RUNTIME_VAR
"""
    + "".join(f"{round(ghz * 1e6)}KHz\t{var}\n" for ghz, var in IBM_TIME.items())
    + "End Min_Time\n"
)


@pytest.mark.parametrize(
    "overrides, ghz",
    [
        (["policy=minimize_energy"], 1.6),
        (["policy=minimize_time"], 2.2),
        (["policy=minimize_energy", "threshold_runtime_var=10"], 1.5),
    ],
)
def test_thresholds_come_from_lsfs_file_unless_given(sim, overrides, ghz):
    import_tags(sim, listing())
    scenario = NINE + f"[frequency]\nlsb_threshold = '{sim.write('lsb.threshold', THRESHOLD_FILE)}'"
    assert sim.simulate(TAGGED, scenario, *(f"frequency.{key}" for key in overrides)).jobs.ghz[0] == ghz


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("= 2", "= -2", ":3: frequency.threshold_runtime_var"),
        ("= 2", "= two", ":3: 'two'"),
        ("2100000KHz", "fast", ":8: is not understood"),
        ("End Min_Time", "", "ends within"),
    ],
)
def test_a_bad_threshold_file_is_refused_with_its_line(sim, old, new, message):
    sim.write("lsb.threshold", THRESHOLD_FILE.replace(old, new))
    assert message in sim.error(
        "run", sim.scenario(TAGGED, "[frequency]\npolicy = 'requested'\nlsb_threshold = 'lsb.threshold'")
    )


def test_only_the_frequencies_of_the_pool_are_candidates(sim):
    import_tags(sim, listing())
    few = "hosts.n.frequencies=[{ghz=2.0,busy_watts=200},{ghz=1.7,busy_watts=150},{ghz=1.0,busy_watts=110}]"
    assert (
        sim.simulate(TAGGED, NINE, few, "frequency={policy='minimize_energy',threshold_runtime_var=50}").jobs.ghz[0]
        == 1.7
    )


def test_a_tag_that_does_not_reach_the_pools_default_is_not_used_and_said_so(sim):
    import_tags(sim, listing())
    results = sim.simulate(
        TAGGED, "tags.database = 'tags.db'\nhosts.n.preset = 'taurus'\nfrequency.policy = 'minimize_energy'"
    )
    assert results.jobs.ghz[0] == 2.59 and "Of no use on pool n" in results.stderr


def test_a_wrong_tag_costs_what_the_oracle_saves(sim):
    import_tags(sim, listing())
    scenario = NINE + "[applications.default]\nbeta = 1\n[frequency]\nthreshold_runtime_var = 10"
    wrong = sim.simulate(TAGGED, scenario, "frequency.policy=minimize_energy").jobs.iloc[0]
    assert (wrong.ghz, wrong.predicted_runtime_s, wrong.end_s) == (1.5, pytest.approx(300), 392)
    assert wrong.energy_j == pytest.approx(173.83 * 392)
    right = sim.simulate(TAGGED, scenario, "frequency.policy=oracle").jobs.iloc[0]
    assert (right.ghz, right.energy_j) == (2.0, pytest.approx(188.74 * 294))


MEMORY_BOUND = pool(count=4) + "[applications.default]\nbeta = 0.1\n"


@pytest.mark.parametrize(
    "policy, ghz",
    [
        ("{policy='oracle',threshold_runtime_var=10}", 1),
        ("{policy='oracle',threshold_runtime_var=9.99}", 2),
        ("{policy='ear_min_energy',penalty=0.1}", 2),
        ("{policy='ear_min_energy',penalty=0.11}", 1),
    ],
)
def test_lsfs_limit_is_inclusive_and_ears_is_not_and_neither_of_these_needs_a_tag(sim, policy, ghz):
    assert sim.simulate("submit,runtime,cores / 0,100,4", MEMORY_BOUND, f"frequency={policy}").jobs.ghz[0] == ghz


def test_requested_goes_by_job_then_application_then_queue(sim):
    scenario = """
[hosts.n]
preset = "taurus"
count = 1
[applications.a]
match = { name = "a" }
request = { ghz = 1.5 }
[frequency]
policy = "requested"
queue_ghz = { q = 1.8 }
"""
    jobs = "submit,runtime,cores,ghz,name,queue,energy_policy / 0,9,1,1.25,a,q, / 0,9,1,,a,q,"
    jobs += " / 0,9,1,,b,q, / 0,9,1,,b,r, / 0,9,1,,a,q,create"
    results = sim.simulate(jobs, scenario)
    assert list(results.jobs.ghz) == [1.2, 1.5, 1.8, 2.59, 2.59] and "1.25 GHz, for one, becomes 1.2" in results.stderr
    ignored = sim.simulate(jobs, scenario, "frequency.policy=default")
    assert set(ignored.jobs.ghz) == {2.59} and "not applied" in ignored.stderr


def test_a_policy_can_be_limited_to_queues_and_users_and_make_its_jobs_exclusive(sim):
    jobs = "submit,runtime,cores,user,queue / 0,100,1,ada,long / 0,100,1,ada,short / 0,100,1,bo,long"
    scenario = pool() + "[frequency]\npolicy = 'fixed'\nghz = 1\nqueues = ['lo*', 'typo']\nusers = 'ada'"
    results = sim.simulate(jobs, scenario)
    assert (list(results.jobs.ghz), results.starts) == (
        [1, 2, 2],
        [0, 0, 0],
    ) and "'typo', which no job has" in results.stderr
    assert sim.simulate(jobs, scenario, "frequency.exclusive=true").starts == [0, 170, 170]
