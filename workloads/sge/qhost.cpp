// The listings of Grid Engine's qhost, as text or XML, with or without -F.
#include <algorithm>
#include <array>
#include <pugixml.hpp>

#include "text/error.hpp"
#include "text/parse.hpp"
#include "workloads/io/bounds.hpp"
#include "workloads/sge/category.hpp"
#include "workloads/site/draft.hpp"

namespace joulesim {
namespace {

using Fact = ListedHost::Fact;

struct HostValue {
  Fact fact;
  std::string_view column;
  std::string_view name;
};

constexpr auto host_values = std::to_array<HostValue>({{Fact::cpus, "NCPU", "num_proc"},
                                                       {Fact::sockets, "NSOC", "m_socket"},
                                                       {Fact::cores, "NCOR", "m_core"},
                                                       {Fact::threads, "NTHR", "m_thread"},
                                                       {Fact::memory, "MEMTOT", "mem_total"},
                                                       {Fact::numa_nodes, "", "m_numa_nodes"}});

void add_value(ListedHost& host, std::string_view name, std::string_view value, const SiteLine& line) {
  const auto* known = std::ranges::find(host_values, name, &HostValue::name);
  if (known != host_values.end())
    host.set_count(known->fact, value, line, known->column.empty() ? name : known->column);
  // Of a consumable, qhost shows only what is free.
  if (sge::is_gpu_resource(name) && !host.count(Fact::gpus))
    host.set_count(Fact::gpus, take_until(value, "("), line, std::string(name) + ", but only those that were free");
}

void add_columns(ListedHost& host, const std::vector<std::string_view>& header, const SiteLine& line) {
  const std::vector<std::string_view> words = line.words();
  for (const HostValue& known : host_values) {
    const auto column = std::ranges::find(header, to_lower(known.column), to_lower);
    if (column != header.end())
      add_value(host, known.name, words[static_cast<std::size_t>(column - header.begin())], line);
  }
}

void read_text(const SiteText& text, Draft& draft) {
  std::vector<std::string_view> header;
  ListedHost* host = nullptr;
  for (const SiteLine& line : text.lines) {
    const std::vector<std::string_view> words = line.words();
    if (to_lower(words.front()) == "hostname") {
      header = words;
      draft.hosts.begin_listing();
    } else if (std::string_view value = words.front(); value.size() > 3 && value[2] == ':') {  // "hl:name=value"
      const std::string_view name = take_until(value, "=").substr(3);
      if (host != nullptr && words.front().front() == 'h') add_value(*host, name, value, line);
    } else if (!header.empty() && words.size() == header.size() && (words[2] == "-" || parse_integer(words[2]))) {
      constexpr std::size_t cut = 23;
      host = words.front() == "global" ? nullptr : &draft.hosts.at(words.front(), line, words.front().size() == cut);
      if (host != nullptr) add_columns(*host, header, line);
    } else if (!header.empty() && !is_blank(line.text.front()) && !line.text.starts_with('-')) {
      throw InputError(line.place(), "does not fit the columns of its header: " + quote(line.text),
                       "Save the listing again, or remove the line.");
    }
  }
}

void read_xml(const SiteText& text, Draft& draft) {
  std::string all;
  for (const SiteLine& line : text.lines) all += line.text + "\n";
  require_small_xml(all, text.path);
  pugi::xml_document document;
  if (const auto parsed = document.load_string(all.c_str()); !parsed) {
    const auto row =
        static_cast<std::size_t>(std::count(all.begin(), all.begin() + std::min(parsed.offset, std::ssize(all)), '\n'));
    throw InputError(text.lines[std::min(row, text.lines.size() - 1)].place(),
                     std::string("bad XML (") + parsed.description() + ")", "Save qhost -xml again.");
  }
  for (const pugi::xml_node& node : document.child("qhost").children("host")) {
    const std::string_view name = node.attribute("name").value();
    if (name == "global" || name.empty()) continue;
    ListedHost& host = draft.hosts.at(name, text.lines.front());
    for (const pugi::xml_node& value : node.children()) {
      if (!std::string_view(value.attribute("dominance").value()).starts_with('g'))
        add_value(host, value.attribute("name").value(), trim(value.child_value()), text.lines.front());
    }
  }
}

bool opens_xml(std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [](std::string_view word) { return word.find("<qhost") != std::string::npos; });
}

}  // namespace

const SiteFileKind qhost_kind{"a host listing of qhost", "--hosts",
                              [](std::span<const std::string_view> words) {
                                return words.size() > 2 && to_lower(words[0]) == "hostname" &&
                                       to_lower(words[1]) == "arch";
                              },
                              read_text};
const SiteFileKind qhost_xml_kind{"a host listing of qhost -xml", "--hosts", opens_xml, read_xml};

}  // namespace joulesim
