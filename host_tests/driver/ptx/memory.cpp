#include "memory.h"

#include <algorithm>

namespace ptx {
namespace {

using std::to_string;

void check_inside(const std::vector<Extent>& variables, u64 address, int bytes, const char* space) {
  for (const auto& [start, size] : variables) {
    if (address - start < size && address - start + bytes <= size) return;
  }
  std::string what = to_string(bytes) + " bytes at " + to_string(address) + " are outside the " + space + ":";
  for (const auto& [start, size] : variables) what += " [" + to_string(start) + ", " + to_string(start + size) + ")";
  throw Fault{Fault::illegal_address, what};
}

[[noreturn]] void fail_race(u64 address, const char* other_access, int other_thread) {
  const std::string other = other_thread < 0 ? "other threads" : "thread " + to_string(other_thread);
  throw Fault{Fault::undefined, "a race: " + other + other_access + " shared byte " + to_string(address) +
                                    ", and there has been no barrier since"};
}

}  // namespace

void fail_misaligned(u64 address, int bytes) {
  throw Fault{Fault::misaligned_address,
              "the address is " + to_string(address % bytes) + " past a multiple of " + to_string(bytes)};
}

void SharedMemory::begin_launch(const Program& program, const Launch& launch) {
  variables_ = program.shared;
  is_strict_ = program.is_strict;
  if (launch.dynamic_shared > 0) variables_.push_back({dynamic_shared_start, launch.dynamic_shared});
  bytes_.resize(std::max<std::size_t>(bytes_.size(), end_of(variables_)));
  histories_.resize(bytes_.size());
}

void SharedMemory::begin_block() {
  pass_barrier();
  block_start_ = now_;
}

bool SharedMemory::is_unordered(const Visit& earlier, const Visit& now) const {
  return earlier.time >= barrier_ && earlier.thread != now.thread &&
         (earlier.warp != now.warp || earlier.time >= warp_barriers_[now.warp]);
}

SharedMemory::History SharedMemory::after(History history, Access access, Visit visit, u64 address) const {
  const auto races = [&](const Visit& earlier) {
    return is_unordered(earlier, visit) && !(earlier.is_volatile && visit.is_volatile);
  };
  if (is_strict_ && access != Access::store && history.write.time < block_start_)
    throw Fault{Fault::undefined, "shared byte " + to_string(address) + " was never written"};
  if (races(history.write)) fail_race(address, " wrote", history.write.thread);
  if (access != Access::load && races(history.read)) fail_race(address, " read", history.read.thread);

  Visit& last = access == Access::load ? history.read : history.write;
  if (is_unordered(last, visit)) {
    visit.thread = several;
    if (last.warp != visit.warp) visit.warp = several;
    visit.is_volatile &= last.is_volatile;
  }
  last = visit;
  return history;
}

u8* SharedMemory::reach(u64 address, int bytes, Access access, bool is_volatile, int thread) {
  check_inside(variables_, address, bytes, "shared variables");
  const Visit visit{now_, static_cast<i16>(thread), static_cast<i16>(thread / warp_size),
                    is_volatile || access == Access::atomic};
  // The bytes of one access mostly have one history.
  History before, updated;
  for (u64 at = address; at < address + bytes; ++at) {
    if (at == address || histories_[at] != before) updated = after(before = histories_[at], access, visit, at);
    histories_[at] = updated;
  }
  return &bytes_[address];
}

void LocalMemory::begin_warp(const Program& program) {
  variables_ = &program.local;
  bytes_.resize(end_of(program.local) * warp_size);
  written_.assign(bytes_.size(), program.is_strict ? 0 : 1);
}

u8* LocalMemory::reach(u64 address, int bytes, Access access, int lane) {
  check_inside(*variables_, address, bytes, "local variables");
  const u64 at = lane * end_of(*variables_) + address;
  if (access != Access::store && std::count(&written_[at], &written_[at] + bytes, 0) > 0)
    throw Fault{Fault::undefined, "local memory at " + to_string(address) + " was never written"};
  std::fill_n(&written_[at], bytes, 1);
  return &bytes_[at];
}

u8* GlobalMemory::reach_parameter(u64 address, int bytes, Access access) const {
  if (access != Access::load) throw Fault{Fault::illegal_address, "a kernel's parameters cannot be written"};
  check_inside(program_.parameters, address, bytes, "parameters");
  return const_cast<u8*>(&launch_.parameters[address]);
}

u8* GlobalMemory::search(u64 address, int bytes, Access access) {
  if (const u64 at = address - tables_start; at < program_.tables.size()) {
    if (access == Access::load && at + bytes <= program_.tables.size()) return const_cast<u8*>(&program_.tables[at]);
    throw Fault{Fault::illegal_address, "a module's tables can only be read"};
  }
  recent_ = launch_.region_at(address);
  const u64 offset = address - recent_.start;
  const u64 limit = access == Access::load ? (recent_.size + 15) / 16 * 16 : recent_.size;
  if (offset < limit && offset + bytes <= limit) return recent_.bytes + offset;
  throw Fault{Fault::illegal_address, recent_.size == 0
                                          ? "address " + to_string(address) + " is before every allocation"
                                          : to_string(bytes) + " bytes at offset " + to_string(offset) +
                                                " are outside an allocation of " + to_string(recent_.size)};
}

}  // namespace ptx
