# %% [markdown]
# From a trace to a plot: what does running slower save, and what does it cost in waiting?
# Run it from this folder with `python3 study.py`, or cell by cell in a notebook. It writes study.png.

# %% The week as it is: a trace of LSF jobs, and its hosts.
import joulesim
import matplotlib.pyplot as plt

site = "../lsf.toml"
today = joulesim.run(site)
print(today.jobs.groupby("user")["energy_j"].sum().nlargest(3) / 3.6e6)  # Who uses the most kWh?


# %% An idea: slow jobs down only while the cluster has room to spare.
@joulesim.frequency
def when_quiet(job: joulesim.Job, pool: joulesim.Pool, cluster: joulesim.Cluster, *, free: float = 0.5) -> float:
    """2 GHz, if that share of the cores is free."""
    return 2.0 if cluster.free_cores >= free * cluster.cores else pool.default_ghz


# %% Is the change more than noise?
print(joulesim.compare(site, variants={"frequency.policy": when_quiet}, replicas=10))

# %% How much room is enough? Each point is the mean of five replicas.
shares = [0, 0.25, 0.5, 0.75, 1]
runs = joulesim.sweep(site, {"frequency.free": shares}, set={"frequency.policy": when_quiet}, replicas=5)
means = runs.groupby("frequency.free")[["energy_j", "wait_mean_s"]].mean()

plt.plot(means.wait_mean_s / 60, means.energy_j / 3.6e6, "o-", label="when_quiet")
for free, point in means.iterrows():
    plt.annotate(f" {free:.0%} free", (point.wait_mean_s / 60, point.energy_j / 3.6e6))
plt.plot(today.summary["wait_mean_s"] / 60, today.summary["energy_j"] / 3.6e6, "s", label="today")
plt.xlabel("Mean wait (min)")
plt.ylabel("Energy (kWh)")
plt.margins(0.15)
plt.legend()
plt.savefig("study.png")
