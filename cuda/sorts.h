// Arguments and geometry of the kernels in sort.cu.
#pragma once

#include "core/numbers.h"

namespace graft::cuda {

constexpr int sort_digits = 256;  // a pass sorts by one byte
constexpr int sort_threads = sort_digits;
constexpr int sort_count_threads = 512;

// The values that one thread moves in a pass. Larger tiles are faster, up to what shared memory holds on every GPU.
GRAFT_ANYWHERE constexpr int sort_items(i64 value_bytes, bool with_indices) {
  if (value_bytes == 4) return with_indices ? 18 : 30;
  return with_indices ? 12 : 15;
}

// Rows up to this long are sorted whole, in shared memory.
constexpr int short_sort_length = 2048;
constexpr int short_sort_threads = 512;

// How a value's bits become an unsigned key that sorts in the wanted order.
struct SortOrder {
  u64 flip;  // is xored to an integer; for a real, the sign bit if descending
  u32 is_real;
  u32 unused;
};

struct ShortSortArguments {
  const void* input;
  void* values;  // either of these is null
  i64* indices;
  SortOrder order;
  i64 first_block;
  i64 rows;
  i32 length;
  i32 padded_bits;  // rows are padded to this power of two
};
static_assert(sizeof(ShortSortArguments) == 64);

struct SortCountArguments {
  const void* input;
  u64* counts;  // (rows, passes, digits), zeroed
  SortOrder order;
  i64 length;
  i64 piece;
  i64 first_block;
  i64 row_pieces;
};
static_assert(sizeof(SortCountArguments) == 64);

struct SortPassArguments {
  const void* input;
  void* values;              // an argsort's last pass writes none
  const u32* input_indices;  // null in the first pass
  void* indices;             // i64 in the last pass, and u32 before
  const u64* counts;
  u64* progress;  // (tiles, digits), zeroed before the first pass
  u32* ticket;    // zeroed; one for each pass
  SortOrder order;
  i64 length;
  u32 row_tiles;
  i32 pass;
};
static_assert(sizeof(SortPassArguments) == 88);

// What the blocks that share a row have found for one rank. It starts as zeros.
struct SelectionNotes {
  u64 highest;
  u64 above;  // the complement of the least key that is higher than the rank's in a byte but the last
};

// A block takes one piece of one row for one rank, through some passes. Pass 0 counts the highest byte.
struct SelectionArguments {
  const void* input;
  void* picked;           // is written unless it is null
  u64* counts;            // (rows, ranks, passes, digits), zeroed; null if a row is one piece
  SelectionNotes* notes;  // (rows, ranks), likewise
  SortOrder order;
  i64 ranks[3];
  i64 length;
  i64 piece;
  i64 first_block;
  u32 row_pieces;
  i32 rank_count;
  i32 first_pass, end_pass;
};
static_assert(sizeof(SelectionArguments) == 112);

}  // namespace graft::cuda
