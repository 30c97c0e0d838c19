// Processes and what they share, for the bridge. Windows only.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

namespace graft::platform {

// What the system refused, with its own words for why.
struct SystemError : std::runtime_error {
  explicit SystemError(const std::string& action);
};

struct CloseHandle {
  void operator()(void* handle) const noexcept;
};
using Handle = std::unique_ptr<void, CloseHandle>;

// A handle's number, for the other process to copy it by.
inline std::int64_t number_of(const Handle& handle) { return reinterpret_cast<std::intptr_t>(handle.get()); }

class Process {
 public:
  // Starts the program that lies beside this library, with no window and no inherited handles. It dies with us.
  static Process start_beside_library(const std::string& file, const std::string& arguments);
  static Process open(std::int64_t id);
  static std::int64_t own_id();

  Handle copy_handle(std::int64_t number) const;
  std::optional<std::uint32_t> exit_code() const;
  void wait() const;
  void kill() const noexcept;

 private:
  friend class Signal;
  Handle process_, job_;
};

// An unnamed event that wakes one wait.
class Signal {
 public:
  Signal();
  explicit Signal(Handle event) : event_(std::move(event)) {}

  const Handle& handle() const { return event_; }
  void raise() const;

  // False if the process ends first, or the time runs out. Negative is no limit.
  bool wait(const Process& watched, int milliseconds) const;

 private:
  Handle event_;
};

// An unnamed section, mapped whole. New memory is zero.
class SharedMemory {
 public:
  explicit SharedMemory(std::int64_t bytes);
  SharedMemory(Handle section, std::int64_t bytes);

  const Handle& handle() const { return section_; }
  std::span<std::byte> bytes() const { return {view_.get(), size_}; }

 private:
  struct Unmap {
    void operator()(std::byte* view) const noexcept;
  };

  Handle section_;
  std::unique_ptr<std::byte, Unmap> view_;
  std::size_t size_;
};

// The processor that runs this thread now.
std::uint32_t current_core();

// The full path of a file beside this library, as UTF-8.
std::string path_beside_library(const std::string& file);

// For the helper: no crash dialogs, and no choice of device but the host's.
void become_background_process();

// With no exit handlers, which other threads could be in the way of.
[[noreturn]] void end_process(std::uint32_t code);

}  // namespace graft::platform
