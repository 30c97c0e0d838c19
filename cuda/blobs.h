// Arguments of the blob table's kernels.
#pragma once

#include "backend/blobs_sums.h"
#include "cuda/strips.h"

namespace graft::cuda {

constexpr i32 blob_strip = 32;
constexpr i32 blob_threads = 256;

struct BlobSums {
  BlobShape shape;
  u64 grey_sum;     // Signed, and scaled by two to the power of the blob's shift.
  u64 not_darkest;  // These two are keys that sort as the numbers do.
  u64 brightest;
};
static_assert(sizeof(BlobSums) == 72);

struct BlobArguments {
  StripOrigin origin;
  Image labels;
  Image grey;  // Its data may be null.
  BlobSums* sums;
  i32* shifts;  // Per blob, or null for none.
  f64* table;
  i64 count;
};
static_assert(sizeof(BlobArguments) == 192);

}  // namespace graft::cuda
