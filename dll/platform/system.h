// What differs between Windows and Linux in the engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace graft::platform {

// True once the process has begun to exit: its other threads are dead, and the driver may have detached.
bool process_is_exiting() noexcept;

// Keeps this library mapped for good, since its threads and queued work outlive a host's FreeLibrary.
void pin_module() noexcept;

// The NVIDIA driver's library, from the system's own folder, or null.
void* open_driver() noexcept;
void* find_symbol(void* library, const char* name) noexcept;

// Empty if the variable is not set.
std::string environment(const char* name);

std::int64_t physical_memory() noexcept;

// How many processors the process may run on; 0 if the system does not say.
int allowed_processors() noexcept;

// Memory aligned to a cache line at least; null if there is none.
std::byte* allocate_aligned(std::int64_t bytes) noexcept;
void free_aligned(std::byte* memory) noexcept;

}  // namespace graft::platform
