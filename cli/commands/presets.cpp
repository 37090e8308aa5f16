// `joulesim presets`
#include "models/cluster/presets.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/views/json.hpp"
#include "cli/views/terminal.hpp"
#include "models/text/format.hpp"

namespace joulesim::cli {
namespace {

// Under the keys of a pool, where there are any.
Json to_json(const Preset& preset) {
  const Pool& host = preset.host;
  Json json{{"hardware", preset.hardware},   {"source", preset.source},
            {"measured", preset.measured},   {"assumed", preset.assumed},
            {"cores", host.cores},           {"sockets", host.sockets},
            {"numa_nodes", host.numa_nodes}, {"memory", format_size(host.memory.value_or(Bytes{}))},
            {"idle_watts", host.idle.value}};
  for (const Level& level : host.levels) {
    json["frequencies"].push_back({{"ghz", to_ghz(level.frequency)}, {"busy_watts", level.busy.value}});
  }
  if (host.gpus) {
    json.update(
        {{"gpus", *host.gpus}, {"gpu_idle_watts", host.gpu_idle.value}, {"gpu_busy_watts", host.gpu_busy.value}});
  }
  for (const SleepState& state : host.sleep_states) {
    json["states"][state.name] = {{"watts", state.power.value},
                                  {"down", to_seconds(state.down)},
                                  {"down_joules", state.down_energy.value},
                                  {"up", to_seconds(state.up)},
                                  {"up_joules", state.up_energy.value}};
  }
  return json;
}

void print_as_text(const Preset& preset) {
  const Pool& host = preset.host;
  fmt::print("{}: {}, {} cores, {}\n", host.name, preset.hardware, host.cores,
             format_size(host.memory.value_or(Bytes{})));
  print_row("  Power", fmt::format("idle {}; busy from {} at {} GHz to {} at {} GHz", format_power(host.idle),
                                   format_power(host.levels.front().busy), to_ghz(host.levels.front().frequency),
                                   format_power(host.levels.back().busy), to_ghz(host.levels.back().frequency)));
  if (host.gpus)
    print_row("  Each GPU", fmt::format("idle {}, busy {}", format_power(host.gpu_idle), format_power(host.gpu_busy)));
  print_row("  Source", preset.source);
  print_row("  Measured", preset.measured);
  print_row("  Assumed", preset.assumed);
}

class PresetsCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "presets",
            .purpose = "List the host presets, and which of their figures are measured",
            .arguments = {{"--json", &json_, "Print every figure, as JSON"}},
            .examples = {"joulesim presets"}};
  }

  Exit execute() override {
    Json json;
    for (const Preset& preset : presets()) {
      if (json_) {
        json[preset.host.name] = to_json(preset);
      } else {
        print_as_text(preset);
      }
    }
    if (json_) print_json(json);
    return Exit::success;
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_presets_command() { return std::make_unique<PresetsCommand>(); }

}  // namespace joulesim::cli
