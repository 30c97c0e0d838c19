#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "bridge/channel.h"

namespace graft::bridge {

// One helper process and the channels to it. Each call has a channel to itself, so none waits for another.
class Connection {
 public:
  // Channels of this size stream large transfers. A 32-bit host has few addresses to spare, so there are few of them.
  static constexpr i64 wide_size = (8 << 20) + Channel::window_start;

  Connection();
  ~Connection() { kill(); }

  class Lease {
   public:
    // Of at least `size`; and wide if that is wanted and one can be had at once.
    Lease(Connection& connection, i64 size, bool wants_wide = false);
    ~Lease();
    Channel& channel() { return channel_.front(); }

   private:
    Connection& connection_;
    std::list<Channel> channel_;
  };

  // Fails with the reply's status, or with a lost device if the helper has died.
  Reader exchange(Channel& channel, const Writer& request, int milliseconds = -1) const;

  bool is_alive() const { return !helper_.exit_code(); }
  void kill() const noexcept { helper_.kill(); }

 private:
  void open(const Channel& channel, int milliseconds = -1);

  std::mutex control_mutex_;
  Channel control_;
  platform::Process helper_;
  std::mutex mutex_;
  std::list<Channel> idle_;  // the last used first, since its thread may still be spinning
  int wide_channels_ = 0;
};

}  // namespace graft::bridge
