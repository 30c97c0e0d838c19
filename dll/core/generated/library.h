// Generated from api/*.toml by `python -m api.generator`. Do not edit.
// clang-format off
#pragma once

namespace graft {

// What every function returns. After a failure, graft_last_error gives the cause.
enum class Status : int {
  ok = 0,
  argument = 1,
  handle = 2,
  type = 3,
  shape = 4,
  buffer = 5,
  formula = 6,
  limit = 7,
  out_of_memory = 8,
  unsupported = 9,
  no_driver = 10,
  driver_too_old = 11,
  no_gpu = 12,
  gpu_too_old = 13,
  device_lost = 14,
  driver = 15,
  kernel = 16,
  not_loaded = 17,
  helper_missing = 18,
  helper_mismatch = 19,
  internal = 20,
};

}  // namespace graft
