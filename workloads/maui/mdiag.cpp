// The output of Maui's `mdiag -f`, as the usage before a trace.
#include <algorithm>

#include "text/parse.hpp"
#include "workloads/site/draft.hpp"

namespace joulesim {
namespace {

using Words = std::vector<std::string_view>;

// Those of each window, after the name, the weighted percentage and the target.
Setting windows_in(const Words& words) {
  Setting list(Setting::List{}, {});
  for (const std::string_view word : std::span(words).subspan(3)) list.append(scalar(parse_number(word) ? word : "0"));
  return list;
}

void read_heading(const SiteLine& line, Draft& draft) {
  const Words words = line.words();
  for (const auto& [label, key] :
       {std::pair{"Depth:", "fsdepth"}, {"Length:", "fsinterval"}, {"Rate:", "fsdecay"}, {"Policy:", "fspolicy"}}) {
    const auto at = std::ranges::find(words, label);
    if (at == words.end() || std::next(at) == words.end() || draft.has({"priority"}, key)) continue;
    std::string_view value = *std::next(at);
    if (value.starts_with("SDEDICATED")) value.remove_prefix(1);  // Moab's, scaled by each node's speed.
    draft.read({"priority"}, key, scalar(value), line);
  }
}

void read_row(const std::string& kind, const SiteLine& line, Draft& draft) {
  const Words words = line.words();
  std::string_view name = words.front();
  if (name.ends_with('*')) name.remove_suffix(1);
  const Draft::Table table{"priority", kind + "cfg"};
  const Draft::Entry* known = draft.find(table, name);
  Setting entry = known != nullptr ? known->value : Setting();
  if (entry.find("fstarget") == nullptr && is_digit(words[2].front())) entry.set("fstarget", scalar(words[2]));
  if (words.size() > 3 && parse_number(words[1]) > 0) entry.set("usage", windows_in(words));
  if (!entry.members().empty())
    draft.read(table, name, std::move(entry), line, known != nullptr ? "also " + known->remark : "");
}

// After maui.cfg, which goes first.
void read_mdiag(const SiteText& text, Draft& draft) {
  draft.after_pools.emplace_back([text, &draft] {
    draft.assume({"priority"}, "policy", text_setting("maui"), "the usage is Maui's");
    std::string kind;
    for (const SiteLine& line : text.lines) {
      const Words words = line.words();
      const std::string first = to_lower(words.front());
      if (kind.empty()) read_heading(line, draft);
      if (first == "totalusage" && words.size() > 3) draft.read({"priority"}, "total_usage", windows_in(words), line);
      if (words.size() == 1 && !first.starts_with('-')) kind = first == "acct" ? "account" : first;
      // Indented rows are users within the row above.
      if (!kind.empty() && words.size() >= 3 && !is_blank(line.text.front())) read_row(kind, line, draft);
    }
  });
}

}  // namespace

const SiteFileKind mdiag_kind{"the output of mdiag -f", "--config",
                              [](std::span<const std::string_view> words) {
                                return words.size() > 3 && words[0] == "Depth:" && words[2] == "intervals";
                              },
                              read_mdiag};

}  // namespace joulesim
