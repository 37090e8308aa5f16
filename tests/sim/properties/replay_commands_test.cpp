// Every command that replays a run, at random instants of sites with any features at once.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/program.hpp"
#include "studies/library.hpp"
#include "tests/sim/properties/draws.hpp"
#include "tests/sim/properties/random_site.hpp"

namespace joulesim::random_site {
namespace {

// Runs a command, which must succeed, and returns its standard output.
std::string output_of(std::vector<std::string> words) {
  words.insert(words.begin(), "joulesim");
  std::vector<char*> argv(words.size());
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const cli::Exit status = cli::run_program(argv);
  RC_LOG() << words[1] << ": " << testing::internal::GetCapturedStderr();
  std::string output = testing::internal::GetCapturedStdout();
  RC_ASSERT(status == cli::Exit::success);
  return output;
}

// A job that is running by the results is on `tickets`' list, and one that is over is not.
void require_listed_as_run(const Result& result, Time at, const nlohmann::json& tickets) {
  std::set<std::int64_t> listed;
  for (const auto& row : tickets.at("qstat")) listed.insert(row.at("id").get<std::int64_t>());
  for (const JobId job : result.workload.jobs.all.ids()) {
    const JobRecord& record = result.records.jobs[job];
    if (record.start <= at) RC_ASSERT(listed.contains(result.workload.jobs[job].id) == (at < record.end));
  }
}

TEST(AllFeatures, EveryReplayCommandWorksAtAnyInstant) {
  for_many_cases(300, [] {
    const Site site = draw_site();
    const Folder folder;
    const std::string scenario = write(site, {}, folder);
    const Result result = run(scenario);
    const std::chrono::seconds after{draw(0, static_cast<int>(to_seconds(result.summary.makespan)))};
    const std::string at = fmt::format("+{}", after.count());
    RC_LOG() << "at " << at << '\n';
    require_listed_as_run(result, result.records.first_submit + after,
                          nlohmann::json::parse(output_of({"tickets", "--from", scenario, "--at", at, "--json"})));
    for (const char* view : {"-w", "-l", "-s"}) output_of({"bhosts", view, "--from", scenario, "--at", at});
    if (site.keys.find("'maui'") != std::string::npos) output_of({"mdiag", "-f", "--from", scenario, "--at", at});
    const std::string job = std::to_string(draw(1, static_cast<int>(site.jobs.size())));
    RC_ASSERT(output_of({"explain", job, "--from", scenario}).find(job) != std::string::npos);
  });
}

}  // namespace
}  // namespace joulesim::random_site
