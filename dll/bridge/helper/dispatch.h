// The helper's decoder. It knows nothing of processes, so it can be fuzzed on any system.
#pragma once

#include <memory>

#include "bridge/message.h"
#include "core/function_ref.h"
#include "graft.h"

namespace graft::bridge {

// Reads a call's arguments, makes it, and writes its results. Generated.
void dispatch(Command command, Reader& request, Writer& reply);

// Fails with the call's own status and message.
void succeed(graft_status status);

// The reply to a request, whatever that holds.
Writer answer(Reader request, FunctionRef<void(Command, Reader&, Writer&)> handle);

// Replies with the length of a call's text, and as much of it as fits the caller's room.
void reply_with_text(Writer& reply, i64 room, FunctionRef<graft_status(char*, graft_int32, graft_int32*)> fill);

// Room for a list that a call gives. The proxy cuts it to the caller's capacity.
template <class T>
struct Filled {
  static constexpr graft_int32 capacity() { return 1024; }
  T* data() const { return room.get(); }
  std::span<const T> values() const { return {data(), static_cast<std::size_t>(length)}; }

  std::unique_ptr<T[]> room = std::make_unique_for_overwrite<T[]>(capacity());
  graft_int32 length = 0;
};

}  // namespace graft::bridge
