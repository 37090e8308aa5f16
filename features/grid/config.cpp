#include "features/grid/config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "policies/parameter.hpp"
#include "scenario/site_files.hpp"
#include "text/format.hpp"
#include "text/parse.hpp"
#include "workloads/table/headings.hpp"

namespace joulesim {
namespace {

constexpr double largest = 1e12;

bool names_a_column(const Setting* value) {
  return value != nullptr && value->is<std::string>() && !parse_number(value->as_text());
}

Duration read_shift(const Setting& value, const std::vector<Time>& times, Time first_submit) {
  const std::string text = value.as_text();
  const bool covered = times.front() <= first_submit && first_submit < times.back();
  if (text == "auto") return covered ? Duration{} : shift_onto(times.front(), first_submit);
  const auto length = parse_shift(text);
  if (!length)
    value.fail("cannot be " + quote(text), R"(Give "auto", or how far to move the series, such as "-364d".)");
  return *length;
}

// The length above which a row must stand in for missing ones, and how long a row holds otherwise.
struct Spacing {
  Duration usual{};
  Duration longest_sound = Duration::max();
  bool is_regular = false;  // Nine in ten rows come at the usual step.
};

Spacing spacing_of(std::vector<Duration> steps) {
  using namespace std::chrono;
  constexpr int most_steps_missing = 6;
  std::ranges::sort(steps);
  const Duration median = steps[(steps.size() - 1) / 2];
  const auto alike =  // Months differ by a tenth.
      std::ranges::count_if(steps, [&](Duration step) { return abs(step - median) * 9 <= median; });
  if (2 * alike > std::ssize(steps))
    return {median, median + std::max<Duration>(most_steps_missing * median, days{1}),
            10 * alike >= 9 * std::ssize(steps)};
  // A tariff by time of day has uneven steps, of up to a long weekend.
  return {median, median <= days{1} ? Duration{weeks{1}} : Duration::max()};
}

// The short ones are only warned of. `times` ends with the end of the last row.
std::vector<Grid::Hole> find_holes(const std::vector<Time>& times, const Grid& grid, Notes& notes) {
  std::vector<Duration> steps;
  for (std::size_t row = 1; row + 1 < times.size(); ++row) steps.push_back(times[row] - times[row - 1]);
  const auto [usual, longest_sound, is_regular] = spacing_of(steps);
  std::vector<Grid::Hole> holes;
  std::size_t longest = steps.size();  // Of the short ones.
  for (std::size_t row = 0; row < steps.size(); ++row) {
    if (steps[row] > longest_sound) {
      holes.push_back({times[row] + usual, times[row + 1]});
      // The last row holds for as long as the one before it, which is no guide if that is a hole.
      if (row + 1 == steps.size()) holes.push_back({times[row + 1] + usual, times.back()});
    } else if (steps[row] >= 2 * usual && (longest == steps.size() || steps[row] > steps[longest])) {
      longest = row;
    }
  }
  if (is_regular && longest < steps.size()) {
    notes.warn(fmt::format("{} has holes: its row for {} holds for {}.", grid.file,
                           grid.zone.iso(times[longest] - grid.shift), format_duration(steps[longest])));
  }
  return holes;
}

}  // namespace

std::optional<GridConfig> GridConfig::read(Setting& scenario, const std::string& folder,
                                           const std::optional<TimeZone>& zone, Notes& notes) {
  Setting* table = scenario.find("grid");
  if (table == nullptr) return std::nullopt;
  table->allow_only({"file", "time", "timezone", "stamps", "price", "price_unit", "carbon", "carbon_unit", "pue",
                     "demand_charge", "currency", "shift", "repeat", "hold"});
  if (table->find("price") == nullptr && table->find("carbon") == nullptr && table->find("demand_charge") == nullptr) {
    table->fail("has no price, carbon or demand_charge",
                "Give each as a number, or as the name of a column of grid.file.");
  }
  GridConfig config;
  if (names_a_column(table->find("price")) || names_a_column(table->find("carbon"))) {
    config.file.emplace(resolve_path(*table, "file", folder));
  } else {
    for (const std::string_view key : {"file", "time", "timezone", "stamps", "shift", "repeat"}) {
      if (table->find(key) != nullptr) notes.warn(fmt::format("grid.{} has no effect, since no column is named.", key));
    }
  }
  if (table->find("pue") == nullptr)
    notes.assume("Cost and carbon are for the hosts alone, without cooling (grid.pue).");
  table->with_default("pue", std::int64_t{1});
  config.table_ = *table;
  if (const Setting* held = table->find("hold")) config.read_hold(*held);
  // A slip should show before the trace is read, but the file's times may depend on the trace's zone.
  Notes told_later;
  if (zone || !config.file) std::ignore = config.grid(zone.value_or(TimeZone()), {}, told_later);
  for (const Setting* value : {table->find("price"), table->find("carbon")}) {
    if (names_a_column(value)) std::ignore = config.file->require({value->as_text()});
  }
  return config;
}

void GridConfig::read_hold(const Setting& table) {
  table.allow_only({"for", "max_delay", "queues", "users"});
  const Setting& goal = table.require("for", R"("price")");
  hold = {goal.as_enum<int>({"price", "carbon"}) == 1, table.require("max_delay", R"("6h")").as_duration(), table};
  if (!names_a_column(table_.find(goal.as_text()))) {
    goal.fail("needs a " + goal.as_text() + " that changes with time",
              "Name a column of grid.file in grid." + goal.as_text() + ".");
  }
  for (const std::string_view key : {"queues", "users"}) {
    if (const Setting* names = table.find(key)) ParameterType::names().check(*names);
  }
}

Grid GridConfig::grid(const TimeZone& zone, Time first_submit, Notes& notes) const {
  Grid grid{.pue = table_.require("pue", "").as_number(1, 10), .zone = zone};
  if (const Setting* charge = table_.find("demand_charge")) grid.demand_charge = charge->as_number(0, largest);
  if (const Setting* currency = table_.find("currency")) grid.currency = currency->as_text();
  std::vector<Time> times;
  std::vector<std::size_t> rows;
  if (file) {
    grid.file = file->input().path;
    const TimedRows timed = timed_rows(zone, first_submit, notes);
    rows = timed.rows;
    times = step_times(timed);
    if (const Setting* shift = table_.find("shift")) grid.shift = read_shift(*shift, times, first_submit);
    for (Time& time : times) time += grid.shift;
    grid.holes = find_holes(times, grid, notes);
    if (grid.shift != Duration{}) {
      notes.assume(fmt::format("The grid's series is moved {} by {} (grid.shift).",
                               grid.shift < Duration{} ? "back" : "on", format_duration(std::chrono::abs(grid.shift))));
    }
    const Duration period = times.back() - times.front();
    const Setting* repeat = table_.find("repeat");
    if (repeat != nullptr && repeat->as_boolean()) {
      const bool drifts = period > std::chrono::weeks{1} && period % std::chrono::weeks{1} != Duration{};
      notes.assume(fmt::format("The grid's series repeats every {}{} (grid.repeat).", format_duration(period),
                               drifts ? ", which moves its weekdays each time" : ""));
    }
  }
  grid.price = series("price", -largest, times, rows, notes);
  grid.carbon = series("carbon", 0, times, rows, notes);
  return grid;
}

TimedRows GridConfig::timed_rows(const TimeZone& zone, Time first_submit, Notes& notes) const {
  TimedRows::Options options{.local = zone, .origin = first_submit};
  if (const Setting* named = table_.find("time")) options.column = file->require({named->as_text()});
  for (const Setting* value : {table_.find("price"), table_.find("carbon")}) {
    if (names_a_column(value)) options.values.push_back(file->require({value->as_text()}));
  }
  if (const Setting* name = table_.find("timezone")) {
    options.zone = TimeZone::named(name->as_text());
    if (!options.zone) name->fail("cannot be " + quote(name->as_text()), R"(Give a name like "Europe/Berlin".)");
  }
  // Moving a series back by an hour is the same correction, which must not be made twice.
  if (const Setting* shift = table_.find("shift");
      shift != nullptr && parse_shift(shift->as_text()) == -std::chrono::hours{1})
    options.stamps_the_end = false;
  if (const Setting* stamps = table_.find("stamps"))
    options.stamps_the_end = stamps->as_enum<int>({"start", "end"}) == 1;
  TimedRows timed(*file, options);
  if (timed.has_zone_of_heading && timed.zone.name() != zone.name() && timed.zone.name() != "UTC")
    notes.assume(fmt::format("The grid's times are in {}, as their heading says (grid.timezone).", timed.zone.name()));
  if (timed.stamps_the_end && !options.stamps_the_end)
    notes.assume("Each of the grid's rows is for the period that ends at its time (grid.stamps).");
  return timed;
}

// Each row holds until the next, and the last for as long as the one before it.
std::vector<Time> GridConfig::step_times(const TimedRows& timed) const {
  std::vector<Time> times = timed.starts;
  if (times.size() < 2)
    file->fail(timed.rows.front(), "is the only row, so its length is unknown", "Give a number instead of a column.");
  const Time before_last = times[times.size() - 2];
  const bool monthly =
      timed.zone.next_month(before_last) == times.back() && times.back() - before_last >= std::chrono::days{27};
  times.push_back(
      timed.end.value_or(monthly ? timed.zone.next_month(times.back()) : times.back() + (times.back() - before_last)));
  return times;
}

// What turns the values of `key` into the price of a MWh, or into grams for a kWh.
double GridConfig::factor(const std::string& key, Notes& notes) const {
  const bool is_price = key == "price";
  const auto unit_in = is_price ? price_unit_in : carbon_unit_in;
  const std::string_view examples = is_price ? R"("EUR/MWh", "USD/kWh" or "ct/kWh")" : R"("g/kWh" or "lb/MWh")";
  if (const Setting* given = table_.find(key + "_unit")) {
    const ColumnUnit unit = unit_in(given->as_text());
    if (!unit.is_named) given->fail("cannot be " + quote(given->as_text()), fmt::format("Give one like {}.", examples));
    return unit.factor;
  }
  const Setting& value = table_.require(key, "");
  if (!names_a_column(&value)) return 1;
  const ColumnUnit unit = unit_in(value.as_text());
  if (unit.is_unclear) {
    value.fail(fmt::format("is {}, which does not say for how much energy", quote(value.as_text())),
               fmt::format("Set grid.{}_unit, such as {}.", key, examples));
  }
  if (unit.factor != 1) {
    notes.assume(fmt::format("By its unit, {} is multiplied by {:g} to give {} (grid.{}_unit).", quote(value.as_text()),
                             unit.factor, is_price ? "the price of a MWh" : "grams for a kWh", key));
  }
  return unit.factor;
}

std::optional<StepSeries> GridConfig::series(const std::string& key, double least, const std::vector<Time>& times,
                                             const std::vector<std::size_t>& rows, Notes& notes) const {
  const Setting* value = table_.find(key);
  if (value == nullptr) {
    if (const Setting* unit = table_.find(key + "_unit")) unit->fail("needs grid." + key, "Give both, or neither.");
    return std::nullopt;
  }
  const double scale = factor(key, notes);
  if (!names_a_column(value)) return StepSeries(scale * value->as_number(least, largest));
  const std::size_t column = file->require({value->as_text()});
  std::vector<double> values;
  for (const std::size_t row : rows) {
    if (file->text(row, column).empty()) {
      file->fail(row, quote(value->as_text()) + " cannot be ''",
                 "Fill it in, or delete the row, so that the one before holds on.");
    }
    values.push_back(scale * file->number(row, column, least, largest));
  }
  const Setting* repeat = table_.find("repeat");
  return StepSeries(times, std::move(values), repeat != nullptr && repeat->as_boolean());
}

}  // namespace joulesim
