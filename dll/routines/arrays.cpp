#include "routines/arrays.h"

#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/pipelines/recording.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {

Array array_create(Context& context, Type type, Sizes shape) { return {context, type, Dims(shape)}; }

View checked_view(void* address, Type type, Sizes shape, Sizes strides) {
  checked_bytes(type, Dims(shape));
  View view = View::packed(type, static_cast<std::byte*>(address), Dims(shape));
  if (!strides.empty() && strides.size() != shape.size()) {
    fail(Status::shape, "strides has {} values, but shape has {}: give one per axis, or none", strides.size(),
         shape.size());
  }
  if (view.empty()) return view;
  const i64 size = size_of(type);
  if (!address) fail(Status::argument, "address is null");
  if (reinterpret_cast<std::uintptr_t>(address) % size != 0) {
    fail(Status::argument, "address is not a multiple of {}, the size of {}", size, name_of(type));
  }
  for (int axis = 0; axis < std::ssize(strides); ++axis) {
    if (shape[axis] == 1) continue;
    if (strides[axis] % size != 0) {
      fail(Status::shape, "strides {} are not multiples of {}, the size of {}", to_text(strides), size, name_of(type));
    }
    if (strides[axis] > max_bytes / shape[axis] || strides[axis] < -max_bytes / shape[axis]) {
      fail(Status::limit, "strides {} reach past 2^48 bytes", to_text(strides));
    }
    view.strides[axis] = strides[axis] / size;
  }
  return view;
}

Array array_wrap(Context& context, void* address, Type type, Sizes shape, Sizes strides) {
  const View view = checked_view(address, type, shape, strides);
  if (!view.empty()) {
    context.check_reachable(view.data + view.lowest() * size_of(type),
                            (view.highest() - view.lowest() + 1) * size_of(type));
  }
  return Array::borrowed(context, view, nullptr, false);
}

void* array_address(const Array& array) {
  if (const std::shared_ptr<pipelines::Recording> recording = pipelines::Recording::of(array.context()))
    recording->pin(array);
  return array.data;
}

Dims array_strides(const Array& array) {
  Dims strides = array.strides;
  for (i64& stride : strides) stride *= size_of(array.type);
  return strides;
}

Array array_slice(const Array& array, i32 axis, i64 start, i64 count, i64 step) {
  axis = checked_axis(axis, array.rank());
  const i64 size = array.shape[axis];
  if (step == 0) fail(Status::argument, "step is 0, but must be positive or negative");
  if (count < 0) fail(Status::argument, "count is {}, but must be 0 or more", count);
  // How many steps stay inside the axis, written so that nothing overflows.
  const auto steps_inside = [&] { return step > 0 ? (size - 1 - start) / step : -(start / step); };
  if (count > 0 && (start < 0 || start >= size || count - 1 > steps_inside())) {
    fail(Status::shape, "{} positions from {} in steps of {} leave axis {}, whose size is {}", count, start, step, axis,
         size);
  }
  return array.with(array.sliced(axis, start, count, step));
}

Array array_select(const Array& array, i32 axis, i64 index) {
  axis = checked_axis(axis, array.rank());
  if (index < 0 || index >= array.shape[axis]) {
    fail(Status::shape, "index {} is outside axis {}, whose size is {}", index, axis, array.shape[axis]);
  }
  return array.with(array.selected(axis, index));
}

Array array_permute(const Array& array, std::span<const i32> axes) {
  if (std::ssize(axes) != array.rank()) {
    fail(Status::shape, "axes has {} values, but the array has rank {}", axes.size(), array.rank());
  }
  return array.with(array.permuted(checked_axes(axes, array.rank())));
}

Array array_reshape(const Array& array, Sizes shape) {
  Dims wanted(shape);
  i64* const open = std::ranges::find(wanted, -1);
  if (open != wanted.end()) *open = 1;
  checked_bytes(array.type, wanted);
  if (open != wanted.end() && wanted.product() != 0) *open = array.size() / wanted.product();
  if (wanted.product() != array.size()) {
    fail(Status::shape, "shape {} does not hold the {} elements of shape {}", to_text(shape), array.size(),
         to_text(array.shape));
  }
  if (const auto view = array.reshaped(wanted)) return array.with(*view);
  fail(Status::shape, "shape {} with strides {} has no view of shape {}: copy the array first", to_text(array.shape),
       to_text(array_strides(array)), to_text(wanted));
}

Array array_reinterpret(const Array& array, Type type) {
  if (const auto view = array.reinterpreted(type)) return array.with(*view);
  fail(Status::shape,
       "{} of shape {} with strides {} has no view as {}: that needs a packed last axis, and its length, the address "
       "and the other strides to be multiples of {} bytes",
       name_of(array.type), to_text(array.shape), to_text(array_strides(array)), name_of(type), size_of(type));
}

Array array_real_part(const Array& array) {
  if (!is_complex(array.type)) fail(Status::type, "array is {}, but must be c64 or c128", name_of(array.type));
  View parts = array;
  parts.type = part_of(array.type);
  for (i64& stride : parts.strides) stride *= 2;
  return array.with(parts);
}

Array array_imaginary_part(const Array& array) {
  Array parts = array_real_part(array);
  if (!parts.empty()) parts.data += size_of(parts.type);
  return parts;
}

void array_fill(const Array& array, f64 value) {
  check_out(&array, Type::f64, array.shape, "array");
  evaluate("value", {{"value", value}}, &array);
}

Array convert(const Array& input, Type type, const Array* out) {
  if (is_complex(input.type) && !is_complex(type)) {
    fail(Status::type, "input is {}, which does not convert to {}: take real() or abs() in a formula",
         name_of(input.type), name_of(type));
  }
  // With no inputs listed an `out` that overlaps is written directly, which copy() handles.
  const Result result(input.context(), out, type, input.shape, {}, Result::Layout::any);
  copy(input, result.target());
  return result.finish();
}

Array packed(const Array& array, Type type) {
  return array.type == type && array.is_packed() ? array : convert(array, type);
}

}  // namespace graft::routines
