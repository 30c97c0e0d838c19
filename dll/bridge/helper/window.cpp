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

// Null if its strides allow no such view.
Owned<graft_array> flat_piece(graft_array array, i64 begin, i64 end) {
  const graft_int64 all = -1;
  graft_array flat = nullptr;
  if (graft_array_reshape(array, &all, 1, &flat) != GRAFT_OK) return nullptr;
  const Owned<graft_array> owned(flat);
  return created_by<graft_array>(
      [&](auto* created) { return graft_array_slice(flat, 0, begin, end - begin, 1, created); });
}

}  // namespace

struct Window::Transfer {
  Owned<graft_context> context;
  i64 count, bytes;
  Owned<graft_array> window;  // shaped like the array, if the GPU is to read or write it directly
};

// By a context of its own, so that the pin outlasts the host's contexts and keeps none of them alive.
void Window::pin(graft_device device) {
  if (pinned_) return;
  const auto context = created_by<graft_context>([&](auto* created) { return graft_context_create(device, created); });
  const graft_int64 size = std::ssize(memory_);
  pinned_ = created_by<graft_array>(
      [&](auto* created) { return graft_array_wrap_host(context.get(), memory_.data(), GRAFT_U8, &size, 1, created); });
}

Window::Transfer Window::prepare(graft_array array) {
  graft_type type = 0;
  std::array<graft_int64, GRAFT_MAX_RANK> shape{};
  graft_int32 rank = 0;
  succeed(graft_array_type(array, &type));
  succeed(graft_array_shape(array, shape.data(), GRAFT_MAX_RANK, &rank));
  const i64 count = Dims(std::span(shape).first(rank)).product();
  Transfer transfer{created_by<graft_context>([&](auto* created) { return graft_array_context(array, created); }),
                    count, count * size_of(static_cast<Type>(type))};
  if (transfer.bytes > std::ssize(memory_)) refuse_malformed();
  graft_device device = GRAFT_DEVICE_CPU;
  succeed(graft_context_device(transfer.context.get(), &device));
  if (device == GRAFT_DEVICE_CPU || transfer.bytes < Channel::ordinary_size) return transfer;
  pin(device);
  transfer.window = created_by<graft_array>([&](auto* created) {
    return graft_array_wrap_host(transfer.context.get(), memory_.data(), type, shape.data(), rank, created);
  });
  return transfer;
}

void Window::upload(graft_array array, i64 begin, i64 end) {
  const auto [context, count, bytes, window] = prepare(array);
  if (begin < 0 || begin > end || end > count) refuse_malformed();
  if (const auto piece = window ? flat_piece(array, begin, end) : nullptr) {
    succeed(graft_copy(flat_piece(window.get(), begin, end).get(), piece.get()));
  } else if (end == count) {
    succeed(window ? graft_copy(window.get(), array) : graft_array_upload(array, memory_.data(), bytes, nullptr, 0));
  }
  if (window && end == count) succeed(graft_context_wait(context.get()));
}

void Window::download(graft_array array) {
  const auto [context, count, bytes, window] = prepare(array);
  if (!window) return succeed(graft_array_download(array, memory_.data(), bytes, nullptr, 0));
  succeed(graft_copy(array, window.get()));
  succeed(graft_context_wait(context.get()));
}

}  // namespace graft::bridge
