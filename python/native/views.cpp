// What a Python policy sees: jobs, hosts, pools and the cluster. Times are Unix seconds.
#include <fmt/core.h>

#include "python/native/native.hpp"

namespace joulesim::python {
namespace {

template <class IdType>
py::class_<View<IdType>> view_class(py::module_& module, const char* name, const char* help) {
  using Own = View<IdType>;
  return py::class_<Own>(module, name, help)
      .def(
          "__eq__", [](const Own& a, const Own& b) { return a.id == b.id; }, py::is_operator())
      .def("__hash__", [](const Own& view) { return view.id.value; })
      .def_property_readonly(
          "index", [](const Own& view) { return view.id.value; }, "Its index in the list of its kind, from 0.");
}

template <class IdType>
std::vector<View<IdType>> views_of(const StateLoan& state, IdRange<IdType> ids) {
  std::vector<View<IdType>> views;
  views.reserve(ids.size());
  for (const IdType id : ids) views.push_back({state, id});
  return views;
}

const Job& job_of(const JobView& job) { return job.state->jobs[job.id]; }
const Request& request_of(const JobView& job) { return job.state->jobs.request(job.id); }
const Pool& pool_of(const PoolView& pool) { return pool.state->cluster.pool(pool.id); }

py::object prediction(const JobView& job, const PoolView& pool) {
  const Curve* curve = job.state->tags.predicted_curve(job_of(job).tag, pool.id);
  if (curve == nullptr) return py::none();
  py::dict rows;
  for (const Curve::Point& point : curve->points)
    rows[py::float_(to_ghz(point.frequency))] = py::make_tuple(point.time, point.energy);
  return rows;
}

void bind_job(py::class_<JobView> job) {
  const auto add = [&](const char* name, auto get, const char* help) { job.def_property_readonly(name, get, help); };
  add("id", [](const JobView& own) { return job_of(own).id; }, "The site's number.");
  add("task", [](const JobView& own) { return job_of(own).task; }, "The array index, or 0.");
  add("name", [](const JobView& own) { return own.state->jobs.names[job_of(own).name]; }, "");
  add("submit", [](const JobView& own) { return to_seconds(own.state->submitted(own.id)); }, "In Unix seconds.");
  add("limit", [](const JobView& own) { return to_seconds(job_of(own).limit); }, "In seconds.");
  add(
      "estimate", [](const JobView& own) { return to_seconds(own.state->estimate(own.id)); },
      "The seconds that the scheduler expects it to run.");
  add("memory_per_core", [](const JobView& own) { return request_of(own).memory_per_core.value; }, "In bytes.");
  add("memory_per_host", [](const JobView& own) { return request_of(own).memory_per_host.value; }, "In bytes.");
  add("exclusive", [](const JobView& own) { return request_of(own).exclusive; }, "True if it shares no host.");
  add("ghz", [](const JobView& own) { return to_ghz(request_of(own).frequency); }, "What it asks for, or 0.");
  for (const auto& [name, member] :
       {std::pair{"cores", &Request::cores}, {"gpus", &Request::gpus}, {"priority", &Request::priority}}) {
    add(name, [field = member](const JobView& own) { return request_of(own).*field; }, "As requested.");
  }
  for (const auto& [name, member] : {std::pair{"user", &Owner::user},
                                     {"group", &Owner::group},
                                     {"project", &Owner::project},
                                     {"account", &Owner::account},
                                     {"queue", &Owner::queue}}) {
    add(
        name,
        [field = member](const JobView& own) { return own.state->jobs.names[own.state->jobs.owner(own.id).*field]; },
        "Empty if the trace has none.");
  }
  job.def("prediction", prediction, py::arg("pool"),
          "By its energy tag: {GHz: (time, energy)}, relative to the pool's default. None without a tag.");
  job.def("__repr__", [](const JobView& own) { return fmt::format("<Job {}>", job_of(own).id); });
}

void bind_pool(py::class_<PoolView> pool) {
  const auto add = [&](const char* name, auto get, const char* help) { pool.def_property_readonly(name, get, help); };
  add("name", [](const PoolView& own) { return pool_of(own).name; }, "");
  add("cores", [](const PoolView& own) { return pool_of(own).cores; }, "Of one host.");
  add("speed", [](const PoolView& own) { return pool_of(own).speed; }, "Relative to the hosts of the trace.");
  add("idle_watts", [](const PoolView& own) { return pool_of(own).idle.value; }, "Of one host.");
  add("default_ghz", [](const PoolView& own) { return to_ghz(pool_of(own).default_frequency); }, "");
  add("hosts", [](const PoolView& own) { return views_of(own.state, own.state->cluster.hosts(own.id)); }, "");
  add(
      "frequencies",
      [](const PoolView& own) {
        std::map<double, double> watts;
        for (const PState& pstate : pool_of(own).pstates) watts[to_ghz(pstate.frequency)] = pstate.busy.value;
        return watts;
      },
      "{GHz: the watts of a fully busy host}, lowest first.");
  add(
      "sleep_states",
      [](const PoolView& own) {
        std::map<std::string, double> watts;
        for (const SleepState& state : pool_of(own).sleep_states) watts[state.name] = state.power.value;
        return watts;
      },
      "{name: watts}.");
  pool.def("__repr__", [](const PoolView& own) { return fmt::format("<Pool {}>", pool_of(own).name); });
}

void bind_host(py::class_<HostView> host) {
  const auto add = [&](const char* name, auto get, const char* help) { host.def_property_readonly(name, get, help); };
  add("name", [](const HostView& own) { return own.state->cluster.host_name(own.id); }, "");
  add("pool", [](const HostView& own) { return PoolView{own.state, own.state->cluster.pool_of(own.id)}; }, "");
  add("free_cores", [](const HostView& own) { return own.state->free_resources.free(own.id).cores; }, "");
  add("free_gpus", [](const HostView& own) { return own.state->free_resources.free(own.id).gpus; }, "Whole ones.");
  add(
      "free_memory", [](const HostView& own) { return own.state->free_resources.free(own.id).memory.value; },
      "In bytes.");
  add(
      "power_state", [](const HostView& own) { return to_text(own.state->hosts[own.id].power_state); },
      "on, suspending, suspend, off, resuming or restarting.");
  host.def("__repr__",
           [](const HostView& own) { return fmt::format("<Host {}>", own.state->cluster.host_name(own.id)); });
}

void bind_placed(py::class_<Placed> run) {
  const auto add = [&](const char* name, auto get, const char* help) { run.def_property_readonly(name, get, help); };
  add("job", [](const Placed& own) { return own.job; }, "");
  add("start", [](const Placed& own) { return to_seconds(own.start); }, "When its hosts are up.");
  add("expected_end", [](const Placed& own) { return to_seconds(own.expected_end); }, "By its estimate.");
  add("cores", [](const Placed& own) { return cores_held(own.allocation); }, "All that it keeps from other jobs.");
  add(
      "hosts",
      [](const Placed& own) {
        py::dict cores;
        for (const AllocationChunk& chunk : own.allocation) {
          for (const HostId host : chunk.hosts) cores[py::cast(HostView{own.job.state, host})] = chunk.cores;
        }
        return cores;
      },
      "{host: cores}.");
}

void bind_cluster(py::class_<ClusterView> cluster) {
  const auto add = [&](const char* name, auto get, const char* help) {
    cluster.def_property_readonly(name, get, help);
  };
  add("now", [](const ClusterView& own) { return to_seconds(own.state->now); }, "In Unix seconds.");
  add(
      "hour",
      [](const ClusterView& own) {
        const Time local = own.state->now + own.state->zone.offset_at(own.state->now).ahead;
        return to_seconds(local - std::chrono::floor<std::chrono::days>(local)) / 3600;
      },
      "The time of day in the scenario's time zone, from 0 to under 24.");
  add("seed", [](const ClusterView& own) { return own.state->seed; }, "The run's, for a policy's random numbers.");
  add("cores", [](const ClusterView& own) { return own.state->cluster.cores(); }, "");
  add(
      "free_cores", [](const ClusterView& own) { return own.state->free_resources.free_cores(); },
      "On open hosts, also those that would have to wake.");
  add("pools", [](const ClusterView& own) { return views_of(own.state, own.state->cluster.pools().ids()); }, "");
  add("hosts", [](const ClusterView& own) { return views_of(own.state, own.state->cluster.hosts()); }, "");
  add(
      "running",
      [](const ClusterView& own) {
        std::vector<Placed> runs;
        own.state->running.for_each([&](const RunningJob& run) { runs.push_back(placed(own.state, run)); });
        std::ranges::sort(runs, {}, [](const Placed& run) { return std::pair(run.expected_end, run.job.id); });
        return runs;
      },
      "By expected end.");
}

}  // namespace

void bind_views(py::module_& module) {
  const auto job = view_class<JobId>(module, "Job", "What a scheduler may know of a job: not its true run time.");
  const auto pool = view_class<PoolId>(module, "Pool", "Equal hosts.");
  const auto host = view_class<HostId>(module, "Host", "One host, as it is now.");
  bind_job(job);
  bind_pool(pool);
  bind_host(host);
  bind_placed({module, "Run", "A job on its hosts: as it runs, or as it would if it started now."});
  bind_cluster({module, "Cluster", "The simulated cluster, as it is now."});
}

}  // namespace joulesim::python
