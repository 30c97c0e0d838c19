// Which GPUs there are, and whether this build can use them. Nothing here makes a CUDA context.
#pragma once

#include <string>

#include "core/generated/contexts.h"
#include "core/numbers.h"

namespace graft::gpu {

struct Properties {
  std::string name;
  i64 memory, multiprocessors, threads_per_multiprocessor;
  i64 compute_capability;  // 86 for 8.6
  i64 clock_khz, memory_bandwidth, l2_cache;
  i64 shared_per_block, shared_per_multiprocessor;
  i64 f64_ratio;
  bool watchdog, tcc;
};

// 0 without a driver.
int card_count();

Properties read_properties(int number);
i64 property(int number, Property property);

// These fail with the cause and the remedy.
void check_usable(const Properties& card);
int best_card();

}  // namespace graft::gpu
