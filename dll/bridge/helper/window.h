#pragma once

#include <memory>

#include "bridge/helper/dispatch.h"

namespace graft::bridge {

struct ReleaseHandle {
  void operator()(void* handle) const noexcept { graft_release(handle); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, ReleaseHandle>;

// The part of a channel that holds a transfer's elements, packed.
class Window {
 public:
  explicit Window(std::span<std::byte> memory) : memory_(memory) {}

  void transfer(graft_array array, u64 bytes, bool upload);

 private:
  void pin(graft_device device);

  std::span<std::byte> memory_;
  Owned<graft_array> pinned_;
};

}  // namespace graft::bridge
