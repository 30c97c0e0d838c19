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

  // Elements [begin, end) are ready. The window is free again once the array's last has been sent.
  void upload(graft_array array, i64 begin, i64 end);
  void download(graft_array array);

 private:
  struct Transfer;
  Transfer prepare(graft_array array);
  void pin(graft_device device);

  std::span<std::byte> memory_;
  Owned<graft_array> pinned_;
};

}  // namespace graft::bridge
