// `joulesim qacct`
#include "cli/views/qacct.hpp"

#include <filesystem>

#include "cli/command.hpp"
#include "cli/views/terminal.hpp"
#include "models/text/error.hpp"
#include "models/text/setting.hpp"
#include "models/text/strings.hpp"

namespace joulesim::cli {
namespace {

// Grid Engine's, each of which may have a value.
constexpr auto short_options = std::to_array<std::pair<std::string_view, std::string_view>>({{"-o", "owner"},
                                                                                             {"-g", "group"},
                                                                                             {"-P", "project"},
                                                                                             {"-D", "department"},
                                                                                             {"-q", "queue"},
                                                                                             {"-pe", "pe"},
                                                                                             {"-slots", "slots"},
                                                                                             {"-j", "job"}});

class QacctCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "qacct",
            .purpose = "Sum the usage in traces or a results file, as Grid Engine's qacct does",
            .arguments = {{"INPUT", &query_.inputs, "Traces, a scenario's traces, or a results file", "", true},
                          {"-f", &files_, "The same; may be repeated", "FILE"},
                          {"--by", &keys_,
                           "A row for each owner (-o), group (-g), project (-P), department (-D), queue (-q), pe "
                           "(-pe), slots (-slots) or host, or each "
                           "job's record (-j). With a value, as in -o ada, only that one.",
                           "KEY[=VALUE]"},
                          {"-b", &query_.begin, "Only jobs that started from then on", "[[CC]YY]MMDDhhmm[.SS]"},
                          {"-e", &query_.end, "Only jobs that started up to then", "[[CC]YY]MMDDhhmm[.SS]"},
                          {"-d", &query_.days, "So many days on from -b, or back from -e or from now", "DAYS"},
                          {"--set", &query_.overrides, "For traces: set timezone or a key of reading; may be repeated",
                           "KEY=VALUE"},
                          {"--json", &json_, "Print JSON"}},
            .examples = {"joulesim qacct site.h5 -o -P", "joulesim qacct accounting -j 4711"}};
  }

  // In `qacct -o accounting`, the last word is the input if there is no other.
  void adapt(std::vector<std::string>& arguments) override {
    const auto is_file = [](const std::string& word) {
      std::error_code error;
      return std::filesystem::is_regular_file(word, error);
    };
    const bool ends_in_input = std::ranges::count_if(arguments, is_file) == 1 && is_file(arguments.back());
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      const auto* option = std::ranges::find(short_options, arguments[at], &decltype(short_options)::value_type::first);
      if (option == short_options.end()) continue;
      arguments[at] = fmt::format("--by={}", option->second);
      if (at + 1 >= arguments.size() - (ends_in_input ? 1 : 0) || arguments[at + 1].starts_with('-')) continue;
      arguments[at] += "=" + arguments[at + 1];
      arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(at) + 1);
    }
  }

  Exit execute() override {
    query_.inputs.insert(query_.inputs.end(), files_.begin(), files_.end());
    if (query_.inputs.empty())
      throw InputError("", "there is no trace or results file", "Name it first, as in joulesim qacct accounting -o.");
    for (const std::string& key : keys_) add_key(key);
    Json records = Json::array();
    const UsageListener listener = [&](const sge::Record& record, double kwh, const TimeZone& zone) {
      json_ ? records.push_back(record_as_json(record, kwh)) : print_record(record, kwh, zone);
    };
    const UsageTotals totals = sum_usage(query_, lists_jobs_ ? listener : nullptr);
    print_notes("warning", totals.warnings);
    if (query_.job && totals.rows.empty())
      throw InputError("-j", "job " + quote(*query_.job) + " is not found", "Check its number or name.");
    if (json_)
      print_json(lists_jobs_ ? Json{{"rows", usage_as_json(query_, totals)}, {"jobs", records}}
                             : Json{{"rows", usage_as_json(query_, totals)}});
    if (!json_ && !query_.job) print_usage(query_, totals);
    return Exit::success;
  }

 private:
  void add_key(std::string_view value) {
    const std::string name(take_until(value, "="));
    const auto unless_empty = [](std::string_view text) {
      return text.empty() ? std::nullopt : std::optional(std::string(text));
    };
    if (name == "job") {
      lists_jobs_ = true;
      query_.job = unless_empty(value);
      return;
    }
    const auto key = static_cast<UsageKey>(Setting().set("--by", {name, {}}).as_choice(usage_key_names));
    // One queue is shown by its instances, and may be given as QUEUE@HOST.
    const bool is_one_queue = key == UsageKey::queue && !value.empty();
    query_.keys[key] = unless_empty(is_one_queue ? take_until(value, "@") : value);
    if (is_one_queue) query_.keys.try_emplace(UsageKey::host, unless_empty(value));
  }

  UsageQuery query_;
  std::vector<std::string> files_, keys_;
  bool lists_jobs_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_qacct_command() { return std::make_unique<QacctCommand>(); }

}  // namespace joulesim::cli
