// The stand-in driver: memory and copies.
#include <cstring>

#include "machine.h"

namespace {

Block* block_at(CUdeviceptr address, size_t bytes, size_t& offset) {
  auto after = machine().blocks.upper_bound(address);
  if (after == machine().blocks.begin()) return nullptr;
  auto& [start, block] = *--after;
  offset = address - start;
  return offset + bytes <= block.size ? &block : nullptr;
}

bool is_device(CUdeviceptr address) { return address >> 56 == 0x7A; }

bool is_pinned(CUdeviceptr address) {
  const auto* memory = reinterpret_cast<const char*>(address);
  const auto after = machine().pinned.upper_bound(memory);
  return after != machine().pinned.begin() && memory < std::prev(after)->first + std::prev(after)->second;
}

// New memory is not zero, unless kernels are skipped: a count that one of them should have written must still be valid.
char* contents(Block& block) {
  block.bytes.resize((block.size + 15) / 16 * 16, machine().control.skips_kernels != 0 ? '\0' : '\xCD');
  return block.bytes.data();
}

char* bytes_at(CUdeviceptr address, size_t bytes) {
  if (!is_device(address)) return reinterpret_cast<char*>(address);
  size_t offset = 0;
  Block* block = block_at(address, bytes, offset);
  return block ? contents(*block) + offset : nullptr;
}

// Even from ordinary memory, a copy waits in its stream: only one into ordinary memory is done on return.
CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  if (!is_live(stream)) return breach("a copy on a stream that is not ours");
  stream->add([=] {
    char* destination = bytes_at(to, bytes);
    const char* source = bytes_at(from, bytes);
    destination&& source ? void(std::memmove(destination, source, bytes)) : void(breach("a copy outside live memory"));
  });
  if (!is_device(to) && !is_pinned(to)) stream->run_until(stream->queued);
  return CUDA_SUCCESS;
}

CUresult allocate(CUdeviceptr* address, size_t bytes) {
  Machine& state = machine();
  if (bytes == 0) return breach("allocating nothing");
  if (state.control.device_bytes + bytes > static_cast<size_t>(state.profile->gigabytes) << 30)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *address = state.next_address;
  state.next_address += bytes / 256 * 256 + 512;
  state.blocks[*address] = {bytes};
  state.control.device_bytes += static_cast<std::int64_t>(bytes);
  ++state.control.live_objects;
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address) {
  const auto block = machine().blocks.extract(address);
  if (!block) return breach("freeing memory that is not live");
  machine().control.device_bytes -= static_cast<std::int64_t>(block.mapped().size);
  --machine().control.live_objects;
  return CUDA_SUCCESS;
}

CUresult pin(const void* memory, size_t bytes) {
  if (!machine().pinned.emplace(static_cast<const char*>(memory), bytes).second)
    return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  machine().control.pinned_bytes += static_cast<std::int64_t>(bytes);
  ++machine().control.live_objects;
  return CUDA_SUCCESS;
}

CUresult unpin(const void* memory) {
  const auto pinned = machine().pinned.extract(static_cast<const char*>(memory));
  if (!pinned) return breach("unpinning memory that is not pinned");
  machine().control.pinned_bytes -= static_cast<std::int64_t>(pinned.mapped());
  --machine().control.live_objects;
  return CUDA_SUCCESS;
}

CUresult device_pointer(void* value, CUdeviceptr address) {
  size_t offset = 0;
  if (!block_at(address, 1, offset)) return CUDA_ERROR_INVALID_VALUE;
  std::memcpy(value, &address, sizeof address);
  return CUDA_SUCCESS;
}

CUdeviceptr as_address(const void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

}  // namespace

ptx::Region region_at(ptx::u64 address) {
  if (!is_device(address) && is_pinned(address)) {
    const auto& [start, size] = *--machine().pinned.upper_bound(reinterpret_cast<const char*>(address));
    return {as_address(start), size, reinterpret_cast<ptx::u8*>(const_cast<char*>(start))};
  }
  const auto after = machine().blocks.upper_bound(address);
  if (after == machine().blocks.begin()) return {};
  auto& [start, block] = *std::prev(after);
  return {start, block.size, reinterpret_cast<ptx::u8*>(contents(block))};
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) { STAND_IN(context, return allocate(address, bytes)); }
CUresult cuMemFree(CUdeviceptr address) { STAND_IN_FREES(context, return release(address)); }

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned /*flags*/) {
  if (machine().profile->tcc || bytes > 1U << 30) return CUDA_ERROR_OUT_OF_MEMORY;
  STAND_IN(context, return pin(*memory = new char[bytes], bytes));
}

CUresult cuMemFreeHost(void* memory) {
  STAND_IN_FREES(context, if (unpin(memory) == CUDA_SUCCESS) delete[] static_cast<char*>(memory));
}

CUresult cuMemHostRegister(void* memory, size_t bytes, unsigned /*flags*/) {
  STAND_IN(context, return machine().profile->tcc ? CUDA_ERROR_NOT_SUPPORTED : pin(memory, bytes));
}

CUresult cuMemHostUnregister(void* memory) { STAND_IN_FREES(context, return unpin(memory)); }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  STAND_IN(context, return copy(to, from, bytes, stream));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  STAND_IN(context, return copy(to, as_address(from), bytes, stream));
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  STAND_IN(context, return copy(as_address(to), from, bytes, stream));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  STAND_IN(context, if (!is_live(stream)) return breach("a fill on a stream that is not ours"); stream->add([=] {
    char* memory = bytes_at(to, bytes);
    memory ? void(std::memset(memory, value, bytes)) : void(breach("a fill outside live memory"));
  }));
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute /*attribute*/, CUdeviceptr address) {
  STAND_IN(context, return device_pointer(value, address));
}
