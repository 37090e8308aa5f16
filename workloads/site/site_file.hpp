// A site's host listings and configuration files, each told by its content.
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
  // For each of the many values that one line may hold.
  [[nodiscard]] SiteLine without_text() const { return {file, number}; }
};

struct SiteText {
  std::string path;
  std::vector<SiteLine> lines;  // Without blank ones and a shell's prompts.

  // Without # comments, and with lines that end in a backslash joined to the next.
  [[nodiscard]] std::vector<SiteLine> statements() const;
};

SiteText read_site_text(Lines& lines, const std::string& path);

struct SiteFileKind {
  std::string_view title;                                  // "a bhosts listing"
  std::string_view option;                                 // Of init.
  bool (*opens)(std::span<const std::string_view> words);  // True for the words of a line that only it has.
  void (*read)(const SiteText& text, Draft& draft);
};

// Null if it is none of them.
const SiteFileKind* identify_site_file(std::span<const std::string_view> sample);

// Throws InputError for a trace, or for a listing that is in no known form. Other such files are only noted.
void read_site_file(const std::string& path, bool must_list_hosts, Draft& draft);

// Each is in the folder of its scheduler.
extern const SiteFileKind bhosts_kind, lsf_config_kind, lsb_threshold_kind, qhost_kind, qhost_xml_kind, qconf_kind,
    share_tree_kind, share_mon_kind, maui_config_kind, mdiag_kind, slurm_conf_kind, hwloc_kind;

}  // namespace joulesim
