#include "routines/transfers.h"

#include <chrono>
#include <thread>

#include "core/error.h"
#include "routines/pipelines/recording.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

// The most device memory that one transfer of a strided view borrows.
constexpr i64 largest_slab = 64 << 20;

enum class Direction { up, down };

void transfer_host_array(const Array& array, const HostView& host, Direction direction) {
  array.context().wait();
  const Queue::Turn turn(array.context().queue());
  const HostView own = host_view_of(array);
  const auto& [from, to] = direction == Direction::up ? std::pair(host, own) : std::pair(own, host);
  std::vector<std::byte> piece(std::min<i64>(from.bytes(), 256 << 10));
  const i64 step = std::ssize(piece) / from.element_size;
  for (i64 first = 0; first < from.size(); first += step) {
    const i64 count = std::min(step, from.size() - first);
    from.gather(first, count, piece.data());
    to.scatter(first, count, piece.data());
  }
}

void transfer_in_order(const Array& array, const HostView& host, Direction direction) {
  Context& context = array.context();
  if (array.is_packed()) {
    direction == Direction::up ? context.upload(array.data, host) : context.download(host, array.data);
  } else if (array.bytes() > largest_slab) {
    const auto axis =
        static_cast<int>(std::ranges::find_if(array.shape, [](i64 size) { return size > 1; }) - array.shape.begin());
    const i64 half = array.shape[axis] / 2;
    for (const auto& [start, count] : {std::pair<i64, i64>(0, half), {half, array.shape[axis] - half}}) {
      transfer_in_order(array.with(array.sliced(axis, start, count)), host.sliced(axis, start, count), direction);
    }
  } else if (direction == Direction::up) {
    const Array slab(context, array.type, array.shape);
    context.upload(slab.data, host);
    copy(slab, array);
  } else {
    context.download(host, packed(array).data);
  }
}

// The host's memory is walked in its own order, and the device does any reordering.
void transfer(const Array& array, const HostView& host, Direction direction) {
  if (array.empty()) return;
  if (array.is_host()) return transfer_host_array(array, host, direction);
  const Queue::Turn turn(array.context().queue());
  const Dims order = axes_by_stride(host.strides);
  transfer_in_order(array.with(array.permuted(order)), host.permuted(order), direction);
}

}  // namespace

HostView host_view_of(const Array& array) {
  return {array.data, size_of(array.type), array.shape, array_strides(array)};
}

void upload(const Array& array, const HostView& from) { transfer(array, from, Direction::up); }

void download(const Array& array, const HostView& to) { transfer(array, to, Direction::down); }

void array_upload(const Array& array, std::span<const std::byte> data, Sizes strides) {
  check_out(&array, array.type, array.shape, "array");
  upload(array, HostView::checked(data, strides, array.type, array.shape, false));
}

void array_download(const Array& array, std::span<std::byte> data, Sizes strides) {
  download(array, HostView::checked(data, strides, array.type, array.shape, true));
  array.context().report_cancel();
}

void note_wait(const Context& context) {
  if (const std::shared_ptr<pipelines::Recording> recording = pipelines::Recording::of(context)) recording->note_wait();
}

Array array_create_host(Context& context, Type type, Sizes shape) {
  const std::shared_ptr<std::byte> memory = context.allocate_host(std::max<i64>(checked_bytes(type, Dims(shape)), 1));
  return Array::borrowed(context, View::packed(type, memory.get(), Dims(shape)), memory, true);
}

Array array_wrap_host(Context& context, void* address, Type type, Sizes shape) {
  const View view = checked_view(address, type, shape, {});
  return Array::borrowed(context, view, view.empty() ? nullptr : context.pin(view.data, view.bytes()), true);
}

void* array_map(const Array& array) {
  if (!array.is_host()) fail(Status::argument, "array is not a host array: make one with graft_array_create_host");
  return array.data;
}

bool fence_poll(const Fence& fence) {
  const bool passed = fence.passed();
  if (passed) fence.context().report_cancel();
  return passed;
}

bool fence_wait(const Fence& fence, f64 milliseconds) {
  if (std::isnan(milliseconds)) fail(Status::argument, "milliseconds is NaN");
  ++fence.context().waits;
  if (milliseconds < 0) fence.wait();
  // The driver has no timed wait. Sleeping is coarse on Windows, so it starts only once the wait has proved long.
  using Clock = std::chrono::steady_clock;
  for (const Clock::time_point start = Clock::now(); !fence_poll(fence);) {
    const f64 waited = std::chrono::duration<f64, std::milli>(Clock::now() - start).count();
    if (waited >= milliseconds) return false;
    waited < 20 ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

f64 fence_elapsed(const Fence& start, const Fence& end) {
  start.wait();
  fence_wait(end, -1);
  return end.milliseconds_since(start);
}

}  // namespace graft::routines
