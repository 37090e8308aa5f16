// Reads a site's host listings and configuration files for `joulesim init`. A file's kind is detected from its content.
// To add a kind, define a SiteFileKind, declare it below, and list it in site_file.cpp. read_site_file() calls opens()
// of each kind on each of a file's first lines, then read() of the first kind that matches. draft.hpp shows the rest.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

class Draft;
class Lines;

struct SiteLine {
  std::string file;  // Without its folder.
  std::int64_t number = 0;
  std::string text;

  [[nodiscard]] std::string place() const { return file + ":" + std::to_string(number); }
  [[nodiscard]] std::vector<std::string_view> words() const;
  // A copy with only the file and line number, cheap enough to keep with each of a long line's many values.
  [[nodiscard]] SiteLine without_text() const { return {file, number}; }
};

struct SiteText {
  std::string path;
  std::vector<SiteLine> lines;  // Blank lines and shell prompts are left out.

  // The lines without # comments. A line that ends in a backslash is joined to the next.
  [[nodiscard]] std::vector<SiteLine> statements() const;
};

SiteText read_site_text(Lines& lines, const std::string& path);

struct SiteFileKind {
  std::string_view title;   // For messages, as in "a bhosts listing".
  std::string_view option;  // The option of `init` that takes such a file: "--hosts" or "--config".
  // Takes the words (at least one) of a non-comment line of any file. True only for a line unique to this kind.
  bool (*opens)(std::span<const std::string_view> words);
  // Adds the file's hosts and settings to `draft`. Other files may not have been read yet. May throw InputError.
  void (*read)(const SiteText& text, Draft& draft);
};

// The kind of the file that starts with the lines in `sample`, or null if no kind matches.
const SiteFileKind* identify_site_file(std::span<const std::string_view> sample);

// Throws InputError for a trace. A file of unknown kind is an error with `must_list_hosts`, and otherwise a warning.
void read_site_file(const std::string& path, bool must_list_hosts, Draft& draft);

// Each kind is defined in the folder of its scheduler or tool.
extern const SiteFileKind bhosts_kind, lsf_config_kind, lsb_threshold_kind, qhost_kind, qhost_xml_kind, qconf_kind,
    share_tree_kind, share_mon_kind, maui_config_kind, mdiag_kind, slurm_conf_kind, hwloc_kind;

}  // namespace joulesim
