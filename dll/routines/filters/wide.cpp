#include "routines/filters/wide.h"

#include "core/error.h"
#include "routines/filters/bilateral_sums.graft.h"
#include "routines/formulas/formula.h"
#include "routines/generated/rearrange.h"
#include "routines/generated/sorts.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// Takes (N, H, W, C) pixels with all that their windows reach, and fills the target.
using PaddedFilter = FunctionRef<void(const Array& padded, const Array& target)>;

// Pads and filters the image in parts, which bounds the scratch space. `widths` is the padding that it still lacks.
void filter_parts(const Array& image, const Dims& widths, const FilterWindow& window, Type padded_type,
                  const Array& target, PaddedFilter filter) {
  const i64 largest_part = image.context().is_gpu() ? 1 << 23 : 1 << 19;
  const std::array<i64, 3> margins{0, window.rows - 1, window.columns - 1};
  const Dims& shape = target.shape;
  const i64 padded_size = shape[0] * (shape[1] + margins[1]) * (shape[2] + margins[2]) * shape[3];
  for (int axis = 0; axis < 3 && padded_size > largest_part; ++axis) {
    // Each half must hold all that its border repeats.
    const i64 half = shape[axis] / 2;
    if (half <= 2 * margins[axis] || (margins[axis] > 0 && window.border == Border::wrap)) continue;
    const i64 second = half - widths[2 * axis];
    filter_parts(part(image, axis, 0, second + margins[axis]), widths.with(2 * axis + 1, 0), window, padded_type,
                 part(target, axis, 0, half), filter);
    filter_parts(part(image, axis, second, image.shape[axis] - second), widths.with(2 * axis, 0), window, padded_type,
                 part(target, axis, half, shape[axis] - half), filter);
    return;
  }
  filter(pad(image.type == padded_type ? image : convert(image, padded_type), widths, window.border, window.fill),
         target);
}

Array filter_padded(const Array& image, const FilterWindow& window, Type padded_type, Type type, const Array* out,
                    PaddedFilter filter) {
  const Result result(image.context(), out, out ? out->type : type, image.shape, {&image}, Result::Layout::any);
  const Dims widths{0, 0, window.top, window.rows - 1 - window.top, window.left, window.columns - 1 - window.left,
                    0, 0};
  if (!image.empty()) filter_parts(as_batch(image), widths, window, padded_type, as_batch(result.target()), filter);
  return result.finish();
}

// What lies at one place of every pixel's window.
Array shifted(const Array& padded, i64 row, i64 column, const Array& target) {
  return part(part(padded, 1, row, target.shape[1]), 2, column, target.shape[2]);
}

struct Term {
  Array values;
  f64 weight;
};

// A weighted sum where the statistic is the mean.
void combine_terms(std::span<const Term> terms, Statistic statistic, const Array& target) {
  const bool is_sum = statistic == Statistic::mean;
  std::string formula = is_sum ? "w0 * a0" : "a0";
  for (std::size_t k = 1; k < terms.size(); ++k) {
    formula = is_sum ? text("{} + w{} * a{}", formula, k, k)
                     : text("{}({}, a{})", statistic == Statistic::minimum ? "min" : "max", formula, k);
  }
  Formula combination(target.context(), formula, {{"out", target}});
  for (std::size_t k = 0; k < terms.size(); ++k) {
    combination.set(text("a{}", k), terms[k].values);
    if (is_sum) combination.set(text("w{}", k), terms[k].weight);
  }
  combination.run();
}

// Each formula takes a few places of the window, and the result so far.
template <class Weight>
void combine_window(const Array& padded, i64 columns, std::span<const Weight> weights, f64 gain, Statistic statistic,
                    const Array& target) {
  constexpr std::size_t most_terms = 17;
  std::vector<Term> terms;
  for (i64 place = 0; place < std::ssize(weights); ++place) {
    if (weights[place] == 0) continue;
    if (terms.size() == most_terms) {
      const Array so_far(padded.context(), padded.type, target.shape);
      combine_terms(terms, statistic, so_far);
      terms.assign(1, {so_far, 1});
    }
    terms.push_back({shifted(padded, place / columns, place % columns, target), weights[place] * gain});
  }
  if (terms.empty()) return array_fill(target, 0);
  combine_terms(terms, statistic, target);
}

// A sum of this many values is kept divided by a power of two, which changes no digit and keeps it from overflowing.
f64 divisor_of(i64 length) { return static_cast<f64>(std::bit_ceil(static_cast<u64>(length))); }

Array combine_runs(const Array& values, int axis, i64 length, Statistic statistic) {
  return by_doubling(values, length, [&](const Array& first, i64 first_length, const Array& second, i64 second_length) {
    const i64 count = second.shape[axis] - first_length;
    const f64 divisor = divisor_of(first_length + second_length);
    Array joined(values.context(), values.type, second.shape.with(axis, count));
    combine_terms(std::array{Term{part(first, axis, 0, count), divisor_of(first_length) / divisor},
                             Term{part(second, axis, first_length, count), divisor_of(second_length) / divisor}},
                  statistic, joined);
    return joined;
  });
}

}  // namespace

Array rectangle_wide(const Array& image, const FilterWindow& window, Statistic statistic, Type type, const Array* out) {
  const bool is_mean = statistic == Statistic::mean;
  const auto filter = [&](const Array& padded, const Array& target) {
    const Array totals = combine_runs(combine_runs(padded, 1, window.rows, statistic), 2, window.columns, statistic);
    if (!is_mean) return copy(totals, target);
    const f64 share = static_cast<f64>(window.area()) / (divisor_of(window.rows) * divisor_of(window.columns));
    evaluate("totals / share", {{"totals", totals}, {"share", share}}, &target);
  };
  return filter_padded(image, window, is_mean ? Type::f64 : image.type, type, out, filter);
}

Array weighted_sum_wide(const Array& image, const FilterWindow& window, std::span<const f64> weights, f64 gain,
                        Type type, const Array* out) {
  return filter_padded(image, window, Type::f64, type, out, [&](const Array& padded, const Array& target) {
    combine_window(padded, window.columns, weights, gain, Statistic::mean, target);
  });
}

Array extreme_wide(const Array& image, const FilterWindow& window, std::span<const f32> weights, Statistic statistic,
                   const Array* out) {
  return filter_padded(image, window, image.type, image.type, out, [&](const Array& padded, const Array& target) {
    combine_window(padded, window.columns, weights, 1, statistic, target);
  });
}

Array bilateral_wide(const Array& image, const FilterWindow& window, std::span<const f64> nearness, f64 sigma_range,
                     const Array* out) {
  constexpr i64 taps_at_once = 256;
  std::vector<f64> list;
  for (i64 place = 0; place < std::ssize(nearness); ++place) {
    const i64 row = place / window.columns;
    if (nearness[place] == 0) continue;
    list.insert(list.end(), {static_cast<f64>(row), static_cast<f64>(place % window.columns), nearness[place]});
  }
  const i64 count = std::ssize(list) / 3;
  const Array taps = upload_values(image.context(), Type::f64, {count, 3}, list);
  return filter_padded(image, window, Type::f64, image.type, out, [&](const Array& padded, const Array& target) {
    const Array sums(image.context(), Type::f64, target.shape);
    const Array totals(image.context(), Type::f64, target.shape);
    array_fill(sums, 0);
    array_fill(totals, 0);
    Formula add(image.context(), embedded::bilateral_sums,
                {{"padded", padded},
                 {"top", window.top},
                 {"left", window.left},
                 {"sigma", sigma_range},
                 {"sums", sums},
                 {"totals", totals}});
    for (i64 first = 0; first < count; first += taps_at_once) {
      add.set("taps", part(taps, 0, first, std::min(taps_at_once, count - first)));
      add.run();
    }
    evaluate("centre + sums / totals",
             {{"centre", shifted(padded, window.top, window.left, target)}, {"sums", sums}, {"totals", totals}},
             &target);
  });
}

// The median of the pixels' ranks is the rank of their median. Ranks become the bits of f32 keys, counted from the
// fill's, so that its key is known without waiting for the device.
Array median_wide(const Array& image, const FilterWindow& window, const Array* out) {
  constexpr f32 fill_key = 2;
  constexpr i64 most_keys = 1'000'000'000;  // there are more normal numbers than this on each side of that key
  if (image.size() > most_keys) {
    fail(Status::limit, "image has {} elements, but a median of {} takes at most {}", image.size(), name_of(image.type),
         most_keys);
  }
  const Array values(image.context(), image.type, {image.size() + 1});
  const auto of_pixels = [&](const Array& list) { return array_reshape(part(list, 0, 0, image.size()), image.shape); };
  const auto of_fill = [&](const Array& list) { return list.with(list.selected(0, image.size())); };
  copy(image, of_pixels(values));
  array_fill(of_fill(values), window.fill);
  const Array order = argsort(values, 0, false);
  const Array ranks = argsort(order, 0, false);

  const Binding fill_rank{"fill_rank", of_fill(ranks)};
  const Binding fill_bits{"fill_bits", std::bit_cast<i32>(fill_key)};
  const Array keys = evaluate("i32(rank - fill_rank + fill_bits)", {{"rank", of_pixels(ranks)}, fill_rank, fill_bits});
  FilterWindow of_keys = window;
  of_keys.fill = fill_key;
  const Array medians = run_pass(array_reinterpret(keys, Type::f32), of_keys, Type::f32, nullptr,
                                 [](Filters& filters, const FilterPass& pass) { filters.median(pass); });
  return evaluate(
      "values[order[bits - fill_bits + fill_rank]]",
      {{"values", values}, {"order", order}, {"bits", array_reinterpret(medians, Type::i32)}, fill_rank, fill_bits},
      out);
}

}  // namespace graft::routines
