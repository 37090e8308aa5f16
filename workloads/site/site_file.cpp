#include "workloads/site/site_file.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "text/error.hpp"
#include "workloads/formats.hpp"
#include "workloads/io/bounds.hpp"
#include "workloads/io/prompt.hpp"
#include "workloads/site/draft.hpp"

namespace joulesim {
namespace {

constexpr std::array kinds{&lsb_threshold_kind, &lsf_config_kind, &bhosts_kind,     &qhost_kind,
                           &qhost_xml_kind,     &qconf_kind,      &share_tree_kind, &share_mon_kind,
                           &maui_config_kind,   &mdiag_kind,      &slurm_conf_kind, &hwloc_kind};

std::string short_name(const Lines& lines) {
  return printable(std::filesystem::path(lines.name()).filename().string());
}

}  // namespace

std::vector<std::string_view> SiteLine::words() const { return split(text, " \t"); }

std::vector<SiteLine> SiteText::statements() const {
  std::vector<SiteLine> statements;
  bool goes_on = false;
  for (const SiteLine& line : lines) {
    std::string_view text = line.text;
    text = trim(take_until(text, "#"));
    const bool continues = std::exchange(goes_on, text.ends_with('\\'));
    if (goes_on) text.remove_suffix(1);
    if (continues && !statements.empty()) {
      statements.back().text.append(" ").append(text);
    } else if (!text.empty()) {
      statements.push_back({line.file, line.number, std::string(text)});
    }
  }
  return statements;
}

const SiteFileKind* identify_site_file(std::span<const std::string_view> sample) {
  int left = 40;
  for (const std::string_view line : sample) {
    const std::vector<std::string_view> words = split(line, " \t");
    if (words.empty() || words.front().starts_with('#')) continue;
    // What follows may be a job's own text.
    if (words.front().starts_with("\"JOB_") || line.find('|') != std::string_view::npos || --left == 0) break;
    for (const SiteFileKind* kind : kinds) {
      if (kind->opens(words)) return kind;
    }
  }
  return nullptr;
}

SiteText read_site_text(Lines& lines, const std::string& path) {
  DocumentSize size(lines);
  SiteText text{path};
  const std::string name = short_name(lines);
  while (const auto line = lines.next()) {
    size.add_line(line->size());
    if (!trim(*line).empty() && !is_prompt(*line)) text.lines.push_back({name, lines.number(), to_utf8(*line)});
  }
  return text;
}

void read_site_file(const std::string& path, bool must_list_hosts, Draft& draft) {
  Lines lines(path);
  const SiteFileKind* kind = identify_site_file(lines.sample());
  if (const Format* format = kind == nullptr ? best_format(lines.sample()) : nullptr) {
    throw InputError(
        lines.name(),
        fmt::format("is a trace ({}), and not a {}", format->title, must_list_hosts ? "host listing" : "configuration"),
        "Give it as the first argument of init.");
  }
  const SiteText text = read_site_text(lines, path);
  if (kind == nullptr && must_list_hosts) {
    throw InputError(
        lines.name(),
        text.lines.empty() ? "is empty" : "is no host listing: it starts with " + quote(text.lines.front().text),
        "Give the output of bhosts, lshosts, qhost or lstopo --of xml, or slurm.conf.");
  }
  draft.hosts.begin_listing();
  if (kind != nullptr) return kind->read(text, draft);
  draft.leave_out({short_name(lines)}, "all of it, which is in no known form");
  draft.warnings.push_back(printable(lines.name()) + " is no configuration that init knows, and is left out.");
}

}  // namespace joulesim
