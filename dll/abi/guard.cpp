#include "abi/guard.h"

#include <array>
#include <mutex>
#include <new>

#include "core/error.h"
#include "core/overwriting.h"
#include "platform/processor.h"
#include "platform/system.h"
#include "platform/threads.h"

namespace graft::abi {
namespace {

// Of fixed size: it needs no destructor, and can report that memory has run out.
struct Message {
  std::array<char, 2047> text;
  std::size_t length;

  void append(std::string_view part) {
    length += truncated(part, text.size() - length).copy(text.data() + length, text.size() - length);
  }
};
thread_local Message message;

constinit struct {
  platform::Mutex mutex;
  std::array<Message, 8> ring{};
  std::size_t count = 0;
} recent;

int report(const char* function, Status status, std::string_view cause, std::string_view note = {}) {
  if (function) {
    message.length = 0;
    message.append(function);
    message.append(": ");
    message.append(cause);
    message.append(note);
  }
  // Asking with too little room is how a binding learns a text's length.
  if (function && !cause.starts_with("capacity is ")) {
    const std::lock_guard lock(recent.mutex);
    recent.ring[recent.count++ % recent.ring.size()] = message;
  }
  return static_cast<int>(status);
}

}  // namespace

int guard(const char* function, FunctionRef<void()> body, Status at_exit) noexcept {
  if (platform::process_is_exiting()) return static_cast<int>(at_exit);
  const platform::DefaultFloatState float_state;
  try {
    body();
    return static_cast<int>(Status::ok);
  } catch (const Error& error) {
    return report(function, error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return report(function, Status::out_of_memory, "out of host memory", do_not_repeat);  // It can come at any point.
  } catch (const std::exception& error) {
    return report(function, Status::internal, error.what());
  } catch (...) {
    return report(function, Status::internal, "an unknown exception");
  }
}

std::vector<std::string> recent_errors() {
  std::vector<std::string> errors;
  const std::lock_guard lock(recent.mutex);
  for (std::size_t at = recent.count - std::min(recent.count, recent.ring.size()); at < recent.count; ++at) {
    const Message& each = recent.ring[at % recent.ring.size()];
    errors.emplace_back(each.text.data(), each.length);
  }
  return errors;
}

std::string_view last_error() { return {message.text.data(), message.length}; }

}  // namespace graft::abi
