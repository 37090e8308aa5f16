"""The limits on files that docs/limits.md states: past one, a refusal within a gigabyte."""

import bz2
import gzip
import lzma
import subprocess

import pytest

from bounded import BOUNDED
from harness import table
from records import T0, lsf, sge

MB = 1 << 20
HEADER = "submit,runtime,cores\n"
SACCT = "JobID|JobName|Start|End|NCPUS|NodeList\n"


def refusal(sim, *arguments):
    return sim.error(*arguments, **BOUNDED)


def sacct(id, nodes="n1", name="x"):
    return f"{id}|{name}|{T0}|{T0 + 10}|1|{nodes}\n"


def init(sim, option, text):
    return refusal(sim, "init", sim.write("jobs.csv", table({})), option, sim.write("given", text))


def test_a_line_of_16_mb_is_read_whole_and_a_longer_one_refused(sim):
    name = "x" * (16 * MB - len(sge(id=2, name="").rstrip()))
    assert sim.records(sim.write("a", sge() + sge(id=2, name=name)))[1]["sge:JobName"] == name
    assert "a:2: the line is over 16 MB" in refusal(sim, "run", sim.write("a", sge() + sge(id=2, name=name + "x")))


def test_a_hole_of_nuls_is_no_part_of_the_line_behind_it_but_has_a_bound(sim):
    def with_hole(size):
        with open(sim.folder / "a", "w") as file:
            file.write(sge())
            file.seek(size)
            file.write(sge(id=2))
        return "a"

    assert sim.inspect(with_hole(100 * MB), **BOUNDED)["jobs"] == 2
    assert "a:2: the line is over" in refusal(sim, "run", with_hole(4000 * MB))


@pytest.mark.parametrize(
    "head, line",
    [
        (lsf() + '"JOB_FINISH" "10.1" "open\n', "{}"),
        (HEADER + '"open\n', "{}"),
        (SACCT + "1|open\n", "{}"),
        ("\n" + "=" * 30 + "\nqname all.q\n", "{} value"),
    ],
    ids=["lsf", "table", "slurm", "qacct"],
)
def test_a_record_over_several_lines_may_be_no_longer_than_one(sim, head, line):
    lines = "".join(line.format(f"{number}{'x' * MB}") + "\n" for number in range(17))
    assert "a:2: the record that starts here goes on for over" in refusal(sim, "run", sim.write("a", head + lines))


@pytest.mark.parametrize(
    "good, mark",
    [
        (sge(), ":"),
        (lsf(), "1 "),
        (HEADER + "0,1,1\n", ",x"),
        (HEADER + "0,1,1\n", ","),
        (SACCT + sacct(1), "|x"),
        ('{"job_number":1,"slots":1,"submission_time":1,"start_time":1,"end_time":2}\n', "["),
    ],
    ids=["sge", "lsf", "table", "empty cells", "slurm", "json"],
)
def test_the_longest_line_of_separators_is_one_damaged_record(sim, good, mark):
    found = sim.inspect(sim.write("a", good + mark * (16 * MB // len(mark)) + "\n"), **BOUNDED)
    assert (found["jobs"], found["records"]) == (1, 2)


def zstd(content):
    return subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_an_archive_of_gigabytes_of_nothing_is_refused(sim, compress):
    bomb = compress(sge().encode()) + compress(b" " * 4 * MB + b"\n") * 1000
    assert "a: unpacks to over 1,000 times its size" in refusal(sim, "run", sim.write("a", bomb))


@pytest.mark.parametrize("filler", [b"\n", b"0,1,1\n"])
def test_so_is_one_of_short_lines(sim, filler):
    head = HEADER if len(filler) > 1 else sge()
    bomb = zstd(head.encode()) + zstd(filler * (12 * MB // len(filler))) * 200
    assert "unpacks to over 1,000 times" in refusal(sim, "run", sim.write("a", bomb))


def test_so_is_an_archive_of_padding_within_an_archive(sim):
    bomb = zstd(gzip.compress(sge().encode())) + zstd(bytes(16 * MB)) * 200
    assert "unpacks to over 1,000 times" in refusal(sim, "run", sim.write("a", bomb))


def test_a_small_archive_may_have_any_ratio_but_only_four_layers(sim):
    packed = (sge() + " " * MB + "\n").encode() * 15
    for _ in range(4):
        packed = gzip.compress(packed)
    assert sim.inspect(sim.write("a", packed))["records"] == 15
    assert "compressed many times over" in refusal(sim, "run", sim.write("a", gzip.compress(packed)))


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "a.toml"],
        ["init", "jobs.csv", "--config", "a.toml"],
        ["calibrate", "a.toml"],
        ["bentags", "--db", "tags.db", "--import", "a.toml"],
    ],
)
def test_only_a_trace_may_have_over_two_million_lines(sim, arguments):
    sim.write("jobs.csv", table({}))
    sim.write("a.toml", "#\n" * 1_999_999 + "a,b\n1,2\n" if "calibrate" in arguments else "\n" * 2_000_001)
    assert "a.toml:2000001: the file goes on beyond 128 MB or 2,000,000 lines" in refusal(sim, *arguments)


def test_only_a_trace_may_have_over_128_mb(sim):
    sim.write("a.csv", "a,b\n" + ("1," + "x" * (MB - 3) + "\n") * 129)
    assert "a.csv:130: the file goes on beyond 128 MB" in refusal(sim, "calibrate", "a.csv")


def test_short_rows_under_a_wide_header_count_as_full_ones(sim):
    sim.write("a.csv", "ghz," * 9999 + "watts\n" + "1\n" * 100_000)
    assert "a.csv:1002: the table goes on beyond 10,000,000 cells" in refusal(sim, "calibrate", "a.csv")


@pytest.mark.parametrize("root", ["qhost", "topology"])
def test_xml_with_too_many_tags_is_refused(sim, root):
    assert "over 5,000,000 tags" in init(sim, "--hosts", f"<{root}>\n" + ("<a/>" * 100_000 + "\n") * 51)


def test_xml_may_not_nest_objects_deeply(sim):
    text = "<topology>" + '<object type="Group">' * 100_000 + "</object>" * 100_000 + "</topology>"
    assert "given:1: has an object without a type, or nested too deeply" in init(sim, "--hosts", text)


def test_a_share_tree_may_not_be_deep(sim):
    text = "".join(f"id={id}\nname=n\nshares=1\nchildnodes={id + 1}\n" for id in range(10_000))
    assert "given:205: the share tree is over 50 levels deep" in init(sim, "--config", text)  # 4 x 51 + 1


def test_a_condition_that_nests_deeply_counts_as_met_with_a_warning(sim):
    trace = sim.write("a", lsf() + lsf(id=2, condition="(!" * 500_000 + "done(1)" + ")" * 500_000))
    assert "Taken as met, since it does not parse" in sim.call("run", trace, **BOUNDED).stderr


def test_jobs_that_each_wait_for_all_before_them_are_refused(sim):
    # With job n there are n (n - 1) / 2, which passes 10,000,000 + 10 x 20,000 at 4,518.
    jobs = (lsf(id=id, start=T0, end=T0, condition="done(j*)") for id in range(1, 20_001))
    assert "with job 4518, which waits for 'done(j*)'" in refusal(sim, "run", sim.write("a", "".join(jobs)))


@pytest.mark.parametrize(
    "record, message",
    [
        (lsf(hosts=["999999999*a", "2*b"]), "a:1: damaged record: the number of slots cannot be"),
        (SACCT + sacct(1, "n[1-1000001]"), "a:2: damaged record: NodeList cannot be"),
        (SACCT + sacct(1, "n" + "[0-9]" * 40), "at most 1,000,000 hosts"),
        (HEADER + "0,1,999999999\n", "the trace implies 83,333,334 hosts of 12 cores"),
    ],
)
def test_one_job_cannot_conjure_too_many_hosts(sim, record, message):
    assert message in refusal(sim, "run", "--strict", sim.write("a", record))


def test_slots_on_a_host_are_counted_and_not_expanded(sim):
    assert sim.inspect(sim.write("a", lsf(hosts=["999999999*a"])), **BOUNDED)["core_seconds"] == 999_999_999 * 100


def test_of_many_wide_node_lists_only_some_are_expanded(sim):
    trace = sim.write("a", SACCT + "".join(sacct(id, "n[1-100000]") for id in range(1000)))
    inferred = sim.call("run", trace, "--json", **BOUNDED)
    assert "only some of the recorded hosts" in inferred.stderr and '"hosts": 100000,' in inferred.stdout
    assert "only some" not in sim.call("run", trace, "--json", "--set", "hosts.n.cores=4", **BOUNDED).stderr


@pytest.mark.parametrize("column", ["name", "user", "queue"])
@pytest.mark.parametrize("text, kept", [("é" * 2048,) * 2, ("x" + "é" * MB, "x" + "é" * 2047)], ids=["fits", "cut"])
def test_a_name_is_cut_between_letters_at_4096_bytes(sim, column, text, kept):
    results = sim.run(sim.write("a", table({column: "a"}, {"id": 7, column: text})))
    assert list(results.jobs[column]) == ["a", kept]
    assert ("are cut to that, first in job 7" in results.stderr) == (kept != text)


def test_an_array_that_has_not_begun_is_not_expanded(sim):
    found = sim.inspect(sim.write("a", SACCT + sacct(1) + "2_[1-999999999]|x|Unknown|Unknown|1|\n"), **BOUNDED)
    assert (found["jobs"], found["skipped"]) == (1, {"never started": 1})


def lsf_groups(section):
    return f"Begin {section}\nGROUP_NAME GROUP_MEMBER USER_SHARES\ng ({'g ' * 50}x) ({'[g,1]' * 50})\nEnd {section}\n"


def lsf_queue(key, value):
    return f"Begin Queue\nQUEUE_NAME = q\n{key} = {value}\nEnd Queue\n"


@pytest.mark.parametrize(
    "text, message",
    [
        ("NodeName=n[1-9999999]\n", "given:1: NodeName, with the lines before it, names over 1,000,000 hosts"),
        ("".join(f"NodeName=r{rack}n[1-100000]\n" for rack in range(999)), "given:11: NodeName"),
        ("NodeName=" + "n" * 100_000 + "[1-99999]\n", "or one by over 255 characters"),
        (lsf_queue("HOSTS", "n[1-9999999]"), "given:3: 'n[1-9999999]' names over 1,000,000 hosts"),
        (lsf_queue("HOSTS", "n[1-99999] " * 999), "stands for over 128 MB of names"),
        (lsf_queue("HOSTS", "g") + lsf_groups("HostGroup"), "given:3: 'g' stands for over 128 MB of names"),
        (lsf_queue("USERS", "g") + lsf_groups("UserGroup"), "given:3: 'g' stands for over 128 MB of names"),
        (lsf_queue("FAIRSHARE", "[g,1]") + lsf_groups("UserGroup"), "given:3: '[g,1]' stands for over 128 MB"),
    ],
    ids=["range", "lines", "long name", "queue's range", "ranges", "host groups", "user groups", "shares"],
)
def test_a_configuration_cannot_expand_without_bounds(sim, text, message):
    assert message in init(sim, "--config", text)


def test_a_glob_cannot_have_endless_alternatives(sim):
    assert "100,000 alternatives" in refusal(sim, "run", "{a,b}" * 60)
