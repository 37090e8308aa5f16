#include "results/tags/tags_table.hpp"

#include <memory>

#include "results/stored/open.hpp"
#include "text/strings.hpp"

namespace joulesim {

hdf5::Table tags_table(const TagRecords& records) {
  const auto places = std::make_shared<std::vector<std::pair<std::size_t, const Prediction*>>>();
  for (std::size_t place = 0; place < records.tags.size(); ++place) {
    for (const Prediction& row : records.tags[place].rows) places->emplace_back(place, &row);
  }
  const auto tag = [places, &records](std::size_t row) -> const EnergyTag& {
    return records.tags[(*places)[row].first];
  };
  const auto prediction = [places](std::size_t row) -> const Prediction& { return *(*places)[row].second; };
  hdf5::Table table(places->size());
  table.column("user", [=](std::size_t row) { return std::string_view(tag(row).user); })
      .column("name", [=](std::size_t row) { return std::string_view(tag(row).name); })
      .column("job_id", [=](std::size_t row) { return tag(row).job_id; })
      .column("origin", [=](std::size_t row) { return to_text(tag(row).origin); })
      .column("created",
              [places, &records](std::size_t row) -> std::int8_t {
                return (*places)[row].first >= records.given_count ? 1 : 0;
              })
      .column("default_ghz", [=](std::size_t row) { return to_ghz(tag(row).default_frequency); })
      .column("ghz", [=](std::size_t row) { return to_ghz(prediction(row).frequency); })
      .column("runtime_s", [=](std::size_t row) { return prediction(row).seconds; })
      .column("energy_j", [=](std::size_t row) { return prediction(row).energy.value; });
  return table;
}

std::vector<EnergyTag> read_tags(const hdf5::Reader& file, bool only_given) {
  const auto users = file.texts("tags", "user");
  const auto names = file.texts("tags", "name");
  const auto origins = file.texts("tags", "origin");
  const auto job_ids = file.integers("tags", "job_id");
  const auto default_ghz = file.reals("tags", "default_ghz");
  const auto ghz = file.reals("tags", "ghz");
  const auto seconds = file.reals("tags", "runtime_s");
  const auto joules = file.reals("tags", "energy_j");
  const auto created = file.integers("tags", "created");
  std::vector<EnergyTag> tags;
  for (std::size_t row = 0; row < users.size(); ++row) {
    if (only_given && created[row] != 0) continue;
    if (tags.empty() || users[row] != users[row - 1] || names[row] != names[row - 1]) {
      const TagOrigin origin =
          origins[row] == to_text(TagOrigin::imported) ? TagOrigin::imported : TagOrigin::simulated;
      tags.push_back({to_utf8(users[row]), names[row], job_ids[row], origin, from_ghz(default_ghz[row])});
    }
    tags.back().rows.push_back({from_ghz(ghz[row]), seconds[row], Joules{joules[row]}});
  }
  for (const EnergyTag& tag : tags) require_intact(!tag.defect());
  return tags;
}

}  // namespace joulesim
