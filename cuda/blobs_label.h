// Arguments of the labelling kernels. blobs_label.cu describes the algorithm.
#pragma once

#include "backend/image.h"

namespace graft::cuda {

constexpr u32 label_word_bits = 32;
constexpr u32 label_word_runs = label_word_bits / 2;
constexpr u32 label_tile_words = 8;
constexpr u32 label_tile_rows = 32;
constexpr u32 label_threads = label_tile_words * label_tile_rows;

struct LabelArguments {
  Image mask;
  Image labels;
  u32* bits;     // Per word: its pixels.
  u32* roots;    // Per word: which of its runs are roots; above those 16 bits, the roots before it in its group.
  u32* parents;  // Per run.
  u32* totals;   // Per group of label_threads words: the roots before it.
  u32* count;
  u32 first_block;
  u32 row_words;
  u32 words;
  u32 groups;
  u32 connectivity;
  u32 depth;
};
static_assert(sizeof(LabelArguments) == 208);

}  // namespace graft::cuda
