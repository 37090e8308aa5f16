#include "studies/init/init.hpp"

#include <cstdio>

#include "cli/command.hpp"
#include "cli/views/terminal.hpp"
#include "results/file_kinds.hpp"

namespace joulesim::cli {
namespace {

class InitCommand final : public Command {
 public:
  Usage usage() override {
    return {
        .name = "init",
        .purpose = "Print a commented scenario from a site's trace, host listings and configuration",
        .arguments = {{"TRACE", &request_.traces, "Accounting files or globs"},
                      {"--hosts", &request_.listings,
                       "Output of bhosts, lshosts, qhost, scontrol, pbsnodes or lstopo; may be repeated", "LISTING"},
                      {"--config", &request_.configurations,
                       "A configuration file or listing of the scheduler, or a folder of them; may be repeated",
                       "FILE"},
                      {"--set", &request_.overrides, "Give a key yourself, such as timezone; may be repeated",
                       "KEY=VALUE"},
                      {"-o,--output", &output_, "A new file (default: standard output)", "FILE"},
                      {"--force", &force_, "Replace the file if it exists"}},
        .examples = {
            "joulesim init accounting --hosts qhost.txt --config ssconf.txt --config sstree.txt > site.toml",
            "joulesim init sacct.txt --config /etc/slurm --config qos.txt --set timezone=Europe/Oslo -o site.toml"}};
  }

  Exit execute() override {
    const InitOutcome outcome = make_scenario(request_);
    if (output_.value_or("-") == "-") {
      std::fputs(outcome.scenario.c_str(), stdout);
    } else {
      OutputFile({*output_, force_}, scenario_kind(), outcome.input_paths).write_text(outcome.scenario);
    }
    print_notes("warning", outcome.warnings);
    return Exit::success;
  }

 private:
  InitRequest request_;
  std::optional<std::string> output_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> make_init_command() { return std::make_unique<InitCommand>(); }

}  // namespace joulesim::cli
