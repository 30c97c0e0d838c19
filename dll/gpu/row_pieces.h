#pragma once

#include "gpu/device.h"

namespace graft::gpu {

// How to share rows among blocks that each count a piece in shared memory and then add to the row's totals:
// as few pieces as fill the GPU, unless that many would take longer than a launch may.
struct RowPieces {
  i64 length;
  i64 per_row;
  Cost cost;  // of a piece

  RowPieces(const Device& device, const View& rows, i64 threads, const Cost& value) {
    constexpr i64 shortest = 1 << 14, longest = 1 << 20, alignment = 128;
    const Properties& gpu = device.properties();
    const i64 blocks = gpu.multiprocessors * (gpu.threads_per_multiprocessor / threads);
    const i64 values = std::min(rows.size(), device.items_per_launch(value));
    length = std::clamp(round_up(ceil_div(values, blocks), alignment), shortest, longest);
    per_row = ceil_div(rows.shape[1], length);
    length = std::min(length, rows.shape[1]);
    cost = value.times(static_cast<f64>(length) + 0.5 * shortest);  // with clearing and adding up its counters
  }
};

}  // namespace graft::gpu
