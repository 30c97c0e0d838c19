// A host array is a section that both processes map. The proxy keeps it mapped while any handle views it.
#pragma once

#include "bridge/proxy/call.h"
#include "core/dims.h"

namespace graft::bridge {

void* create_host_array(const void* context, Type type, const Dims& shape);
void* map_host_array(const void* array);

// Returns `view`, having noted that it shares the section of `array`, if that has one.
void* note_view(const void* array, void* view);

void forget_handle(const void* handle);

// After a context is closed or the library shut down.
void forget_stale_handles();

}  // namespace graft::bridge
