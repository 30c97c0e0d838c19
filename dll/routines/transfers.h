#pragma once

#include <vector>

#include "routines/arrays.h"

namespace graft::routines {

void array_upload(const Array& array, std::span<const std::byte> data, Sizes strides = {});
void array_download(const Array& array, std::span<std::byte> data, Sizes strides = {});

// The same for memory that has been checked.
void upload(const Array& array, const HostView& from);
void download(const Array& array, const HostView& to);

// Of a host array, or of any array on the CPU.
HostView host_view_of(const Array& array);

// Broadcasts and converts, and is right whatever overlaps.
void copy(const Array& source, const Array& destination);

Array array_create_host(Context& context, Type type, Sizes shape);
Array array_wrap_host(Context& context, void* address, Type type, Sizes shape);
void* array_map(const Array& array);

inline std::shared_ptr<Fence> fence_create(Context& context) { return context.fence(); }
bool fence_poll(const Fence& fence);
bool fence_wait(const Fence& fence, f64 milliseconds);
f64 fence_elapsed(const Fence& start, const Fence& end);

// A routine's own table, such as its weights, as a new array.
template <class T>
Array upload_values(Context& context, Type type, const Dims& shape, const std::vector<T>& values) {
  Array array(context, type, shape);
  array_upload(array, std::as_bytes(std::span(values)));
  return array;
}

void note_wait(const Context& context);

// Waits for the device, and so keeps the call out of a pipeline's graphs.
template <class T>
std::vector<T> download_values(const Array& array) {
  note_wait(array.context());
  std::vector<T> values(array.bytes() / sizeof(T));
  array_download(array, std::as_writable_bytes(std::span(values)));
  return values;
}

}  // namespace graft::routines
