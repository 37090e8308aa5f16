#include "results/results_file.hpp"

#include "models/text/strings.hpp"
#include "models/version.hpp"
#include "results/hdf5/writer.hpp"
#include "results/site_figures.hpp"
#include "results/tags/tags_table.hpp"

namespace joulesim {
namespace {

using hdf5::Table;
using Row = std::size_t;

double seconds_or_nan(Time time) { return time == never ? no_figure : to_seconds(time); }
std::int32_t row_number(std::uint32_t row) { return static_cast<std::int32_t>(row); }

Table summary_table(const Result& result) {
  Table table(1);
  for (const Metric& metric : metrics_of(result)) {
    std::visit([&](auto value) { table.column(metric.name, [value](Row) { return value; }); }, metric.value);
  }
  return table;
}

void add_tag_columns(const Result& result, Table& table) {
  const JobList& jobs = result.workload.jobs;
  const auto expected = [&](Row row) {
    return result.tags ? result.tags->jobs[JobId{row}] : TagRecords::Expectation{};
  };
  table.column("energy_tag", [&](Row row) { return std::string_view(jobs.tag_keys[jobs[JobId{row}].tag]); })
      .column("predicted_runtime_s", [=](Row row) { return expected(row).seconds; })
      .column("predicted_energy_j", [=](Row row) { return expected(row).energy.value; });
}

void add_inside_columns(const Result& result, Table& table) {
  if (result.cluster.counts_gpus()) {
    table.column("energy_gpu_j", [&](Row row) { return result.records.gpus.jobs[JobId{row}].value; });
  }
  if (!result.contention) return;
  const ContentionRecords& lost = *result.contention;
  table.column("contention_s", [&](Row row) { return lost[JobId{row}].total(); })
      .column("contention_memory_s", [&](Row row) { return lost[JobId{row}].memory; })
      .column("contention_gpu_s", [&](Row row) { return lost[JobId{row}].gpu; })
      .column("contention_network_s", [&](Row row) { return lost[JobId{row}].network; });
}

void add_site_columns(const Result& result, Table& table) {
  const UpsetRecords& upsets = result.records.upsets;
  if (!upsets.boot_waits.empty())
    table.column("boot_wait_s", [&](Row row) { return to_seconds(upsets.boot_waits[JobId{row}]); });
  if (!may_waste(result)) return;
  table.column("attempts", [&](Row row) { return std::int32_t{result.records.jobs[JobId{row}].attempts}; })
      .column("energy_wasted_j", [&](Row row) { return upsets.wasted.empty() ? 0 : upsets.wasted[JobId{row}].value; });
}

template <class GetShare>
void add_bill_columns(const Bill& bill, Table& table, GetShare share) {
  if (bill.has_cost) table.column("cost", [=](Row row) { return share(row).cost; });
  if (bill.has_carbon) table.column("carbon_kg", [=](Row row) { return share(row).carbon_kg; });
}

Table months_table(const Bill& bill) {
  const std::vector<Bill::Month>& rows = bill.months;
  Table table(rows.size());
  table.column("month", [&](Row row) { return std::string_view(rows[row].name); })
      .column("energy_facility_j", [&](Row row) { return rows[row].energy.value; })
      .column("power_peak_facility_w", [&](Row row) { return rows[row].peak.value; });
  add_bill_columns(bill, table, [&](Row row) {
    return Bill::Share{rows[row].use.cost + rows[row].demand_cost, rows[row].use.carbon_kg};
  });
  if (bill.has_cost) table.column("cost_demand", [&](Row row) { return rows[row].demand_cost; });
  return table;
}

// The highest within the bin, which the mean power can only exceed if the cap was exceeded.
double cap_during(const CapSchedule& schedule, const SeriesRecord& bin) {
  Watts cap;
  for (Time time = bin.time; time < bin.time + bin.duration; time = schedule.at(time).until)
    cap = std::max(cap, schedule.at(time).cap);
  return cap == no_cap ? no_figure : cap.value;
}

Table jobs_table(const Result& result) {
  const JobList& jobs = result.workload.jobs;
  const auto job = [&](Row row) -> const Job& { return jobs[JobId{row}]; };
  const auto request = [&](Row row) -> const Request& { return jobs.request(JobId{row}); };
  const auto recorded = [&](Row row) -> const Recorded& { return result.workload.recorded[JobId{row}]; };
  const auto record = [&](Row row) -> const JobRecord& { return result.records.jobs[JobId{row}]; };
  const auto owner = [&](Name Owner::* field) {
    return [&jobs, field](Row row) { return jobs.names[jobs.owner(JobId{row}).*field]; };
  };
  // A job that never ran counts with the hosts that it asked for.
  const auto hosts = [=](Row row) {
    const std::int64_t used = record(row).hosts;
    return used > 0 ? used : std::max<std::int64_t>(request(row).hosts, 1);
  };
  const auto memory = [=](Row row) {
    return static_cast<double>(request(row).memory_per_core.value) * request(row).cores +
           static_cast<double>(request(row).memory_per_host.value) * static_cast<double>(hosts(row));
  };

  Table table(jobs.all.size());
  table.column("id", [=](Row row) { return job(row).id; })
      .column("task", [=](Row row) { return job(row).task; })
      .column("name", [=, &jobs](Row row) { return jobs.names[job(row).name]; })
      .column("user", owner(&Owner::user))
      .column("group", owner(&Owner::group))
      .column("project", owner(&Owner::project))
      .column("account", owner(&Owner::account))
      .column("department", owner(&Owner::department))
      .column("qos", owner(&Owner::qos))
      .column("queue",
              [=, &jobs](Row row) {
                return record(row).queue != Name{} ? jobs.names[record(row).queue] : owner(&Owner::queue)(row);
              })
      .column("state", [=](Row row) { return to_text(record(row).state); })
      .column("reason", [=, &result](Row row) { return result.records.reasons[record(row).reason]; })
      .column("submit_s", [=](Row row) { return to_seconds(job(row).submit); })
      .column("start_s", [=](Row row) { return seconds_or_nan(record(row).start); })
      .column("end_s", [=](Row row) { return seconds_or_nan(record(row).end); })
      .column("limit_s", [=](Row row) { return to_seconds(record(row).limit); })
      .column("has_limit", [=](Row row) -> std::int8_t { return job(row).limit_source == LimitSource::job ? 1 : 0; })
      .column("recorded_start_s", [=](Row row) { return seconds_or_nan(recorded(row).start); })
      .column("recorded_runtime_s", [=](Row row) { return to_seconds(recorded(row).runtime); })
      .column("exit_status", [=](Row row) { return recorded(row).exit_status; })
      .column("cores", [&](Row row) { return result.records.cores_of(JobId{row}, jobs); })
      .column("gpus",
              [=](Row row) {
                return static_cast<std::int32_t>(std::min<std::int64_t>(request(row).gpus_on(hosts(row)), INT32_MAX));
              })
      .column("memory_bytes", memory)
      .column("application",
              [=, &result](Row row) { return std::string_view(result.applications[recorded(row).application].name); })
      .column("ghz", [=](Row row) { return record(row).attempts > 0 ? record(row).mean_khz / 1e6 : no_figure; })
      .column("energy_j", [=](Row row) { return record(row).energy.value; });
  if (result.summary.jobs_carried > 0)
    table.column("carried", [=](Row row) { return static_cast<std::int8_t>(job(row).carried); });
  if (std::ranges::any_of(jobs.owners, [](const Owner& any) { return any.pe != Name{}; }))
    table.column("pe", owner(&Owner::pe));
  if (std::ranges::any_of(result.workload.recorded, [](const Recorded& any) { return any.energy > Joules{}; })) {
    table.column("recorded_energy_j",
                 [=](Row row) { return recorded(row).energy > Joules{} ? recorded(row).energy.value : no_figure; });
  }
  add_tag_columns(result, table);
  add_inside_columns(result, table);
  add_site_columns(result, table);
  if (result.bill) add_bill_columns(*result.bill, table, [&](Row row) { return result.bill->jobs[JobId{row}]; });
  return table;
}

Table allocations_table(const std::vector<AllocationRecord>& rows) {
  Table table(rows.size());
  table.column("job", [&](Row row) { return row_number(rows[row].job.value); })
      .column("first_host", [&](Row row) { return row_number(rows[row].hosts.first.value); })
      .column("host_count", [&](Row row) { return row_number(rows[row].hosts.size()); })
      .column("cores", [&](Row row) { return rows[row].cores; })
      .column("attempt", [&](Row row) { return rows[row].attempt; });
  return table;
}

Table bindings_table(const BindingRecords& bindings) {
  const std::vector<BindingRecord>& rows = bindings.rows;
  const auto text = [&](Name BindingRecord::* field) {
    return [&bindings, field](Row row) { return bindings.texts[bindings.rows[row].*field]; };
  };
  Table table(rows.size());
  table.column("job", [&](Row row) { return row_number(rows[row].job.value); })
      .column("host", [&](Row row) { return row_number(rows[row].host.value); })
      .column("attempt", [&](Row row) { return rows[row].attempt; })
      .column("cores", text(&BindingRecord::cores))
      .column("cores_held", text(&BindingRecord::cores_held))
      .column("cpuset", text(&BindingRecord::cpuset))
      .column("sockets", text(&BindingRecord::sockets))
      .column("numa_nodes", text(&BindingRecord::numa_nodes))
      .column("memory_bytes", text(&BindingRecord::memory))
      .column("gpus", text(&BindingRecord::gpus))
      .column("mig", text(&BindingRecord::mig));
  return table;
}

Table hosts_table(const Result& result) {
  const Cluster& cluster = result.cluster;
  const auto pool = [&](Row row) -> const Pool& { return cluster.pool(cluster.pool_of(HostId{row})); };
  Table table(cluster.hosts().size());
  table.column("name", [&](Row row) { return cluster.host_name(HostId{row}); })
      .column("pool", [=](Row row) { return std::string_view(pool(row).name); })
      .column("cores", [=](Row row) { return pool(row).cores; })
      .column("sockets", [=](Row row) { return pool(row).sockets; })
      .column("numa_nodes", [=](Row row) { return pool(row).numa_nodes; })
      .column("gpus", [=](Row row) { return pool(row).gpus.value_or(0); })
      .column("memory_bytes",
              [=](Row row) {
                const std::optional<Bytes>& memory = pool(row).memory;
                return memory ? static_cast<double>(memory->value) : no_figure;
              })
      .column("energy_j", [&](Row row) { return result.records.host_energy[HostId{row}].value; })
      .column("threads", [=](Row row) { return pool(row).threads; });
  if (const auto& network = cluster.network()) {
    table.column("switch", [&](Row row) { return row_number(network->switch_of[HostId{row}].value); });
  }
  return table;
}

Table host_states_table(const Result& result) {
  const std::vector<HostStateRecord>& rows = result.records.host_states;
  const auto status = [&](Row row) {
    const bool in_cloud = result.cluster.pool(result.cluster.pool_of(rows[row].hosts.first)).cloud.has_value();
    return status_of({.mode = rows[row].mode, .closures = rows[row].closures}, in_cloud);
  };
  Table table(rows.size());
  table.column("time_s", [&](Row row) { return to_seconds(rows[row].time); })
      .column("first_host", [&](Row row) { return row_number(rows[row].hosts.first.value); })
      .column("host_count", [&](Row row) { return row_number(rows[row].hosts.size()); })
      .column("power_state", [&](Row row) { return to_text(rows[row].power_state); })
      .column("status", status)
      .column("power_w", [&](Row row) { return rows[row].power.value; });
  return table;
}

Table series_table(const Result& result) {
  const std::vector<SeriesRecord>& rows = result.records.series;
  Table table(rows.size());
  table.column("time_s", [&](Row row) { return to_seconds(rows[row].time); })
      .column("duration_s", [&](Row row) { return to_seconds(rows[row].duration); })
      .column("power_w", [&](Row row) { return rows[row].power.value; })
      .column("cores_busy", [&](Row row) { return rows[row].cores_busy; })
      .column("jobs_running", [&](Row row) { return rows[row].jobs_running; })
      .column("jobs_pending", [&](Row row) { return rows[row].jobs_pending; })
      .column("hosts_awake", [&](Row row) { return rows[row].hosts_awake; })
      .column("hosts_asleep", [&](Row row) { return rows[row].hosts_asleep; });
  if (result.cap) table.column("cap_w", [&](Row row) { return cap_during(result.cap->schedule, rows[row]); });
  return table;
}

Table afterwards_table(const std::vector<RestRecord>& rows) {
  Table table(rows.size());
  table.column("after_s", [&](Row row) { return to_seconds(rows[row].after); })
      .column("idle_w", [&](Row row) { return rows[row].idle.value; })
      .column("sleep_w", [&](Row row) { return rows[row].sleep.value; })
      .column("transition_w", [&](Row row) { return rows[row].transition.value; })
      .column("cost_per_j", [&](Row row) { return rows[row].cost; })
      .column("carbon_kg_per_j", [&](Row row) { return rows[row].carbon_kg; });
  return table;
}

Table users_table(const Result& result) {
  const std::vector<UserSummary>& rows = result.summary.users;
  const Names& names = result.workload.jobs.names;
  Table table(rows.size());
  table.column("user", [&](Row row) { return names[rows[row].user]; })
      .column("jobs", [&](Row row) { return rows[row].jobs; })
      .column("core_seconds", [&](Row row) { return rows[row].core_seconds; })
      .column("energy_j", [&](Row row) { return rows[row].energy.value; })
      .column("wait_mean_s", [&](Row row) { return rows[row].waits.mean; })
      .column("wait_p95_s", [&](Row row) { return rows[row].waits.p95; })
      .column("wait_max_s", [&](Row row) { return rows[row].waits.max; })
      .column("recorded_wait_mean_s", [&](Row row) { return rows[row].waits.recorded_mean; });
  if (result.bill) add_bill_columns(*result.bill, table, [&](Row row) { return rows[row].bill; });
  return table;
}

Table usage_table(const UsageRecords& usage) {
  const std::vector<UsageRow>& rows = usage.rows;
  Table table(rows.size());
  table.column("time_s", [&](Row row) { return to_seconds(rows[row].time); })
      .column("duration_s", [&](Row row) { return to_seconds(rows[row].duration); })
      .column("name", [&](Row row) { return std::string_view(usage.names[rows[row].party]); })
      .column("core_seconds", [&](Row row) { return rows[row].core_seconds; })
      .column("energy_j", [&](Row row) { return rows[row].energy.value; })
      .column("share", [&](Row row) { return rows[row].share; })
      .column("target", [&](Row row) { return rows[row].target; })
      .column("entitlement", [&](Row row) { return rows[row].entitlement; });
  return table;
}

Table inputs_table(const std::vector<InputRecord>& rows) {
  Table table(rows.size());
  table.column("path", [&](Row row) { return to_utf8(rows[row].path); })
      .column("format", [&](Row row) { return rows[row].format; })
      .column("size_bytes", [&](Row row) { return rows[row].size.value; })
      .column("hash", [&](Row row) { return rows[row].hash; });
  return table;
}

Table text_table(const std::vector<std::string>& rows) {
  Table table(rows.size());
  table.column("text", [&](Row row) { return to_utf8(rows[row]); });
  return table;
}

void write_tables(const Result& result, hdf5::Writer& out) {
  write_provenance(result.inputs, result.notes, result.scenario, out);
  out.attribute("timezone", result.zone.name());
  out.table("summary", summary_table(result));
  out.table("jobs", jobs_table(result));
  out.table("allocations", allocations_table(result.records.allocations));
  if (result.bindings) out.table("bindings", bindings_table(*result.bindings));
  out.table("hosts", hosts_table(result));
  out.table("host_states", host_states_table(result));
  out.table("series", series_table(result));
  out.table("afterwards", afterwards_table(result.records.afterwards));
  out.table("users", users_table(result));
  out.table("usage", usage_table(result.usage));
  const TagRecords no_tags;
  out.table("tags", tags_table(result.tags ? *result.tags : no_tags));
  if (result.bill) out.table("months", months_table(*result.bill));
}

}  // namespace

void write_provenance(const std::vector<InputRecord>& inputs, const Notes& notes, const std::string& scenario,
                      hdf5::Writer& out) {
  out.attribute("format_version", results_format_version);
  out.attribute("joulesim_version", version());
  out.attribute("watts_assumed", notes.watts_assumed ? 1 : 0);
  out.table("inputs", inputs_table(inputs));
  out.table("assumptions", text_table(notes.assumptions));
  out.table("caveats", text_table(notes.caveats));
  out.table("warnings", text_table(notes.warnings));
  out.text("scenario", scenario);
}

void write_results(const Result& result, const OutputFile& file) {
  file.write([&](const std::string& path) {
    hdf5::Writer out(path);
    write_tables(result, out);
    out.close();
  });
}

std::string results_image(const Result& result) {
  hdf5::Writer out;
  write_tables(result, out);
  return out.image();
}

}  // namespace joulesim
