// The address spaces that a block sees. Every access is checked.
#pragma once

#include "launch.h"

namespace ptx {

enum class Access : u8 { load, store, atomic };

// Shared memory remembers who last wrote and read each byte, and when. Time moves on at each barrier.
class SharedMemory {
 public:
  void begin_launch(const Program& program, const Launch& launch);
  void begin_block();
  void pass_barrier() { barrier_ = ++now_; }
  void pass_warp_barrier(int warp) { warp_barriers_[warp] = ++now_; }

  // Accesses that are volatile or atomic do not race with one another.
  u8* reach(u64 address, int bytes, Access access, bool is_volatile, int thread);

 private:
  static constexpr i16 several = -1;

  struct Visit {
    u64 time = 0;
    i16 thread = 0, warp = 0;  // or `several`
    bool is_volatile = false;

    bool operator==(const Visit&) const = default;
  };

  struct History {
    Visit write, read;

    bool operator==(const History&) const = default;
  };

  bool is_unordered(const Visit& earlier, const Visit& now) const;
  History after(History history, Access access, Visit visit, u64 address) const;

  std::vector<Extent> variables_;
  std::vector<u8> bytes_;
  std::vector<History> histories_;
  bool is_strict_ = true;
  u64 now_ = 0, block_start_ = 0, barrier_ = 0;
  std::array<u64, 32> warp_barriers_{};
};

// Of a warp's threads.
class LocalMemory {
 public:
  void begin_warp(const Program& program);
  u8* reach(u64 address, int bytes, Access access, int lane);

 private:
  const std::vector<Extent>* variables_ = nullptr;
  std::vector<u8> bytes_, written_;
};

class GlobalMemory {
 public:
  GlobalMemory(const Program& program, const Launch& launch) : program_(program), launch_(launch) {}

  u8* reach(u64 address, int bytes, Access access) {
    const u64 offset = address - recent_.start;
    return offset < recent_.size && offset + bytes <= recent_.size ? recent_.bytes + offset
                                                                   : search(address, bytes, access);
  }

  u8* reach_parameter(u64 address, int bytes, Access access) const;

 private:
  u8* search(u64 address, int bytes, Access access);

  const Program& program_;
  const Launch& launch_;
  Region recent_;
};

[[noreturn]] void fail_misaligned(u64 address, int bytes);

}  // namespace ptx
