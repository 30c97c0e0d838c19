#include "backend/context.h"

#include "core/error.h"
#include "platform/system.h"

namespace graft {

Buffer Context::allocate(i64 bytes) {
  if (bytes == 0) return {};
  if (Buffer buffer = memory_.try_allocate(bytes); buffer.data()) return buffer;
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
