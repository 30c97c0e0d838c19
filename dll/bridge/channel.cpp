#include "bridge/channel.h"

#include <algorithm>
#include <atomic>

#include "core/parallel.h"

namespace graft::bridge {

// It starts as zeros: the proxy's turn, and nobody asleep.
struct Channel::Header {
  std::atomic<u32> turn, length;
  std::array<std::atomic<u32>, 2> asleep, core;  // by side; a core is counted from 1, and is where it last waited
};

Channel::Channel(i64 size) : side_(Side::proxy), memory_(size) {}

Channel::Channel(const platform::Process& host, const Address& address)
    : side_(Side::helper),
      memory_(host.copy_handle(address[1]), address[0]),
      wake_{platform::Signal(host.copy_handle(address[2])), platform::Signal(host.copy_handle(address[3]))} {
  if (size() < ordinary_size) refuse_malformed();
}

Channel::Address Channel::address() const {
  return {size(), number_of(memory_.handle()), number_of(wake_[0].handle()), number_of(wake_[1].handle())};
}

Channel::Header& Channel::header() const { return *reinterpret_cast<Header*>(memory_.bytes().data()); }

void Channel::send(const Writer& message) {
  const std::span<std::byte> room = memory_.bytes().subspan(sizeof(Header));
  if (message.bytes().size() > room.size()) refuse_malformed();
  std::ranges::copy(message.bytes(), room.begin());
  header().length.store(static_cast<u32>(message.bytes().size()), std::memory_order_relaxed);
  const u32 other = 1 - static_cast<u32>(side_);
  header().turn = other;
  if (header().asleep[other] != 0) wake_[other].raise();
}

// On a busy machine both sides come to share a core, where spinning only keeps the other from answering.
bool Channel::shares_core() const {
  const auto own = static_cast<u32>(side_);
  return (header().core[own] = platform::current_core() + 1) == header().core[1 - own];
}

std::optional<Reader> Channel::receive(const platform::Process& other, int milliseconds) {
  const auto own = static_cast<u32>(side_);
  const auto is_own_turn = [&] { return header().turn == own; };
  // A round trip takes under a microsecond if the other side is spinning, and tens if it must be woken. The host often
  // waits for a frame's work, as the driver itself would by spinning.
  if (!spin_until(is_own_turn, 0) && (shares_core() || !spin_until(is_own_turn, side_ == Side::proxy ? 2000 : 500))) {
    header().asleep[own] = 1;
    while (!is_own_turn()) {
      if (!wake_[own].wait(other, milliseconds)) return std::nullopt;
    }
    header().asleep[own] = 0;
  }
  const std::span<const std::byte> room = memory_.bytes().subspan(sizeof(Header));
  const u32 length = header().length;
  return Reader(room.first(length <= room.size() ? length : 0));
}

}  // namespace graft::bridge
