"""A command replaces only a file of the kind that it writes."""

import xml.etree.ElementTree as xml

import h5py
import pytest

from harness import pool, table

VARY = ["--vary", "hosts.n.count=1..2"]
WRITERS = {
    "run": (["run", "scenario.toml", "-o"], "out.h5"),
    "sweep": (["sweep", "scenario.toml", *VARY, "-o"], "out.h5"),
    "plan": (["plan", "scenario.toml", *VARY, "-o"], "out.h5"),
    "results baseline": (["check", "scenario.toml", "--update", "--baseline"], "out.h5"),
    "text baseline": (["check", "scenario.toml", "--update", "--baseline"], "out.baseline"),
    "junit": (["check", "scenario.toml", "--rule", "jobs == 2", "--junit"], "out.xml"),
    "markdown": (["check", "scenario.toml", "--rule", "jobs == 2", "--markdown"], "out.md"),
    "report": (["report", "scenario.toml", "-o"], "out.html"),
    "csv": (["export", "stored.h5", "-o"], "out.csv"),
    "jsonl": (["export", "stored.h5", "-o"], "out.jsonl"),
    "swf": (["export", "stored.h5", "-o"], "out.swf"),
    "batsim": (["export", "stored.h5", "--format", "batsim", "-o"], "out.csv"),
    "job table": (["export", "jobs.csv", "-o"], "out.csv"),
    "generate": (["generate", "--jobs", "5", "-o"], "out.csv"),
    "init": (["init", "jobs.csv", "-o"], "out.toml"),
}
OWN_FILES = {
    "csv": "submit,runtime,cores,notes\n0,100,1,precious\n",
    "xml": '<?xml version="1.0"?>\n<testsuites><testsuite name="pytest"/></testsuites>\n',
    "html": "<!DOCTYPE html>\n<p>Our home page",
    "jsonl": '{"id": 1}\n',
    "swf": "; Version: 2.2\n; Computer: ours\n",
}


@pytest.fixture
def site(sim):
    sim.call("run", sim.scenario(table({}, {}), pool()), "-o", "stored.h5")
    return sim


def put_users_file(path):
    if path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file["measurements"] = [1, 2, 3]
    else:
        path.write_text(OWN_FILES.get(path.suffix[1:], "# My notes\n"))
    return path.read_bytes()


@pytest.mark.parametrize("command, name", WRITERS.values(), ids=WRITERS)
def test_a_users_file_of_the_same_name_is_kept_until_force(site, command, name):
    before = put_users_file(site.folder / name)
    message = site.error(*command, name)
    assert f"{name}: exists, and is no " in message and "--force" in message
    assert (site.folder / name).read_bytes() == before
    site.call(*command, name, "--force")
    assert (site.folder / name).read_bytes() != before


@pytest.mark.parametrize("writer", WRITERS)
def test_each_replaces_its_own_file_but_init(site, writer):
    command, name = WRITERS[writer]
    site.call(*command, name)
    site.call(*command, name, status=2 if writer == "init" else 0)


@pytest.mark.parametrize("kinds", [["run", "sweep", "plan"], ["csv", "batsim", "job table", "generate"]])
def test_none_replaces_another_commands_file(site, kinds):
    for first in kinds:
        command, name = WRITERS[first]
        site.call(*command, name, "--force")
        for second in set(kinds) - {first}:
            assert "exists, and is no " in site.error(*WRITERS[second][0], name)


def test_the_default_name_is_guarded_too(sim):
    before = put_users_file(sim.folder / "data.h5")
    assert "--force" in sim.error("run", sim.write("data.csv", table({})))
    assert (sim.folder / "data.h5").read_bytes() == before


def test_force_never_replaces_an_input(site):
    assert "is an input" in site.error("export", "stored.h5", "-o", "jobs.csv", "--force")


@pytest.mark.parametrize("name", ["sweep.txt", "run-00001.h5"])
def test_a_sweeps_folder_of_results_is_guarded_before_any_run(site, name):
    (site.folder / "each").mkdir()
    before = put_users_file(site.folder / "each" / name)
    assert "--force" in site.error("sweep", "scenario.toml", *VARY, "--results", "each")
    assert (site.folder / "each" / name).read_bytes() == before and not (site.folder / "each/run-00000.h5").exists()


@pytest.mark.parametrize(
    "writer, name, right",
    [("report", "r.pdf", ".html"), ("report", "r.PNG", ".html"), ("csv", "r.xlsx", ".csv"), ("run", "r.csv", ".h5")],
)
def test_a_name_must_match_the_format(site, writer, name, right):
    assert f"End the name in {right}." in site.error(*WRITERS[writer][0], name, "--force")
    assert not (site.folder / name).exists()


@pytest.mark.parametrize(
    "slip",
    [
        ["--set", "workload.trace=gone.csv"],
        ["--rule", "no rule"],
        ["--baseline", "gone.baseline"],
        ["--plugin", "gone.py"],
        ["--no-such-option"],
        ["--rule"],
    ],
)
def test_after_an_error_no_file_of_a_check_says_passed(site, slip):
    check = ["check", "scenario.toml", "--rule", "jobs == 2", "--junit", "c.xml", "--markdown", "c.md"]
    site.call(*check)
    assert "passed" in (site.folder / "c.md").read_text()
    message = site.error(*check, *slip)
    suite = xml.parse(site.folder / "c.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("errors")) == ("1", "1")
    assert suite.find("testcase/error").get("message") in message
    assert "passed" not in (site.folder / "c.md").read_text().lower()
