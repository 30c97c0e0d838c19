#include "backend/context.h"

#include "core/error.h"
#include "platform/system.h"

namespace graft {

Buffer Context::allocate(i64 bytes, Need need) {
  if (bytes == 0) return {};
  if (Workspace* workspace = Workspace::in_use(*this)) return workspace->allocate(bytes, need);
  if (Buffer buffer = memory_.try_allocate(bytes); buffer.data() || need == Need::optional) return buffer;
  trim();
  if (Buffer buffer = memory_.try_allocate(bytes); buffer.data()) return buffer;
  if (const MemoryUsage own = memory_.usage(); own.in_use + bytes <= own.budget) memory_.trim_other_contexts();
  if (Buffer buffer = memory_.try_allocate(bytes); buffer.data()) return buffer;
  const MemoryUsage usage = memory_.usage();
  const i64 others = memory_.bytes_of_other_contexts();
  fail(Status::out_of_memory, "out of {} memory: {} bytes are needed, and this context uses {} of its budget of {}{}",
       is_gpu() ? "GPU" : "CPU", bytes, usage.in_use, usage.budget,
       others > 0 ? text("; other contexts on the device use {}", others) : "");
}

std::unique_lock<Queue> Context::begin_work() {
  std::unique_lock turn(queue_);
  ++jobs_;
  return turn;
}

void Context::upload(std::byte* to, const HostView& from) {
  const auto turn = begin_work();
  bytes_copied += from.bytes();
  send(to, from);
}

void Context::download(const HostView& to, const std::byte* from) {
  const auto turn = begin_work();
  bytes_copied += to.bytes();
  ++waits;
  fetch(to, from);
  Task::check_not_cancelled();
}

void Context::copy_bytes(std::byte* to, const std::byte* from, i64 bytes) {
  const auto turn = begin_work();
  bytes_copied += bytes;
  move_bytes(to, from, bytes);
}

void Context::cancel() {
  const u64 number = ++controls.cancels;
  if (!has_queued_work()) return;
  last_skipping_cancel_ = number;
  skip_queued_work(number);
}

void Context::report_cancel() {
  const u64 last = last_skipping_cancel_;
  if (last > controls.reported_cancels && last > controls.reported_cancels.exchange(last)) fail_cancelled();
}

void Context::trim() {
  {
    const Queue::Turn turn(queue_);
    for (const auto& family : families_) family->trim();
  }
  memory_.trim();
}

// It never waits for a turn, which could be waiting for memory itself.
void Context::give_way() {
  const std::unique_lock turn(queue_, std::try_to_lock);
  turn ? trim() : memory_.trim();
}

std::shared_ptr<std::byte> Context::allocate_host(i64 bytes) {
  std::byte* memory = bytes < platform::physical_memory() ? platform::allocate_aligned(bytes) : nullptr;
  if (!memory) fail(Status::out_of_memory, "out of host memory: {} bytes are needed", bytes);
  return {memory, platform::free_aligned};
}

void* Context::stream() { fail(Status::unsupported, "context is on the CPU, which has no CUDA stream"); }

KernelLoader& Context::kernel_loader() {
  fail(Status::unsupported, "context is on the CPU, which cannot run CUDA code: use a GPU context, or a formula");
}

void Context::release_resources() noexcept {
  memory_.leave_device();
  families_.clear();
  memory_.trim();
}

}  // namespace graft
