// The layout of `mdiag -f`, as in Maui's manual.
#pragma once

#include <optional>

#include "studies/replay/windows.hpp"

namespace joulesim::cli {

struct MdiagView {
  std::optional<std::size_t> credential;  // An index of maui::credentials. None for all.
  bool relative = false;
};

void print_mdiag(const WindowReport& report, const MdiagView& view);
void print_mdiag_as_json(const WindowReport& report, const MdiagView& view);

}  // namespace joulesim::cli
