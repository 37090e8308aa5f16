// Streams the JSON of sacct, scontrol and sacctmgr, whose details differ from version to version (21.08 on).
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace joulesim::slurm {

// One job, node, QOS or association, with its values under paths such as "time.limit".
class JsonItem {
 public:
  // A list of texts has commas between them. A number that newer versions wrap as {"set", "infinite", "number"} is
  // unwrapped. Empty if the value is missing, null, not set or infinite.
  [[nodiscard]] std::string operator[](const std::string& path) const;
  // A list of TRES as sacct prints it: "cpu=4,mem=8000M,gres/gpu=1".
  [[nodiscard]] std::string tres(const std::string& path) const;

  std::map<std::string, std::string, std::less<>> values;
  std::int64_t line = 0;
};

// The name of the list that a document of Slurm's holds: "jobs", "nodes", "qos" or "associations". Otherwise empty.
std::string_view list_in_json(std::span<const std::string_view> sample);

// Calls `visit(list, item)` for each item of those lists, in one document or several in a row. `next_block` gives the
// text, and is empty at its end. Returns Slurm's version, if it is told. Throws InputError.
std::string read_json_items(const std::string& file, const std::function<std::string()>& next_block,
                            const std::function<void(std::string_view, const JsonItem&)>& visit);

}  // namespace joulesim::slurm
