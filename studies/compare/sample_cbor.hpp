// Serializes a Sample, to send it from a worker process to its parent. The bytes are never stored.
#pragma once

#include <string>
#include <string_view>

#include "results/compare/sample.hpp"

namespace joulesim {

std::string to_cbor(const Sample& sample);
Sample sample_from_cbor(std::string_view bytes);

}  // namespace joulesim
