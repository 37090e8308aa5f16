"""Dates as people spell them, in a job table and a grid series."""

import pytest
from pytest import approx

from harness import pool

EVENING = 1711398600  # 2024-03-25T20:30:00Z


@pytest.mark.parametrize(
    "text",
    [
        "25.03.2024 20:30",
        "25.3.24 20:30:00",
        "25/03/2024 20:30",
        "3/25/2024 8:30 PM",
        "03/25/24 08:30:00pm",
        "25-03-2024 20:30",
        "2024/3/25 20:30",
        "25-Mar-2024 20:30",
        "March 25, 2024 8:30 PM",
        "Mon Mar 25 20:30:00 2024",
        "Mon, 25 Mar 2024 21:30:00 +0100",
        "2024-03-25 20:30:00 UTC",
    ],
)
def test_spellings(sim, text):
    assert (
        sim.inspect("--strict", sim.write("a.csv", f'submit,runtime,cores\n"{text}",1,1\n'))["first_submit_s"]
        == EVENING
    )


def test_one_date_settles_the_order_of_the_others_and_without_one_it_is_asked_for(sim):
    ambiguous = sim.write("a.csv", "submit,runtime,cores\n02/01/1970,1,1\n")
    assert "a.csv:2: '02/01/1970' could have its day or its month first" in sim.error("inspect", ambiguous)
    for order, other, day in [("day_first", "13/02/1970", 1), ("month_first", "02/13/1970", 31)]:
        assert sim.inspect(ambiguous, "--set", f"date_order={order}")["first_submit_s"] == day * 86400
        assert (
            sim.inspect(sim.write("b.csv", f"submit,runtime,cores\n02/01/1970,1,1\n{other},1,1\n"))["first_submit_s"]
            == day * 86400
        )


def test_a_grid_series_likewise(sim):
    scenario = sim.scenario("submit,runtime,cores / 0,2d,4", "grid = { file = 'grid.csv', price = 'price' }\n" + pool())
    sim.write("grid.csv", "time,price\n1/1/1970,100\n2/1/1970,200\n")
    assert "grid.csv:3" in sim.error("run", scenario) and "date_order" in sim.error("run", scenario)
    assert sim.run(scenario, "--set", "date_order=day_first").summary["cost"] == approx(0.0072 * 300)


@pytest.mark.parametrize("column, text", [("name", "16-02-24"), ("note", "16-2-4"), ("note", "64-32-16")])
def test_what_is_no_date_does_not_settle_their_order(sim, column, text):
    trace = sim.write("a.csv", f"submit,runtime,cores,{column}\n02/01/1970,1,1,{text}\n")
    assert "could have its day or its month first" in sim.call("inspect", trace, status=2).stderr


@pytest.mark.parametrize("title, note, day", [("Saved 13/02/1970", "", 1), ("Jobs", "02/13/1970", 31)])
def test_a_date_in_a_title_or_in_another_column_settles_the_order(sim, title, note, day):
    trace = sim.write("a.csv", f"{title}\nsubmit,runtime,cores,note\n02/01/1970,1,1,{note}\n")
    assert sim.inspect(trace)["first_submit_s"] == day * 86400


@pytest.mark.parametrize("above, name", [("# 13/02/1970\n", "a"), ("", "a\n# 13/02/1970"), ("", '"a\n13/02/1970"')])
def test_the_jobs_own_dates_outrank_any_other(sim, above, name):
    trace = sim.write("a.csv", f"{above}submit,runtime,cores,name\n02/01/1970,1,1,{name}\n02/13/1970,1,1,b\n")
    assert sim.inspect("--strict", trace)["first_submit_s"] == 31 * 86400
