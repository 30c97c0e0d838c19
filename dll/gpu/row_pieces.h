#pragma once

#include "gpu/device.h"

namespace graft::gpu {

// How to share rows among blocks that each count a piece in shared memory and then add to the row's totals:
// as few pieces as fill the GPU.
struct RowPieces {
  i64 length;
  i64 per_row;

  RowPieces(const Device& device, const View& rows, i64 threads) {
    constexpr i64 shortest = 1 << 14, longest = 1 << 20, alignment = 128;
    const Properties& gpu = device.properties();
    const i64 blocks = gpu.multiprocessors * (gpu.threads_per_multiprocessor / threads);
    length = std::clamp(round_up(ceil_div(rows.size(), blocks), alignment), shortest, longest);
    per_row = ceil_div(rows.shape[1], length);
    length = std::min(length, rows.shape[1]);
  }
};

}  // namespace graft::gpu
