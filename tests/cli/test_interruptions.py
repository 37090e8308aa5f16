"""A full disk, Ctrl-C, `kill -9` and a closed pipe. strace brings each about at a chosen system call."""

import contextlib
import itertools
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter

import pytest

from harness import PROGRAM, Joulesim, Results, pool, table
from listing import import_tags, listing

CHANGES = "write,writev,pwrite64,fsync,fdatasync,rename,renameat,renameat2,mkdir,mkdirat,unlink,unlinkat,rmdir"
MISHAPS = {"full disk": "error=ENOSPC", "Ctrl-C": "signal=SIGINT", "kill -9": "signal=SIGKILL"}
STATUS = {"full disk": 2, "Ctrl-C": -signal.SIGINT, "kill -9": -signal.SIGKILL}
RUN = ["run", "scenario.toml", "-o", "out.h5", "--set", "tags={database='tags.db', save=true}"]
SWEEP = ["sweep", "scenario.toml", "-o", "sweep.h5", "--vary", "hosts.n.count=2..4", "--workers", "1"]
IMPORT = ["bentags", "--db", "tags.db", "--import", "two.txt"]
OLD_TAGS = ["UserA.long_running_job"]
SUPERBLOCK = 96  # Its bytes. HDF5's last write only notes there that the file is closed.


class Site(Joulesim):
    """A folder with an earlier run, sweep and tag database."""

    def __init__(self, parent):
        super().__init__(parent / "site")
        self.log = parent / "strace.log"
        self.scenario(table({"user": "ada", "name": "a"}, {"user": "bo", "name": "b"}), pool())
        self.write("two.txt", listing("a", "ada") + listing("b", "bo"))
        import_tags(self, listing())
        self.call("run", "scenario.toml", "-o", "out.h5", "--set", "hosts.n.count=9")
        self.call("sweep", "scenario.toml", "-o", "sweep.h5", "--vary", "hosts.n.count=8,9")
        self.before = self.files()

    def files(self):
        paths = [path for path in self.folder.rglob("*") if path.is_file()]
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}

    def restore(self):
        shutil.rmtree(self.folder)
        for name, content in self.before.items():
            self.write(name, content)

    def tags(self):
        if self.files()["tags.db"] == self.before["tags.db"]:
            return OLD_TAGS
        listed = json.loads(self.call("bentags", "--db", "tags.db", "-u", "all", "--json").stdout)
        return sorted(tag["tag"] for tag in listed)

    def start(self, command, *options):
        return subprocess.Popen(
            ["strace", "-qq", "-y", "-o", self.log, f"--trace={CHANGES}", *options, PROGRAM, *command],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def traced(self, command, *options):
        self.restore()
        with self.start(command, *options) as process:
            stdout, stderr = process.communicate(timeout=300)
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def moments(self, command):
        """The name and number of each call that changes the folder. Of repeated calls, the first, middle and last."""
        assert self.traced(command).returncode == 0
        counts, calls = Counter(), []
        for name, subject in re.findall(r"^(\w+)\(([^,)]*)", self.log.read_text(), re.MULTILINE):
            counts[name] += 1
            # A sanitizer makes the folders on the way to its report.
            elsewhere = name == "mkdir" and subject.startswith('"/') and str(self.folder) not in subject
            if "pipe:" not in subject and not elsewhere:
                calls.append((name, counts[name], subject))
        rows = [list(row) for _, row in itertools.groupby(calls, lambda call: (call[0], call[2]))]
        return [call[:2] for row in rows for call in sorted({row[0], row[len(row) // 2], row[-1]})]

    def suffer(self, mishap, command, moments):
        for name, number in moments:
            if mishap != "full disk" or not name.startswith(("unlink", "rmdir")):
                print(f"{mishap} at {name} number {number}")
                yield self.traced(command, f"--inject={name}:{MISHAPS[mishap]}:when={number}")

    def scraps(self):
        return {name for name in self.files() if name not in self.before and not name.startswith("sweep.h5.parts/")}


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def traceable():
    if subprocess.run(["strace", "-o", os.devnull, "true"]).returncode != 0:
        pytest.skip("this system does not let strace trace")


def assert_no_scrap_passes_for_a_result(site, mishap, whole):
    """Only `kill -9` leaves one. It is hidden, and a command reads it only if nothing is missing."""
    for name in site.scraps():
        assert mishap == "kill -9" and re.fullmatch(r"\.joulesim-.*\.tmp", name)
        if site.files()[name][SUPERBLOCK:] != whole[SUPERBLOCK:]:
            site.error("export", name, "--table", "inputs")


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_run_leaves_the_old_or_the_whole_new_of_its_results_and_then_of_its_tags(site, traceable, mishap):
    moments = site.moments(RUN)
    new, seen = site.files()["out.h5"], set()
    assert list(Results(None, site.folder / "out.h5").jobs.end_s) == [100, 100]
    for process in site.suffer(mishap, RUN, moments):
        results = [site.before["out.h5"], new].index(site.files()["out.h5"])
        tags = [OLD_TAGS, [*OLD_TAGS, "ada.a", "bo.b"]].index(site.tags())
        seen.add((results, tags))
        if mishap != "full disk":
            (site.folder / "tags.db-journal").unlink(missing_ok=True)
        assert_no_scrap_passes_for_a_result(site, mishap, new)
        # SQLite can do without the sync of a folder.
        if process.returncode != 0 or not (results and tags and mishap == "full disk"):
            assert (process.returncode, process.stdout) == (STATUS[mishap], "")
        if process.returncode == 2:
            assert ("tags.db: " if results else "out.h5: cannot be written: No space left") in process.stderr
    assert (1, 0) in seen and (0, 1) not in seen


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_sweep_leaves_the_old_or_the_whole_new_file_and_can_be_taken_up_again(site, traceable, mishap):
    moments = site.moments(SWEEP)
    new, reused = site.files()["sweep.h5"], set()
    assert list(Results(None, site.folder / "sweep.h5").runs.hosts) == [2, 3, 4]
    for process in site.suffer(mishap, SWEEP, moments):
        assert site.files()["sweep.h5"] in (site.before["sweep.h5"], new)
        assert (process.returncode, process.stdout) == (STATUS[mishap], "")
        assert_no_scrap_passes_for_a_result(site, mishap, new)
        reused.add(json.loads(site.call(*SWEEP, "--json").stdout)["runs_reused"])
        assert site.files()["sweep.h5"] == new
    assert reused >= {0, 1, 3}


@pytest.mark.parametrize("command, name", [(RUN, "out.h5"), (SWEEP, "sweep.h5")])
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_pipe_leaves_the_old_or_the_whole_new_file(site, command, name, stream):
    site.call(*command)
    new = site.files()[name]
    site.restore()
    reading, writing = os.pipe()
    os.close(reading)
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: writing}
    process = subprocess.run([PROGRAM, *command, "--json"], cwd=site.folder, **streams)
    os.close(writing)
    assert process.returncode == -signal.SIGPIPE and not site.scraps()
    # A sweep warns of the earlier one before it begins.
    assert site.files()[name] == (site.before[name] if (command, stream) == (SWEEP, "stderr") else new)


@pytest.mark.parametrize("command", [RUN, SWEEP, [*SWEEP, "--results", "."], IMPORT])
def test_a_file_system_that_fills_up_changes_no_earlier_file(site, command):
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode != 0:
        pytest.skip("this system has no private mounts")
    script = """mkdir ../copy && mv * ../copy && mount -t tmpfs -o size=1m none . && cd "$PWD" && cp ../copy/* .
        head -c 8K /dev/zero > room; cat /dev/zero > ballast 2> /dev/null; rm room
        "$@"; status=$?
        rm ballast && cp -a . ../after && exit $status"""
    arguments = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "-", PROGRAM, *command]
    process = subprocess.run(arguments, cwd=site.folder, capture_output=True, text=True)
    assert (process.returncode, process.stdout) == (2, ""), process.stderr
    site.folder = site.folder.parent / "after"
    assert site.files().items() >= site.before.items() and site.scraps() <= {"sweep.txt"}


def test_a_sweep_with_room_for_only_some_results_leaves_the_old_file_until_it_is_finished(site):
    def with_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    command = ["sweep", "scenario.toml", "-o", "sweep.h5", "--vary", "hosts.n.count=2,500000", "--results", "runs"]
    message = site.call(*command, status=2, preexec_fn=with_little_room).stderr
    assert "sweep.h5: is left as it was, since run 1 could not be finished" in message
    assert site.files()["sweep.h5"] == site.before["sweep.h5"]
    assert json.loads(site.call(*command, "--json").stdout).items() >= {"runs_failed": 0, "runs_reused": 1}.items()


def test_results_of_a_sweep_that_was_given_up_do_not_pass_for_those_of_the_finished_one(site):
    command = [*SWEEP, "--results", "all"]
    site.call(*command)
    site.call(*command, "--set", "hosts.n.speed=2", "--shard", "1/3")
    os.utime(site.folder / "all/run-00000.h5", (1e9, 1e9))  # Whatever the tick of the file system's clock.
    site.call(*command)
    assert [list(Results(None, path).jobs.end_s) for path in site.folder.glob("all/*.h5")] == [[100, 100]] * 3


def wait_for_log(site, pattern, count=1):
    """What the pattern finds in strace's log when it is there for the `count`th time."""
    for _ in range(30_000):
        found = re.findall(pattern, site.log.read_text(), re.MULTILINE) if site.log.exists() else []
        if len(found) >= count:
            return found[count - 1]
        time.sleep(0.01)
    pytest.fail(f"strace never noted {pattern}")


def stopped_process(site, count):
    return int(wait_for_log(site, r"^(\d+) +--- stopped by SIGSTOP", count))


def test_ctrl_c_while_a_worker_writes_its_results_leaves_no_scrap(site, traceable):
    """strace stops the worker at its fsync, and ends once the worker has ended too."""
    with site.start([*SWEEP, "--results", "."], "-f", "--inject=fsync:signal=SIGSTOP:when=1") as strace:
        sweep = stopped_process(site, 1)  # At its own first file.
        os.kill(sweep, signal.SIGCONT)
        worker = stopped_process(site, 2)
        os.kill(sweep, signal.SIGINT)
        wait_for_log(site, rf"^{sweep} +\+\+\+ killed")
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker, signal.SIGCONT)
        strace.communicate(timeout=300)
    assert site.scraps() <= {"sweep.txt", "run-00000.h5"}
