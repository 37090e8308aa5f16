// `joulesim mdiag -f`
#include "cli/views/mdiag.hpp"

#include <algorithm>
#include <array>

#include "cli/replay_options.hpp"
#include "cli/views/terminal.hpp"
#include "models/text/strings.hpp"

namespace joulesim::cli {
namespace {

class MdiagCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "mdiag",
            .purpose = "Show usage in fairshare windows, as Maui's mdiag -f does",
            .arguments = replay_.added_to(
                {{"-f", &fairshare_, "Fairshare, which is the only view"},
                 {"-o", &object_, "Only user, group, account, qos or class, or one of them by name", "TYPE[:NAME]"},
                 {"--flags", &flags_, "relative: each user's part of each group, account, QOS and class", "relative"},
                 {"--fsdepth", &view_[0].second, "Show so many windows, whatever the run had", "N"},
                 {"--fsinterval", &view_[1].second, "Likewise, their length", "DURATION"},
                 {"--fsdecay", &view_[2].second, "Likewise, their decay", "FACTOR"},
                 {"--average", &view_[3].second, "Likewise: windows or usage", "HOW"},
                 {"--json", &json_, "Print JSON"}}),
            .examples = {"joulesim mdiag -f --from site.h5 --at +30d",
                         "joulesim mdiag -f -o account --flags=relative --from site.toml"}};
  }

  Exit execute() override {
    if (!fairshare_) throw InputError("", "mdiag has only its fairshare view", "Add -f.");
    const MdiagView view = chosen_view();
    Setting overrides;
    for (const auto& [key, value] : view_) {
      if (value) overrides.set(key, {*value, {"--" + std::string(key)}});
    }
    WindowReport report = windows_in_replay(replay_.request(), overrides);
    if (!name_.empty()) {
      std::erase_if(report.rows[*view.credential], [&](const WindowReport::Row& row) { return row.name != name_; });
      if (report.rows[*view.credential].empty()) report.notes.warn(quote(name_) + " has no job so far, and no target.");
    }
    print_notes("warning", report.notes.warnings);
    (json_ ? print_mdiag_as_json : print_mdiag)(report, view);
    return Exit::success;
  }

 private:
  MdiagView chosen_view() {
    if (flags_ && to_lower(*flags_) != "relative")
      throw InputError("--flags", "cannot be " + quote(*flags_), "The only flag is relative.");
    MdiagView view{.relative = flags_.has_value()};
    if (!object_) return view;
    std::string_view rest = *object_;
    std::string type = to_lower(take_until(rest, ":"));
    name_ = rest;
    if (type == "acct") type = "account";
    const auto* found = std::ranges::find(maui::credentials, type, &maui::Credential::name);
    if (found == maui::credentials.end())
      throw InputError("-o", "cannot be " + quote(*object_), "Give user, group, account, qos or class.");
    view.credential = static_cast<std::size_t>(found - maui::credentials.begin());
    return view;
  }

  bool fairshare_ = false;
  bool json_ = false;
  std::optional<std::string> object_;
  std::optional<std::string> flags_;
  std::string name_;
  std::array<std::pair<std::string_view, std::optional<std::string>>, 4> view_{
      {{"fsdepth", {}}, {"fsinterval", {}}, {"fsdecay", {}}, {"average", {}}}};
  ReplayOptions replay_;
};

}  // namespace

std::unique_ptr<Command> make_mdiag_command() { return std::make_unique<MdiagCommand>(); }

}  // namespace joulesim::cli
