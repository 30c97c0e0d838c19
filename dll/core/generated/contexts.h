// Generated from api/*.toml by `python -m api.generator`. Do not edit.
// clang-format off
#pragma once

namespace graft {

// A device: one of these, or a GPU's number from 0.
enum class Device : int {
  automatic = -1,
  gpu = -2,
  cpu = -3,
};

// A fact about a device. Those that the CPU lacks are 0 there.
enum class Property : int {
  memory = 0,
  processors = 1,
  compute_capability = 2,
  driver_version = 3,
  clock_khz = 4,
  memory_bandwidth = 5,
  l2_cache = 6,
  shared_memory = 7,
  f64_ratio = 8,
  watchdog = 9,
  tcc = 10,
};

// A figure that a context keeps.
enum class Usage : int {
  bytes_in_use = 0,
  bytes_cached = 1,
  peak_bytes = 2,
  allocations = 3,
  compilations = 4,
  launches = 5,
  budget = 6,
};

}  // namespace graft
