// Reads and writes by arrays of positions. The formula is written for the ranks at hand, so that no view is copied.
#include "core/error.h"
#include "core/overlap.h"
#include "routines/formulas/formula.h"
#include "routines/generated/picking.h"
#include "routines/pipelines/recording.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// "i2, i3, "
std::string index_names(int first, int end) {
  std::string names;
  for (int axis = first; axis < end; ++axis) names += text("i{}, ", axis);
  return names;
}

std::string bracketed(const std::string& list) { return text("[{}]", list.substr(0, list.size() - 2)); }

Array channel_of(const Array& array, i64 at) {
  return array.rank() == 0 || array.shape.back() == 1 ? array : array.with(array.sliced(array.rank() - 1, at, 1));
}

// Some neighbouring axes of `a`, each with an array of positions that broadcasts to the formula's domain.
struct Picked {
  Array array;
  int first_axis;
  std::vector<Array> indices;
  Dims domain;
  int axes_after;  // those of the domain that are the array's own

  i64 size_of_axis(std::size_t place) const { return array.shape[first_axis + static_cast<int>(place)]; }

  std::string positions(Indexing indexing) const {
    std::string statements;
    for (std::size_t place = 0; place < indices.size(); ++place) {
      const std::string size = text("size(a, {})", first_axis + place);
      statements += indexing == Indexing::wrap ? text("let at{0} = p{0} % {1}\n", place, size)
                    : indexing == Indexing::clip
                        ? text("let at{0} = clamp(i64(p{0}), 0, {1} - 1)\n", place, size)
                        : text("let at{0} = i64(p{0}) + where(p{0} < 0, {1}, 0)\n", place, size);
    }
    return statements;
  }

  std::string element() const {
    std::string list = index_names(0, first_axis);
    for (std::size_t place = 0; place < indices.size(); ++place) list += text("at{}, ", place);
    return "a" + bracketed(list + index_names(domain.size() - axes_after, domain.size()));
  }

  const View* index_overlapping(const Array* out) const {
    const auto found = std::ranges::find_if(indices, [&](const Array& index) { return out && overlaps(index, *out); });
    return found == indices.end() ? nullptr : &*found;
  }

  // For one position of the domain's last axis.
  Picked channel(i64 at) const {
    Picked part = *this;
    if (axes_after > 0) part.array = channel_of(array, at);
    for (Array& index : part.indices) index = channel_of(index, at);
    return part;
  }

  void bind(Formula& formula) const {
    formula.set("a", array);
    for (std::size_t place = 0; place < indices.size(); ++place) formula.set(text("p{}", place), indices[place]);
  }
};

void check_index_type(const Array& indices) {
  if (is_integer(indices.type) && indices.type != Type::boolean) return;
  fail(Status::type, "indices is {}, but must be an integer type", name_of(indices.type));
}

// The domain is not empty. Checked indexing waits for the device.
void check_positions(const Picked& picked, Indexing indexing) {
  for (std::size_t place = 0; place < picked.indices.size(); ++place) {
    if (picked.size_of_axis(place) > 0) continue;
    fail(Status::argument, "indices is not empty, but axis {} has no positions", picked.first_axis + place);
  }
  if (indexing != Indexing::checked) return;
  pipelines::refuse_if_recording(
      picked.array.context(),
      "the wrap or the clip mode, which checks nothing; in Python, take, take_along_axis and add.at have mode=");
  const Array ends(picked.array.context(), Type::i64, {std::ssize(picked.indices), 2});
  for (std::size_t place = 0; place < picked.indices.size(); ++place) {
    const View pair = ends.selected(0, static_cast<i64>(place));
    Formula(ends.context(), "low = amin(p); high = amax(p)",
            {{"p", picked.indices[place]},
             {"low", ends.with(pair.selected(0, 0))},
             {"high", ends.with(pair.selected(0, 1))}})
        .run();
  }
  const std::vector<i64> found = download_values<i64>(ends);
  for (std::size_t at = 0; at < found.size(); ++at) {
    if (const i64 size = picked.size_of_axis(at / 2); found[at] < -size || found[at] >= size) {
      fail(Status::argument, "index {} is outside an axis of size {}", found[at], size);
    }
  }
}

// Also gives the shape of the picked values. The domain differs from it only in having an axis where that has none.
std::pair<Picked, Dims> pick_by_arrays(const Array& array, std::span<const Array> indices, i32 axis) {
  const int first = checked_axis(axis, array.rank());
  if (indices.empty() || std::ssize(indices) > array.rank() - first) {
    fail(Status::shape, "indices holds {} arrays, but must hold from 1 to {}, the axes from axis {} on", indices.size(),
         array.rank() - first, first);
  }
  const int end = first + static_cast<int>(indices.size());
  Dims joint;
  for (const Array& index : indices) {
    check_index_type(index);
    const auto wider = broadcast_shapes(joint, index.shape);
    if (!wider)
      fail(Status::shape, "indices of shapes {} and {} do not broadcast", to_text(joint), to_text(index.shape));
    joint = *wider;
  }
  Dims shape = array.shape.range(0, first);
  for (const i64 size : joint) shape.push_back(size);
  for (const i64 size : array.shape.range(end, array.rank())) shape.push_back(size);
  checked_bytes(array.type, shape);

  Picked picked{array, first, {}, shape.empty() ? Dims{1} : shape, array.rank() - end};
  for (const Array& index : indices) {
    View aligned = index;
    for (int added = 0; added < picked.axes_after; ++added) aligned = aligned.expanded(aligned.rank());
    picked.indices.push_back(index.with(aligned));
  }
  return {picked, shape};
}

Array read_picked(const Picked& picked, const Dims& shape, Indexing indexing, const Array* out) {
  const Result result(picked.array.context(), out, picked.array.type, shape,
                      {&picked.array, picked.index_overlapping(out)}, Result::Layout::any);
  const Array& target = result.target();
  if (target.empty()) return result.finish();
  check_positions(picked, indexing);
  Formula formula(target.context(), text("{}out{} = {}", picked.positions(indexing),
                                         bracketed(index_names(0, picked.domain.size())), picked.element()));
  const Array whole = shape.empty() ? target.with(target.expanded(0)) : target;
  // The CPU's vectors run along the last axis, so a pixel's few channels go one at a time.
  const i64 width = whole.shape.back();
  const bool is_split = !target.context().is_gpu() && width <= 4 && whole.size() >= 4096;
  for (i64 at = 0; at < (is_split ? width : 1); ++at) {
    (is_split ? picked.channel(at) : picked).bind(formula);
    formula.set("out", is_split ? channel_of(whole, at) : whole);
    formula.run();
  }
  return result.finish();
}

std::string_view sign_of(Combination combination) {
  switch (combination) {
    case Combination::add: return "+=";
    case Combination::subtract: return "-=";
    case Combination::minimum: return "min=";
    case Combination::maximum: return "max=";
    default: return "=";
  }
}

}  // namespace

Array gather(const Array& input, std::span<const Array> indices, i32 axis, Indexing indexing, const Array* out) {
  const auto [picked, shape] = pick_by_arrays(input, indices, axis);
  return read_picked(picked, shape, indexing, out);
}

Array take_along_axis(const Array& input, const Array& indices, i32 axis, Indexing indexing, const Array* out) {
  const int along = checked_axis(axis, input.rank());
  check_index_type(indices);
  const auto shape = broadcast_shapes(input.shape.with(along, 1), indices.shape);
  if (indices.rank() != input.rank() || !shape) {
    fail(Status::shape, "indices has shape {}, but must broadcast with the input's {} on all axes but {}",
         to_text(indices.shape), to_text(input.shape), along);
  }
  const Array lines = input.with(input.broadcast(shape->with(along, input.shape[along])));
  return read_picked({lines, along, {indices}, *shape, input.rank() - along - 1}, *shape, indexing, out);
}

void scatter(const Array& target, std::span<const Array> indices, const Array& values, i32 axis,
             Combination combination, Indexing indexing) {
  const auto [picked, shape] = pick_by_arrays(target, indices, axis);
  if (broadcast_shapes(values.shape, shape) != shape) {
    fail(Status::shape, "values has shape {}, which does not broadcast to the {} that the indices pick",
         to_text(values.shape), to_text(shape));
  }
  check_out(&target, values.type, target.shape, "target");
  if (shape.product() == 0) return;
  check_positions(picked, indexing);
  std::string ranges;
  for (int at = 0; at < picked.domain.size(); ++at) ranges += text("{}i{} in 0..n{}", at ? ", " : "", at, at);
  Formula formula(
      target.context(),
      text("over {}\n{}{} {} values", ranges, picked.positions(indexing), picked.element(), sign_of(combination)),
      {{"values", values}});
  picked.bind(formula);
  for (int at = 0; at < picked.domain.size(); ++at) formula.set(text("n{}", at), picked.domain[at]);
  formula.run();
}

}  // namespace graft::routines
