#pragma once

#include <array>
#include <optional>

#include "bridge/message.h"
#include "platform/process.h"

namespace graft::bridge {

inline constexpr char helper_file[] = "graft-helper.exe";
inline constexpr u32 exit_of_other_build = 0x47520001;

// Shared memory through which one call at a time goes to one thread of the helper, and its reply comes back.
class Channel {
 public:
  enum class Side { proxy, helper };

  // Every reply fits this. Of a transfer's channel, all but the first page is the window for its data.
  static constexpr i64 ordinary_size = 256 << 10;
  static constexpr i64 window_start = 4096;

  // What the helper needs to open it: the size, and the numbers of the proxy's handles.
  using Address = std::array<i64, 4>;

  explicit Channel(i64 size);
  Channel(const platform::Process& host, const Address& address);

  Address address() const;
  i64 size() const { return std::ssize(memory_.bytes()); }
  std::span<std::byte> window() const { return memory_.bytes().subspan(window_start); }

  void send(const Writer& message);

  // Nothing if the other process has ended, or the time has run out. The message lasts until the next send.
  std::optional<Reader> receive(const platform::Process& other, int milliseconds = -1);

 private:
  struct Header;
  Header& header() const;
  bool shares_core() const;

  Side side_;
  platform::SharedMemory memory_;
  std::array<platform::Signal, 2> wake_;  // by side
};

}  // namespace graft::bridge
