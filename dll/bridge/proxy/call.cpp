#include "bridge/proxy/call.h"

#include <utility>

#include "abi/arguments.h"
#include "core/error.h"
#include "core/task.h"
#include "platform/system.h"

namespace graft::bridge {
namespace {

using abi::first_key;
using abi::Key;

constexpr u64 key_count = abi::last_key - first_key + 1;

// How far a key lies after an offset, going round.
u64 distance(u64 offset, Key key) { return (key - first_key + key_count - offset % key_count) % key_count; }

class Helpers {
 public:
  std::shared_ptr<Generation> running() {
    const std::lock_guard lock(mutex_);
    return running_;
  }

  std::shared_ptr<Generation> started() {
    const std::lock_guard lock(mutex_);
    platform::pin_module();
    if (!running_) running_ = std::make_shared<Generation>(next_offset_);
    return running_;
  }

  // With no cause it was shut down, and its handles are merely stale.
  void end(const Generation* generation, const char* cause) {
    const std::lock_guard lock(mutex_);
    if (running_ && (!cause || generation == running_.get())) {
      // With room for the keys of replies that are still being read.
      next_offset_ += running_->issued + 0x10000;
      running_->connection.kill();
      running_ = nullptr;
      cause_ = cause ? cause : "";
    }
    if (!cause) first_lost_ = next_offset_;
  }

  void check_not_lost(Key key) {
    const std::lock_guard lock(mutex_);
    if (distance(first_lost_, key) < next_offset_ - first_lost_)
      fail(Status::device_lost, "this handle was lost with its helper: {}", cause_);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<Generation> running_;
  u64 first_lost_ = 0, next_offset_ = 0;
  std::string cause_;
};

Helpers& helpers() {
  static Helpers& helpers = *new Helpers;
  return helpers;
}

}  // namespace

Call::Call(Command command) : generation_(helpers().running()) {
  request_.put(static_cast<u64>(command) | u64{calling_thread()} << 32);
}

void Call::put_handle(const void* handle) {
  const auto key = reinterpret_cast<Key>(handle);
  if (key < first_key || key > abi::last_key) return request_.put(key);  // The helper words the refusal.
  if (!generation_ || distance(generation_->offset, key) >= generation_->issued) helpers().check_not_lost(key);
  if (!generation_) fail(Status::handle, "{:#x} is not a live handle: no context is open", key);
  is_bound_ = true;
  request_.put(first_key + distance(generation_->offset, key));
}

void Call::put_room(i32 capacity) {
  reply_bytes_ = std::clamp(capacity, 0, longest_text);
  request_.put(reply_bytes_);
}

void Call::take_text(char* buffer, i32 capacity, i32* length) {
  const auto whole = reply_.take<i32>();
  abi::write_value(whole, length);
  if (capacity == 0) return;
  buffer[reply_.take_text().copy(buffer, capacity - 1)] = '\0';
  abi::check_capacity(i64{whole} + 1, capacity);
}

void* Call::take_handle() {
  const auto remote = reply_.take<u64>();
  if (remote == 0) return nullptr;
  const u64 count = remote - first_key + 1;
  for (u64 issued = generation_->issued; issued < count && !generation_->issued.compare_exchange_weak(issued, count);) {
  }
  return reinterpret_cast<void*>(static_cast<Key>(first_key + (count - 1 + generation_->offset) % key_count));
}

template <class Work>
void Call::watching_helper(Work work) {
  try {
    // A call that needs nothing of the old helper should not fail because that died while idle.
    if (generation_ && !is_bound_ && !generation_->connection.is_alive()) {
      helpers().end(std::exchange(generation_, nullptr).get(), "graft-helper.exe has ended");
    }
    if (!generation_) generation_ = helpers().started();
    work(generation_->connection);
  } catch (const platform::SystemError& error) {
    fail(Status::out_of_memory, "{}", error.what());
  } catch (const Error& error) {
    if (error.status() == Status::device_lost) helpers().end(generation_.get(), error.what());
    throw;
  }
}

Channel& Call::channel(bool wants_wide) {
  if (!lease_)
    watching_helper([&](Connection& connection) {
      lease_.emplace(connection, std::max<i64>(std::ssize(request_.bytes()), reply_bytes_) + 64, wants_wide);
    });
  return lease_->channel();
}

void Call::run() {
  Channel& leased = channel(false);
  is_bound_ = true;
  watching_helper([&](const Connection& connection) { reply_ = connection.exchange(leased, request_); });
}

void stop_helper() { helpers().end(nullptr, nullptr); }

void refuse_in_process() {
  fail(Status::unsupported,
       "this DLL runs the GPU in graft-helper.exe, and addresses and streams cannot cross between processes: use "
       "win-x64\\graft.dll, or graft_array_create_host");
}

}  // namespace graft::bridge
