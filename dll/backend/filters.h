#pragma once

#include <span>

#include "backend/context.h"
#include "backend/image.h"
#include "core/type.h"

namespace graft {

// The pixels that one result depends on, and what stands for those outside the image.
struct FilterWindow {
  static constexpr i32 longest_short = 33;

  i32 rows, columns;
  i32 top, left;  // the place in it of the result's own pixel
  Border border;
  f64 fill;

  i64 area() const { return i64{rows} * columns; }
  bool is_short() const { return rows <= longest_short && columns <= longest_short; }
};

// Two images of one shape, with any strides. They are not empty and do not overlap. Each is bool, u8, u16, i16 or f32;
// arithmetic is f32, and bool counts as u8.
struct FilterPass {
  Image in, out;
  FilterWindow window;
  f32 gain_in = 1, gain_out = 1;  // on values as they are read (the fill too), and before they are written

  bool has_packed_rows() const {
    const auto packed = [](const Image& of) {
      return of.column_stride == of.channels && (of.channels == 1 || of.channel_stride == 1);
    };
    return packed(in) && packed(out);
  }
};

// A minimum ignores the size of weights, and is NaN if any value is. A maximum is a minimum between gains of -1.
enum class Combine { sum, minimum };

// Weights are in the caller's memory, row by row. A pixel under a zero weight takes no part.
class Filters : public Family {
 public:
  virtual void weighted(const FilterPass& pass, Combine combine, std::span<const f32> weights) = 0;

  // A sum, whose weights are in device memory instead.
  virtual void weighted_by(const FilterPass& pass, const f32* weights) = 0;

  // A sum over a short window.
  virtual void separable(const FilterPass& pass, std::span<const f32> down, std::span<const f32> across) = 0;

  // All weights are one. The window is short, or a single row or column, or one that the back end sums at once.
  virtual void rectangle(const FilterPass& pass, Combine combine) = 0;
  virtual bool sums_at_once(const FilterPass& /*pass*/) const { return false; }

  // The gains are 1, and the fill is a value of the input's type.
  virtual void median(const FilterPass& pass) = 0;

  // A pixel that differs from the centre by d weighs its nearness times 2^-(d * range_scale)^2. The gains are 1.
  virtual void bilateral(const FilterPass& pass, std::span<const f32> nearness, f32 range_scale) = 0;
};

}  // namespace graft
