"""`sweep --on`, with a real Slurm and a real Grid Engine. LSF's commands are stood in for."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from harness import PROGRAM, ROOT, Joulesim, busy_jobs, pool, read_runs

NASTY = "a b'c\"$HOME`id`%j;\n#$ -q none"
VARY = ["--vary", "hosts.n.count=2..5", "--vary", "priority={ policy = 'lsf' },{ policy = \"fifo\" }"]
SWEEP = ["sweep", "my $cenario.toml", *VARY, "--set", "workload.drop.users='$(touch hacked) \"'"]
WAITS = "for i in $(seq 600); do {} && break; sleep 0.1; done"


@pytest.fixture
def site(tmp_path):
    """A folder with an awkward name, and in it the sweep as it is made locally."""
    site = Joulesim(tmp_path / NASTY)
    site.write("jobs.csv", busy_jobs(1))
    site.write(SWEEP[1], "workload.trace = 'jobs.csv'\n" + pool())
    site.call(*SWEEP, "-o", "local.h5")
    return site


def command(*options):
    return shlex.join([str(PROGRAM), *SWEEP, "-o", "out 'put.h5", *options])


def under(scheduler, site, script):
    if os.geteuid() != 0 or not shutil.which({"slurm": "sbatch", "sge": "qsub"}[scheduler]):
        pytest.skip("it needs root, and scripts/setup schedulers")
    return subprocess.run(
        [ROOT / "scripts/with-scheduler", scheduler, "bash", "-c", script],
        cwd=site.folder,
        env={**os.environ, "ARRAY_LIMIT": "3"},
        capture_output=True,
        text=True,
        timeout=300,
    )


def assert_equals_local(site):
    assert (site.folder / "out 'put.h5").read_bytes() == (site.folder / "local.h5").read_bytes()
    assert not list(site.folder.glob("*.parts")) and not (site.folder / "hacked").exists()


@pytest.mark.parametrize(
    "scheduler, hold, cancel",
    [("slurm", "--hold", "scancel 1_2; scontrol release 1_1,1_3"), ("sge", "-h", "qdel 1 -t 2; qrls 1")],
)
def test_a_sweep_equals_the_local_one_though_a_task_is_cancelled_and_the_command_interrupted(
    site, scheduler, hold, cancel
):
    process = under(
        scheduler,
        site,
        f"""
        {command("--on", scheduler, "--submit-options=" + hold)} 2> first &
        {WAITS.format("grep -q Submitted first")}
        kill $!
        {command("--on", scheduler)} 2> second &
        {WAITS.format("grep -q Following second")}
        {cancel}
        wait $!
    """,
    )
    said = (site.folder / "first").read_text() + (site.folder / "second").read_text()
    assert process.returncode == 0, said + process.stderr
    assert "array 1 with 3 tasks" in said and "Following array 1" in said and "Resubmitted 1 task " in said
    assert_equals_local(site)


@pytest.mark.parametrize(
    "scheduler, option, words",
    [("slurm", "-p nowhere", "Invalid partition name"), ("sge", "-q nowhere", 'unknown queue "nowhere"')],
)
def test_a_refusal_is_shown_in_the_schedulers_words(site, scheduler, option, words):
    process = under(scheduler, site, command("--on", scheduler, "--submit-options", option))
    assert process.returncode == 2 and words in process.stderr


def test_tasks_that_grid_engine_cannot_start_end_as_failed_runs(site):
    process = under("sge", site, command("--on", "sge", "--submit-options", "-wd /nowhere"))
    assert process.returncode == 1 and all(
        "/nowhere" in error for error in read_runs(site.folder / "out 'put.h5").error
    )


@pytest.mark.parametrize(
    "scheduler, variable", [("slurm", "SLURM_ARRAY_TASK_ID"), ("sge", "SGE_TASK_ID"), ("lsf", "LSB_JOBINDEX")]
)
def test_the_script_of_a_dry_run_does_the_sweep(site, scheduler, variable):
    options = ["-o", "out 'put.h5", "--on", scheduler, "--tasks", 2, "--dry-run"]
    script = site.call(*SWEEP, *options, env={"PATH": "/nowhere"}).stdout
    assert not list(site.folder.glob("out*")) and "\n#$ -q" not in script
    for task in "12":
        subprocess.run(["sh"], input=script, text=True, env={**os.environ, variable: task}, cwd="/", check=True)
    site.call("sweep", "--merge", "-o", "out 'put.h5")
    assert_equals_local(site)


def test_a_task_whose_inputs_have_changed_does_nothing(site):
    script = site.call(*SWEEP, "-o", "s.h5", "--on", "lsf", "--dry-run").stdout
    site.write("jobs.csv", busy_jobs(2))
    assert subprocess.run(["sh"], input=script, text=True, env={**os.environ, "LSB_JOBINDEX": "1"}).returncode == 2
    assert [path.name for path in site.folder.glob("s.h5.parts/*/*")] == ["shard-1.log"]


def test_lsfs_script_has_the_syntax_of_ibms_manual_and_a_lost_task_is_resubmitted(site, tmp_path):
    """The stand-in for bsub drops each array's second task."""
    tools = Joulesim(tmp_path / "bin")
    tools.write("bparams", "#!/bin/sh\necho '     MAX_JOB_ARRAY_SIZE = 3'\n")
    tools.write("bjobs", "#!/bin/sh\nprintf 'DONE\\nEXIT\\n'\n")
    tools.write(
        "bsub",
        r"""#!/bin/sh
        printf '%s|' "$@" >> options; cat > script; cat script >> scripts
        for task in $(seq "$(sed -n 's/^#BSUB -J.*-\(.*\)]"/\1/p' script)"); do
          [ $task = 2 ] || LSB_JOBINDEX=$task sh script
        done
        echo 'Job <17> is submitted to queue <short>.'""",
    )
    for path in tools.folder.iterdir():
        path.chmod(0o755)
    options = ["-o", "out 'put.h5", "--on", "lsf", "--submit-options", "-q short -R 'rusage[mem=9] span[hosts=1]'"]
    site.call(*SWEEP, *options, env={**os.environ, "PATH": f"{tools.folder}:{os.environ['PATH']}"})
    assert_equals_local(site)
    assert (site.folder / "options").read_text() == "-q|short|-R|rusage[mem=9] span[hosts=1]|" * 2
    directives = "\n".join(re.findall("^#BSUB .*", (site.folder / "scripts").read_text(), re.MULTILINE))
    assert re.findall(r'^#BSUB -J "[\w.-]+\[1-(\d+)\]"\n#BSUB -o /dev/null$', directives, re.MULTILINE) == ["3", "1"]


def test_a_missing_scheduler_is_said(site):
    assert "sbatch is not on the PATH" in site.call(*SWEEP, "--on", "slurm", env={"PATH": "/nowhere"}, status=2).stderr


@pytest.mark.parametrize("variable", ["SQUEUE_PARTITION=other", "SQUEUE_USERS=nobody", "SQUEUE_ACCOUNT=other"])
def test_a_users_filter_for_squeue_does_not_hide_the_array(site, variable):
    script = f"""
        {variable} {command("--on", "slurm", "--submit-options=--hold")} 2> said &
        {WAITS.format("grep -q Submitted said")}
        sleep 4
        scontrol release 1
        wait $!
    """
    assert under("slurm", site, script).returncode == 0 and "Resubmitted" not in (site.folder / "said").read_text()
    assert_equals_local(site)


def test_an_array_on_another_cluster_is_followed_there(site):
    """Slurm's -M needs its database, so its commands are stood in for. The array runs when it has been polled twice."""
    site.write("bin/scontrol", '#!/bin/sh\n[ "$1 $2" = "-M far" ] && echo "MaxArraySize = 2"')
    site.write("bin/sbatch", "#!/bin/sh\ncat >> script\necho Submitted batch job 7 on cluster far")
    site.write(
        "bin/squeue",
        '#!/bin/sh\n[ "$1 $2" = "-M far" ] || { echo Invalid job id; exit 1; }\necho "CLUSTER: far"\n'
        "if [ -e polled ]; then SLURM_ARRAY_TASK_ID=1 sh script; else touch polled; echo state=PENDING; fi",
    )
    for path in (site.folder / "bin").iterdir():
        path.chmod(0o755)
    options = ["-o", "out 'put.h5", "--on", "slurm", "--submit-options=--clusters far"]
    said = site.call(*SWEEP, *options, env={**os.environ, "PATH": "bin:/usr/bin:/bin"}).stderr
    assert "array 7 with 1 task." in said and "scancel -M far 7" in said and "Resubmitted" not in said
    assert_equals_local(site)


@pytest.mark.parametrize("option", ["-n 2", "-c 2"])
def test_a_task_uses_all_the_cpus_that_it_was_given(site, option):
    script = site.call(*SWEEP, "-o", "s.h5", "--on", "slurm", "--tasks", 1, "--dry-run").stdout
    site.write("job.sh", script.replace(f"exec {PROGRAM}", "exec > arguments echo"))
    assert under("slurm", site, f"sbatch --wait {option} job.sh").returncode == 0
    assert (site.folder / "arguments").read_text().endswith("--workers 2\n")
