// The JUnit and Markdown files of `check`. Neither is ever left saying that an earlier check passed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/check/ruling.hpp"
#include "results/output_file.hpp"

namespace joulesim::cli {

class CiFiles {
 public:
  std::optional<std::string> junit_path, markdown_path;

  // Before the check begins, so that not even a crash leaves an earlier outcome behind.
  void withdraw_earlier_outcome(std::string_view scenario) const;
  // Throws InputError unless both can be written.
  void claim(std::vector<std::string> inputs, bool force);
  // After claim().
  void write(const CheckOutcome& outcome) const;
  // At any time. It makes no new file, and leaves alone one that it cannot write or that is of another kind.
  void write_error(std::string_view scenario, std::string_view message) const;

 private:
  [[nodiscard]] bool writes_step_summary() const;
  [[nodiscard]] OutputFile junit_file(bool force, const std::vector<std::string>& inputs) const;
  [[nodiscard]] OutputFile markdown_file(bool force, const std::vector<std::string>& inputs) const;
  void write_markdown(const OutputFile& file, const std::string& text) const;

  std::optional<OutputFile> junit_, markdown_;
};

}  // namespace joulesim::cli
