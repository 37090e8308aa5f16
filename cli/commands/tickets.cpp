// `joulesim tickets`
#include "cli/views/tickets.hpp"

#include "cli/replay_options.hpp"
#include "cli/views/terminal.hpp"
#include "studies/replay/sge_state.hpp"

namespace joulesim::cli {
namespace {

class TicketsCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "tickets",
            .purpose = "Show the usage, entitlements, tickets and priorities behind the order of the queue",
            .arguments = replay_.added_to({{.names = "STATE",
                                            .target = &snapshot_,
                                            .help = "A JSON snapshot of a Grid Engine cell, in place of --from",
                                            .optional = true},
                                           {"--json", &json_, "Print JSON"}}),
            .examples = {"joulesim tickets --from site.h5 --at +30d", "joulesim tickets state.json --json"}};
  }

  Exit execute() override {
    if (snapshot_ && (replay_.any_given() || snapshot_->ends_with(".h5") || snapshot_->ends_with(".toml"))) {
      throw InputError(*snapshot_, "would be read as a JSON snapshot, which takes no option but --json",
                       "To replay a run, give it with --from.");
    }
    const TicketReport report = snapshot_ ? tickets_in_snapshot(*snapshot_) : tickets_in_replay(replay_.request());
    print_notes("warning", report.notes.warnings);
    const Source source = snapshot_ ? Source::snapshot : Source::replay;
    (json_ ? print_tickets_as_json : print_tickets)(report, source);
    return Exit::success;
  }

 private:
  std::optional<std::string> snapshot_;
  bool json_ = false;
  ReplayOptions replay_;
};

}  // namespace

std::unique_ptr<Command> make_tickets_command() { return std::make_unique<TicketsCommand>(); }

}  // namespace joulesim::cli
