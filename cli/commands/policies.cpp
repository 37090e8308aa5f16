#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/views/json.hpp"
#include "scenario/plugins/plugins.hpp"
#include "text/error.hpp"
#include "text/strings.hpp"

namespace joulesim::cli {
namespace {

// A decision, with those of its policies that were asked for.
struct Section {
  const DecisionInfo& decision;
  std::vector<const PolicyInfo*> policies;
};

std::vector<Section> select(const std::optional<std::string>& name) {
  std::vector<Section> sections;
  std::vector<std::string_view> names;
  for (const DecisionInfo& decision : decisions()) {
    Section section{decision};
    names.push_back(decision.name);
    for (const PolicyInfo* policy : policies_for(decision.decision)) {
      names.push_back(policy->name);
      if (!name || name == decision.name || name == policy->name) section.policies.push_back(policy);
    }
    if (!section.policies.empty()) sections.push_back(std::move(section));
  }
  if (name && sections.empty()) throw InputError("", "unknown policy " + quote(*name), suggest(*name, names));
  return sections;
}

Json to_json(const std::vector<Parameter>& parameters) {
  Json list = Json::array();
  for (const Parameter& parameter : parameters) {
    const auto value_json = []<class Value>(const Value& value) -> Json {
      if constexpr (std::is_empty_v<Value>) {
        return nullptr;
      } else {
        return value;
      }
    };
    list.push_back({{"name", parameter.name},
                    {"type", parameter.type.name},
                    {"default", parameter.fallback ? std::visit(value_json, *parameter.fallback) : Json()},
                    {"required", parameter.required},
                    {"help", parameter.help}});
  }
  return list;
}

void print_policies_as_json(const std::vector<Section>& sections) {
  Json json;
  for (const auto& [decision, policies] : sections) {
    Json& entry = json[std::string(decision.name)] = {{"question", decision.question},
                                                      {"default", decision.default_policy},
                                                      {"parameters", to_json(decision.parameters)}};
    for (const PolicyInfo* policy : policies) {
      entry["policies"][std::string(policy->name)] = {{"help", policy->help},
                                                      {"parameters", to_json(policy->parameters)}};
      if (const InputRecord* file = plugin_of(*policy))
        entry["policies"][std::string(policy->name)]["plugin"] = to_utf8(file->path);
    }
  }
  print_json(json);
}

void print_parameters(const std::vector<Parameter>& parameters) {
  for (const Parameter& parameter : parameters) {
    std::string fallback = parameter.required ? "required" : "optional";
    if (parameter.fallback) fallback = "default " + Setting(*parameter.fallback, {}).as_text();
    fmt::print("{:19}{} ({}; {}){}{}\n", "", parameter.name, parameter.type.name, fallback,
               parameter.help.empty() ? "" : ": ", parameter.help);
  }
}

void print_policies_as_text(const std::vector<Section>& sections) {
  for (const auto& [decision, policies] : sections) {
    fmt::print("{}[{}] {} (default: {})\n", &decision == &sections.front().decision ? "" : "\n", decision.name,
               decision.question, decision.default_policy);
    for (const PolicyInfo* policy : policies) {
      fmt::print("  {:<16} {}\n", policy->name, policy->help);
      if (const InputRecord* file = plugin_of(*policy)) fmt::print("{:19}From {}.\n", "", printable(file->path));
      print_parameters(policy->parameters);
    }
    if (!decision.parameters.empty()) fmt::print("  With any of them:\n");
    print_parameters(decision.parameters);
  }
}

class PoliciesCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "policies",
            .purpose = "List the policies and their parameters",
            .arguments = {{.names = "NAME",
                           .target = &name_,
                           .help = "Only this policy, or those of this decision",
                           .optional = true},
                          {"--json", &json_, "Print the list as JSON"}},
            .examples = {"joulesim policies", "joulesim policies fixed"}};
  }

  Exit execute() override {
    (json_ ? print_policies_as_json : print_policies_as_text)(select(name_));
    return Exit::success;
  }

 private:
  std::optional<std::string> name_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_policies_command() { return std::make_unique<PoliciesCommand>(); }

}  // namespace joulesim::cli
