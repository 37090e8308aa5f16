#include "models/cluster/presets.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

namespace joulesim {
namespace {

using namespace std::chrono_literals;

struct Layout {
  std::int32_t cores;
  std::int32_t numa_nodes;
  std::int64_t memory_gib;
};

Pool two_socket_host(std::string name, Layout layout, Watts idle) {
  Pool host;
  host.name = std::move(name);
  host.cores = host.threads = layout.cores;
  host.sockets = 2;
  host.numa_nodes = layout.numa_nodes;
  host.memory = gibibyte * layout.memory_gib;
  host.idle = idle;
  // The assumed off state, for hosts without measurements. 1.3 is the ratio of boot power to idle power on taurus.
  host.sleep_states = {{"off", Watts{15}, 30s, idle * 30s, 300s, idle * 1.3 * 300s}};
  return host;
}

void set_pstates(Pool& host, std::initializer_list<std::pair<double, double>> ghz_and_watts) {
  for (const auto& [ghz, watts] : ghz_and_watts) host.pstates.push_back({from_ghz(ghz), Watts{watts}});
  host.default_frequency = host.pstates.back().frequency;
}

Pool taurus() {
  Pool host = two_socket_host("taurus", {.cores = 12, .numa_nodes = 2, .memory_gib = 32}, Watts{95});
  // The last row is turbo, at the frequency that its measured speed-up amounts to.
  // clang-format off
  set_pstates(host, {{1.2, 125.9}, {1.3, 128.9}, {1.4, 132.5}, {1.5, 135.4}, {1.6, 138.9}, {1.7, 143.0}, {1.8, 146.9},
                    {1.9, 151.3}, {2.0, 155.7}, {2.1, 160.5}, {2.2, 165.6}, {2.3, 171.0}, {2.59, 190.7}});
  // clang-format on
  host.sleep_states = {{"off", Watts{9.75}, 6100ms, Joules{616}, 151500ms, Joules{18966}}};
  return host;
}

Pool archer2() {
  Pool host = two_socket_host("archer2", {.cores = 128, .numa_nodes = 8, .memory_gib = 256}, Watts{230});
  set_pstates(host, {{1.5, 290}, {2.0, 349}, {2.8, 494}});  // "2.25 GHz with boost" runs at about 2.8.
  return host;
}

// Packages and DRAM were measured at one clock. Below it, dynamic power is taken to fall with the square of the clock.
Pool measured_at_one_clock(std::string name, Layout layout, Frequency clock, Watts base, Watts busy) {
  constexpr Watts rest_of_node{100};
  Pool host = two_socket_host(std::move(name), layout, base + rest_of_node);
  for (Frequency step = from_ghz(1.0); step <= clock; step += from_ghz(0.2)) {
    host.pstates.push_back({step, host.idle + (busy - base) * (step / clock) * (step / clock)});
  }
  host.default_frequency = clock;
  return host;
}

Pool icelake() {
  return measured_at_one_clock("icelake", {.cores = 72, .numa_nodes = 4, .memory_gib = 256}, from_ghz(2.4), Watts{224},
                               Watts{487});
}

Pool sapphirerapids() {
  return measured_at_one_clock("sapphirerapids", {.cores = 104, .numa_nodes = 8, .memory_gib = 1024}, from_ghz(2.0),
                               Watts{375}, Watts{671});
}

Pool v100x4() {
  Pool host = icelake();
  host.name = "v100x4";
  host.gpus = 4;
  host.gpu = find_gpu_preset("v100")->model;
  host.nvlinks = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
  return host;
}

}  // namespace

std::span<const Preset> presets() {
  constexpr std::string_view one_clock_measured = "packages and DRAM, all cores busy, at the top frequency";
  constexpr std::string_view one_clock_assumed =
      "100 W for the rest of the node, idle watts, lower frequencies, the off state";
  static const std::array all{
      Preset{taurus(), "2 x Xeon E5-2630", "Grid'5000 Taurus, as calibrated for Batsim",
             "idle and busy watts at every frequency, the off state", "the NUMA layout", true},
      Preset{archer2(), "2 x EPYC 7742", "ARCHER2 in production", "busy watts at 2.0 and 2.8 GHz",
             "idle watts, busy watts at 1.5 GHz, the off state"},
      Preset{icelake(), "2 x Xeon 8360Y", "NHR@FAU", one_clock_measured, one_clock_assumed},
      Preset{sapphirerapids(), "2 x Xeon 8470", "NHR@FAU", one_clock_measured, one_clock_assumed},
      Preset{v100x4(), "icelake with 4 x V100", "V100 under LAMMPS at 1380 MHz (NAMD draws 77 W, DGEMM 247 W)",
             "busy GPU watts, and what icelake has measured",
             "idle GPU watts, the pairing with this host, and what icelake assumes"},
  };
  return all;
}

const Preset& preset_named(std::string_view name) {
  return *std::ranges::find_if(presets(), [&](const Preset& preset) { return preset.host.name == name; });
}

Pool with_cores(Pool host, std::int32_t cores) {
  if (cores == host.cores) return host;
  const auto scale = [&](auto& quantity) { quantity = quantity * cores / host.cores; };
  scale(host.idle);
  for (PState& pstate : host.pstates) scale(pstate.busy);
  for (SleepState& state : host.sleep_states) {
    scale(state.power);
    scale(state.down_energy);
    scale(state.up_energy);
  }
  host.cores = host.threads = cores;
  if (cores % host.sockets != 0) host.sockets = 1;
  if (cores % host.numa_nodes != 0) host.numa_nodes = host.sockets;
  return host;
}

}  // namespace joulesim
