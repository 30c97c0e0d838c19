#include "routines/generated/histograms.h"

#include "backend/histograms.h"
#include "backend/tables.h"
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/result.h"
#include "routines/rows.h"

namespace graft::routines {
namespace {

constexpr i64 max_bins = i64{1} << 26;

// Even edges are worked out as they are needed: a list of them could take half a gigabyte.
struct Edges {
  i64 bins;
  FunctionRef<f64(i64)> at;
};

void check_edges(std::span<const f64> edges) {
  const auto count = static_cast<i64>(edges.size());
  if (count < 2) fail(Status::argument, "edges has {} values, but one bin needs 2", count);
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

bool gives_each_byte_a_bin(const Edges& edges) {
  if (edges.bins != 256) return false;
  for (int value = 0; value < 256; ++value) {
    const f64 next = edges.at(value + 1);
    if (value < edges.at(value) || (value == 255 ? value > next : value >= next)) return false;
  }
  return true;
}

// An f32 edge is rounded towards the inside of its bin, so every f32 value compares with it as with the true one.
f32 rounded_edge(f64 edge, bool is_last) {
  constexpr f32 infinity = std::numeric_limits<f32>::infinity();
  const auto nearest = static_cast<f32>(edge);
  if (is_last) return nearest > edge ? std::nextafter(nearest, -infinity) : nearest;
  return nearest < edge ? std::nextafter(nearest, infinity) : nearest;
}

Array upload_edges(Context& context, Type values, const Edges& edges) {
  Array table(context, floating_of(values), {edges.bins + 1});
  if (table.type == Type::f64) {
    write_table<f64>(context, table.data, table.size(), edges.at);
  } else {
    write_table<f32>(context, table.data, table.size(),
                     [&](i64 i) { return rounded_edge(edges.at(i), i == edges.bins); });
  }
  return table;
}

Array count_between(const Array& input, const Edges& edges, i32 kept_axes, const Array* out) {
  check_ordered(input);
  if (const int most = std::min(input.rank(), max_rank - 1); kept_axes < 0 || kept_axes > most) {
    fail(Status::shape, "kept_axes is {}, but must be from 0 to {} for this input", kept_axes, most);
  }
  Context& context = input.context();
  Dims shape = input.shape.range(0, kept_axes);
  const i64 row_count = shape.product();
  shape.push_back(edges.bins);
  const Result result(context, out, Type::i64, shape, {&input});
  if (input.empty()) {
    array_fill(result.target(), 0);
    return result.finish();
  }

  const Array rows = reshaped(packed(input, counted_type(input.type)), {row_count, input.size() / row_count});
  const Array counts = reshaped(result.target(), {row_count, edges.bins});
  if (rows.type == Type::u8 && gives_each_byte_a_bin(edges)) {
    context.use<Histograms>()->count(rows, nullptr, counts);
  } else {
    const Array table = upload_edges(context, rows.type, edges);
    context.use<Histograms>()->count(rows, &table, counts);
  }
  return result.finish();
}

}  // namespace

Array histogram(const Array& input, i64 bins, f64 low, f64 high, i32 kept_axes, const Array* out) {
  if (bins < 1) fail(Status::argument, "bins is {}, but must be 1 or more", bins);
  if (bins > max_bins) fail(Status::limit, "bins is {}, but the limit is {}", bins, max_bins);
  if (!(low < high) || !std::isfinite(high - low)) {
    fail(Status::argument, "low is {} and high is {}, but high must be above low by a finite amount", low, high);
  }
  const f64 width = (high - low) / static_cast<f64>(bins);
  const auto edge = [&](i64 i) { return i == bins ? high : std::min(static_cast<f64>(i) * width + low, high); };
  return count_between(input, {bins, edge}, kept_axes, out);
}

Array histogram_edges(const Array& input, std::span<const f64> edges, i32 kept_axes, const Array* out) {
  check_edges(edges);
  const auto edge = [&](i64 i) { return edges[i]; };
  return count_between(input, {std::ssize(edges) - 1, edge}, kept_axes, out);
}

}  // namespace graft::routines
