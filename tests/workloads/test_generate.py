"""`generate`."""

import io
import json

import numpy
import pandas
import pytest
from pytest import approx

from harness import table

HOUR, DAY = 3600, 86400


def generate(sim, *arguments):
    return pandas.read_csv(io.StringIO(sim.call("generate", *arguments).stdout), comment="#")


def test_a_trace_has_its_load_cycles_tails_users_arrays_gpus_and_tags(sim):
    jobs = generate(sim, "--span", "20w", "--load", 0.6)
    assert (jobs.runtime * jobs.cores).sum() / (20 * 7 * DAY * 16 * 32) == approx(0.6, rel=0.01)
    times = pandas.to_datetime(jobs.drop_duplicates("id").submit, unit="s").dt
    by_hour = times.hour.value_counts()
    assert (by_hour[13] + by_hour[14]) / (by_hour[1] + by_hour[2]) == approx(1.6 / 0.4, rel=0.15)
    assert (times.weekday >= 5).sum() / 2 / ((times.weekday < 5).sum() / 5) == approx(0.5, rel=0.1)
    assert jobs.runtime.quantile(0.99) > 30 * jobs.runtime.median() and (jobs.runtime <= jobs.limit).all()
    by_user = jobs.drop_duplicates("id").user.value_counts()
    assert len(by_user) == 40 and by_user["user1"] / by_user["user4"] == approx(4, rel=0.15)
    assert jobs.task.max() > 50 and jobs.gpus.max() == 4 and set(jobs.energy_tag.dropna()) == {"solver"}


def test_the_seed_decides_and_any_number_of_jobs_can_be_had(sim):
    one, again, other = (generate(sim, "--jobs", 1234, "--seed", seed) for seed in (1, 1, 2))
    assert one.equals(again) and not one.equals(other) and len(one) == len(other) == 1234
    assert len(generate(sim, "--jobs", 1)) == 1


@pytest.mark.parametrize(
    "name, columns",
    [
        ("a.csv", ["task", "gpus", "energy_tag"]),
        ("a.swf", []),
        ("accounting", ["task", "gpus"]),
        ("lsb.acct", ["task", "gpus", "energy_tag"]),
    ],
)
def test_each_format_is_read_back_with_the_same_jobs_and_starts(sim, name, columns):
    made = generate(sim, "--jobs", 3000).fillna({"task": 0, "gpus": 0, "energy_tag": ""})
    warning = sim.call("generate", "--jobs", 3000, "-o", name).stderr
    assert ("energy tags" in warning) == ("energy_tag" not in columns)
    hosts = ["--set", "hosts.n={ count = 16, cores = 32, gpus = 4 }"]
    jobs = sim.run(name, "--strict", *hosts).jobs
    jobs = jobs.rename(
        columns={"submit_s": "submit", "recorded_start_s": "start", "recorded_runtime_s": "runtime", "limit_s": "limit"}
    )
    jobs.energy_tag = jobs.energy_tag.str.extract("(solver)")[0].fillna("")
    columns = ["submit", "start", "runtime", "limit", "cores", *columns]
    assert sorted(jobs[columns].values.tolist()) == sorted(made[columns].values.tolist())
    assert jobs.memory_bytes.sum() == made.memory.str[:-1].astype(int).sum() * 2**20


def test_recorded_starts_never_overbook_the_hosts(sim):
    jobs = generate(sim, "--jobs", 3000, "--hosts", 2, "--cores", 8, "--load", 0.9)
    changes = pandas.concat([jobs.set_index("start").cores, -jobs.set_index(jobs.start + jobs.runtime).cores])
    assert changes.groupby(level=0).sum().cumsum().max() == 16 and (jobs.start >= jobs.submit).all()


def test_a_model_of_ones_own(sim):
    model = "jobs = 4000\nusers = 2\n[kinds.a]\nweight = 3\ncores = [2, 6]\nruntime = '10m'\nspread = 0.5\n[kinds.b]\n"
    jobs = generate(sim, sim.write("m.toml", model), "--set", "start=2030-01-01")
    own = jobs[jobs["name"] == "a"]
    assert len(own) / 4000 == approx(0.75, abs=0.02) and set(own.cores) == {2, 6} and jobs.user.nunique() == 2
    assert (own.runtime.median(), numpy.log(own.runtime).std()) == approx((600, 0.5), rel=0.05)
    assert 0 <= jobs.submit.min() - pandas.Timestamp("2030-01-01").timestamp() < HOUR


@pytest.mark.parametrize("trace", ["schedules/kth.swf.gz", "traces/NASA-iPSC-1993-3.1-cln.swf.gz"])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_fitted_trace_has_its_sources_load_and_quantiles(sim, data, trace, seed):
    real = pandas.read_csv(data / trace, sep=r"\s+", comment=";", header=None).rename(
        columns={1: "submit", 3: "runtime", 4: "cores"}
    )
    made = generate(sim, "--fit", data / trace, "--seed", seed, "--set", "record=none")
    loads = [(jobs.runtime * jobs.cores).sum() / (jobs.submit.max() - jobs.submit.min()) for jobs in (real, made)]
    assert loads[1] == approx(loads[0], rel=0.01) and len(made) == approx(len(real), rel=0.03)
    for column in ("runtime", "cores"):
        quantiles = [
            list(jobs[column].quantile([0.1, 0.5, 0.9, 0.95, 0.99], interpolation="higher")) for jobs in (real, made)
        ]
        assert quantiles[1] == approx(quantiles[0], rel=0.03)


def test_a_fitted_trace_keeps_the_hours_and_no_name(sim):
    jobs = table(
        *[
            {"submit": day * DAY + 9 * HOUR + at, "user": "ada", "name": "secret"}
            for day in range(70)
            for at in range(9)
        ]
    )
    printed = json.loads(
        sim.call("generate", "--fit", sim.write("real.csv", jobs), "--span", "140d", "-o", "f.csv", "--json").stdout
    )
    text = (sim.folder / "f.csv").read_text()
    assert printed["source"]["jobs"] == 630 and printed["jobs"] == approx(630 * 140 / 69, abs=1)
    assert (pandas.read_csv(io.StringIO(text), comment="#").submit // HOUR % 24 == 9).mean() > 0.97
    assert "ada" not in text and "secret" not in text


def test_a_load_that_few_jobs_overshoot_is_warned_of(sim):
    model = sim.write("m.toml", "kinds.a = { runtime = '1d', spread = 0 }")
    assert "a load of 1.00" in sim.call("generate", model, "--span", "1d", "--hosts", 1, "--cores", 1).stderr


def test_it_replaces_its_own_traces_and_no_other(sim):
    for _ in range(2):
        sim.call("generate", "--jobs", 5, "-o", "own.csv")
    assert "is no trace that generate wrote" in sim.error("generate", "-o", sim.write("real.csv", table({})))


@pytest.mark.parametrize(
    "options, message",
    [
        (["--jobs", 0], "--jobs"),
        (["--span", "900y"], "50,000,000"),
        (["--jobs", 5, "--span", "1d", "--load", 1], "follows from"),
        (["--set", "lod=1"], "'load'"),
        (["--set", "kinds.align.queue=a:b"], "letters"),
        (["--set", "kinds.align.gpu=nm=1"], "does not parse"),
        (["--format", "sge", "--set", "record=none"], "has starts"),
        (["-o", "x.acct"], "--format"),
        (["--json"], "-o"),
        (["-o", "x.swf.gz"], "gzip"),
    ],
)
def test_bad_options(sim, options, message):
    assert message in sim.error("generate", *options)
