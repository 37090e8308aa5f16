// The data for the report's Gantt chart of jobs and sleep periods on the hosts, which web/hosts.js draws.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "results/report/chart_data.hpp"
#include "results/stored/core_spans.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

using Json = nlohmann::json;

enum class Rest : std::uint8_t { none, asleep, switching, down };

// A period in which some hosts are asleep, in transition or down. Times count from the first submit.
struct Interval {
  HostRange hosts;
  double from = 0;
  double to = 0;
  Rest rest = Rest::none;
};

Rest rest_of(const StoredHostState& state) {
  if (state.status == "unavail") return Rest::down;
  if (state.power_state == "on") return Rest::none;
  return state.power_state == "off" || state.power_state == "suspend" ? Rest::asleep : Rest::switching;
}

std::vector<Interval> spells_of(const FinishedRun& run) {
  std::vector<Interval> spells;
  IdVector<HostId, std::pair<double, Rest>> since(run.hosts.cores.size());
  const auto change = [&](HostRange hosts, double time, Rest rest) {
    for (const HostId host : hosts) {
      if (since[host].second == rest) continue;
      const auto [from, before] = std::exchange(since[host], {time, rest});
      if (before == Rest::none || from == time) continue;
      const Interval* last = spells.empty() ? nullptr : &spells.back();
      if (last == nullptr || last->hosts.last != host || last->from != from || last->to != time || last->rest != before)
        spells.push_back({{host, host}, from, time, before});
      ++spells.back().hosts.last;
    }
  };
  for (const StoredHostState& state : run.host_states)
    change(state.hosts, state.time - run.first_submit(), rest_of(state));
  change(since.ids(), run.makespan(), Rest::none);
  return spells;
}

Json seconds(double value) {
  const double rounded = std::round(value * 1000) / 1000;
  return rounded == std::floor(rounded) ? Json(std::llround(rounded)) : Json(rounded);
}

// Rows of [hosts, cores on each].
Json shapes_of(const StoredHosts& hosts) {
  Json shapes = Json::array();
  for (std::size_t first = 0, last = 0; first < hosts.cores.size(); first = last) {
    while (last < hosts.cores.size() && hosts.cores[last] == hosts.cores[first]) ++last;
    shapes.push_back({last - first, hosts.cores[first]});
  }
  return shapes;
}

// A job is [id, task, user, start, run, wait], followed by the first core and the count of each of its spans.
Json exact_picture(const FinishedRun& run, const std::vector<Interval>& spells) {
  const StoredJobs& jobs = run.jobs;
  const CoreSpans cores = number_cores(run);
  Json rows = Json::array();
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (!jobs.started(job)) continue;
    constexpr std::int64_t exact_in_javascript = std::int64_t{1} << 53;
    const std::int64_t id = jobs.id[job];
    Json row{id < exact_in_javascript ? Json(id) : Json(std::to_string(id)),
             jobs.task[job],
             jobs.user.codes[job],
             seconds(jobs.start[job] - run.first_submit()),
             seconds(jobs.end[job] - jobs.start[job]),
             seconds(jobs.start[job] - jobs.submit[job])};
    for (const auto& [first, count] : cores.of(job)) row.insert(row.end(), {first, count});
    rows.push_back(std::move(row));
  }
  Json rests = Json::array();
  for (const auto& [hosts, from, to, rest] : spells)
    rests.push_back({hosts.first.value, hosts.size(), seconds(from), seconds(to - from), static_cast<int>(rest) - 1});
  return {{"shapes", shapes_of(run.hosts)},
          {"users", jobs.user.distinct},
          {"jobs", std::move(rows)},
          {"rests", std::move(rests)}};
}

// A raster of the share of cores that are occupied, by band of adjacent hosts and by time bin.
class Plane {
 public:
  Plane(const StoredHosts& hosts, std::size_t bands, std::size_t bins, double window)
      : hosts_(hosts), bands_(bands), bins_(bins), window_(window), cores_(bands), steps_(bands * (bins + 2)) {
    for (std::size_t host = 0; host < hosts.cores.size(); ++host)
      cores_[band_of(host)] += static_cast<double>(hosts.cores[host]);
  }

  // `cores` is the number on each host, or 0 for all of a host's cores.
  void add(HostRange range, std::int32_t cores, double from, double to) {
    for (const HostId host : range) {
      const std::size_t band = band_of(host.value);
      const double share = static_cast<double>(cores > 0 ? cores : hosts_.cores[host.value]) / cores_[band];
      step(band, from, share);
      step(band, to, -share);
    }
  }

  // Returns each cell's share, quantized from 0 to 7, band after band.
  [[nodiscard]] std::vector<std::uint8_t> levels() const {
    std::vector<std::uint8_t> levels;
    for (std::size_t band = 0; band < bands_; ++band) {
      double share = 0;
      double carried = 0;  // What rounding left over, so that means over many cells are right.
      for (std::size_t bin = 0; bin < bins_; ++bin) {
        share += steps_[band * (bins_ + 2) + bin];
        const double wanted = std::clamp(share, 0.0, 1.0) * 7 + carried;
        levels.push_back(static_cast<std::uint8_t>(std::clamp(std::round(wanted), 0.0, 7.0)));
        carried = wanted - levels.back();
      }
    }
    return levels;
  }

 private:
  [[nodiscard]] std::size_t band_of(std::size_t host) const { return host * bands_ / hosts_.cores.size(); }

  void step(std::size_t band, double time, double size) {
    const double place = std::fmax(0.0, std::fmin(1.0, time / window_)) * static_cast<double>(bins_);
    const double late = place - std::floor(place);
    const std::size_t cell = band * (bins_ + 2) + static_cast<std::size_t>(place);
    steps_[cell] += size * (1 - late);
    steps_[cell + 1] += size * late;
  }

  const StoredHosts& hosts_;
  std::size_t bands_;
  std::size_t bins_;
  double window_;
  std::vector<double> cores_;
  std::vector<double> steps_;
};

// A cell is one base-64 digit: 8 x the level of hosts that are not on + the level of cores that run jobs.
Json raster_picture(const FinishedRun& run, const std::vector<Interval>& spells, double window,
                    std::size_t most_bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::size_t bands = std::min<std::size_t>(run.hosts.cores.size(), 128);
  const std::size_t bins = std::clamp<std::size_t>(most_bytes / bands, 1, 20'000);
  Plane busy(run.hosts, bands, bins, window);
  Plane resting = busy;
  const StoredJobs& jobs = run.jobs;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    for (const auto& [hosts, cores] : jobs.pieces_of(job))
      busy.add(hosts, cores, jobs.start[job] - run.first_submit(), jobs.end[job] - run.first_submit());
  }
  for (const Interval& spell : spells) resting.add(spell.hosts, 0, spell.from, spell.to);
  std::string cells(bands * bins, ' ');
  std::ranges::transform(busy.levels(), resting.levels(), cells.begin(),
                         [&](std::size_t of_jobs, std::size_t of_rest) { return digits[8 * of_rest + of_jobs]; });
  return {{"bands", bands}, {"bins", bins}, {"cells", std::move(cells)}, {"rests", !spells.empty()}};
}

}  // namespace

std::string hosts_picture(const FinishedRun& run, double window, std::size_t most_bytes) {
  constexpr std::size_t fewest_bytes_a_row = 18;
  constexpr std::size_t most_names = 2000;
  const std::vector<Interval> spells = spells_of(run);
  const auto text_of = [&](Json picture) {
    picture["hosts"] = run.hosts.cores.size();
    for (std::size_t host = 0; host < run.hosts.cores.size() && run.hosts.cores.size() <= most_names; ++host)
      picture["names"].push_back(printable(run.hosts.name[host]));
    return picture.dump();
  };
  if ((run.jobs.size() + spells.size()) * fewest_bytes_a_row <= most_bytes) {
    if (std::string exact = text_of(exact_picture(run, spells)); exact.size() <= most_bytes) return exact;
  }
  return text_of(raster_picture(run, spells, window, most_bytes));
}

}  // namespace joulesim
