#include "routines/histograms.h"

#include "backend/histograms.h"
#include "core/error.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 max_bins = i64{1} << 26;

void check_edges(std::span<const f64> edges) {
  const auto count = static_cast<i64>(edges.size());
  if (count < 2) fail(Status::argument, "edges has {} values, but one bin needs 2", count);
  if (count - 1 > max_bins) fail(Status::limit, "edges gives {} bins, but the limit is {}", count - 1, max_bins);
  for (i64 i = 1; i < count; ++i) {
    if (!(edges[i - 1] <= edges[i])) {
      fail(Status::argument, "edges[{}] is {} after {}, but edges must be numbers that never decrease", i, edges[i],
           edges[i - 1]);
    }
  }
}

// The nearest type that the back ends count.
Type counted_type(Type type) {
  if (type == Type::boolean) return Type::u8;
  return type == Type::u8 || type == Type::u16 ? type : floating_of(type);
}

bool gives_each_byte_a_bin(std::span<const f64> edges) {
  if (edges.size() != 257) return false;
  for (int value = 0; value < 256; ++value) {
    if (value < edges[value] || (value == 255 ? value > edges[256] : value >= edges[value + 1])) return false;
  }
  return true;
}

// f32 edges are rounded towards the inside of their bins, so every f32 value compares with them as with the true ones.
Array upload_edges(Context& context, Type values, std::span<const f64> edges) {
  const Dims shape{static_cast<i64>(edges.size())};
  if (values == Type::f64) return upload_values(context, Type::f64, shape, std::vector(edges.begin(), edges.end()));
  constexpr f32 infinity = std::numeric_limits<f32>::infinity();
  std::vector<f32> rounded(edges.begin(), edges.end());
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    if (rounded[i] < edges[i]) rounded[i] = std::nextafter(rounded[i], infinity);
  }
  if (rounded.back() > edges.back()) rounded.back() = std::nextafter(rounded.back(), -infinity);
  return upload_values(context, Type::f32, shape, rounded);
}

}  // namespace

Array histogram(const Array& input, i64 bins, f64 low, f64 high, i32 kept_axes, const Array* out) {
  if (bins < 1) fail(Status::argument, "bins is {}, but must be 1 or more", bins);
  if (bins > max_bins) fail(Status::limit, "bins is {}, but the limit is {}", bins, max_bins);
  if (!(low < high) || !std::isfinite(high - low)) {
    fail(Status::argument, "low is {} and high is {}, but high must be above low by a finite amount", low, high);
  }
  const f64 width = (high - low) / static_cast<f64>(bins);
  std::vector<f64> edges(bins + 1, high);
  for (i64 i = 0; i < bins; ++i) edges[i] = std::min(static_cast<f64>(i) * width + low, high);
  return histogram_edges(input, edges, kept_axes, out);
}

Array histogram_edges(const Array& input, std::span<const f64> edges, i32 kept_axes, const Array* out) {
  check_ordered(input);
  if (const int most = std::min(input.rank(), max_rank - 1); kept_axes < 0 || kept_axes > most) {
    fail(Status::shape, "kept_axes is {}, but must be from 0 to {} for this input", kept_axes, most);
  }
  check_edges(edges);
  Context& context = input.context();
  Dims shape = input.shape.range(0, kept_axes);
  const i64 row_count = shape.product();
  shape.push_back(static_cast<i64>(edges.size()) - 1);
  const Result result(context, out, Type::i64, shape, {&input});
  if (input.empty()) {
    array_fill(result.target(), 0);
    return result.finish();
  }

  const Array rows = reshaped(packed(input, counted_type(input.type)), {row_count, input.size() / row_count});
  const Array counts = reshaped(result.target(), {row_count, shape.back()});
  if (rows.type == Type::u8 && gives_each_byte_a_bin(edges)) {
    context.use<Histograms>()->count(rows, nullptr, counts);
  } else {
    const Array table = upload_edges(context, rows.type, edges);
    context.use<Histograms>()->count(rows, &table, counts);
  }
  return result.finish();
}

}  // namespace graft::routines
