// `bhosts -s`, `-e`, `-attr` and `-rconly`, and the PE networks of `-l`.
#include <fmt/format.h>

#include <algorithm>

#include "cli/views/bhosts/views.hpp"
#include "text/error.hpp"
#include "text/strings.hpp"

namespace joulesim::cli {
namespace {

void print_stock(const SharedResource& resource, const ResourceStock& stock, const std::string& location,
                 bool unit_names) {
  fmt::print("{:<24} {:<11.1f} {:<14.1f} {}\n", printable(resource.name), resource.count - stock.reserved,
             stock.reserved, location);
  if (!unit_names || resource.names.empty()) return;
  std::vector<std::string> all;
  std::vector<std::string> assigned;
  for (std::size_t at = 0; at < resource.names.size(); ++at) {
    all.push_back(printable(resource.names[at]));
    if (at < stock.assigned.size() && stock.assigned[at] != 0) assigned.push_back(all.back());
  }
  fmt::print("    NAMES: {}\n    ASSIGNED: {}\n", fmt::join(all, " "),
             assigned.empty() ? "-" : fmt::to_string(fmt::join(assigned, " ")));
}

void print_resource(const Survey& survey, std::size_t at, bool unit_names, bool every_host) {
  const SharedResource& resource = survey.result.site_config.resources[at];
  const auto stock_of = [&, &stocks = survey.result.site.stocks[at]](HostId host) {
    return stocks.contains(host) ? stocks.at(host) : ResourceStock{};
  };
  std::vector<std::string> hosts;
  for (const HostView& host : survey.hosts) {
    if (!host.is_member || !is_among(host.id, survey.state.cluster.host_set(resource.hosts))) continue;
    hosts.push_back(printable(host.name));
    if (resource.on_each_host) print_stock(resource, stock_of(host.id), hosts.back(), unit_names);
  }
  if (resource.on_each_host) return;
  const bool everywhere = resource.hosts == HostSetId{} && !every_host;
  print_stock(resource, stock_of(HostId{}), everywhere ? "ALL" : fmt::to_string(fmt::join(hosts, " ")), unit_names);
}

}  // namespace

void print_resources(const Survey& survey, std::span<const std::string> names, bool unit_names, bool every_host,
                     bool header) {
  const std::vector<SharedResource>& resources = survey.result.site_config.resources;
  for (const std::string& name : names) {
    if (std::ranges::count(resources, name, &SharedResource::name) == 0)
      throw InputError(printable(name), "Bad resource name", "bhosts -s lists those of the scenario's [resources].");
  }
  if (resources.empty()) return fmt::print("No resource defined\n");
  if (header) fmt::print("RESOURCE                 TOTAL       RESERVED       LOCATION\n");
  for (std::size_t at = 0; at < resources.size(); ++at) {
    if (names.empty() || std::ranges::count(names, resources[at].name) > 0)
      print_resource(survey, at, unit_names, every_host);
  }
}

void print_exports(const Survey& survey, std::span<const HostView* const> hosts, bool header) {
  constexpr std::string_view line = "{:<18} {:>6}  {:<18} {}\n";
  if (std::ranges::none_of(hosts, &HostView::exported_to)) return fmt::print("No exported resources found\n");
  if (header) fmt::print(line, "HOST_NAME", "MAX", "CLUSTER", "UNTIL");
  for (const HostView* host : hosts) {
    if (const SlotExport* lent = host->exported_to)
      fmt::print(line, printable(host->name), host->exported_slots, printable(lent->cluster),
                 lent->to != never ? lsf_time(lent->to, survey.state.zone) : "-");
  }
}

void print_pe_networks(const Survey& survey, const HostView& host) {
  constexpr std::string_view line = " {:<30} {:<22} {}\n";
  const std::vector<SharedResource>& resources = survey.result.site_config.resources;
  for (bool has_heading = false; const SharedResource& network : resources) {
    if (network.network_id.empty() || !is_among(host.id, survey.state.cluster.host_set(network.hosts))) continue;
    if (!std::exchange(has_heading, true)) {
      fmt::print("\n PE NETWORK INFORMATION\n");
      fmt::print(line, "NetworkID", "Status", "rsv_windows/total_windows");
    }
    const auto& stocks = survey.result.site.stocks[static_cast<std::size_t>(&network - resources.data())];
    const double reserved = stocks.contains(host.id) ? stocks.at(host.id).reserved : 0;
    const std::string_view status = reserved + 1 > network.count ? "closed_Full" : "ok";
    fmt::print(line, printable(network.network_id), host.reports_load() ? status : "unavail",
               fmt::format("{:.0f}/{:.0f}", reserved, network.count));
  }
}

// The time to live is what is left, in minutes.
void print_attributes(const Survey& survey, std::span<const HostView* const> hosts, bool header) {
  constexpr std::string_view line = "{:<18} {:<18} {:<8} {:<12} {}\n";
  const Time now = survey.state.now;
  if (header) fmt::print(line, "HOSTS", "ATTRIBUTE", "TTL", "CREATOR", "DESCRIPTION");
  for (const auto& [name, attribute] : survey.result.site.attributes) {
    for (const HostView* host : hosts) {
      if (!attribute.is_on(host->id, now)) continue;
      const Duration left = std::min(attribute.expires.at(host->id), now + attribute.ttl) - now;
      fmt::print(line, printable(host->name), printable(name), std::chrono::ceil<std::chrono::minutes>(left).count(),
                 printable(attribute.creator), attribute.description.empty() ? "-" : printable(attribute.description));
    }
  }
}

std::array<std::string, 4> connector_cells(const Survey& survey, const Lease* lease) {
  if (lease == nullptr) return {"-", "-", "-", "-"};
  const auto [time, status] = lease->step_at(survey.state.now);
  std::string provider = status < RcStatus::allocated ? "pending" : "running";
  if (status >= RcStatus::deallocated_sent) provider = status == RcStatus::done ? "terminated" : "shutting-down";
  return {std::string(to_text(status)), provider, lsf_time(time, survey.state.zone), "-"};
}

void print_leases(const Survey& survey) {
  constexpr std::string_view line = "    {:<18} {:<15} {:<18} {:<15} {:<21} {:<21} {:<14} {:<23} {}\n";
  for (const Pool& pool : survey.state.cluster.pools()) {
    if (!pool.cloud) continue;
    fmt::print("PROVIDER : {}\n  TEMPLATE : {}\n", printable(pool.cloud->provider), printable(pool.name));
    fmt::print(line, "PUB_DNS_NAME", "PUB_IP_ADDRESS", "PRIV_DNS_NAME", "PRIV_IP_ADDRESS", "RC_STATUS", "PROV_STATUS",
               "TAG", "UPDATED_AT", "INSTANCE_ID");
    for (const HostView& host : survey.hosts) {
      if (host.pool != &pool || host.lease == nullptr) continue;
      const auto cells = connector_cells(survey, host.lease);
      fmt::print(line, "-", "-", printable(host.name), "-", cells[0], cells[1], "default", cells[2], cells[3]);
    }
  }
}

}  // namespace joulesim::cli
