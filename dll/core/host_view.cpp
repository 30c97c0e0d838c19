#include "core/host_view.h"

#include <cstdlib>
#include <cstring>

#include "core/error.h"
#include "core/overlap.h"
#include "platform/processor.h"

namespace graft {
namespace {

template <i64 Size>
void copy_elements(std::byte* to, i64 to_stride, const std::byte* from, i64 from_stride, i64 count) {
  for (i64 at = 0; at < count; ++at) std::memcpy(to + at * to_stride, from + at * from_stride, Size);
}

void copy_run(std::byte* to, i64 to_stride, const std::byte* from, i64 from_stride, i64 count, i64 size,
              Stores stores) {
  if (to_stride == size && from_stride == size) {
    const auto bytes = static_cast<std::size_t>(count * size);
    stores == Stores::streamed ? platform::stream_bytes(to, from, bytes) : void(std::memmove(to, from, bytes));
    return;
  }
  const auto copy = size == 1   ? copy_elements<1>
                    : size == 2 ? copy_elements<2>
                    : size == 4 ? copy_elements<4>
                    : size == 8 ? copy_elements<8>
                                : copy_elements<16>;
  copy(to, to_stride, from, from_stride, count);
}

// Calls visit(address, stride, elements before, elements) for each evenly spaced run.
template <class Visit>
void for_each_run(HostView view, i64 first, i64 count, Visit visit) {
  merge_axes(view.shape, {&view.strides, 1});
  for (i64 done = 0; done < count;) {
    std::byte* address = view.data;
    i64 rest = first + done;
    const i64 run = std::min(count - done, view.shape.back() - rest % view.shape.back());
    for (int axis = view.shape.size() - 1; axis >= 0; --axis) {
      address += rest % view.shape[axis] * view.strides[axis];
      rest /= view.shape[axis];
    }
    visit(address, view.strides.back(), done, run);
    done += run;
  }
}

}  // namespace

HostView HostView::of_bytes(const void* data, i64 bytes) {
  return {static_cast<std::byte*>(const_cast<void*>(data)), 1, {bytes}, {1}};
}

HostView HostView::checked(std::span<const std::byte> buffer, std::span<const i64> strides, Type type,
                           const Dims& shape, bool written) {
  HostView view{const_cast<std::byte*>(buffer.data()), size_of(type), shape, packed_strides(shape)};
  const i64 length = std::ssize(buffer);
  if (strides.empty()) {
    if (length != view.bytes()) {
      fail(Status::buffer, "data holds {} bytes, but a packed {} array of shape {} is exactly {}", length,
           name_of(type), to_text(shape), view.bytes());
    }
    for (i64& stride : view.strides) stride *= view.element_size;
    return view;
  }
  if (std::ssize(strides) != shape.size()) {
    fail(Status::shape, "strides has {} values, but the array has rank {}: give one per axis, or none", strides.size(),
         shape.size());
  }
  if (view.size() == 0) return view;
  i64 needed = view.element_size;
  i64 start = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const i64 steps = shape[axis] - 1;
    const i64 stride = view.strides[axis] = steps == 0 ? 0 : strides[axis];
    if (steps != 0 && (stride > max_bytes / steps || stride < -max_bytes / steps)) {
      fail(Status::buffer, "strides {} reach far past the {} bytes of data", to_text(strides), length);
    }
    needed += steps * std::abs(stride);
    if (stride < 0) start -= steps * stride;
  }
  if (length < needed) {
    fail(Status::buffer, "data holds {} bytes, but {} elements of shape {} with strides {} need {}", length,
         name_of(type), to_text(shape), to_text(strides), needed);
  }
  if (written && overlaps_itself(shape, view.strides, view.element_size)) {
    fail(Status::shape, "strides {} make {} elements of shape {} overlap: strides are in bytes", to_text(strides),
         name_of(type), to_text(shape));
  }
  view.data += start;
  return view;
}

void HostView::gather(i64 first, i64 count, std::byte* packed, Stores stores) const {
  for_each_run(*this, first, count, [&](const std::byte* address, i64 stride, i64 done, i64 run) {
    copy_run(packed + done * element_size, element_size, address, stride, run, element_size, stores);
  });
  platform::finish_streaming();
}

void HostView::scatter(i64 first, i64 count, const std::byte* packed) const {
  for_each_run(*this, first, count, [&](std::byte* address, i64 stride, i64 done, i64 run) {
    copy_run(address, stride, packed + done * element_size, element_size, run, element_size, Stores::cached);
  });
}

}  // namespace graft
