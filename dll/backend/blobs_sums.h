// The running totals from which both back ends make the blob table. Device code includes this too.
#pragma once

#include <cmath>

#include "core/generated/blobs.h"
#include "core/numbers.h"

namespace graft {

inline constexpr i64 blob_columns = static_cast<i64>(BlobColumn::columns);

// Every field is an integer sum or maximum that starts at zero, so the order of adding does not show. A minimum is kept
// as the maximum of the complement.
struct BlobShape {
  u64 area;
  u64 row_sum;
  u64 column_sum;
  u64 not_image;
  u32 not_top;
  u32 not_left;
  u32 bottom;
  u32 right;
};

struct BlobGreys {
  f64 minimum;
  f64 maximum;
  f64 mean;
};

GRAFT_ANYWHERE inline void write_blob(const BlobShape& shape, const BlobGreys& greys, f64* row) {
  const auto set = [&](BlobColumn column, auto value) {
    row[static_cast<int>(column)] = shape.area > 0 ? static_cast<f64>(value) : f64{NAN};
  };
  const auto area = static_cast<f64>(shape.area);
  row[static_cast<int>(BlobColumn::area)] = area;
  set(BlobColumn::top, ~shape.not_top);
  set(BlobColumn::left, ~shape.not_left);
  set(BlobColumn::height, shape.bottom - ~shape.not_top + 1);
  set(BlobColumn::width, shape.right - ~shape.not_left + 1);
  set(BlobColumn::row, static_cast<f64>(shape.row_sum) / area);
  set(BlobColumn::column, static_cast<f64>(shape.column_sum) / area);
  set(BlobColumn::minimum, greys.minimum);
  set(BlobColumn::maximum, greys.maximum);
  set(BlobColumn::mean, greys.mean);
  set(BlobColumn::image, ~shape.not_image);
}

}  // namespace graft
