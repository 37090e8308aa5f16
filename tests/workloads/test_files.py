"""Compression, several files, and damage."""

import bz2
import gzip
import lzma
import random
import subprocess
import tarfile

import pytest

from records import lsf, sge, swf

TRACE = "".join(sge(id=number, cpu=random.Random(number).random()) for number in range(3000)).encode()


def zstd(content):
    return subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout


COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd]


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compression_is_told_from_content_also_when_joined_or_piped(sim, compress):
    joined = compress(TRACE[:1000]) + compress(TRACE[1000:])
    assert sim.inspect(sim.write("trace.csv", joined))["jobs"] == 3000
    assert sim.inspect("-", stdin=joined)["jobs"] == 3000


@pytest.mark.parametrize("compress", COMPRESSORS)
@pytest.mark.parametrize("kept", [0.001, 0.5, 0.9999])
def test_a_cut_off_archive_is_refused(sim, compress, kept):
    packed = compress(TRACE)
    assert "cut: is cut off or damaged" in sim.error("run", sim.write("cut", packed[: max(7, int(len(packed) * kept))]))
    assert [path.name for path in sim.folder.iterdir()] == ["cut"]


def test_a_wrong_gzip_checksum_is_refused(sim):
    stored = gzip.compress(TRACE, compresslevel=0).replace(b":ada:", b":eve:", 1)
    assert "damaged" in sim.error("inspect", sim.write("a.gz", stored))


def test_files_and_globs_merge_and_count_a_repeated_record_once(sim):
    sim.write("logs [1]/acct.1", sge(id=1) + sge(id=2))
    sim.write("logs [1]/acct.2.gz", gzip.compress((sge(id=2) + sge(id=3)).replace("\n", "\r\n").encode()))
    sim.write("logs [1]/acct", "# Version: 8.1.9\n")
    found = sim.inspect(sim.write("logs [1]/s.toml", "workload.trace = ['acct*', 'acct.1']"))
    assert (found["jobs"], found["skipped"], len(found["files"])) == (3, {"duplicate": 1}, 3)
    assert sim.inspect("logs*/acct.?", sim.write("lsb", lsf() * 2))["format"] == "mixed"


@pytest.mark.parametrize(
    "good, bad",
    [
        (sge, sge()[:60] + "\n"),
        (sge, sge(slots="x")),
        (sge, sge(end=5)),
        (sge, sge(start=10**19)),
        (lsf, lsf()[: lsf().index(" 64 ")] + "\n"),
        (lsf, "garbage\n"),
        (lsf, lsf(hosts=["x*a"])),
        (swf, "1 2 3\n"),
        (swf, swf(runtime="1e300")),
        (swf, swf(allocated=10**12)),
        (swf, swf(submit="nan")),
    ],
)
def test_damage_is_skipped_with_its_line_or_refused_when_strict(sim, good, bad):
    trace = sim.write("a", bad + good(id=2) + bad + good(id=3))
    results = sim.run(trace)
    assert list(results.jobs.id) == [2, 3] and results.summary["records_skipped"] == 2
    assert "a:1: skipped" in results.stderr
    assert "a:1: damaged record" in sim.error("run", "--strict", trace)


def test_only_the_first_few_damaged_records_are_shown(sim):
    stderr = sim.call("inspect", sim.write("a", sge() + "garbage\n" * 100)).stderr
    assert len(stderr.splitlines()) == 6 and "100 damaged records" in stderr


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "no usable job"),
        (gzip.compress(b"", mtime=0), "no usable job"),
        (sge(start=0, end=0).encode(), "never started: 1"),
        (b"submit,runtime,cores\n0,x,1\n", "line 2: runtime cannot be 'x'"),
        (b"Dear colleague,\n", "no known trace format"),
        (random.Random(1).randbytes(5000), "a: "),
    ],
)
def test_a_file_without_a_usable_job_is_refused(sim, content, message):
    assert message in sim.error("run", sim.write("a", content))


def test_what_is_no_trace_file_is_refused(sim):
    with tarfile.open(sim.folder / "a.tgz", "w:gz") as archive:
        archive.add(sim.folder / sim.write("logs/a", sge()))
    assert "Unpack it" in sim.error("run", "a.tgz")
    assert "Is a directory" in sim.error("run", "logs")
    assert "missing*: no such file" in sim.error("run", "missing*")


@pytest.mark.parametrize(
    "record",
    [
        sge(category="-l h_rt=1:0:0,h_vmem=1G", slots=2, pe="smp"),
        swf(),
        lsf(hosts=["2*a", "b"], effective="rusage[mem=5] span[ptile=2]", limit=9),
    ],
)
def test_mangled_records_never_crash_a_run(sim, record):
    rng = random.Random(4)
    lines = []
    for _ in range(1500):
        at = rng.randrange(len(record) - 1)
        junk = rng.choice(["", '"', ":", " ", "-", "\0", "\xff", "*", "[", "1e400", "99", "."])
        lines.append(record[:at] + junk + record[at + rng.randrange(3) :].rstrip("\n") + "\n")
    trace = sim.write("a", "".join(lines).encode("latin-1"))
    found = sim.inspect(trace)
    assert found["jobs"] + sum(found["skipped"].values()) == found["records"]
    assert sim.run(trace, "--set", "hosts.n={count=4,cores=8}").summary["jobs"] == found["jobs"] > 100


@pytest.mark.parametrize("cut", [30, 60, 130, -1])
def test_a_grid_engine_record_that_runs_into_the_next_is_damage(sim, cut):
    found = sim.inspect(sim.write("a", sge(id=1)[:cut] + sge(id=2, user="bo") + sge(id=3)))
    assert (found["jobs"], found["skipped"]) == (1, {"two records on a line": 1})


@pytest.mark.parametrize("cut, ids", [(30, [2]), (90, [2]), (-1, [1, 2])])
def test_an_lsf_record_behind_one_that_is_cut_off_is_read(sim, cut, ids):
    assert [job["id"] for job in sim.records(sim.write("a", lsf(id=1)[:cut] + lsf(id=2)))] == ids


def test_a_runs_results_do_not_spoil_the_glob_of_its_traces(sim):
    sim.call("run", sim.write("accounting", sge()))
    assert sim.inspect("accounting*")["jobs"] == sim.inspect("accounting", "accounting.h5")["jobs"] == 1


def test_the_summary_shows_what_was_skipped(sim):
    text = sim.call("run", sim.write("a", sge() + sge(start=0) + "junk\n" * 2)).stdout
    assert "Skipped      1 never started, 2 too few fields (2 damaged)" in text
