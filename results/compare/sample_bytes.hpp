// A sample on its way from a worker to its parent. The bytes are never stored.
#pragma once

#include <string>
#include <string_view>

#include "results/compare/sample.hpp"

namespace joulesim {

std::string to_bytes(const Sample& sample);
Sample sample_from(std::string_view bytes);

}  // namespace joulesim
