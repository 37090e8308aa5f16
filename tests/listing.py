"""The figures of the example in IBM's manual of bentags, and listings in its layout."""

# GHz, kWh, ENER_VAR, seconds, RUNTIME_VAR, watts: as printed there.
IBM = [
    (2.3, 0.007582, -1.62, 136, -7.48, 200.70),
    (2.2, 0.007859, 1.93, 138, -6.12, 205.03),
    (2.1, 0.007418, -3.75, 140, -3.06, 190.74),
    (2.0, 0.007707, 0.00, 147, 0.00, 188.74),
    (1.9, 0.007308, -5.18, 144, -2.04, 182.70),
    (1.8, 0.007391, -4.09, 148, 0.68, 179.78),
    (1.7, 0.007310, -5.15, 148, 0.68, 177.81),
    (1.6, 0.007303, -5.24, 149, 1.36, 176.45),
    (1.5, 0.007243, -6.01, 150, 2.04, 173.83),
]


def listing(name="long_running_job", user="UserA", rows=IBM):
    head = (
        f"\t\tEnergy Tag Name: {name}\n\t   Job ID: 526\n\t     User: {user}\n\tDefault Frequency: 2.00 GHz\n"
        "\tNode's Energy Use: 0.007707 kWh\n\t\t Runtime: 147 Seconds\n"
        "CPU_FREQ(GHz)   EST_USAGE(kWh)   ENER_VAR(%)  EST_RUNTIME(Sec)  RUNTIME_VAR(%)   POWER(W)\n"
    )
    return head + "".join("{:.2f}   {:.6f}   {:.2f}   {}   {:.2f}   {:.2f}\n".format(*row) for row in rows)


def import_tags(sim, text, database="tags.db"):
    sim.call("bentags", "--db", database, "--import", sim.write("listing.txt", text))
    return database
