#include "bridge/helper/window.h"

#include <array>

#include "bridge/channel.h"
#include "core/dims.h"

namespace graft::bridge {
namespace {

template <class Handle, class Create>
Owned<Handle> created_by(Create create) {
  Handle handle = nullptr;
  succeed(create(&handle));
  return Owned<Handle>(handle);
}

}  // namespace

// By a context of its own, so that the pin outlasts the host's contexts and keeps none of them alive.
void Window::pin(graft_device device) {
  if (pinned_) return;
  const auto context = created_by<graft_context>([&](auto* created) { return graft_context_create(device, created); });
  const graft_int64 size = std::ssize(memory_);
  pinned_ = created_by<graft_array>(
      [&](auto* created) { return graft_array_wrap_host(context.get(), memory_.data(), GRAFT_U8, &size, 1, created); });
}

void Window::transfer(graft_array array, u64 bytes, bool upload) {
  if (bytes > memory_.size()) refuse_malformed();
  const auto length = static_cast<graft_int64>(bytes);
  const auto context = created_by<graft_context>([&](auto* created) { return graft_array_context(array, created); });
  graft_device device = GRAFT_DEVICE_CPU;
  succeed(graft_context_device(context.get(), &device));
  graft_int32 is_recording = 0;
  succeed(graft_context_is_recording(context.get(), &is_recording));
  if (device == GRAFT_DEVICE_CPU || length < Channel::ordinary_size || is_recording != 0) {
    return succeed(upload ? graft_array_upload(array, memory_.data(), length, nullptr, 0)
                          : graft_array_download(array, memory_.data(), length, nullptr, 0));
  }

  // The GPU reads and writes the window itself.
  pin(device);
  graft_type type = 0;
  std::array<graft_int64, GRAFT_MAX_RANK> shape{};
  graft_int32 rank = 0;
  succeed(graft_array_type(array, &type));
  succeed(graft_array_shape(array, shape.data(), GRAFT_MAX_RANK, &rank));
  if (Dims(std::span(shape).first(rank)).product() * size_of(static_cast<Type>(type)) != length) refuse_malformed();
  const auto window = created_by<graft_array>([&](auto* created) {
    return graft_array_wrap_host(context.get(), memory_.data(), type, shape.data(), rank, created);
  });
  succeed(upload ? graft_copy(window.get(), array) : graft_copy(array, window.get()));
  succeed(graft_context_wait(context.get()));
}

}  // namespace graft::bridge
