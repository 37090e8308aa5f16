#include "studies/batch/systems.hpp"

#include <algorithm>
#include <array>

#include "studies/batch/programs.hpp"
#include "text/parse.hpp"

namespace joulesim {
namespace {

using Kind = ArrayStatus::Kind;

// A user's SQUEUE_PARTITION, SQUEUE_USERS and the like are filters, which would hide the array.
ProgramOutput ask(const std::vector<std::string>& words) {
  return call_program(words, "/dev/null", "SQUEUE_")
      .value_or(ProgramOutput{false, words.front() + " is not on the PATH"});
}

bool mentions(const ProgramOutput& output, std::string_view text) {
  return output.text.find(text) != std::string::npos;
}

std::optional<std::int64_t> number_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(" \t=", at + key.size()), text.size()));
  return parse_integer(take_until(text, ", \t\r\n"));
}

// The first of the clusters that sbatch is given, if any.
std::string cluster_in(const std::vector<std::string>& command) {
  std::string_view clusters;
  for (std::size_t at = 1; at < command.size(); ++at) {
    const std::string_view word = command[at];
    const bool is_long = word.starts_with("--cluster") && !word.starts_with("--cluster-");
    if (!is_long && !word.starts_with("-M")) continue;
    const std::size_t value = is_long ? std::min(word.find('='), word.size() - 1) + 1 : 2;
    clusters = value == word.size() && at + 1 < command.size() ? command[at + 1] : word.substr(value);
  }
  return std::string(take_until(clusters, ","));
}

std::vector<std::string> on_cluster(const std::string& cluster, std::vector<std::string> words) {
  if (!cluster.empty()) words.insert(words.begin() + 1, {"-M", cluster});
  return words;
}

// MaxArraySize bounds the index, from 0.
std::int64_t slurm_limit(const std::vector<std::string>& submit_command) {
  const std::string config = ask(on_cluster(cluster_in(submit_command), {"scontrol", "show", "config"})).text;
  return std::min(number_after(config, "MaxArraySize").value_or(1001) - 1,
                  number_after(config, "max_array_tasks").value_or(INT64_MAX));
}

ArrayStatus slurm_status(const ArrayId& id) {
  const ProgramOutput queue = ask(on_cluster(
      id.cluster, {"squeue", "--noheader", "--all", "--jobs=" + id.number, "--states=all", "--format=state=%T"}));
  if (!queue.succeeded) return {mentions(queue, "Invalid job id") ? Kind::gone : Kind::unknown, queue.text};
  constexpr std::array<std::string_view, 9> ended{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                                  "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  const auto is_alive = [&](std::string_view line) {
    return line.starts_with("state=") && std::ranges::count(ended, trim(line.substr(6))) == 0;
  };
  return {std::ranges::any_of(split(queue.text, "\n"), is_alive) ? Kind::alive : Kind::gone};
}

// 0 is no limit.
std::int64_t sge_limit(const std::vector<std::string>& /*submit_command*/) {
  const std::int64_t limit = number_after(ask({"qconf", "-sconf"}).text, "max_aj_tasks").value_or(75'000);
  return limit > 0 ? limit : INT64_MAX;
}

ArrayStatus sge_status(const ArrayId& array) {
  const std::string& id = array.number;
  const ProgramOutput queue = ask({"qstat"});
  if (!queue.succeeded) return {Kind::unknown, queue.text};
  bool is_stuck = false;
  for (const std::string_view line : split(queue.text, "\n")) {
    const std::vector<std::string_view> fields = split(line, " ");
    if (fields.size() < 5 || fields[0] != id) continue;
    if (fields[4].find('E') == std::string_view::npos) return {Kind::alive};
    is_stuck = true;
  }
  if (!is_stuck) return {Kind::gone};
  const std::string details = ask({"qstat", "-j", id}).text;
  std::string_view reason = std::string_view(details).substr(std::min(details.find("error reason"), details.size()));
  ask({"qdel", id});
  return {Kind::gone, std::string(take_until(reason, "\n"))};
}

std::int64_t lsf_limit(const std::vector<std::string>& /*submit_command*/) {
  return number_after(ask({"bparams", "-a"}).text, "MAX_JOB_ARRAY_SIZE").value_or(1000);
}

ArrayStatus lsf_status(const ArrayId& id) {
  const ProgramOutput queue = ask({"bjobs", "-noheader", "-o", "stat", id.number});
  if (mentions(queue, "is not found")) return {Kind::gone};
  if (!queue.succeeded) return {Kind::unknown, queue.text};
  const auto is_alive = [](std::string_view state) { return state != "DONE" && state != "EXIT" && state != "ZOMBI"; };
  return {std::ranges::any_of(split(queue.text, " \r\n"), is_alive) ? Kind::alive : Kind::gone};
}

// Each task redirects its own output, since the schedulers would expand characters such as % and $ in a log's path.
constexpr auto systems = std::to_array<BatchSystem>({
    {"slurm", "sbatch",
     "#SBATCH --job-name=joulesim\n#SBATCH --array=1-{}\n#SBATCH --nodes=1\n#SBATCH --output=/dev/null\n",
     "SLURM_ARRAY_TASK_ID", "${SLURM_CPUS_ON_NODE:-${SLURM_CPUS_PER_TASK:-1}}", "Submitted batch job ", slurm_limit,
     slurm_status, "scancel"},
    {"sge", "qsub", "#$ -N joulesim\n#$ -t 1-{}\n#$ -S /bin/sh\n#$ -V\n#$ -o /dev/null\n#$ -j y\n", "SGE_TASK_ID",
     "${NSLOTS:-1}", "Your job-array ", sge_limit, sge_status, "qdel"},
    {"lsf", "bsub", "#BSUB -J \"joulesim[1-{}]\"\n#BSUB -o /dev/null\n", "LSB_JOBINDEX", "${LSB_DJOB_NUMPROC:-1}",
     "Job <", lsf_limit, lsf_status, "bkill"},
});

}  // namespace

std::span<const BatchSystem> batch_systems() { return systems; }

}  // namespace joulesim
