// Arguments and geometry of the kernels in scan.cu: prefix sums, and the positions of a mask's set bytes.
#pragma once

#include "core/numbers.h"

namespace graft::cuda {

constexpr int scan_threads = 256;
constexpr int scan_thread_bytes = 128;  // of a row, that one thread of scan_rows sums
constexpr int scan_column_items = 8;    // that one thread of scan_columns sums at a time
constexpr int scan_column_threads = 512;

// The sums of a row's tiles form a tree with 32 children to a node, stored level after level.
constexpr int scan_tree_bits = 5;

// Each half holds 32 bits of a sum below a flag, so that a reader needs no fence to trust it.
struct alignas(16) ScanNode {
  u64 low;
  u64 high;
};

struct ScanRowsArguments {
  const void* input;
  void* output;    // may be the input
  ScanNode* tree;  // zeroed; unused if a row is one tile
  u64* ticket;     // likewise
  i64 length;
  i64 first_tile;
  u32 row_tiles;
  u32 row_nodes;
};
static_assert(sizeof(ScanRowsArguments) == 56);

// Sums along the middle axis of (outer, length, inner). A column is one (outer, inner) pair.
struct ScanColumnsArguments {
  const void* input;
  void* output;
  i64 length;
  i64 inner;
  i64 first_column;
  i64 columns;
};
static_assert(sizeof(ScanColumnsArguments) == 48);

constexpr int mask_threads = 256;
constexpr int mask_thread_bytes = 16;
constexpr int mask_tile = mask_threads * mask_thread_bytes;

struct MaskArguments {
  const u8* mask;
  i64* counts;  // per tile: count_mask writes them, and list_mask reads their prefix sums
  i64* positions;
  i64 capacity;
  i64 length;
  i64 first_tile;
};
static_assert(sizeof(MaskArguments) == 48);

}  // namespace graft::cuda
