#pragma once

#include "abi/keys.h"
#include "bridge/proxy/connection.h"

namespace graft::bridge {

// One helper's life. Its keys are moved past those of the helpers before it, so that theirs stay invalid.
struct Generation {
  explicit Generation(u64 offset) : offset(offset) {}

  Connection connection;
  u64 offset;
  std::atomic<u64> issued = 0;
};

// One call to the helper, which is started if there is none. A lost device ends the helper.
class Call {
 public:
  explicit Call(Command command);

  Writer& request() { return request_; }
  void put_handle(const void* handle);

  template <class Handle>
  void put_handles(std::span<const Handle> handles) {
    request_.put(handles.size());
    for (const Handle handle : handles) put_handle(handle);
  }

  // For a call that gives a text: the caller's room, and then as much as fits it.
  void put_room(i32 capacity);
  void take_text(char* buffer, i32 capacity, i32* length);

  // For a transfer: takes the channel early, to fill its window.
  Channel& channel(bool wants_wide);

  void run();

  Reader& reply() { return reply_; }
  void* take_handle();

  // The helper that answered.
  const std::shared_ptr<Generation>& generation() const { return generation_; }

 private:
  template <class Work>
  void watching_helper(Work work);

  std::shared_ptr<Generation> generation_;
  bool is_bound_ = false;  // to this helper, by its handles or its channel
  Writer request_;
  i64 reply_bytes_ = 0;
  std::optional<Connection::Lease> lease_;
  Reader reply_;
};

// Ends the helper, and with it every handle.
void stop_helper();

[[noreturn]] void refuse_in_process();

}  // namespace graft::bridge
