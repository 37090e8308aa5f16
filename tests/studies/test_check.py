"""`check`. The one job of JOB takes 30,000 J at 2 GHz in 100 s, and 28,000 J at 1 GHz in 200 s."""

import json
import os
import subprocess
import xml.etree.ElementTree as xml

import pytest
from pytest import approx

from harness import PROGRAM, busy_jobs, pool, settings, table

JOB = table({"cores": 4, "limit": 150})
SLOW = settings(["frequency.policy=fixed", "frequency.ghz=1"])
# Without backfill, bo waits for 190 s and not for 0. ada's mean wait is 50 s either way.
PASSING = table(
    {"cores": 3, "user": "ada", "queue": "big"},
    {"cores": 4, "user": "ada", "queue": "big"},
    {"submit": 10, "runtime": 50, "user": "bo", "queue": "small"},
)
NO_BACKFILL = settings(["backfill.policy=none"])


def gate(sim, jobs, *rules, baseline="main.baseline", more="", hosts=1):
    """A scenario with these rules, whose baseline is itself."""
    text = "applications.default.beta = 1\n" + pool(count=hosts)
    text += f"[check]\nbaseline = '{baseline}'\nrules = {json.dumps(rules)}\n{more}"
    scenario = sim.scenario(jobs, text)
    if baseline.endswith(".toml"):
        sim.write(baseline, (sim.folder / scenario).read_text())
    else:
        sim.call("check", scenario, "--update")
    return scenario


def statuses(sim, *arguments, status=0):
    return {
        rule["rule"]: rule["status"]
        for rule in json.loads(sim.call("check", "--json", *arguments, status=status).stdout)["rules"]
    }


@pytest.mark.parametrize("baseline", ["main.baseline", "main.h5", "main.toml"])
@pytest.mark.parametrize("replicas", [0, 3])
def test_an_unchanged_scenario_passes_and_a_worse_one_fails(sim, baseline, replicas):
    rules = ["energy_j <= +1%", "wait_p95_s <= +5%", "jobs_rejected == 0", "identical"]
    scenario = gate(sim, busy_jobs(1), *rules, baseline=baseline, more=f"replicas = {replicas}", hosts=4)
    assert statuses(sim, scenario) == dict.fromkeys(rules, "passed")
    worse = statuses(sim, scenario, "--set", "hosts.n.count=2", status=1)
    assert [worse[rule] for rule in rules[1:]] == ["broken", "passed", "broken"]


def test_a_broken_rule_is_shown_with_its_figures(sim):
    scenario = gate(sim, PASSING, "wait_max_s <= +5%", "jobs_rejected == 0")
    output = sim.call("check", scenario, *NO_BACKFILL, "--junit", "c.xml", "--markdown", "c.md", status=1).stdout
    figures = "3.17 min against the baseline's 1.67 min (+90.0%); the limit is 1.75 min"
    assert figures in output and "Failed: 1 of 2 rules broken" in output
    suite = xml.parse(sim.folder / "c.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert suite.find("testcase[@name='wait_max_s <= +5%']/failure").get("message") == figures
    assert f"| ❌ **broken** | `wait_max_s <= +5%` | {figures} |" in (sim.folder / "c.md").read_text()


@pytest.mark.parametrize(
    "rule, holds",
    [
        ("wait_max_s <= +90%", True),
        ("wait_max_s < +90%", False),
        ("wait_max_s<=+89.9%", False),
        ("wait_max_s >= -10%", True),
        ("wait_max_s == 190", True),
        ("wait_max_s != 190", False),
        ("wait_max_s > 3m", True),
        ("wait_max_s <= 3m", False),
        ("power_peak_w <= 0.3kW", True),
        ("energy_j <= 0.01 kWh", False),
        ("wait_mean_s <= +0% for user ada", True),
        ("wait_mean_s <= +500% for user bo", False),
        ("wait_mean_s == 190 for queue small", True),
        ("identical for queue big", True),
        ("identical for user 'bo'", False),
    ],
)
def test_rules(sim, rule, holds):
    assert statuses(sim, gate(sim, PASSING, rule), *NO_BACKFILL, status=0 if holds else 1) == {
        rule: "passed" if holds else "broken"
    }


@pytest.mark.parametrize("baseline", ["main.baseline", "main.h5"])
def test_energy_is_judged_over_the_common_window(sim, baseline):
    output = sim.call("check", "--json", gate(sim, JOB, "energy_j <= -29%", baseline=baseline), *SLOW).stdout
    (rule,) = json.loads(output)["rules"]
    assert (rule["value"], rule["baseline"]) == approx((28_000, 30_000 + 100 * 100))


@pytest.mark.parametrize("replicas", [0, 3])
def test_saving_energy_by_killing_jobs_does_not_pass_unless_a_rule_allows_it(sim, replicas):
    killing = [
        gate(sim, JOB, "energy_j <= +0%", more=f"replicas = {replicas}"),
        *SLOW,
        "--set",
        "frequency.limits=keep",
    ]
    assert statuses(sim, *killing, status=1) == {"energy_j <= +0%": "passed", "jobs_killed <= +0%": "broken"}
    assert set(statuses(sim, *killing, "--rule", "jobs_killed <= 1").values()) == {"passed"}


@pytest.mark.parametrize("change", ["hosts.n.cores=3", "workload.to=+5"])
def test_nor_does_rejecting_jobs_or_leaving_them_out(sim, change):
    assert (
        "Doing less work" in sim.call("check", gate(sim, PASSING, "energy_j <= +0%"), "--set", change, status=1).stdout
    )


def test_with_replicas_noise_is_inconclusive_and_said(sim):
    scenario = gate(sim, busy_jobs(3), "wait_mean_s <= +0%", "wait_mean_s >= +0%", more="replicas = 10", hosts=4)
    noise = ["--set", "workload.shake=1s"]
    assert set(statuses(sim, scenario, *noise).values()) == {"inconclusive"}
    assert "2 inconclusive" in sim.call("check", scenario, *noise, "--junit", "c.xml").stdout
    assert len(xml.parse(sim.folder / "c.xml").findall(".//skipped")) == 2


def test_absolute_rules_need_no_baseline(sim):
    scenario = sim.scenario(JOB, pool())
    sim.call("check", scenario, "--rule", "energy_j == 30000")
    assert "needs a baseline" in sim.error("check", scenario, "--rule", "energy_j <= +1%")
    assert "no rules" in sim.error("check", scenario)


def test_a_text_baseline_is_small_stable_and_survives_windows_line_ends(sim):
    scenario = gate(sim, busy_jobs(1), "identical", hosts=4)
    text = (sim.folder / "main.baseline").read_text()
    sim.call("check", scenario, "--update")
    assert (sim.folder / "main.baseline").read_text() == text and len(text) < 2000 and str(sim.folder) not in text
    sim.write("main.baseline", "\ufeff" + text.replace("\n", "\r\n"))
    sim.call("check", scenario)


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda text: text.replace("baseline_format = 1", "baseline_format = 2"), "newer"),
        (lambda text: text[: text.index("[all]")], "cut off"),
        (lambda text: text.replace("replicas 0", "replicas 5"), "--update"),
        (lambda text: "<<<<<<< HEAD\n" + text, "main.baseline:1"),
        (lambda text: text.replace("wait_p95_s = 0", "wait_p95_s = inf"), "wait_p95_s"),
        (lambda text: "", "main.baseline"),
        (lambda text: JOB, "is no baseline"),
    ],
)
def test_a_bad_baseline_is_never_a_pass(sim, damage, message):
    scenario = gate(sim, JOB, "jobs_killed == 0")
    sim.write("main.baseline", damage((sim.folder / "main.baseline").read_text()))
    assert message in sim.error("check", scenario)


def test_a_missing_baseline_is_never_a_pass(sim):
    assert "baseline is missing" in sim.error("check", gate(sim, JOB, "jobs_killed == 0"), "--baseline", "gone.h5")


@pytest.mark.parametrize(
    "rule, message",
    [
        ("enrgy_j <= +1%", "'energy_j'"),
        ("energy_j", "does not parse"),
        ("energy_j = 5", "does not parse"),
        ("energy_j <=", "no limit"),
        ("energy_j <= nan", "cannot have the limit"),
        ("energy_j <= 4h", "cannot have the limit"),
        ("energy_j <= 5mWh", "cannot have the limit"),
        ("energy_j <= 1%", "relative or as absolute"),
        ("energy_j <= +1", "relative or as absolute"),
        ("energy_j <= 1 for ada", "no user or queue"),
        ("energy_j <= 1 for user adda", "'ada'"),
        ("utilization >= 0 for user ada", "for a user or queue"),
        ("cost <= 5", "has no cost"),
    ],
)
def test_a_bad_rule_is_refused_with_its_line(sim, rule, message):
    scenario = sim.scenario(PASSING, f"check.rules = ['{rule}']\n" + pool())
    error = sim.error("check", scenario, "--junit", "c.xml")
    assert message in error and "scenario.toml:2" in error and not (sim.folder / "c.xml").exists()


def test_update_and_the_reports_overwrite_nothing_else(sim):
    scenario = gate(sim, JOB, "identical", baseline="main.toml")
    before = {path: path.read_bytes() for path in sim.folder.iterdir()}
    for options in (
        ["--update"],
        ["--update", "--baseline", "jobs.csv"],
        ["--junit", scenario],
        ["--markdown", "main.toml"],
    ):
        sim.error("check", scenario, *options)
    assert {path: path.read_bytes() for path in sim.folder.iterdir()} == before


def test_githubs_step_summary_is_added_to(sim):
    summary = sim.write("summary", "Earlier\n")
    sim.call(
        "check", gate(sim, JOB, "identical"), "--markdown", summary, env={**os.environ, "GITHUB_STEP_SUMMARY": summary}
    )
    text = (sim.folder / summary).read_text()
    assert text.startswith("Earlier\n") and "passed" in text


def test_names_stay_text_in_xml_markdown_and_the_terminal(sim):
    name = '<b>&"]]>|`x`\x1b[2J'
    scenario = gate(sim, table({"user": name}), f"wait_max_s <= +1% for user {name}")
    output = sim.call("check", scenario, "--junit", "c.xml", "--markdown", "c.md").stdout
    assert '<b>&"]]>|`x`' in xml.parse(sim.folder / "c.xml").find(".//testcase").get("name")
    row = (sim.folder / "c.md").read_text().splitlines()[-1]
    assert row.replace("\\|", "").count("|") == 4 and "| `` wait_max_s" in row and "\x1b" not in output + row


LOSES_A_HOST = ["--set", "failures={ mtbf = '6h', repair = 1, jobs = 'lost' }"]


def test_noise_excuses_no_loss_where_a_rule_allows_none(sim):
    scenario = gate(sim, busy_jobs(1, 30), "jobs_killed == 0", more="replicas = 6", hosts=4)
    outcomes = [
        json.loads(
            subprocess.run(
                [PROGRAM, "check", "--json", scenario, *LOSES_A_HOST, f"--set=seed={seed}", "--seed=1"],
                cwd=sim.folder,
                capture_output=True,
            ).stdout
        )["rules"][0]
        for seed in range(12)
    ]
    assert any(rule["low"] is not None and rule["low"] < 0 for rule in outcomes)
    assert all((rule["status"] == "broken") == (rule["value"] > 0) for rule in outcomes)


def test_killing_as_many_jobs_but_sooner_does_not_pass(sim):
    sim.write("jobs.csv", table({"cores": 4}))
    text = "workload = { trace = 'jobs.csv', overrun = 'kill', default_limit = 90 }\n" + pool()
    sim.write("soon.toml", text.replace("90", "10"))
    arguments = ["soon.toml", "--baseline", sim.write("late.toml", text), "--rule", "energy_j <= +0%"]
    implied = json.loads(sim.call("check", "--json", *arguments, status=1).stdout)["rules"][1]
    assert (implied["rule"], implied["value"], implied["baseline"]) == ("core_seconds_undone <= +0.1%", 360, 40)
    compared = sim.call("compare", "--json", "late.toml", "soon.toml", "--replicas", 2).stdout
    assert json.loads(compared)["metrics"]["energy_j"]["verdict"] == "inconclusive"


@pytest.mark.parametrize("baseline", ["main.baseline", "main.h5"])
def test_the_time_after_the_last_end_has_the_prices_of_that_time(sim, baseline):
    sim.write("grid.csv", "time,eur\n0,3600\n100,36000\n9000,36000\n")
    grid = settings(["grid={ file = 'grid.csv', price = 'eur' }"])
    scenario = gate(sim, JOB, "cost <= +0%", baseline=baseline)
    sim.call("check", scenario, "--update", *grid)
    (rule,) = json.loads(sim.call("check", "--json", scenario, *grid, *SLOW, status=1).stdout)["rules"]
    assert (rule["baseline"], rule["value"]) == approx((0.030 + 0.100, 0.014 + 0.140))


def test_work_that_is_pushed_out_of_a_trimmed_window_is_no_saving(sim):
    jobs = table({}, {}, {}, {}, {"submit": 200})
    scenario = gate(sim, jobs, "energy_j <= -10%", more="drain = 100")
    assert statuses(sim, scenario, "--set", "quotas.each.jobs=1") == {"energy_j <= -10%": "inconclusive"}


def test_a_scenario_that_is_its_own_baseline_is_warned_of(sim):
    scenario = sim.scenario(JOB, pool())
    assert "scenario itself" in sim.call("check", scenario, "--baseline", scenario, "--rule", "identical").stderr
