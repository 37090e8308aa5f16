// The output of `pbsnodes -a`, from Torque and PBS Pro: a name, and under it a line of "KEY = VALUE" for each
// attribute.
#include <algorithm>
#include <array>

#include "text/parse.hpp"
#include "workloads/pbs/values.hpp"
#include "workloads/site/draft.hpp"
#include "workloads/site/key_values.hpp"

namespace joulesim::pbs {
namespace {

using Fact = ListedHost::Fact;

constexpr auto node_entries = std::to_array<SettingCatalog::Entry>({
    {"queue resources_available.qlist partition", "That keeps a node for some queues. Give each queue its hosts."},
    {"sharing", "That gives each job its nodes alone.", "default_shared ignore_excl"},
    {"max_running max_user_run max_group_run", "That limits the jobs on a node."},
    {"priority", "That sets which nodes are taken first."},
});

// PBS Pro may list a host as several vnodes, which add up.
void add_amount(ListedHost& host, Fact fact, std::int64_t amount, const KeyValue& from, bool adds_up) {
  if (amount > 0) host.set(fact, amount + (adds_up ? host.count(fact).value_or(0) : 0), from.line, from.key);
}

void add_node(const std::string& name, KeyValues& node, std::set<std::string>& seen, Draft& draft) {
  const KeyValue reported = node.take("status").value_or(KeyValue{});
  KeyValues status;
  status.add_assignments(reported.value, reported.line, ',');
  for (const char* key : {"ncpus", "physmem"}) node.set(key, status[key], reported.line);
  const std::string machine = node["resources_available.host"];
  const bool is_vnode = name.ends_with(']') && !machine.empty();
  ListedHost& host = draft.hosts.at(is_vnode ? machine : name, node.line());
  const bool adds_up = seen.insert(name).second && !seen.insert("host " + host.name).second;
  for (const auto& [keys, fact] : {std::pair{"np resources_available.ncpus", Fact::slots},
                                   {"gpus resources_available.ngpus", Fact::gpus},
                                   {"pcpus ncpus", Fact::cpus},
                                   {"total_sockets", Fact::sockets},
                                   {"total_cores", Fact::cores},
                                   {"total_threads", Fact::threads}}) {
    const auto given = node.take(keys);
    if (!given) continue;
    ListedHost alone;
    alone.set_count(fact, given->value, given->line, given->key);
    add_amount(host, fact, std::min<std::int64_t>(alone.count(fact).value_or(0), INT32_MAX), *given,
               adds_up && fact != Fact::cpus);
  }
  if (const auto memory = node.take("resources_available.mem physmem");
      memory && host.count(Fact::memory) < largest_size.value)
    add_amount(host, Fact::memory, parse_memory(memory->value, Bytes{1}).value_or(Bytes{}).value, *memory, adds_up);
  const std::string properties = node.take_text("properties");
  for (const std::string_view property : split(properties, ", ")) host.features.emplace(property);
  node.leave_out_the_rest({node_entries, "*"}, draft);
}

void read_nodes(const SiteText& text, Draft& draft) {
  std::vector<std::pair<std::string, KeyValues>> nodes;
  for (const SiteLine& line : text.lines) {
    if (line.words().size() == 1 && line.text.find('=') == std::string::npos)
      nodes.emplace_back(trim(line.text), KeyValues{});
    if (!nodes.empty() && line.text.find(" = ") != std::string::npos) nodes.back().second.add_line(line);
  }
  std::set<std::string> seen;
  for (auto& [name, node] : nodes) {
    if (!node.all().empty()) add_node(name, node, seen, draft);
  }
}

bool opens_nodes(std::span<const std::string_view> words) {
  return words.size() == 3 && words[1] == "=" &&
         (words[0] == "ntype" || words[0] == "np" || words[0] == "pcpus" || words[0] == "Mom" ||
          words[0] == "resources_available.vnode");
}

}  // namespace
}  // namespace joulesim::pbs

const joulesim::SiteFileKind joulesim::pbsnodes_kind{"the output of pbsnodes", "--hosts", pbs::opens_nodes,
                                                     pbs::read_nodes};
