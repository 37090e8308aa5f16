// `joulesim bentags`
#include "cli/views/bentags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/command.hpp"
#include "cli/views/terminal.hpp"
#include "models/text/error.hpp"
#include "models/text/strings.hpp"
#include "models/version.hpp"
#include "results/stored_run.hpp"
#include "studies/tag_query.hpp"

namespace joulesim::cli {
namespace {

class BentagsCommand final : public Command {
 public:
  Usage usage() override {
    return {
        .name = "bentags",
        .purpose = "Show, remove or import energy tags, as LSF's bentags does",
        .arguments = {{.names = "ENERGY_TAG", .target = &query_.words, .help = "NAME or USER.NAME", .optional = true},
                      {"-o", &order_, "Sort rows by cpu_frequency (default), time or energy, descending", "ORDER"},
                      {"-u", &query_.users, "Whose tags: one or more users, or all (default: yours)", "USER"},
                      {"-r", &remove_, "Remove the tags. Needs -u or a tag's name"},
                      {"-V", &version_, "Print the version"},
                      {"--json", &json_, "Print the tags as JSON"},
                      {"--db", &database_, "The tag database (default: $JOULESIM_TAGS, then the XDG data folder)",
                       "FILE"},
                      {"--from", &results_, "Show the tags that a run ended with", "RESULTS"},
                      {"--import", &listing_, "Add the tags in the saved output of LSF's bentags", "FILE"}},
        .examples = {"joulesim bentags --from accounting.h5 -u all",
                     "joulesim bentags --import listing.txt --db tags.db",
                     "joulesim bentags -r UserA.long_running_job"}};
  }

  Exit execute() override {
    if (version_) {
      fmt::print("bentags, of joulesim {}\n", version());
      return Exit::success;
    }
    check_combination();
    const TagOrder order = chosen_order();
    const TagDatabase database(database_.value_or(default_tag_database()));
    std::vector<EnergyTag> tags;
    if (listing_) {
      Notes notes;
      tags = import_tags(database, *listing_, notes);
      print_notes("warning", notes.warnings);
    } else if (remove_) {
      tags = remove_tags(database, query_);
    } else {
      tags = select_tags(results_ ? read_tags_from_results(*results_) : database.read(), query_);
    }
    if (json_) {
      print_tags_as_json(tags, order);
    } else if (listing_ || remove_) {
      for (const EnergyTag& tag : tags)
        fmt::print("The energy policy tag <{}> is {}.\n", tag.key(), remove_ ? "removed" : "imported");
    } else {
      print_tags(tags, order);
    }
    if (tags.empty()) say_there_are_none(database);
    return Exit::success;
  }

 private:
  void check_combination() const {
    if (results_ && (remove_ || listing_ || database_)) {
      throw InputError("--from", "only shows a results file, so it does not go with -r, --import or --db",
                       "Leave one out.");
    }
    if (listing_ && (remove_ || !query_.users.empty() || !query_.words.empty())) {
      throw InputError("--import", "takes every tag in the file, so it does not go with -r, -u or names",
                       "Leave them out.");
    }
  }

  [[nodiscard]] TagOrder chosen_order() const {
    constexpr std::array<std::string_view, 3> orders{"cpu_frequency", "time", "energy"};
    const std::string word = order_.value_or("cpu_frequency");
    const auto* found = std::ranges::find(orders, word);
    if (found == orders.end()) throw InputError("-o", "cannot be " + quote(word), suggest(word, orders));
    return static_cast<TagOrder>(found - orders.begin());
  }

  void say_there_are_none(const TagDatabase& database) const {
    const std::string whose = query_.users.empty() ? fmt::format(" for {} (-u all shows everyone's)", caller())
                                                   : " for " + list_some(query_.users, 5);
    fmt::print(stderr, "No energy policy tag is found{} in {}{}.\n", whose, results_.value_or(database.path()),
               results_ || database.exists() ? "" : ", which does not exist");
  }

  TagQuery query_;
  std::optional<std::string> order_;
  std::optional<std::string> database_;
  std::optional<std::string> results_;
  std::optional<std::string> listing_;
  bool remove_ = false;
  bool version_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_bentags_command() { return std::make_unique<BentagsCommand>(); }

}  // namespace joulesim::cli
