// Maui's maui.cfg, which Moab's moab.cfg is like.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "text/parse.hpp"
#include "workloads/site/draft.hpp"
#include "workloads/site/key_values.hpp"

namespace joulesim {
namespace {

constexpr std::string_view credentials = "user group account qos class";
constexpr std::string_view priority_keys =
    "fspolicy fsdepth fsinterval fsdecay fsweight fscap credweight serviceweight queuetimeweight xfactorweight "
    "xfminwclimit resweight procweight enablenegjobpriority";

constexpr auto maui_entries = std::to_array<SettingCatalog::Entry>({
    {"backfilldepth backfillmetric bf*", "That limits which jobs backfill tries."},
    {"reservationpolicy reservationqoslist", "That sets which jobs keep their reservations.", "currenthighest"},
    {"nodeallocationpolicy nodeavailabilitypolicy nodeloadpolicy nodemaxload nodeset* nodecfg jobnodematchpolicy",
     "That sets which nodes a job takes."},
    {"nodeaccesspolicy", "That keeps some jobs off each other's nodes.", "shared"},
    {"srcfg sr* rsvprofile", "That is a standing reservation, which [[reservations]] can simulate."},
    {"preempt*", "That lets some jobs preempt others."},
    {"*weight *cap", "That changes the priority of jobs."},
    {"maxij* maxip* maxin* maxiw* maxjobqueued*", "That limits how many of the waiting jobs are considered."},
    {"max* min*", "That holds some jobs back."},
    {"qdef qlist qflags flags pdef plist hostlist jobflags", "That gives jobs a QOS, flags or hosts."},
    {"defertime defercount deferstartcount", "That holds a job back after it fails to start."},
});
constexpr SettingCatalog maui_catalog{maui_entries,
                                      "server* admin* log* sim* stat* rm* am* checkpoint* client* notification* "
                                      "homedir toolsdir resdepth rejectnegpriojobs usemachinespeed "
                                      "nodepollfrequency nodesynctime nodepurgetime jobpurgetime jobmax* plot* "
                                      "displayflags enablemultireq* enablemultinode* schedcfg"};

bool is_among(std::string_view list, std::string_view word) { return std::ranges::count(split(list, " "), word) > 0; }

bool is_priority_key(std::string_view key) {
  return is_among(priority_keys, key) || std::ranges::any_of(split(credentials, " "), [&](std::string_view kind) {
           return is_among(fmt::format("fs{0}weight fs{0}cap {0}weight", kind), key);
         });
}

class Reader {
 public:
  explicit Reader(Draft& draft) : draft_(draft) {}

  void read(const SiteLine& line) {
    const std::vector<std::string_view> words = line.words();
    std::string_view subject = words.front();
    const std::string_view spelled = take_until(subject, "[");
    const std::string key = to_lower(spelled);
    const std::string_view value = words.size() > 1 ? words[1] : "";
    if (key.ends_with("cfg") && is_among(credentials, key.substr(0, key.size() - 3)))
      return read_credential(key.substr(0, key.size() - 3), std::string(take_until(subject, "]")), line);
    if (key == "fspolicy") has_fairshare_ = !is_among("none [none]", to_lower(value));
    if (key == "fspolicy" && !has_fairshare_) return;
    if (is_priority_key(key) || key == "servweight")
      return draft_.read({"priority"}, key == "servweight" ? "serviceweight" : key, scalar(value), line);
    if (key == "rmpollinterval") return draft_.read({"schedule"}, "interval", scalar(value), line);
    if (key == "reservationdepth") depth_ = {line.file, line.number, std::string(value)};
    if (key == "backfillpolicy") {
      backfills_ = to_lower(value) != "none";
      draft_.read({"backfill"}, "policy", text_setting(backfills_ ? "easy" : "none"), line);
    } else if (key == "nodeaccesspolicy" && to_lower(value) == "singlejob") {
      draft_.read({"applications", "default", "request"}, "exclusive", scalar("true"), line);
    } else if (key != "reservationdepth") {
      maui_catalog.leave_out({std::string(spelled), std::string(value), line}, draft_);
    }
  }

  // Where joulesim's defaults are not Maui's.
  void finish() {
    for (const Limit& limit : limits_) write(limit);
    const Draft::Table table{"priority"};
    for (const auto& [name, entry] : entries_)
      draft_.read({"priority", name.first + "cfg"}, name.second, entry.first, entry.second);
    if (!has_fairshare_)
      draft_.put({table, "fsweight", scalar("0"), "assumed: without FSPOLICY there is no fairshare"});
    for (const auto& [key, value] : {std::pair{"average", "usage"},
                                     {"queuetimeweight", "1"},
                                     {"enablenegjobpriority", "false"},
                                     {"fsuserweight", "0"}})
      draft_.assume(table, key, scalar(value), "as in Maui");
    for (const auto& [name, entry] : entries_) {
      if (entry.first.find("priority") != nullptr)
        draft_.assume(table, name.first + "weight", scalar("0"), "as in Maui");
    }
    if (!backfills_ || parse_integer(depth_.text) <= 1) return;
    draft_.read({"backfill"}, "policy", text_setting("conservative"), depth_);
    draft_.read({"backfill"}, "depth", scalar(depth_.text), depth_);
  }

 private:
  struct Limit {
    std::string kind, name, key;
    bool is_per_user = false;
    Setting most;
    SiteLine line;
  };

  // DEFAULT is for those without such a limit of their own.
  void write(const Limit& limit) {
    const auto& [kind, name, key, is_per_user, most, line] = limit;
    std::vector<std::string> exceptions;
    for (const Limit& other : limits_) {
      if (name == "DEFAULT" && other.kind == kind && other.key == key && other.is_per_user == is_per_user &&
          other.name != name)
        exceptions.push_back("!" + other.name);
    }
    const std::string own = kind == "class" ? "queue" : kind;
    const Draft::Table quota{"quotas",
                             kind + "_" + name + (is_per_user ? "_user" : "") + (exceptions.empty() ? "" : "_" + key)};
    const std::string filter = own == "qos" ? own : own + "s";
    draft_.read(quota, key, most, line);
    draft_.read(quota, name == "DEFAULT" ? "per" : filter, text_setting(name == "DEFAULT" ? own : name), line);
    if (is_per_user) draft_.read(quota, "per", list_setting({own, "user"}), line);
    if (!exceptions.empty()) draft_.read(quota, filter, list_setting(exceptions), line);
  }

  void read_credential(const std::string& kind, const std::string& name, const SiteLine& line) {
    static const std::map<std::string, std::string> amounts{
        {"maxjob", "jobs"}, {"maxproc", "cores"}, {"maxnode", "hosts"}};
    const std::vector<std::string_view> words = line.words();
    for (std::string_view value : std::span(words).subspan(1)) {
      const std::string_view spelled = take_until(value, "=");
      const std::string key = to_lower(spelled);
      if (key == "fstarget" || key == "priority") {
        auto& [entry, place] = entries_[{kind, name}];
        entry.set(key, scalar(value));
        place = line;
      } else if (const auto amount = amounts.find(key.substr(0, key.find_first_of("[p", 4)));
                 amount != amounts.end() &&
                 (key == amount->first || key.ends_with("peruser") || key.ends_with("[user]"))) {
        // The hard limit follows any soft one.
        limits_.push_back({kind, name, amount->second, key != amount->first, scalar(value.substr(value.rfind(',') + 1)),
                           line.without_text()});
      } else {
        maui_catalog.leave_out({std::string(spelled), std::string(value), line}, draft_);
      }
    }
  }

  Draft& draft_;
  std::map<std::pair<std::string, std::string>, std::pair<Setting, SiteLine>> entries_;  // By kind and name.
  std::vector<Limit> limits_;
  SiteLine depth_;
  bool has_fairshare_ = false;
  bool backfills_ = true;
};

void read_config(const SiteText& text, Draft& draft) {
  const std::vector<SiteLine> lines = text.statements();
  draft.read({"priority"}, "policy", text_setting("maui"), lines.front());
  Reader reader(draft);
  for (const SiteLine& line : lines) reader.read(line);
  reader.finish();
}

bool opens_config(std::span<const std::string_view> words) {
  const std::string key = to_lower(words.front());
  const bool is_own =
      is_among("serverhost admin1 rmpollinterval backfillpolicy fspolicy fsdepth fsweight queuetimeweight", key) ||
      key.find("cfg[") != std::string::npos;
  return is_own && words.size() > 1 && !words[1].starts_with('=') && !words[1].starts_with("--");
}

}  // namespace

const SiteFileKind maui_config_kind{"Maui's configuration", "--config", opens_config, read_config};

}  // namespace joulesim
