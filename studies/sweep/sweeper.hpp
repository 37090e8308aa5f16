// A sweep from its request to its file: what is to be run, what is done already, and the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/output_file.hpp"
#include "studies/sweep/journal.hpp"
#include "studies/sweep/variants.hpp"
#include "studies/workers.hpp"

namespace joulesim {

// The [sweep] table of a scenario, which options may then change.
struct SweepPlan {
  std::vector<Axis> axes;
  std::optional<std::int64_t> sample;
  Method method;
  std::string measures = "energy_j,wait_mean_s";
  std::vector<std::string> submit_options;
  std::optional<std::string> results;  // A folder for each run's own file.
};

SweepPlan read_sweep_plan(const Setting& scenario);

// Every `count`th run.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;

  [[nodiscard]] bool holds(std::size_t run) const { return (run + 1) % count == number % count; }
};

// The runs of a sweep, as they come in.
class Collection {
 public:
  explicit Collection(Sweep blank) : sweep_(std::move(blank)), may_pass_(sweep_.runs.size()) {}

  [[nodiscard]] const Sweep& sweep() const { return sweep_; }
  // True unless it is done, or has failed for good.
  [[nodiscard]] bool lacks(std::size_t run) const;

  void add(const Outcome& outcome);
  void add_news_of(Journal& journal);
  // Those that are done, if it is the same sweep.
  void add_all_of(const Sweep& finished);
  [[nodiscard]] Sweep finish() const;

 private:
  Sweep sweep_;
  std::vector<std::uint8_t> may_pass_;
  NoteDigest digest_;
  Notes stored_notes_;
};

class Sweeper {
 public:
  // Checks all that it can without a run, and changes no file.
  Sweeper(ScenarioText text, const SweepPlan& plan, const Destination& output);

  [[nodiscard]] const Sweep& blank() const { return blank_; }
  [[nodiscard]] const Collection& collection() const { return collection_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return journal_.folder(); }
  [[nodiscard]] std::vector<std::string> input_paths() const { return variants_.input_paths(); }

  // Takes in what is done. If the file or its parts are of other inputs, it returns a sentence on that.
  std::optional<std::string> look_back(bool retry_failures);
  // Reads the traces. Throws InputError if no run could even begin, as with a slip in a key of [failures].
  void try_out();
  // Makes the folder for the parts.
  void begin() const { journal_.begin(blank_); }
  // Those of its runs that are not done.
  void run(Shard shard, const Effort& effort);
  // Takes in what other processes have done.
  void collect() { collection_.add_news_of(journal_); }
  void give_up(std::size_t run, const std::string& reason) {
    collection_.add({.run = run, .error = reason, .may_pass = true});
  }
  // Writes the file.
  Sweep finish();

 private:
  void claim_results_folder() const;
  [[nodiscard]] Destination in_results_folder(const std::string& name) const;

  Variants variants_;
  std::optional<std::string> results_;
  bool force_;
  Sweep blank_;
  OutputFile file_;
  Journal journal_;
  Collection collection_;
};

// Joins the parts of `sources`, each the -o of some shards. Without `wanted`, the sweep is the latest that they hold.
// Throws InputError unless each run has an outcome.
Sweep merge_sweep(const std::vector<std::string>& sources, std::optional<Sweep> wanted, const Destination& output,
                  const std::optional<std::string>& measures);

}  // namespace joulesim
