"""Price and carbon series as markets publish them. The job draws 1 kW, so an hour costs a thousandth of its price."""

import pytest

HOST = "[hosts.n]\ncores = 1\nidle_watts = 0\nfrequencies = [{ ghz = 2, busy_watts = 1000 }]\n"


def scenario(sim, series, start, hours=1, zone="UTC", **grid):
    sim.write("grid.csv", series)
    keys = "".join(f"{key} = {value!r}\n" for key, value in grid.items())
    text = f"timezone = '{zone}'\n{HOST}[grid]\nfile = 'grid.csv'\n{keys}"
    return sim.scenario(f"submit,runtime,cores / {start},{hours}h,1", text)


def cost(sim, series, start, hours=1, zone="UTC", **grid):
    return sim.run(scenario(sim, series, start, hours, zone, **{"price": "p", **grid})).summary["cost"]


def hourly(header, row, hours=range(24)):
    return header + "\n" + "".join(row.format(h=hour, next=hour + 1, p=100 * hour) + "\n" for hour in hours)


def test_entsoes_old_form_with_the_skipped_hour_and_hours_to_come(sim):
    row = '"31.03.2024 {h:02}:00 - 31.03.2024 {next:02}:00","{p}.00","EUR"'
    series = hourly('"MTU (CET/CEST)","Day-ahead Price [EUR/MWh]","Currency","BZN|XX"', row, range(8))
    series = series.replace('"200.00","EUR"', '"",""').replace('"700.00"', '"-"')
    price = "Day-ahead Price [EUR/MWh]"
    assert cost(sim, series, "2024-03-31T00:00Z", 2, price=price) == pytest.approx(0.1 + 0.3)
    assert "cover" in sim.error("run", scenario(sim, series, "2024-03-31T05:00Z", price=price))


def test_entsoes_new_form_with_the_repeated_hour_and_a_second_auction(sim):
    ends = ["01:00:00", "02:00:00 (CEST)", "02:00:00 (CET)", "03:00:00", "04:00:00"]
    series = '"MTU (CET/CEST)","Area","Sequence","p","Intraday Period (CET/CEST)"\n' + "".join(
        f'"27/10/2024 {start} - 27/10/2024 {end}","BZN|DE-LU","Sequence Sequence {sequence}","{price}",""\n'
        for at, (start, end) in enumerate(zip(ends, ends[1:]))
        for sequence, price in [(1, 100 * 2**at), (2, 9999)]
    )
    assert cost(sim, series, "2024-10-27T00:00Z", 3) == pytest.approx(0.2 + 0.4 + 0.8)


def test_entsoe_has_the_day_first_whatever_the_scenario_says(sim):
    series = hourly("MTU (UTC),p", "02/03/2024 {h:02}:00:00 - 02/03/2024 {next:02}:00:00,{p}", range(9))
    path = scenario(sim, series, "2024-03-02T05:00Z", price="p")
    assert sim.run(path, "--set", "date_order=month_first").summary["cost"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "heading, hour",
    [
        ("MTU (CET/CEST)", 12),
        ("Delivery Start (CET)", 12),
        ("MTU (EET/EEST)", 13),
        ("time (UTC+1)", 11),
        ("time (GMT-05:00)", 5),
        ("Time (America/Chicago)", 5),
        ("Time (EST)", 5),
        ("datetime_beginning_utc", 10),
        ("TimestampCET", 12),
        ("Time (Central)", 5),
        ("time_est", 5),
        ("est_time", 13),
    ],
)
def test_the_zone_in_a_heading_counts(sim, heading, hour):
    series = hourly(heading + ",p", "15.07.2024 {h:02}:00,{p}")
    assert cost(sim, series, "2024-07-15T10:00Z", zone="Europe/Helsinki") == pytest.approx(hour / 10)
    assert cost(sim, series, "2024-07-15T10:00Z", timezone="Asia/Tokyo") == pytest.approx(1.9)


@pytest.mark.parametrize("heading", ["UTC Time at End of Hour", "Timestamp (Hour Ending)", "interval_end", "ValidTo"])
def test_a_row_that_is_stamped_with_its_end_is_for_the_hour_before(sim, heading):
    series = hourly(heading + ",p", "2024-04-15 {h:02}:00,{p}", range(1, 25))
    for start, price in [("00", 0.1), ("05", 0.6), ("23", 2.4)]:
        assert cost(sim, series, f"2024-04-15T{start}:00Z") == pytest.approx(price)
    assert cost(sim, series, "2024-04-15T05:00Z", shift="-1h") == pytest.approx(0.6)
    assert cost(sim, series, "2024-04-15T05:00Z", stamps="start") == pytest.approx(0.5)


@pytest.mark.parametrize(
    "header, row, hours, price",
    [
        ("Datum;Anfang;Ende;p", "16.01.2023;{h:02}:00;{next:02}:00;{p},00", range(24), 0.5),
        ("p;Ende;Anfang;Datum", "{p};{next:02}:00;{h:02}:00;16.01.2023", range(24), 0.5),
        ("Date,HE (UTC),p", "2023-01-16,{h},{p}", range(1, 25), 0.5),
        ("Datum;von;Zeitzone von;p", "16.01.2023;{h:02}:00;UTC;{p}", range(24), 0.4),
        ("Date,Hours,p", "2023-01-16,{h:02}:00 - {next:02}:00,{p}", range(24), 0.5),
        ("Date,Hour,p", "2023-01-16,{h},{p}", range(24), 0.5),
        ("Date,Hour,p", "2023-01-16,{h},{p}", range(1, 25), 0.6),
        ("Delivery Date,Hour Ending,p", "01/16/2023,{h:02}:00,{p}", range(1, 25), 0.6),
    ],
)
def test_the_day_and_the_hour_in_two_columns(sim, header, row, hours, price):
    assert cost(sim, hourly(header, row, hours), "2023-01-16T04:00Z", zone="Europe/Berlin") == pytest.approx(price)


def test_a_day_of_25_numbered_hours(sim):
    series = hourly("Date,Hour,p", "2024-10-27,{h},{p}", range(1, 26))
    assert cost(sim, series, "2024-10-26T22:00Z", 25, "Europe/Berlin") == pytest.approx(25 * 26 / 2 / 10)


def test_times_as_the_us_grid_monitor_writes_them(sim):
    series = hourly("Region,When,p", 'X,"6/20/2023 {h} a.m. PDT",{p}', range(1, 12))
    assert cost(sim, series, "2023-06-20T10:00Z") == pytest.approx(0.3)


def test_a_repeated_autumn_hour_asks_for_the_zone(sim):
    series = "Datum von;p\n" + "".join(f"27.10.2024 0{h}:00;{100 * at},00\n" for at, h in enumerate([0, 1, 2, 2, 3, 4]))
    assert "Set timezone" in sim.error("run", scenario(sim, series, "2024-10-27T01:00Z", price="p"))
    assert cost(sim, series, "2024-10-27T01:00Z", zone="Europe/Berlin") == pytest.approx(0.3)


def ten_hours_at_20(sim, key, heading, **more):
    series = f"time,{heading}\n2024-02-20T00:00Z,20\n2024-02-21T00:00Z,20\n"
    return scenario(sim, series, "2024-02-20T01:00Z", 10, **{key: heading}, **more)


@pytest.mark.parametrize(
    "key, heading, total",
    [
        ("price", "Unit rate (p/kWh)", 2),
        ("price", "Preis in ct pro kWh", 2),
        ("price", "Öre/kWh", 2),
        ("price", "centsPerKwh", 2),
        ("price", "Prix (c€/kWh)", 2),
        ("price", "LMP CT ($/MWh)", 0.2),
        ("price", "EUR/kW-h (incl. 2 ct fee)", 200),
        ("price", "price_eur_kwh", 200),
        ("price", "Price [EUR/MWh]", 0.2),
        ("carbon", "gCO₂eq/kWh (direct)", 0.2),
        ("carbon", "kg_co2_mwh", 0.2),
        ("carbon", "kgCO2e per kWh", 200),
        ("carbon", "t/MWh", 200),
        ("carbon", "MOER (lbs/MWh)", 0.2 * 0.45359237),
    ],
)
def test_the_unit_in_a_heading_counts(sim, key, heading, total):
    summary = sim.run(ten_hours_at_20(sim, key, heading)).summary
    assert summary["cost" if key == "price" else "carbon_kg"] == pytest.approx(total)


def test_a_unit_can_be_given_and_an_unclear_one_must_be(sim):
    assert "grid.price_unit" in sim.error("run", ten_hours_at_20(sim, "price", "pence"))
    assert sim.run(ten_hours_at_20(sim, "price", "pence", price_unit="p/kWh")).summary["cost"] == pytest.approx(2)
    assert "EUR/MWh" in sim.error("run", ten_hours_at_20(sim, "price", "p", price_unit="EUR"))
