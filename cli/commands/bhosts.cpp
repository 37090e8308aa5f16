#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "cli/replay_options.hpp"
#include "cli/views/bhosts/views.hpp"
#include "models/version.hpp"
#include "studies/replay/hosts/selection.hpp"

namespace joulesim::cli {
namespace {

class BhostsCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "bhosts",
            .purpose = "Show the simulated hosts at an instant, as LSF's bhosts does. Its options also take one dash",
            .arguments = replay_.added_to(
                {{.names = "NAME",
                  .target = &names_,
                  .help = "Hosts, pools or groups; with -s, resources",
                  .optional = true},
                 {"-a", &former_, "Also cloud hosts that are not in the cluster now"},
                 {"--aff", &style_.affinity, "Sockets, NUMA nodes and cores"},
                 {"--alloc", &style_.allocated, "Count the slots that jobs hold, and not their tasks"},
                 {"--attr", &attributes_, "Attributes"},
                 {"--cname", &style_.cluster_name, "With the cluster's name"},
                 {"-e", &exported_, "Slots that are exported to other clusters"},
                 {"--gpu", &gpus_, "GPUs"},
                 {"--json", &json_, "Print the fields of -o as JSON. With two dashes, all fields unless -o is given"},
                 {"-l", &long_, "At length"},
                 {"--loc", &every_host_, "With -s: name the hosts in place of ALL"},
                 {"--noheader", &no_header_, "Without headings"},
                 {"-o", &format_, "These fields (default: $LSB_BHOSTS_FORMAT)", "FORMAT"},
                 {"-R", &requirement_, "Only the hosts that select[] admits, by order[]", "RES_REQ"},
                 {"--rc", &style_.connector, "With the resource connector's status"},
                 {"--rconly", &leases_, "Only that, for every host that it has asked for"},
                 {"-s", &resources_, "Shared resources"},
                 {"--sl", &unit_names_, "The same, with the names of their units"},
                 {"-w", &style_.wide, "Names and statuses in full"},
                 {"-x", &exceptional_, "Only hosts above their job exit rate"},
                 {"-X", &uncondensed_, "Each host of a condensed group"},
                 {"-V", &version_, "Print the version"}}),
            .examples = {"joulesim bhosts -w --from site.h5 --at +30d",
                         "joulesim bhosts -o 'host_name status run' -json --from site.toml"},
            .help_on_stderr = true};
  }

  void adapt(std::vector<std::string>& arguments) override {
    constexpr std::array<std::string_view, 11> long_ones{"-aff", "-alloc",    "-attr", "-cname",  "-gpu", "-json",
                                                         "-loc", "-noheader", "-rc",   "-rconly", "-sl"};
    always_json_ = std::ranges::count(arguments, "--json") > 0;
    for (std::string& argument : arguments) {
      if (std::ranges::count(long_ones, argument) > 0) argument.insert(0, "-");
    }
  }

  Exit execute() override {
    if (version_) {
      fmt::print(stderr, "bhosts, of joulesim {}\n", version());
      return Exit::success;
    }
    check_combination();
    style_.header = !no_header_;
    Replay replay(replay_.request());
    const Survey survey = survey_hosts(replay);
    if (exported_) {
      print_exports(survey, hosts_named(survey, names_, former_), style_.header);
    } else if (resources_ || unit_names_) {
      print_resources(survey, names_, unit_names_, every_host_, style_.header);
    } else if (leases_) {
      print_leases(survey);
    } else {
      show_hosts(survey);
    }
    return Exit::success;
  }

 private:
  void check_combination() const {
    const bool shared = resources_ || unit_names_;
    if (every_host_ && !shared) throw InputError("-loc", "needs -s or -sl", "Add one of them.");
    const std::array views{exported_, shared, leases_, gpus_, attributes_, style_.affinity};
    if (std::ranges::count(views, true) > 1)
      throw InputError("", "-aff, -attr, -e, -gpu, -rconly and -s are views of their own", "Give one of them.");
    if (always_json_ && (std::ranges::count(views, true) > 0 || long_ || style_.connector))
      throw InputError("--json", "is only for the fields of -o", "Leave out the other view.");
  }

  void show_hosts(const Survey& survey) const {
    std::vector<const HostView*> hosts = hosts_named(survey, names_, former_);
    if (requirement_) apply_requirement(*requirement_, survey, hosts);
    if (exceptional_) std::erase_if(hosts, [](const HostView* host) { return !host->is_exceptional(); });
    if (exceptional_ && hosts.empty() && !json_) return fmt::print("There is no exceptional host found\n");
    if (gpus_) return long_ ? print_gpus_at_length(survey, hosts) : print_gpus(hosts, style_);
    if (attributes_) return print_attributes(survey, hosts, style_.header);
    if (style_.affinity && !long_) {
      for (const HostView* host : hosts) print_topology(*host, true);
      return;
    }
    const std::vector<HostRow> rows =
        rows_of(survey, hosts, !uncondensed_ && !long_ && !style_.connector && names_.empty());
    long_ ? print_hosts_at_length(survey, rows, style_) : show_rows(survey, rows);
  }

  void show_rows(const Survey& survey, const std::vector<HostRow>& rows) const {
    const char* preset = std::getenv("LSB_BHOSTS_FORMAT");  // NOLINT(concurrency-mt-unsafe)
    const std::string format = format_.value_or(preset != nullptr ? preset : "");
    const bool custom = (format_ || !format.empty()) && !style_.wide && !style_.connector;
    if (!custom && !always_json_) return print_host_rows(survey, rows, style_);
    print_host_fields(survey, rows, style_, format_ || !format.empty() ? format : "all",
                      format_ ? "-o" : "LSB_BHOSTS_FORMAT", json_);
  }

  std::vector<std::string> names_;
  std::optional<std::string> format_;
  std::optional<std::string> requirement_;
  BhostsStyle style_;
  bool former_ = false;
  bool attributes_ = false;
  bool exported_ = false;
  bool gpus_ = false;
  bool json_ = false;
  bool always_json_ = false;
  bool long_ = false;
  bool every_host_ = false;
  bool no_header_ = false;
  bool leases_ = false;
  bool resources_ = false;
  bool unit_names_ = false;
  bool exceptional_ = false;
  bool uncondensed_ = false;
  bool version_ = false;
  ReplayOptions replay_;
};

}  // namespace

std::unique_ptr<Command> make_bhosts_command() { return std::make_unique<BhostsCommand>(); }

}  // namespace joulesim::cli
