// The listings of LSF's bhosts (plain, -w, -l, -gpu and -aff) and lshosts. One file may hold several.
#include <algorithm>
#include <set>

#include "text/error.hpp"
#include "text/parse.hpp"
#include "workloads/site/draft.hpp"

namespace joulesim {
namespace {

using Fact = ListedHost::Fact;
using Words = std::vector<std::string_view>;

// Without -w, names are cut to so many characters.
constexpr std::size_t cut_by_bhosts = 18;
constexpr std::size_t cut_by_lshosts = 11;

class ListingReader {
 public:
  explicit ListingReader(Draft& draft) : draft_(draft) {}

  void read(const SiteLine& line) {
    const Words words = line.words();
    const std::string first = to_lower(words.front());
    if (first == "host_name" || (first == "status" && host_ != nullptr) || first == "gpu_id" || first == "ngpus")
      return open_table(words);
    if ((first == "host" || first == "host:") && words.size() == 2) {
      host_ = words[1] == "lost_and_found" ? nullptr : &draft_.hosts.at(words[1], line);
      return header_.clear();
    }
    if (first.starts_with("host[")) return open_tree(words, line);
    if (first.starts_with("numa[") || first.starts_with("socket") || first.starts_with("core")) {
      if (header_.empty() && host_ != nullptr) return add_to_tree(first, line);
    }
    if (header_.empty()) return;
    if (header_.front() == "host_name")
      return has("model") && !has("ncpus") ? add_gpu(words, line) : add_host(words, line);
    if (header_.front() == "ngpus") host_->set_count(Fact::gpus, words.front(), line, "NGPUS");
    if (header_.front() == "gpu_id" && has("model")) add_gpu_model(cell(words, "model"), line);
    if (header_.front() == "status") add_limits(words, line);
    header_.clear();
  }

 private:
  [[nodiscard]] bool has(std::string_view column) const { return std::ranges::count(header_, column) > 0; }

  [[nodiscard]] std::string_view cell(const Words& words, std::string_view column) const {
    const auto place = static_cast<std::size_t>(std::ranges::find(header_, column) - header_.begin());
    return has(column) && place < words.size() ? words[place] : "-";
  }

  void open_table(const Words& words) {
    header_.clear();
    if (to_lower(words.front()) == "host_name") draft_.hosts.begin_listing();
    for (const std::string_view word : words) header_.push_back(to_lower(word));
    if (header_.front() != "host_name" && host_ == nullptr) header_.clear();
  }

  void add_host(Words words, const SiteLine& line) {
    const bool is_lshosts = has("ncpus");
    // A long name can touch the status.
    if (!is_lshosts && words.size() + 1 == header_.size() && words[0].size() > cut_by_bhosts)
      words.insert(words.begin(), words[0].substr(0, cut_by_bhosts));
    if (words.size() + (is_lshosts ? 1 : 0) < header_.size()) {
      if (words.front().starts_with("--")) return;
      throw InputError(line.place(), "has too few columns for its header: " + quote(line.text),
                       "Save the listing again, or remove the line.");
    }
    // lost_and_found only holds the jobs of hosts that were removed.
    if (to_lower(cell(words, "server")) == "no" || words[0] == "lost_and_found") return;
    host_ = &draft_.hosts.at(words[0], line, words[0].size() == (is_lshosts ? cut_by_lshosts : cut_by_bhosts));
    if (!is_lshosts) return add_limits(words, line);
    host_->kinds = {std::string(cell(words, "model")), std::string(cell(words, "type"))};
    host_->set_count(Fact::cpus, cell(words, "ncpus"), line, "ncpus");
    host_->set_count(Fact::memory, cell(words, "maxmem"), line, "maxmem");
  }

  void add_limits(const Words& words, const SiteLine& line) {
    if (has("max") && !host_->count(Fact::slots)) host_->set(Fact::slots, std::int64_t{-1}, line, "MAX");
    host_->set_count(Fact::slots, cell(words, "max"), line, "MAX");
    host_->set_count(Fact::slots_per_user, cell(words, "jl/u"), line, "JL/U");
    if (const std::string_view window = cell(words, "dispatch_window"); window != "-") {
      const std::string_view all(window.begin(), words.back().end());
      host_->set(Fact::dispatch_window, std::string(all), line, "DISPATCH_WINDOW");
    }
  }

  // A row without a name goes on with the host above.
  void add_gpu(Words words, const SiteLine& line) {
    if (is_blank(line.text.front()) && parse_integer(words.front())) {
      words.insert(words.begin(), "");
    } else {
      host_ = &draft_.hosts.at(words.front(), line);
      gpus_ = 0;
    }
    if (host_ == nullptr || !parse_integer(words.size() > 1 ? words[1] : "")) return;
    host_->set(Fact::gpus, ++gpus_, line, "");
    add_gpu_model(cell(words, "model"), line);
  }

  void add_gpu_model(std::string_view model, const SiteLine& line) {
    if (model != "-") host_->set(Fact::gpu_model, std::string(model), line, "MODEL");
  }

  // "Host[64G] name", in which -l leaves out the name.
  void open_tree(const Words& words, const SiteLine& line) {
    if (words.size() > 1) host_ = &draft_.hosts.at(words[1], line);
    header_.clear();
    if (host_ == nullptr) return;
    std::string_view memory = words.front().substr(std::string_view("Host[").size());
    host_->set_count(Fact::memory, take_until(memory, "]"), line, "");
    parts_.clear();
  }

  // A socket stands under each NUMA node that it spans, or the reverse.
  void add_to_tree(std::string_view first, const SiteLine& line) {
    const auto count = [&](Fact fact, std::string name) {
      std::set<std::string>& seen = parts_[fact];
      seen.insert(std::move(name));
      host_->set(fact, std::ssize(seen), line, "");
    };
    if (first.starts_with("numa[")) count(Fact::numa_nodes, std::string(first));
    if (first.starts_with("socket")) count(Fact::sockets, std::string(first));
    if (!first.starts_with("core")) return;
    count(Fact::cores, std::to_string(line.number));
    for (const std::string_view thread : split(std::string_view(line.text).substr(line.text.find('(') + 1), " *)"))
      count(Fact::threads, std::string(thread));
  }

  Draft& draft_;
  std::vector<std::string> header_;  // Of the table at hand, in lower case.
  ListedHost* host_ = nullptr;
  std::int64_t gpus_ = 0;
  std::map<Fact, std::set<std::string>> parts_;
};

bool opens_host_listing(std::span<const std::string_view> words) {
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word, to_lower) > 0; };
  const std::string first = to_lower(words.front());
  return (first == "host_name" && (has("status") || has("model"))) || (first == "status" && has("cpuf")) ||
         words.front().starts_with("Host[") || (first == "ngpus" && words.size() > 1 && words[1].ends_with("AVAIL"));
}

void read_host_listing(const SiteText& text, Draft& draft) {
  ListingReader reader(draft);
  for (const SiteLine& line : text.lines) reader.read(line);
}

}  // namespace

const SiteFileKind bhosts_kind{"a host listing of bhosts or lshosts", "--hosts", opens_host_listing, read_host_listing};

}  // namespace joulesim
