// One job as a reader finds it, and the ways in which a record can be damaged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/job.hpp"

namespace joulesim {

enum class MemoryPer : std::uint8_t { slot, host, job };

// Each is empty, or parses. See workloads/requests/.
struct RequestStrings {
  std::string_view affinity;
  std::string_view binding;
  std::string_view gpu;
  std::string_view application_gpu;  // For the options that `gpu` lacks.
};

// Its text is borrowed from the record.
struct JobDraft {
  std::int64_t id = 0;
  std::int32_t task = 0;
  Time submit;
  std::optional<Duration> limit;
  Request request;  // Without its memory, which the next three give.
  Bytes memory_requested;
  MemoryPer memory_per = MemoryPer::slot;
  Bytes memory_used;  // By the whole job.
  Recorded recorded;
  std::string_view name;
  std::string_view user;
  std::string_view group;
  std::string_view project;
  std::string_view account;
  std::string_view department;
  std::string_view qos;
  std::string_view queue;
  std::string_view pe;
  std::string_view asked_queues;  // See Request::queues.
  std::string_view energy_tag;
  std::string_view resources;  // See resource_request.hpp.
  std::string_view attribute;
  std::string_view after;
  std::string_view condition;  // In the words of LSF's -w. It becomes `after` once all jobs are known.
  RequestStrings strings;
  bool states_memory_per = false;  // The record itself does, so no setting changes it.
};

// Thrown by a reader for one record, which is then skipped.
struct Damage {
  std::string_view reason;  // A literal: records are counted by it.
  std::string detail;
  std::string_view remedy;  // Given only for what must not be skipped, and is an error instead.
};

[[noreturn]] void bad_field(std::string_view field, std::string_view text, std::string_view expected = {});

// Each throws Damage, with the name of the field, unless the text is of its kind and in range.
std::int64_t integer_field(std::string_view field, std::string_view text);
std::int32_t count_field(std::string_view field, std::string_view text);  // From 0.
double number_field(std::string_view field, std::string_view text);
// Since 1970, in seconds, milliseconds or microseconds, as its size suggests.
Time epoch_field(std::string_view field, std::string_view text);

std::optional<EnergyPolicy> parse_energy_policy(std::string_view text);

// From a figure that is only informative: unknown unless it is in range.
Duration cpu_time_from(double seconds);
// Likewise zero. Counters that have wrapped leave absurd ones.
inline Joules energy_from(double joules) { return Joules{joules > 0 && joules < 1e15 ? joules : 0}; }

}  // namespace joulesim
