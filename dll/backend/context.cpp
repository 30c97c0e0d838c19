#include "backend/context.h"

#include "core/error.h"
#include "platform/system.h"

namespace graft {

Buffer Context::allocate(i64 bytes) {
  if (bytes == 0) return {};
  if (Buffer buffer = memory_.try_allocate(bytes); buffer.data()) return buffer;
  trim();
  if (Buffer buffer = memory_.try_allocate(bytes); buffer.data()) return buffer;
  const MemoryUsage usage = memory_.usage();
  fail(Status::out_of_memory, "out of {} memory: {} bytes are needed, and this context uses {} of its budget of {}",
       is_gpu() ? "GPU" : "CPU", bytes, usage.in_use, usage.budget);
}

void Context::trim() {
  {
    const std::lock_guard lock(queue_);
    for (const auto& family : families_) family->trim();
  }
  memory_.trim();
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
  families_.clear();
  memory_.trim();
}

}  // namespace graft
