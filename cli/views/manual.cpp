#include "cli/views/manual.hpp"

#include <fmt/format.h>

#include "models/version.hpp"
#include "policies/registry.hpp"
#include "text/strings.hpp"

namespace joulesim::cli {
namespace {

// For one line of roff.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '\\') {
      escaped += "\\e";
    } else if (c == '-') {
      escaped += "\\-";
    } else if (c == '\'') {
      escaped += "\\(aq";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string man_section(const Usage& command) {
  std::string text = fmt::format(".SS joulesim {}\n{}.\n", command.name, roff(command.purpose));
  for (const Argument& argument : command.arguments) {
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                        roff(fmt::to_string(fmt::join(split(argument.names, ","), ", "))), roff(argument.value_name),
                        roff(argument.help));
  }
  text += ".PP\n.EX\n";
  for (const std::string& example : command.examples) text += roff(example) + "\n";
  return text + ".EE\n";
}

std::vector<std::string_view> options_of(const Usage& command) {
  std::vector<std::string_view> options{"--help"};
  for (const Argument& argument : command.arguments) {
    if (argument.names.starts_with('-')) std::ranges::copy(split(argument.names, ","), std::back_inserter(options));
  }
  return options;
}

}  // namespace

std::string man_page(const std::string& description, std::span<const Usage> commands) {
  std::string text = fmt::format(R"(.TH JOULESIM 1 "" "joulesim {}"
.SH NAME
joulesim \- simulate batch scheduling and its energy
.SH SYNOPSIS
.B joulesim
.I COMMAND
.RI [ ARGUMENT ...]
.SH DESCRIPTION
{}
A scenario that names plug-ins runs their code.
.SH COMMANDS
)",
                                 version(), roff(description));
  for (const Usage& command : commands) text += man_section(command);
  return text + R"(.SH EXIT STATUS
0 on success, 1 if a check failed, 2 for bad usage or input, and 3 for anything else.
.SH SEE ALSO
The manual, in share/doc/joulesim under the prefix of the installation.
)";
}

std::string bash_completion(std::span<const Usage> commands) {
  std::string names;
  std::string cases;
  for (const Usage& command : commands) {
    names += command.name + " ";
    cases += fmt::format("      {}) words='{}' ;;\n", command.name, fmt::join(options_of(command), " "));
  }
  std::string policies;
  for (const DecisionInfo& decision : decisions()) {
    policies += fmt::format(" {}", decision.name);
    for (const PolicyInfo* policy : policies_for(decision.decision)) policies += fmt::format(" {}", policy->name);
  }
  return fmt::format(R"(# Completion of joulesim's commands and options for bash. Anything else is a file.
_joulesim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  elif [[ ${{COMP_WORDS[1]}} == policies ]] && ((COMP_CWORD == 2)); then
    words='{}'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _joulesim joulesim
)",
                     names, cases, trim(policies));
}

}  // namespace joulesim::cli
