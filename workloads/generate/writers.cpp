#include "workloads/generate/writers.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joulesim {
namespace {

constexpr double cpu_share = 0.9;

std::int64_t whole(Duration duration) { return duration / std::chrono::seconds{1}; }
std::int64_t whole(Time time) { return whole(time.time_since_epoch()); }
std::int64_t cpu_seconds(const SyntheticJob& job) {
  return std::llround(to_seconds(job.needs.runtime) * job.needs.cores * cpu_share);
}
std::int64_t megabytes(const SyntheticJob& job) {
  return (job.needs.memory.value + mebibyte.value - 1) / mebibyte.value;
}
bool has_tag(const SyntheticJob& job) { return job.kind->energy_policy != EnergyPolicy::none; }
std::string host_name(HostId host) { return fmt::format("node{:02}", host.value + 1); }

std::string unless_zero(std::int64_t number, std::string_view none = "") {
  return number > 0 ? std::to_string(number) : std::string(none);
}
std::string only_if(bool condition, std::string text) { return condition ? std::move(text) : ""; }
std::string in_quotes(const std::string& text) { return only_if(!text.empty(), '"' + text + '"'); }

constexpr std::string_view table_header =
    "id,task,submit,start,runtime,limit,cores,hosts,gpus,memory,user,queue,name,exit_status,energy_tag,energy_policy,"
    "affinity,gpu\n";

std::string table_row(const SyntheticJob& job) {
  const JobNeeds& needs = job.needs;
  const JobKind& kind = *job.kind;
  return fmt::format(
      "{},{},{},{},{},{},{},{},{},{},user{},{},{},{},{},{},{}\n", job.id, unless_zero(job.task), whole(job.submit),
      only_if(job.start != never, std::to_string(whole(job.start))), whole(needs.runtime),
      unless_zero(whole(needs.limit)), needs.cores, only_if(needs.one_host, "1"), unless_zero(needs.gpus),
      only_if(megabytes(job) > 0, fmt::format("{}M", megabytes(job) * needs.cores)), job.user, kind.queue, kind.name,
      job.failed ? 1 : 0, has_tag(job) ? fmt::format("{},{}", kind.name, to_text(kind.energy_policy)) : ",",
      in_quotes(kind.affinity), in_quotes(kind.gpu));
}

std::string swf_header(const TraceModel& model, std::size_t jobs) {
  return fmt::format(
      "; Version: 2.2\n; MaxJobs: {0}\n; MaxRecords: {0}\n; UnixStartTime: {1}\n; TimeZoneString: UTC\n"
      "; MaxNodes: {2}\n; MaxProcs: {3}\n",
      jobs, whole(model.start), model.hosts, std::int64_t{model.hosts} * model.cores);
}

// A kind is an executable. A queue has the number of its first kind.
std::string swf_row(const TraceModel& model, const SyntheticJob& job, std::int64_t number) {
  const JobNeeds& needs = job.needs;
  const auto queue = std::ranges::find(model.kinds, job.kind->queue, &JobKind::queue) - model.kinds.begin();
  return fmt::format("{0} {1} {2} {3} {4} -1 -1 {4} {5} {6} {7} {8} {8} {9} {10} -1 -1 -1\n", number,
                     whole(job.submit - model.start), job.start != never ? whole(job.start - job.submit) : -1,
                     whole(needs.runtime), needs.cores, unless_zero(whole(needs.limit), "-1"),
                     unless_zero(1024 * megabytes(job), "-1"), job.failed ? 0 : 1, job.user,
                     job.kind - model.kinds.data() + 1, queue + 1);
}

std::string sge_row(const SyntheticJob& job) {
  const JobNeeds& needs = job.needs;
  std::vector<std::string> resources;
  if (needs.gpus > 0) resources.push_back(fmt::format("gpu={}", needs.gpus));
  if (needs.limit > Duration{}) resources.push_back(fmt::format("h_rt={}", whole(needs.limit)));
  if (megabytes(job) > 0) resources.push_back(fmt::format("h_vmem={}M", megabytes(job)));
  const std::string_view shared = needs.one_host ? "smp" : "mpi";
  const std::string category = only_if(!resources.empty(), fmt::format("-l {}", fmt::join(resources, ","))) +
                               only_if(needs.cores > 1, fmt::format(" -pe {} {}", shared, needs.cores));
  return fmt::format(
      "{0}.q:{1}:synthetic:user{2}:{3}:{4}:sge:0:{5}:{6}:{7}:0:{8}:{9}:{10}:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:"
      "synthetic:defaultdepartment:{11}:{12}:{13}:{10}:0:0:{14}:0:NONE:{15}:0:0\n",
      job.kind->queue, host_name(job.stays.front().hosts.first), job.user, job.kind->name, job.id, whole(job.submit),
      whole(job.start), whole(job.end()), job.failed ? 1 : 0, whole(needs.runtime), cpu_seconds(job),
      needs.cores > 1 ? shared : "NONE", needs.cores, job.task, category.empty() ? "NONE" : category,
      needs.memory.value * needs.cores / 2);
}

// With their number first.
std::string lsf_hosts(const SyntheticJob& job) {
  std::vector<std::string> hosts;
  for (const auto& [range, cores] : job.stays) {
    for (const HostId host : range)
      hosts.push_back(in_quotes(only_if(cores > 1, fmt::format("{}*", cores)) + host_name(host)));
  }
  return fmt::format("{} {}", hosts.size(), fmt::join(hosts, " "));
}

// As LSF 9.1 writes it, in which a quote is doubled.
std::string lsf_row(const SyntheticJob& job) {
  const JobNeeds& needs = job.needs;
  const JobKind& kind = *job.kind;
  const std::string requirement = fmt::format("rusage[mem={}/task{}]{}{}", megabytes(job),
                                              only_if(needs.gpus > 0, fmt::format(":ngpus_physical={}", needs.gpus)),
                                              only_if(needs.one_host, " span[hosts=1]"),
                                              only_if(!kind.affinity.empty(), " affinity[" + kind.affinity + "]"));
  const std::string command =
      only_if(has_tag(job), fmt::format(R"x(#BSUB -a ""eas({},{})"";)x", kind.name, to_text(kind.energy_policy))) +
      only_if(!kind.gpu.empty(), fmt::format(R"(#BSUB -gpu ""{}"";)", kind.gpu)) + "./" + kind.name;
  return fmt::format(
      R"("JOB_FINISH" "9.11" {0} {1} {2} 0 {3} {4} 0 0 {5} "user{6}" "{7}" "{8}" "" "" "login" "" "" "" "" "" 0 {9} )"
      R"({10} 1 "{11}" "{12}" {13} 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 "" "synthetic" {14} {3} "" "" {15} {16} 0 )"
      R"("" "" "" "" 0 "" 0 "" -1 "/user{6}" "" "" "" -1 "" "" 0 "" 0 "" "" 0 )"
      R"(0 {17} 0 0 "{8}" "" -1 "" -1 0 "" 0 0 "" {18} "" 0 "")"
      "\n",
      whole(job.end()), job.id, 5000 + job.user, needs.cores, whole(job.submit), whole(job.start), job.user, kind.queue,
      requirement, lsf_hosts(job), job.failed ? 32 : 64, kind.name, command, cpu_seconds(job), job.failed ? 256 : 0,
      job.task, needs.memory.value * needs.cores / 2048, unless_zero(whole(needs.limit), "-1"), whole(needs.runtime));
}

}  // namespace

std::vector<std::string> left_out_by(TraceFormat format, const std::vector<SyntheticJob>& jobs) {
  std::vector<std::string> names;
  const auto note = [&](const char* name, const auto& has_it) {
    if (std::ranges::any_of(jobs, has_it)) names.emplace_back(name);
  };
  if (format == TraceFormat::swf) {
    note("arrays", [](const SyntheticJob& job) { return job.task > 0; });
    note("GPUs", [](const SyntheticJob& job) { return job.needs.gpus > 0; });
    note("the need of one host", [](const SyntheticJob& job) { return job.needs.one_host && job.needs.cores > 1; });
  }
  if (format == TraceFormat::swf || format == TraceFormat::sge) {
    note("energy tags", has_tag);
    note("LSF's request strings",
         [](const SyntheticJob& job) { return !job.kind->affinity.empty() || !job.kind->gpu.empty(); });
  }
  return names;
}

void write_trace(TraceFormat format, const TraceModel& model, std::vector<SyntheticJob> jobs,
                 const std::function<void(std::string_view)>& sink) {
  sink(fmt::format("{}{} No real cluster, user or job is in it.\n", format == TraceFormat::swf ? ';' : '#',
                   synthetic_notice));
  if (format == TraceFormat::table) sink(table_header);
  if (format == TraceFormat::swf) sink(swf_header(model, jobs.size()));
  if (format >= TraceFormat::sge) std::ranges::stable_sort(jobs, {}, &SyntheticJob::end);
  for (std::int64_t number = 0; const SyntheticJob& job : jobs) {
    switch (format) {
      case TraceFormat::table: sink(table_row(job)); break;
      case TraceFormat::swf: sink(swf_row(model, job, ++number)); break;
      case TraceFormat::sge: sink(sge_row(job)); break;
      case TraceFormat::lsf: sink(lsf_row(job)); break;
    }
  }
}

}  // namespace joulesim
